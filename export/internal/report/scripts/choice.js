// What the address chooses in a run, and the changes that choose something else.

/** @import { Changes } from "scripts/address.js" */
/** @import { Calls } from "scripts/calls.js" */
/** @import { Run } from "scripts/format.js" */
import { get, link, opening } from "scripts/address.js";
import { callsOf } from "scripts/calls.js";
import { passesOf, totalsOf } from "scripts/data.js";
import { numbersOf } from "scripts/numbers.js";
import { CallSet } from "scripts/sets.js";

/**
 * @typedef {object} Choice
 * @property {Calls} calls
 * @property {CallSet} set
 * @property {number} event -1 for none
 * @property {string} missing the name of a chosen event that the report does not hold
 */

/** Stands for no call where there is a set, which would otherwise choose its example. */
const NONE = "none";

/** @type {Map<Run, CallSet>} */
const latestSets = new Map();

/**
 * @param {Run} run
 * @returns {Promise<Choice>}
 */
export async function choiceOf(run) {
  const [calls, totals, chart] = await Promise.all([callsOf(run), totalsOf(run), passesOf(run)]);
  let set = latestSets.get(run);
  if (set?.name !== get(`show${run.key}`)) {
    set = new CallSet(calls, get(`show${run.key}`), totals, chart.passes);
    latestSets.set(run, set);
  }
  const name = get(`call${run.key}`);
  const event = name ? calls.find(name) : set.example;
  return { calls, set, event, missing: event < 0 && name !== NONE ? name : "" };
}

/**
 * Returns the changes that choose another event. The set and each zoom stay, and a window moves only if it must.
 * @param {Choice} choice
 * @param {number} event or -1
 * @returns {Changes}
 */
export function choosing({ calls, set }, event) {
  const { key } = calls.run;
  const changes = { run: key, [`node${key}`]: "", [`call${key}`]: calls.nameOf(event) || (set.name && NONE) };
  if (event < 0) return changes;
  const time = numbersOf(get(`time${key}`), 2);
  if (time && (calls.end[event] < time[0] || calls.start[event] > time[1])) changes[`time${key}`] = String(time[1] - time[0]);
  const rows = numbersOf(get(`rows${key}`), 2);
  if (rows && (calls.row[event] < rows[0] || calls.row[event] >= rows[0] + rows[1])) changes[`rows${key}`] = String(rows[1]);
  const camera = numbersOf(get(`camera${key}`), 3);
  if (camera) changes[`camera${key}`] = String(camera[2]);
  return changes;
}

/**
 * Returns a link that chooses an event.
 * @param {string} text
 * @param {Choice} choice
 * @param {number} event
 * @param {string} [name] as for element
 */
export const chooser = (text, choice, event, name) => link(text, () => choosing(choice, event), name);

/**
 * Returns the changes that mark another set, and keep the chosen call.
 * @param {Choice} choice
 * @param {string} set
 * @returns {Changes}
 */
export const marking = ({ calls, event }, set) => ({
  [`show${calls.run.key}`]: set,
  [`call${calls.run.key}`]: calls.nameOf(event) || NONE,
});

/**
 * Returns the changes that leave the old choice and its windows for a set.
 * @param {Run} run
 * @param {string} set
 * @param {string} view
 */
export const openingSet = (run, set, view = "timeline") => opening({ view, run: run.key, [`show${run.key}`]: set });

/**
 * Returns the changes that let go of the call and the set.
 * @param {Run} run
 * @returns {Changes}
 */
export const lettingGo = ({ key }) => ({ [`call${key}`]: "", [`show${key}`]: "", [`node${key}`]: "" });
