// The page's whole state is in its address, so that Back, reloading and a copied link all work.
//
//   view    answer, timeline, graph, costs or traffic
//   at      the ID of a row to bring into sight
//   call    the chosen event, as rank:position
//   show    the marked calls, such as function:MPI_Send; see sets.js
//   time    the timeline's window, as from:until in nanoseconds since the start
//   rows    the timeline's rows, as first:count
//   block   the heat map's ranks, as source:destination:count
//   traffic the kind of traffic that it shows
//   measure bytes or messages
//   run, form, node, camera   the graph, its chosen node, and x:y:scale
//   theme   light or dark
//
// In a comparison, run B has the keys from call to measure with a B at their end.

import { element } from "scripts/dom.js";

/** @typedef {Record<string, string>} Changes an empty value removes its key */

// Browsers limit how often a page may rewrite its address.
const WRITE_DELAY = 150;

let place = new URLSearchParams(location.hash.slice(1));
let timer = 0;
let listener = () => {};

/** @param {string} key */
export const get = (key) => place.get(key) ?? "";

/** @param {Changes | URLSearchParams} parts */
const hashOf = (parts) => `#${String(new URLSearchParams(parts)).replaceAll("%3A", ":")}`;

/**
 * Returns a link that changes the address.
 * @param {string} text
 * @param {Changes} changes
 * @param {string} name as for element
 */
export function link(text, changes, name = "a") {
  const made = element(name, text);
  made.setAttribute("href", hashOf(changes));
  return made;
}

/**
 * A new choice drops what belonged to the old one, unless the changes keep it.
 * @param {Changes} changes
 */
function apply(changes) {
  const stale = ["at"];
  for (const key of ["B", ""]) {
    if (!(`call${key}` in changes || `show${key}` in changes)) continue;
    stale.push(`call${key}`, `show${key}`, `time${key}`, `rows${key}`, "node", "camera");
    if (key) place.set("run", key);
    else place.delete("run");
  }
  for (const key of stale) place.delete(key);
  for (const [key, value] of Object.entries(changes)) {
    if (value) place.set(key, value);
    else place.delete(key);
  }
}

function write() {
  clearTimeout(timer);
  history.replaceState(null, "", hashOf(place));
}

/**
 * Moves to a place from which Back returns.
 * @param {Changes} changes
 */
export function go(changes) {
  write();
  apply(changes);
  history.pushState(null, "", hashOf(place));
  listener();
}

/**
 * Changes the place a little, as panning does.
 * @param {Changes} changes
 */
export function amend(changes) {
  apply(changes);
  clearTimeout(timer);
  timer = setTimeout(write, WRITE_DELAY);
  listener();
}

/**
 * Calls show now and after each change, and makes the page's links work.
 * @param {() => void} show
 */
export function follow(show) {
  listener = show;
  addEventListener("popstate", () => {
    clearTimeout(timer);
    place = new URLSearchParams(location.hash.slice(1));
    show();
  });
  addEventListener("click", (event) => {
    const clicked = /** @type {Element} */ (event.target).closest("a");
    if (!clicked || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(Object.fromEntries(new URLSearchParams(clicked.hash.slice(1))));
  });
  show();
}
