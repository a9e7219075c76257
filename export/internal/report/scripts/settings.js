// What the user has set, and Back leaves alone: the theme, and which loops and lists are open.

import { get, set } from "scripts/address.js";
import { byId } from "scripts/dom.js";

const darkSystem = matchMedia("(prefers-color-scheme: dark)");
const folds = [...document.querySelectorAll("details")];
const openAtFirst = folds.map((fold) => fold.open);
let shownFlips = "";

export function startSettings() {
  darkSystem.onchange = showSettings;
  byId("theme").onclick = () => set("theme", document.documentElement.dataset.theme === "dark" ? "light" : "dark");
  const noteFlips = () => {
    const flips = [...folds.keys()].filter((i) => folds[i].open !== openAtFirst[i]).join();
    if (flips === shownFlips) return;
    shownFlips = flips;
    set("flipped", flips);
  };
  new MutationObserver(noteFlips).observe(byId("answer"), { subtree: true, attributeFilter: ["open"] });
}

export function showSettings() {
  const root = document.documentElement.dataset;
  const theme = (get("theme") ? get("theme") === "dark" : darkSystem.matches) ? "dark" : "light";
  if (root.theme !== theme) root.theme = theme;
  if (get("flipped") === shownFlips) return;
  shownFlips = get("flipped");
  const flipped = new Set(shownFlips.split(","));
  for (const [i, fold] of folds.entries()) fold.open = openAtFirst[i] !== flipped.has(String(i));
}
