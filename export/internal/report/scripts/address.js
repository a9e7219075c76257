// The page's whole state is in its address, so that Back, reloading and a copied link all work.
//
//   view     answer, timeline, graph, costs or traffic
//   at       the ID of a row to bring into sight
//   run      B if that run is the one in hand
//   form     that of the graph
//   theme    light or dark
//   flipped  the numbers of the loops and lists that the user has opened or closed
//
// Each run has its own of these. Those of run B have a B at their end.
//
//   call     the chosen event, as rank:position
//   show     the marked calls, such as function:MPI_Send; see sets.js
//   node     the chosen node of the graph, if no call stands for it
//   time     the timeline's window, as from:until in nanoseconds since the start
//   rows     the timeline's rows, as first:count
//   camera   the graph's window, as x:y:scale
//   block    the heat map's ranks, as source:destination:count
//   traffic  the kind of traffic that it shows
//   measure  bytes or messages
//
// Time, rows and camera may be only a length, a count and a scale. The view then keeps that zoom, and centres on the choice.
// An act changes the keys that it names and no others. A view only reads them.

import { element } from "scripts/dom.js";

/** @typedef {Record<string, string>} Changes an empty value removes its key */

// Browsers limit how often a page may rewrite its address.
const WRITE_DELAY = 150;
/** Back leaves these as they are. */
const SETTINGS = ["theme", "flipped"];
const CHOICE = ["call", "show", "node", "time", "rows", "camera"];
const NO_CHOICE = Object.fromEntries(["at", "run", ...CHOICE, ...CHOICE.map((key) => `${key}B`)].map((key) => [key, ""]));

/** @param {string} hash */
const read = (hash) => new URLSearchParams(hash.slice(1));
/** @param {URLSearchParams} parts */
const hashOf = (parts) => `#${String(parts).replaceAll("%3A", ":").replaceAll("%2C", ",")}`;

let place = read(location.hash);
let timer = 0;
let listener = () => {};
/** What each link does that depends on the place. @type {WeakMap<Element, () => Changes>} */
const aims = new WeakMap();

/** @param {string} key */
export const get = (key) => place.get(key) ?? "";

/** Returns changes that start afresh, as a link from a list does. @param {Changes} changes */
export const opening = (changes) => ({ ...NO_CHOICE, ...changes });

/** @param {Changes} changes */
function changed(changes) {
  const next = new URLSearchParams(place);
  for (const [key, value] of Object.entries(changes)) {
    if (value) next.set(key, value);
    else next.delete(key);
  }
  return next;
}

/**
 * Makes a link change the address. Its own address is always the whole result, so it works in a new tab too.
 * @param {Element} anchor
 * @param {Changes | (() => Changes)} changes a function, if they depend on the address
 */
export function aim(anchor, changes) {
  const changesNow = typeof changes === "function" ? changes : () => changes;
  aims.set(anchor, changesNow);
  anchor.toggleAttribute("data-aimed", true);
  anchor.setAttribute("href", hashOf(changed(changesNow())));
}

/**
 * @param {string} text
 * @param {Changes | (() => Changes)} changes as for aim
 * @param {string} name as for element
 */
export function link(text, changes, name = "a") {
  const made = element(name, text);
  aim(made, changes);
  return made;
}

/** @type {(text: string, changes: Changes | (() => Changes)) => HTMLElement} */
export const button = (text, changes) => link(text, changes, "a.button");

function announce() {
  for (const anchor of document.querySelectorAll("a[data-aimed]")) aim(anchor, aims.get(anchor) ?? {});
  listener();
}

function write() {
  clearTimeout(timer);
  if (location.hash !== hashOf(place) || !history.state) history.replaceState("visited", "", hashOf(place));
}

/**
 * Moves to a place from which Back returns.
 * @param {Changes} changes
 */
export function go(changes) {
  write();
  const left = String(place);
  place = changed(changes);
  if (String(place) !== left) history.pushState("visited", "", hashOf(place));
  announce();
}

/**
 * Changes the place a little, as panning does.
 * @param {Changes} changes
 */
export function amend(changes) {
  place = changed(changes);
  clearTimeout(timer);
  timer = setTimeout(write, WRITE_DELAY);
  announce();
}

/**
 * Changes a setting.
 * @param {"theme" | "flipped"} key
 * @param {string} value
 */
export function set(key, value) {
  amend({ [key]: value });
  write();
}

/**
 * Calls show now and after each change, and makes the page's links work.
 * @param {() => void} show
 */
export function follow(show) {
  listener = show;
  addEventListener("popstate", (event) => {
    const next = read(location.hash);
    // An address that was typed in may bring settings of its own.
    const kept = SETTINGS.filter((key) => event.state || !next.has(key)).map((key) => [key, get(key)]);
    place = next;
    place = changed(Object.fromEntries(kept));
    write();
    announce();
  });
  addEventListener("click", (event) => {
    const clicked = /** @type {Element} */ (event.target).closest("a");
    if (!clicked || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(aims.get(clicked)?.() ?? opening(Object.fromEntries(read(clicked.hash))));
  });
  show();
}
