// Shows the view and the row that the address names.

import { aim, get } from "scripts/address.js";
import { byId, markCurrent } from "scripts/dom.js";

const VIEWS = ["answer", "timeline", "graph", "costs", "traffic"];

/** @type {Map<string, number>} how far each view was scrolled when it was left */
const scrolled = new Map();
let shown = "";

export function startTabs() {
  for (const [i, view] of VIEWS.entries()) aim(byId("tabs").children[i], { view });
}

/** Returns the view's name. */
export function showView() {
  const target = get("at") ? document.getElementById(get("at")) : null;
  const name = VIEWS.find((each) => each === (get("view") || target?.closest(".view")?.id)) ?? "answer";
  if (name !== shown) {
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
  showRow(byId(name).contains(target) ? target : null);
  return name;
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
