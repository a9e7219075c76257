// Reads what the Go side wrote into the page.

import { byId } from "scripts/dom.js";

/**
 * Times are nanoseconds since the start of the run, and events are places among the held ones.
 * @typedef {object} Run
 * @property {string} name the input's path
 * @property {string} title
 * @property {string} letter A or B in a comparison
 * @property {string} key B for the second run; it ends that run's IDs and keys
 * @property {number} ranks
 * @property {Form[]} forms
 * @property {boolean} timed false if the axis is logical time
 * @property {number} second the whole seconds on the trace's clock at the start
 * @property {number} start the nanoseconds beyond those
 * @property {number} length
 * @property {number} skew the most by which a rank's own clock differs from the axis
 * @property {Row[]} rows
 * @property {[number, number][]} stretches the times in which every call is held
 * @property {number} bins of the summary
 * @property {string[]} columns
 * @property {Note[]} notes
 * @property {number[][]} cycles events of which each waits for the next
 * @property {Place[]} places
 * @property {string[]} comms
 * @property {string[]} waitKinds
 * @property {boolean} hasTags
 */
/** @typedef {{name: string, nodes: number, drawn: boolean, first: boolean}} Form */
/** @typedef {{rank: number, thread: number, first: number, end: number, from: number, until: number}} Row a thread, its held events and its life */
/** @typedef {{function: string, site: string, where: string, activity: number, traffic?: string}} Place where is the site in brief */
/** @typedef {{kind: string, text: string, brief: string, row: string, event: number}} Note */

/** @returns {Run[]} */
export const readRuns = () => [...document.querySelectorAll("script.run")].map((script) => JSON.parse(script.textContent));

/**
 * Unpacks one of a run's parts.
 * @param {Run} run
 * @param {string} name
 */
export function part(run, name) {
  const text = atob(JSON.parse(byId(`part${run.key}-${name}`).textContent));
  const packed = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
  return new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip")));
}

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
export const summaryOf = once(async (/** @type {Run} */ run) => new Uint8Array(await part(run, "summary").arrayBuffer()));
