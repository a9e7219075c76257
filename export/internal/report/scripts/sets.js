// The sets of calls that the address can mark.

/** @import { Calls } from "scripts/calls.js" */
/** @import { Parts, PassTimes } from "scripts/format.js" */
import { Kind } from "scripts/format.js";
import { passName } from "scripts/words.js";

/**
 * @typedef {object} Rule
 * @property {string} title
 * @property {(i: number) => boolean} has
 * @property {(i: number) => number} [weight] what makes a call the one to show first; by default its time
 * @property {boolean} [isWork] the set is about the work before its calls
 * @property {PassTimes} [pass] that in which it lies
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
  const fits = (/** @type {number} */ i) => [traffic, "persistent"].includes(calls.placeOf(i).traffic);
  return {
    title: `${noun} of rank ${source}`,
    has: (i) => calls.rankOf(i) === source && calls.columns.kind[i] === Kind.collective && fits(i),
  };
}

/**
 * Returns the rule for one place or, in a comparison, for all those at one line.
 * @param {Calls} calls
 * @param {string} list
 * @returns {Rule}
 */
function sitesOf(calls, list) {
  const places = list.split(",").map(Number);
  const place = calls.run.places[places[0]] ?? { function: "nothing", site: "", where: "" };
  const site = places.length > 1 ? place.where : place.site;
  const wanted = new Set(places);
  return { title: `Calls of ${place.function}${site && ` at ${site}`}`, has: (i) => wanted.has(calls.columns.place[i]) };
}

/** @type {Record<string, (calls: Calls, value: string, passes: PassTimes[]) => Rule | undefined>} */
const RULES = {
  rank: (calls, rank) => ({
    title: `Calls of rank ${rank}`,
    has: (i) => calls.rankOf(i) === Number(rank),
    weight: (i) => calls.end[i] - calls.start[i],
  }),
  function: (calls, name) => ({ title: `Calls of ${name}`, has: (i) => calls.placeOf(i).function === name }),
  site: sitesOf,
  sites: sitesOf,
  before: (calls, list) => ({
    ...sitesOf(calls, list),
    title: sitesOf(calls, list).title.replace("Calls of", "Work before"),
    isWork: true,
  }),
  code({ run, columns: { code } }, index) {
    return (
      run.codes[Number(index)] && { title: `Work in ${run.codes[Number(index)].name}`, has: (i) => code[i] === Number(index), isWork: true }
    );
  },
  /** With a rank, as in pass:17-2, it has that rank's calls in the time of the pass. */
  pass(calls, value, passes) {
    const [number, rank] = value.split("-").map(Number);
    const pass = passes.find(({ first, last }) => first <= number && number <= last);
    if (!pass) return undefined;
    const has = (/** @type {number} */ i) => calls.rankOf(i) === rank && calls.start[i] > pass.from && calls.start[i] <= pass.until;
    return { title: passName(pass), has, isWork: true, pass };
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
   * @param {Parts["totals"]} totals
   * @param {PassTimes[]} passes
   */
  constructor(calls, name, totals, passes) {
    const kind = name.slice(0, name.indexOf(":"));
    this.value = name.slice(kind.length + 1);
    const rule = Object.hasOwn(RULES, kind) ? RULES[kind](calls, this.value, passes) : undefined;
    this.name = name;
    this.kind = kind;
    this.totals = rule && totals[name];
    this.title = this.totals?.title || (rule?.title ?? "");
    this.isWork = rule?.isWork ?? false;
    this.pass = rule?.pass;
    this.passes = passes;
    /** The held calls, with each repetition of a poll. */
    this.count = 0;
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
  gather(calls, { has, weight = (i) => (this.isWork ? calls.workBefore(i) : calls.took(i)) }) {
    let first = 0;
    let most = -1;
    let mostInStretch = -1;
    for (let i = 0; i < calls.length; i++) {
      if (!calls.continues(i)) first = i;
      if (this.marks[first] || !has(i)) continue;
      this.marks[first] = 1;
      this.members.push(i);
      this.count += calls.columns.repeat[i];
      const own = weight(i);
      if (own > most) [this.heaviest, most] = [i, own];
      if (own > mostInStretch && calls.inStretch(i)) [this.example, mostInStretch] = [i, own];
    }
    if (this.example < 0) this.example = this.heaviest;
  }
}
