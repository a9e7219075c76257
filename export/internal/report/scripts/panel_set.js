// What the panel says of the marked set. The figures are those that Go worked out for the whole run.

/** @import { Choice } from "scripts/choice.js" */
/** @import { Content } from "scripts/dom.js" */
/** @import { Pairs, PassTimes } from "scripts/format.js" */
import { button, get, link } from "scripts/address.js";
import { chooser, marking, openingSet } from "scripts/choice.js";
import { isWhole, pairsOf } from "scripts/data.js";
import { definitions, element } from "scripts/dom.js";
import { search } from "scripts/numbers.js";
import { amountOf, heaviest, KINDS } from "scripts/pairs.js";
import { count, duration } from "scripts/words.js";

const MOST_PARTNERS = 12;

/**
 * Returns the set's title, and the buttons that lead through it.
 * @param {Choice} choice
 * @returns {Content[]}
 */
export function describeSet(choice) {
  const { calls, set, event } = choice;
  const { members } = set;
  if (set.pass) return describePass(choice, set.pass);
  const at = search(0, members.length, (i) => members[i] >= event);
  const step = (/** @type {string} */ text, /** @type {number} */ i) =>
    chooser(text, choice, members.at(i % members.length) ?? -1, "a.button");
  const steps = () => [
    step("Previous", at - 1),
    step("Next", members[at] === event ? at + 1 : at),
    chooser(["pair", "access"].includes(set.kind) ? "Largest" : "Longest", choice, set.heaviest, "a.button"),
  ];
  const isCounted = set.totals !== undefined || set.kind in KINDS;
  const held = isWhole(calls.run) ? !isCounted && count(set.count, "call") : `${count(set.count, "call")} in this report`;
  return [element("h3", set.title), held && element("p.hint", held), members.length > 1 && element("p.links", ...steps())];
}

/**
 * @param {Choice} choice
 * @param {PassTimes} pass
 * @returns {Content[]}
 */
function describePass({ calls, set }, pass) {
  const rank = set.value.replace(/^\d+/, "");
  const step = (/** @type {string} */ text, /** @type {number} */ number) =>
    number >= 1 && number <= (set.passes.at(-1)?.last ?? 0) && button(text, openingSet(calls.run, `pass:${number}${rank}`, get("view")));
  const each = pass.first === pass.last ? "" : " a pass";
  return [
    element("h3", set.title),
    element("p.hint", `On a rank: ${duration(pass.time)}${each}, of which ${duration(pass.wait)} waiting`),
    element("p.links", step("Previous pass", pass.first - 1), step("Next pass", pass.last + 1)),
  ];
}

/**
 * @param {Choice} choice
 * @returns {Promise<Content[]>}
 */
export async function describeTotals(choice) {
  const { run } = choice.calls;
  const { kind, value, totals } = choice.set;
  const heading = (/** @type {string} */ text) => element("h3", text, run.letter !== "" && ` of ${run.letter}`);
  if (Object.hasOwn(KINDS, kind)) {
    const [source, destination] = value.split("-").map(Number);
    const pairs = (await pairsOf(run)).find((each) => each.kind === kind);
    const i = pairs?.source.findIndex((from, i) => from === source && from + pairs.distance[i] === destination) ?? -1;
    const amount = pairs && i >= 0 ? amountOf(kind, pairs.messages[i], pairs.bytes[i]) : "nothing";
    return [heading("In the whole run"), element("p", `From rank ${source} to rank ${destination}: ${amount}`)];
  }
  if (!totals) return [];
  const work = (totals.work ?? []).map(({ code, time }) =>
    element("li", link(run.codes[code].name, marking(choice, `code:${code}`)), ` ${time}`),
  );
  return [
    heading(kind === "rank" ? `Rank ${value} in the whole run` : "In the whole run"),
    definitions(totals.figures.map(({ name, value }) => [name, value])),
    ...(work.length > 0 ? [element("h3", "Its work, by the samples"), element("ul", ...work)] : []),
    ...(kind === "rank" ? (await pairsOf(run)).flatMap((pairs) => partners(choice, pairs, Number(value))) : []),
  ];
}

/**
 * Lists the ranks to which a rank sends one kind of traffic, and those from which it gets that.
 * @param {Choice} choice
 * @param {Pairs} pairs
 * @param {number} rank
 * @returns {Content[]}
 */
function partners({ calls: { run } }, pairs, rank) {
  const ends = { to: (/** @type {number} */ i) => pairs.source[i] + pairs.distance[i], from: (/** @type {number} */ i) => pairs.source[i] };
  return Object.entries({ to: [ends.from, ends.to], from: [ends.to, ends.from] }).flatMap(([direction, [own, other]]) => {
    const all = [...pairs.source.keys()].filter((i) => own(i) === rank);
    const items = heaviest(pairs.bytes, all, MOST_PARTNERS).map((i) => {
      const pair = link(`rank ${other(i)}`, openingSet(run, `${pairs.kind}:${ends.from(i)}-${ends.to(i)}`, get("view")));
      return element("li", pair, " ", element("span.site", amountOf(pairs.kind, pairs.messages[i], pairs.bytes[i])));
    });
    const inTraffic = { view: "traffic", [`traffic${run.key}`]: pairs.kind, [`block${run.key}`]: "" };
    const rest = all.length > items.length && element("li", link(`and ${count(all.length - items.length, "more rank")}`, inTraffic));
    return all.length === 0 ? [] : [element("h3", `${KINDS[pairs.kind].title} ${direction}`), element("ul", ...items, rest)];
  });
}
