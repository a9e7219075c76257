// Says which call stands for a node, for an edge, and for a call of the other run. Each keeps as near to the choice as it can.

/** @import { Calls } from "scripts/calls.js" */
/** @import { Choice } from "scripts/choice.js" */
/** @import { Picture } from "scripts/graph_picture.js" */
import { once } from "scripts/data.js";
import { Kind } from "scripts/format.js";
import { indexBy, search } from "scripts/numbers.js";

/** Lists the held events of each node. */
const eventsOf = once((/** @type {Picture} */ { form, layout }) =>
  once((/** @type {Calls} */ calls) => {
    const nodes = calls.row.map((_, i) => (calls.hasNode(form, i) ? calls.nodeOf(form, i) : -1));
    return indexBy(nodes, layout.x.length);
  }),
);

/**
 * Returns the one among some events that is nearest to the choice, or -1. A marked one comes first, then one of the
 * same rank, and then the nearest in time. Without a chosen call, one with a note comes first.
 * @param {Choice} choice
 * @param {Iterable<number>} events
 */
function nearest({ calls, set, event }, events) {
  const tier = 2 * calls.run.length;
  const distance = (/** @type {number} */ i) => {
    const unmarked = set.marks[calls.firstOf(i)] ? 0 : 2 * tier;
    if (event < 0) return unmarked + (calls.notesOf(i).length > 0 ? 0 : tier);
    return i === event
      ? -1
      : unmarked + (calls.rankOf(i) === calls.rankOf(event) ? 0 : tier) + Math.abs(calls.start[i] - calls.start[event]);
  };
  let best = -1;
  let least = Infinity;
  for (const i of events) {
    const own = distance(i);
    if (own < least) [best, least] = [i, own];
  }
  return best;
}

/**
 * Returns the event that stands for a node, or -1.
 * @param {Picture} picture
 * @param {Choice} choice
 * @param {number} node
 */
export const eventOfNode = (picture, choice, node) => (node < 0 ? -1 : nearest(choice, eventsOf(picture)(choice.calls)(node)));

/**
 * Returns the far end of one of a node's messages to or from another node. Without such a message, it is any event of that node.
 * @param {Picture} picture
 * @param {Choice} choice
 * @param {number[]} nodes the own and the far one
 * @param {boolean} sends whether the messages leave the own node
 */
export function eventAcross(picture, choice, [own, far], sends) {
  const { calls } = choice;
  const crosses = (/** @type {number} */ i) =>
    calls.partner[i] >= 0 && (calls.columns.kind[i] === Kind.send) === sends && calls.nodeOf(picture.form, calls.partner[i]) === far;
  return calls.partner[nearest(choice, eventsOf(picture)(calls)(own).filter(crosses))] ?? eventOfNode(picture, choice, far);
}

/**
 * Returns the event of another run that has the rank and the vertex of the chosen one, or the nearest that is held, or -1.
 * @param {Choice} choice
 * @param {Calls} other
 */
export function counterpart({ calls, event }, other) {
  const row = event < 0 ? undefined : other.run.rows.find(({ rank, first, end }) => rank === calls.rankOf(event) && first < end);
  return row ? search(row.first, row.end - 1, (i) => other.columns.vertex[i] >= calls.columns.vertex[event]) : -1;
}
