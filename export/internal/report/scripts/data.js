// Reads what the Go side wrote into the page.

/** @import { Parts, Run } from "scripts/format.js" */
import { byId } from "scripts/dom.js";

/** @returns {Run[]} */
export const readRuns = () => [...document.querySelectorAll("script.run")].map((script) => JSON.parse(script.textContent));

/**
 * @param {Run} run
 * @param {string} name
 */
function unpack(run, name) {
  const text = atob(JSON.parse(byId(`part${run.key}-${name}`).textContent));
  const packed = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
  return new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip")));
}

/**
 * Unpacks one of a run's parts.
 * @template {keyof Parts} Name
 * @param {Run} run
 * @param {Name} name
 * @param {string} [form] that of the graph, if each has its own part
 * @returns {Promise<Parts[Name]>}
 */
export const part = (run, name, form) => unpack(run, form ? `${form}-${name}` : name).json();

/**
 * Unpacks a part that is not JSON.
 * @param {Run} run
 * @param {string} name
 */
export const bytesOf = async (run, name) => new Uint8Array(await unpack(run, name).arrayBuffer());

/**
 * Returns a function that works out its result only once for each argument.
 * @template K, V
 * @param {(key: K) => V} work
 * @returns {(key: K) => V}
 */
export function once(work) {
  const results = new Map();
  return (key) => {
    if (!results.has(key)) results.set(key, work(key));
    return results.get(key);
  };
}

/** The shares of each activity, by row, activity and bin. */
export const summaryOf = once((/** @type {Run} */ run) => bytesOf(run, "summary"));
export const passesOf = once((/** @type {Run} */ run) => part(run, "passes"));
/** Has an entry for each kind of traffic in the run. */
export const pairsOf = once((/** @type {Run} */ run) => part(run, "pairs"));
/** Has the figures of each set of calls that Go has added up, by the set's name. */
export const totalsOf = once((/** @type {Run} */ run) => part(run, "totals"));

/** Reports whether the report holds every call of a run. @param {Run} run */
export const isWhole = (run) => run.stretches.some(([from, until]) => until - from === run.length);
