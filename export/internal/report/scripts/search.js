// The search box, which finds ranks, pairs of ranks, functions and sites.

/** @import { Run } from "scripts/data.js" */
import { get, link } from "scripts/address.js";
import { byId, element, fill, markCurrent } from "scripts/dom.js";
import { clamp } from "scripts/numbers.js";

const MOST_FOUND = 14;

/**
 * Returns the names of what fits a query, each with its set of calls.
 * @param {Run} run
 * @param {string} query in lower case
 */
function matches(run, query) {
  const found = new Map();
  const exists = (/** @type {string} */ rank) => run.rows.some((row) => row.rank === Number(rank));
  const rank = /^(?:ranks? *)?(\d+)$/.exec(query);
  const pair = /^(?:rank *)?(\d+) *(?:to|-?>|→) *(?:rank *)?(\d+)$/.exec(query);
  if (rank && exists(rank[1])) found.set(`rank:${Number(rank[1])}`, `rank ${Number(rank[1])}`);
  if (pair && exists(pair[1])) found.set(`pair:${pair[1]}-${pair[2]}`, `messages from rank ${pair[1]} to rank ${pair[2]}`);
  const fits = (/** @type {string} */ text) => query.split(" ").every((word) => text.toLowerCase().includes(word));
  const functions = [...new Set(run.places.map((place) => place.function))].filter(fits);
  for (const name of functions.sort((a, b) => a.length - b.length)) found.set(`function:${name}`, name);
  for (const [i, place] of run.places.entries()) {
    if (place.site && fits(`${place.function} ${place.site}`)) found.set(`site:${i}`, `${place.function} at ${place.site}`);
  }
  return found;
}

/**
 * @param {Run[]} runs
 * @param {string} query
 */
function linksFor(runs, query) {
  const view = get("view") === "graph" ? "graph" : "timeline";
  return runs.flatMap((run) => {
    const found = [...matches(run, query)].slice(0, MOST_FOUND / runs.length);
    return found.map(([set, name]) => link(run.letter ? `${run.letter}: ${name}` : name, { view, [`show${run.key}`]: set }));
  });
}

/** @param {Run[]} runs */
export function startSearch(runs) {
  const box = /** @type {HTMLInputElement} */ (byId("search"));
  const list = byId("found");
  /** @type {HTMLElement[]} */
  let links = [];
  let current = 0;
  box.oninput = () => {
    const query = box.value.trim().toLowerCase();
    links = query ? linksFor(runs, query) : [];
    current = 0;
    fill(list, ...links, links.length === 0 && element("p.hint", "No rank, function or site fits that."));
    list.hidden = !query;
    if (links.length > 0) markCurrent(list, current);
  };
  box.onkeydown = (event) => {
    if (event.key === "Enter") links[current]?.click();
    if (event.key === "Escape") list.hidden = true;
    if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
    event.preventDefault();
    current = clamp(current + (event.key === "ArrowDown" ? 1 : -1), 0, links.length - 1);
    markCurrent(list, current);
  };
  addEventListener("click", (event) => {
    list.hidden = event.target !== box || !box.value;
  });
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === box) return;
    event.preventDefault();
    box.focus();
    box.select();
  });
}
