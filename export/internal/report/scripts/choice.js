// What the address chooses in a run.

/** @import { Calls } from "scripts/calls.js" */
/** @import { Run } from "scripts/data.js" */
/** @import { Changes } from "scripts/address.js" */
import { get } from "scripts/address.js";
import { callsOf } from "scripts/calls.js";
import { CallSet } from "scripts/sets.js";

/**
 * @typedef {object} Choice
 * @property {Calls} calls
 * @property {CallSet} set
 * @property {number} event -1 for none
 */

/** @type {Map<Run, CallSet>} */
const latestSets = new Map();

/**
 * A set without a call chooses its example.
 * @param {Run} run
 * @returns {Promise<Choice>}
 */
export async function choiceOf(run) {
  const calls = await callsOf(run);
  let set = latestSets.get(run);
  if (set?.name !== get(`show${run.key}`)) {
    set = new CallSet(calls, get(`show${run.key}`));
    latestSets.set(run, set);
  }
  const name = get(`call${run.key}`);
  return { calls, set, event: name ? calls.find(name) : set.example };
}

/**
 * Returns the changes that choose another event, and keep the set.
 * @param {Choice} choice
 * @param {number} event -1 lets go of both
 * @returns {Changes}
 */
export function choosing({ calls, set }, event) {
  return { [`call${calls.run.key}`]: calls.nameOf(event), [`show${calls.run.key}`]: event < 0 ? "" : set.name };
}
