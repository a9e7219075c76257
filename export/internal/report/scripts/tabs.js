// Shows the view, the row and the theme that the address names.

import { amend, get } from "scripts/address.js";
import { byId, markCurrent } from "scripts/dom.js";

const VIEWS = ["answer", "timeline", "graph", "costs", "traffic"];
const darkSystem = matchMedia("(prefers-color-scheme: dark)");

/** @type {Map<string, number>} how far each view was scrolled when it was left */
const scrolled = new Map();
let shown = "";

export function startTheme() {
  darkSystem.onchange = showTheme;
  byId("theme").onclick = () => amend({ theme: document.documentElement.dataset.theme === "dark" ? "light" : "dark", at: get("at") });
}

function showTheme() {
  const root = document.documentElement.dataset;
  const theme = (get("theme") ? get("theme") === "dark" : darkSystem.matches) ? "dark" : "light";
  if (root.theme !== theme) root.theme = theme;
}

/** Returns the view's name, and whether it is a new one. */
export function showView() {
  showTheme();
  const target = get("at") ? document.getElementById(get("at")) : null;
  const name = VIEWS.find((each) => each === (target?.closest(".view")?.id ?? get("view"))) ?? "answer";
  const isNew = name !== shown;
  if (isNew) {
    scrolled.set(shown, scrollY);
    for (const each of VIEWS) byId(each).hidden = each !== name;
    byId("pictures").hidden = name !== "timeline" && name !== "graph";
    byId("node").hidden = name !== "graph";
    byId("windows").hidden = name !== "timeline";
    byId("tip").hidden = true;
    markCurrent(byId("tabs"), VIEWS.indexOf(name));
    if (shown) scrollTo(0, scrolled.get(name) ?? 0);
    shown = name;
  }
  showRow(target);
  return { name, isNew };
}

/** @param {HTMLElement | null} row */
function showRow(row) {
  if (row?.classList.contains("target")) return;
  document.querySelector(".target")?.classList.remove("target");
  if (!row) return;
  for (let part = row.closest("details"); part; part = part.parentElement?.closest("details") ?? null) part.open = true;
  row.classList.add("target");
  row.scrollIntoView({ block: "center" });
  row.querySelector("a")?.focus({ preventScroll: true });
}
