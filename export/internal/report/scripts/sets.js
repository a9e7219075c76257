// The sets of calls that the address can mark.

/** @import { Calls } from "scripts/calls.js" */
import { Kind } from "scripts/calls.js";

/**
 * @typedef {object} Rule
 * @property {string} title
 * @property {(i: number) => boolean} has
 * @property {(i: number) => number} [weight] what makes a call the one to show first; by default its time
 */

/**
 * Returns the rule for the collectives of a pair's source. The page does not know which one a persistent request starts.
 * @param {Calls} calls
 * @param {string} pair
 * @param {string} traffic
 * @param {string} noun
 * @returns {Rule}
 */
function collectivesOf(calls, pair, traffic, noun) {
  const [source] = pair.split("-").map(Number);
  const fits = (/** @type {number} */ i) => [traffic, "persistent"].includes(calls.placeOf(i).traffic ?? "");
  return {
    title: `${noun} of rank ${source}`,
    has: (i) => calls.rankOf(i) === source && calls.columns.kind[i] === Kind.collective && fits(i),
  };
}

/** @type {Record<string, (calls: Calls, value: string) => Rule>} */
const RULES = {
  rank: (calls, rank) => ({ title: `Calls of rank ${rank}`, has: (i) => calls.rankOf(i) === Number(rank) }),
  function: (calls, name) => ({ title: `Calls of ${name}`, has: (i) => calls.placeOf(i).function === name }),
  site(calls, value) {
    const place = calls.run.places[Number(value)] ?? { function: "nothing", site: "" };
    return { title: `Calls of ${place.function}${place.site && ` at ${place.site}`}`, has: (i) => calls.placeOf(i) === place };
  },
  steps({ columns: { step } }, range) {
    const [first, last] = range.split("-").map(Number);
    const title = first === last ? `Calls of step ${first}` : `Calls of steps ${range}`;
    return { title, has: (i) => step[i] >= first && step[i] <= last };
  },
  wait({ run, columns: { wait, waitKind } }, name) {
    const kind = run.waitKinds.indexOf(name);
    return { title: `Waits: ${name.replaceAll("_", " ")}`, has: (i) => wait[i] > 0 && waitKind[i] === kind, weight: (i) => wait[i] };
  },
  pair(calls, pair) {
    const { kind, peer, bytes } = calls.columns;
    const [source, destination] = pair.split("-").map(Number);
    const has = (/** @type {number} */ i) => kind[i] === Kind.send && peer[i] === destination && calls.rankOf(i) === source;
    return { title: `Messages from rank ${source} to rank ${destination}`, has, weight: (i) => bytes[i] };
  },
  access(calls, pair) {
    const { peer, bytes } = calls.columns;
    const [origin, target] = pair.split("-").map(Number);
    const has = (/** @type {number} */ i) => peer[i] === target && calls.rankOf(i) === origin && calls.placeOf(i).traffic === "access";
    return { title: `One-sided calls of rank ${origin} on rank ${target}`, has, weight: (i) => bytes[i] };
  },
  neighbours: (calls, pair) => collectivesOf(calls, pair, "neighbours", "Neighbourhood collectives"),
  alltoallv: (calls, pair) => collectivesOf(calls, pair, "alltoallv", "Alltoallv calls"),
  node(calls, value) {
    const [form, id] = value.split("-");
    const has = (/** @type {number} */ i) => calls.hasNode(form, i) && calls.nodeOf(form, i) === Number(id);
    return { title: `Calls of a node of the ${form} graph`, has };
  },
};

/** The held calls that follow a rule. */
export class CallSet {
  /**
   * @param {Calls} calls
   * @param {string} name as in the address, such as "function:MPI_Send"
   */
  constructor(calls, name) {
    const kind = name.slice(0, name.indexOf(":"));
    const rule = Object.hasOwn(RULES, kind) ? RULES[kind](calls, name.slice(kind.length + 1)) : undefined;
    this.name = name;
    this.kind = kind;
    this.title = rule?.title ?? "";
    /** One event of each call, in the order of the rows. @type {number[]} */
    this.members = [];
    /** The first events of those calls are 1. */
    this.marks = new Uint8Array(rule ? calls.length : 0);
    /** The member with most weight, and that among those whose surroundings are held. */
    this.heaviest = -1;
    this.example = -1;
    if (rule) this.gather(calls, rule);
  }

  /**
   * @param {Calls} calls
   * @param {Rule} rule
   */
  gather(calls, { has, weight = (i) => calls.end[i] - calls.start[i] }) {
    let first = 0;
    for (let i = 0; i < calls.length; i++) {
      if (!calls.continues(i)) first = i;
      if (this.marks[first] || !has(i)) continue;
      this.marks[first] = 1;
      this.members.push(i);
      if (this.heaviest < 0 || weight(i) > weight(this.heaviest)) this.heaviest = i;
      if ((this.example < 0 || weight(i) > weight(this.example)) && calls.inStretch(i)) this.example = i;
    }
    if (this.example < 0) this.example = this.heaviest;
  }
}
