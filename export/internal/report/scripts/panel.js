// The panel beside the pictures: the marked set and the chosen call, with links to all that they belong to.

/** @import { Choice } from "scripts/choice.js" */
/** @import { Content } from "scripts/dom.js" */
import { button, get, link } from "scripts/address.js";
import { envelope, label, rowName } from "scripts/call_words.js";
import { chooser, choosing, marking } from "scripts/choice.js";
import { isWhole } from "scripts/data.js";
import { byId, definitions, element, fill } from "scripts/dom.js";
import { Kind } from "scripts/format.js";
import { blockAround } from "scripts/pairs.js";
import { describeSet, describeTotals } from "scripts/panel_set.js";
import { clock, count, duration } from "scripts/words.js";

const MOST_EVENTS = 40;

/** @param {Choice} choice */
export async function showChoice(choice) {
  const { calls, event, set, missing } = choice;
  const { key, letter, title } = calls.run;
  const panel = byId(`chosen${key}`);
  const shown = [get("view"), calls.nameOf(event), missing, set.name].join();
  // Panning must not make a screen reader start again.
  if (panel.dataset.shown === shown) return;
  Object.assign(panel.dataset, { shown, call: calls.nameOf(event) });
  const contents = [
    ...(set.title ? describeSet(choice) : []),
    ...(event >= 0 ? describeCall(choice) : []),
    ...(missing ? [sayMissing(choice)] : []),
  ];
  fill(panel, contents.length > 0 && letter !== "" && element("h3", element("span.letter", letter), ` ${title}`), ...contents);
  const totals = await describeTotals(choice);
  if (panel.dataset.shown === shown) fill(byId(`totals${key}`), ...totals);
}

/** @param {Choice} choice */
function sayMissing({ calls, missing }) {
  const [rank, position] = missing.split(":");
  const reason = isWhole(calls.run) ? "" : " Of this long run, it holds every call only in the stretches under the timeline.";
  return element("p.note.warning", `This report holds no event ${position ?? "at all"} of rank ${rank}.${reason}`);
}

/**
 * @param {Choice} choice
 * @returns {Content[]}
 */
function describeCall(choice) {
  const { calls, event } = choice;
  const place = calls.placeOf(event);
  const showing = (/** @type {string} */ text, /** @type {string} */ set) => link(text, marking(choice, set));
  const notes = calls.notesOf(event);
  // A difference goes by the number of its vertex, which its note gives. A second number would only confuse.
  const isDifference = notes.length > 0 && notes.every((note) => note.kind === "difference");
  const cause = calls.causeOf(event);
  return [
    element(
      "h3.call",
      showing(place.function, `function:${place.function}`),
      " on ",
      showing(rowName(calls.run, calls.row[event]), `rank:${calls.rankOf(event)}`),
    ),
    ...notes.map(({ kind, text, row }) => element(`p.note.${kind}`, row ? link(text, { view: "answer", at: row }) : text)),
    definitions([
      ["site", place.site && showing(place.site, `site:${calls.columns.place[event]}`)],
      ["event", !isDifference && String(calls.columns.position[event])],
      ...(calls.run.timed ? times(choice) : []),
      ["waits for", cause >= 0 && chooser(`${label(calls, cause)} on ${rowName(calls.run, calls.row[cause])}`, choice, cause, "a.cause")],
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
  const { wait, waitKind, ownClock, code } = calls.columns;
  const first = calls.firstOf(event);
  const work = calls.workBefore(event);
  const sampled = calls.codeBefore(event);
  return [
    ["starts at", `${clock(calls.run, calls.start[event] + ownClock[event])} s`],
    ["work before", work > 0 && duration(work)],
    ["mostly in", sampled !== undefined && link(sampled.name, marking(choice, `code:${code[first]}`))],
    ["takes", `${calls.isStuck(event) ? "at least " : ""}${duration(calls.took(event))}`],
    ["waits", wait[first] > 0 && `${duration(wait[first])}, ${calls.run.waitKinds[waitKind[first]].replaceAll("_", " ")}`],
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
    items.push(element("li", own, partner >= 0 && chooser(otherEnd, choice, partner, "a.partner")));
  }
  const rest = calls.endOf(event) - calls.firstOf(event) - (end - first);
  return element("ul", ...items, rest > 0 && element("li.hint", `and ${count(rest, "more request")}`));
}

/**
 * @param {Choice} choice
 * @returns {Content[]}
 */
function otherViews(choice) {
  const { calls, event } = choice;
  const { run } = calls;
  const { key } = run;
  const { step, place, kind, peer } = calls.columns;
  /** @type {(text: string, view: string, id: string) => Content} */
  const row = (text, view, id) => byId(id) !== null && button(text, { view, at: id });
  const ends = kind[event] === Kind.send ? [calls.rankOf(event), peer[event]] : [peer[event], calls.rankOf(event)];
  const isMessage = kind[event] === Kind.send ? peer[event] >= 0 : kind[event] === Kind.recv && calls.partner[event] >= 0;
  const pair = { ...marking(choice, `pair:${ends.join("-")}`), [`traffic${key}`]: "", [`block${key}`]: blockAround(run, ends) };
  const other = get("view") === "graph" ? "timeline" : "graph";
  return [
    button(`In the ${other}`, () => ({ ...choosing(choice, event), view: other })),
    row("In the outline", "answer", `step${key}-${step[event]}`),
    row("Site's costs", "costs", `site${key}-${place[event]}`),
    row("Rank's costs", "costs", `rank${key}-${calls.rankOf(event)}`),
    isMessage && button("Pair's traffic", { view: "traffic", ...pair }),
  ];
}
