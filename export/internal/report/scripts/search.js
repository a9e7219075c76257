// The search box, which finds ranks, pairs of ranks, passes, functions and sites.

/** @import { Run } from "scripts/format.js" */
import { get, link } from "scripts/address.js";
import { openingSet } from "scripts/choice.js";
import { passesOf, totalsOf } from "scripts/data.js";
import { byId, element, fill, markCurrent } from "scripts/dom.js";
import { clamp } from "scripts/numbers.js";
import { count, number } from "scripts/words.js";

const MOST_FOUND = 100;

/**
 * Returns the names of what a query's numbers stand for, by their sets of calls.
 * @param {Run} run
 * @param {number} passes
 * @param {string} query
 */
function matchNumbers(run, passes, query) {
  const found = new Map();
  const numbersIn = (/** @type {RegExp} */ pattern) => pattern.exec(query)?.slice(1).map(Number) ?? [];
  const exists = (/** @type {number} */ rank) => run.rows.some((row) => row.rank === rank);
  const [rank] = numbersIn(/^(?:ranks? *)?(\d+)$/);
  const [source, destination] = numbersIn(/^(?:rank *)?(\d+) *(?:to|-?>|→) *(?:rank *)?(\d+)$/);
  const [pass] = numbersIn(/^(?:pass *)?(\d+)$/);
  if (exists(rank)) found.set(`rank:${rank}`, `rank ${rank}`);
  if (exists(source)) found.set(`pair:${source}-${destination}`, `messages from rank ${source} to rank ${destination}`);
  if (pass >= 1 && pass <= passes) found.set(`pass:${pass}`, `pass ${pass}`);
  return found;
}

/**
 * Returns the names that have all of a query's words, by their sets of calls. A site fits in either of its spellings.
 * @param {Run} run
 * @param {string} query in lower case
 */
function matchWords(run, query) {
  const found = new Map();
  const fits = (/** @type {string} */ text) => query.split(/\s+/).every((word) => text.toLowerCase().includes(word));
  const functions = [...new Set(run.places.map((place) => place.function))].filter(fits);
  for (const name of functions.sort((a, b) => a.length - b.length)) found.set(`function:${name}`, name);
  for (const [i, { name }] of run.codes.entries()) if (fits(`work in ${name}`)) found.set(`code:${i}`, `work in ${name}`);
  for (const [i, place] of run.places.entries()) {
    if (place.site && fits(`${place.function} at ${place.site} ${place.where}`))
      found.set(`site:${i}`, `${place.function} at ${place.site}`);
  }
  return found;
}

/**
 * Returns the links for a query, and how many more there would be.
 * @param {Run} run
 * @param {string} query
 * @param {number} most
 */
async function linksFor(run, query, most) {
  const [totals, { passes }] = await Promise.all([totalsOf(run), passesOf(run)]);
  const found = [...matchNumbers(run, passes.at(-1)?.last ?? 0, query), ...matchWords(run, query)];
  const links = found.slice(0, most).map(([set, name]) => {
    const stays = get("view") === "graph" ? !set.startsWith("pass:") : get("view") === "traffic" && set.startsWith("rank:");
    const made = link(run.letter ? `${run.letter}: ${name}` : name, {
      ...openingSet(run, set, stays ? get("view") : "timeline"),
      [`block${run.key}`]: "",
    });
    // Without lines, several sites may have one name.
    const figures = totals[set]?.figures.filter(({ name, value }) => value && ["calls", "in MPI"].includes(name)) ?? [];
    made.append(element("small", figures.map(({ name, value }) => ` · ${name} ${value}`).join("")));
    return made;
  });
  return { links, more: found.length - links.length };
}

/** @param {Run[]} runs */
export function startSearch(runs) {
  const box = /** @type {HTMLInputElement} */ (byId("search"));
  const list = byId("found");
  /** @type {HTMLElement[]} */
  let links = [];
  let current = 0;
  let listed = Promise.resolve();
  const refill = async () => {
    const query = box.value.trim().toLowerCase();
    const found = query ? await Promise.all(runs.map((run) => linksFor(run, query, MOST_FOUND / runs.length))) : [];
    const more = found.reduce((sum, each) => sum + each.more, 0);
    links = found.flatMap((each) => each.links);
    current = 0;
    const rest = more > 0 ? `, and ${number(more)} more; add a word to see those` : "";
    fill(
      list,
      element("p.hint", links.length === 0 ? "No rank, pass, function or site fits that." : count(links.length, "hit") + rest),
      ...links,
    );
    markCurrent(list, 1);
    list.hidden = !query;
    box.ariaBusy = "false";
  };
  const update = () => {
    box.ariaBusy = "true";
    listed = listed.then(refill);
  };
  box.oninput = update;
  box.onkeydown = (event) => {
    if (event.key === "Enter") listed.then(() => links[current]?.click());
    if (event.key === "Escape") list.hidden = true;
    if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
    event.preventDefault();
    current = clamp(current + (event.key === "ArrowDown" ? 1 : -1), 0, links.length - 1);
    markCurrent(list, current + 1);
    links[current]?.scrollIntoView({ block: "nearest" });
  };
  addEventListener("click", (event) => {
    if (event.target === box) return update();
    list.hidden = true;
    box.blur();
  });
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === box) return;
    event.preventDefault();
    box.focus();
    box.select();
  });
}
