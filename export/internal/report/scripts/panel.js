// The panel beside the pictures: the marked set and the chosen call, with links to all that they belong to.

/** @import { Changes } from "scripts/address.js" */
/** @import { Choice } from "scripts/choice.js" */
/** @import { Content } from "scripts/dom.js" */
import { get, link } from "scripts/address.js";
import { envelope, label, rowName } from "scripts/call_words.js";
import { Kind } from "scripts/calls.js";
import { choosing } from "scripts/choice.js";
import { byId, definitions, element, fill } from "scripts/dom.js";
import { search } from "scripts/numbers.js";
import { clock, count, duration, number } from "scripts/words.js";

const MOST_EVENTS = 40;

/** @type {(text: string, changes: Changes) => HTMLElement} */
const button = (text, changes) => link(text, changes, "a.button");

/** @param {Choice} choice */
export function showChoice(choice) {
  const { run } = choice.calls;
  const panel = byId(`chosen${run.key}`);
  const name = choice.calls.nameOf(choice.event);
  const shown = [get("view"), name, choice.set.name].join();
  // Panning must not take the focus from a link, or make a screen reader start again.
  if (panel.dataset.shown === shown) return;
  Object.assign(panel.dataset, { shown, call: name });
  const contents = [...(choice.set.title ? describeSet(choice) : []), ...(choice.event >= 0 ? describeCall(choice) : [])];
  fill(panel, contents.length > 0 && run.letter !== "" && element("h3", element("span.letter", run.letter), ` ${run.title}`), ...contents);
}

/**
 * @param {Choice} choice
 * @returns {Content[]}
 */
function describeSet(choice) {
  const { calls, set, event } = choice;
  const { members } = set;
  const whole = calls.run.stretches.some(([from, until]) => until - from === calls.run.length);
  const amount = `${count(members.length, set.kind === "pair" ? "message" : "call")}${whole ? "" : " in this report"}`;
  const at = search(0, members.length, (i) => members[i] >= event);
  const step = (/** @type {string} */ text, /** @type {number} */ i) =>
    button(text, choosing(choice, members.at(i % members.length) ?? -1));
  const steps = () => [
    step("Previous", at - 1),
    step("Next", members[at] === event ? at + 1 : at),
    button(["pair", "access"].includes(set.kind) ? "Largest" : "Longest", choosing(choice, set.heaviest)),
  ];
  return [element("h3", set.title), element("p.hint", amount), members.length > 1 && element("p.links", ...steps())];
}

/**
 * @param {Choice} choice
 * @returns {Content[]}
 */
function describeCall(choice) {
  const { calls, event } = choice;
  const { key } = calls.run;
  const place = calls.placeOf(event);
  const showing = (/** @type {string} */ text, /** @type {string} */ set) =>
    link(text, { ...choosing(choice, event), [`show${key}`]: set });
  const notes = calls.notesOf(event).map(({ kind, text, row }) => element(`p.note.${kind}`, row ? link(text, { at: row }) : text));
  return [
    element(
      "h3.call",
      showing(place.function, `function:${place.function}`),
      " on ",
      showing(rowName(calls.run, calls.row[event]), `rank:${calls.rankOf(event)}`),
    ),
    ...notes,
    definitions([
      ["site", place.site && showing(place.site, `site:${calls.columns.place[event]}`)],
      ["event", number(calls.columns.position[event])],
      ...(calls.run.timed ? times(choice) : []),
    ]),
    operations(choice),
    element("p.links", ...otherViews(choice)),
  ];
}

/**
 * @param {Choice} choice
 * @returns {Content[][]}
 */
function times(choice) {
  const { calls, event } = choice;
  const { wait, waitKind, ownClock } = calls.columns;
  const first = calls.firstOf(event);
  const cause = calls.causeOf(event);
  const work = calls.start[event] - calls.workStart(event);
  const waited = `${duration(wait[first])}, ${calls.run.waitKinds[waitKind[first]].replaceAll("_", " ")}`;
  return [
    ["starts at", `${clock(calls.run, calls.start[event] + ownClock[event])} s`],
    ["takes", !calls.isStuck(event) && duration(calls.end[event] - calls.start[event])],
    ["waits", wait[first] > 0 && waited],
    ["for", cause >= 0 && link(`${label(calls, cause)} on ${rowName(calls.run, calls.row[cause])}`, choosing(choice, cause), "a.cause")],
    ["work before", work > 0 && duration(work)],
  ];
}

/**
 * Lists what the call sent and received, each with a link to its other end.
 * @param {Choice} choice
 */
function operations(choice) {
  const { calls, event } = choice;
  const first = Math.max(calls.firstOf(event), event - MOST_EVENTS / 2);
  const end = Math.min(calls.endOf(event), first + MOST_EVENTS);
  const items = [];
  for (let i = first; i < end; i++) {
    const text = envelope(calls, i);
    if (!text) continue;
    const partner = calls.partner[i];
    const own = element(i === event && end - first > 1 ? "b" : "span", text, " ");
    const otherEnd = calls.columns.kind[i] === Kind.send ? "its receive" : "its send";
    items.push(element("li", own, partner >= 0 && link(otherEnd, choosing(choice, partner), "a.partner")));
  }
  const rest = calls.endOf(event) - calls.firstOf(event) - (end - first);
  return element("ul", ...items, rest > 0 && element("li.hint", `and ${count(rest, "more request")}`));
}

/**
 * @param {Choice} choice
 * @returns {Content[]}
 */
function otherViews({ calls, event }) {
  const { key, letter } = calls.run;
  const { step, place, kind, peer } = calls.columns;
  const row = (/** @type {string} */ text, /** @type {string} */ id) => byId(id) !== null && button(text, { at: id });
  const ends = kind[event] === Kind.send ? [calls.rankOf(event), peer[event]] : [peer[event], calls.rankOf(event)];
  const isMessage = [Kind.send, Kind.recv].includes(kind[event]) && peer[event] >= 0;
  return [
    get("view") === "graph"
      ? button("In the timeline", { view: "timeline" })
      : button("In the graph", { view: "graph", run: letter, node: "", camera: "" }),
    row("In the outline", `step${key}-${step[event]}`),
    row("Site's costs", `site${key}-${place[event]}`),
    row("Rank's costs", `rank${key}-${calls.rankOf(event)}`),
    isMessage &&
      button("Pair's traffic", {
        view: "traffic",
        [`traffic${key}`]: "",
        [`block${key}`]: "",
        [`call${key}`]: calls.nameOf(event),
        [`show${key}`]: `pair:${ends.join("-")}`,
      }),
  ];
}
