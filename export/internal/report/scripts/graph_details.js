// A node's attributes and partners, for the panel.

/** @import { Changes } from "scripts/address.js" */
/** @import { Attribute } from "scripts/format.js" */
/** @import { Content } from "scripts/dom.js" */
/** @import { Picture } from "scripts/graph_picture.js" */
import { link } from "scripts/address.js";
import { definitions, element } from "scripts/dom.js";
import { COLLECTIVE_EDGE } from "scripts/format.js";
import { amountOf } from "scripts/pairs.js";
import { bytes, count, duration, number } from "scripts/words.js";

/** @typedef {[string, string[]][]} Details each attribute's name, and its value for each node */

/** @typedef {(far: number, sends: boolean) => () => Changes} Follow says what the link along an edge does */

const MOST_PARTNERS = 60;

/**
 * @param {Attribute[]} attributes
 * @returns {Details}
 */
export function readDetails(attributes) {
  return attributes.map(({ name, lines, inSteps }) => {
    const values = lines.split("\n");
    for (let id = 1; inSteps && id < values.length; id++) values[id] = String(Number(values[id - 1]) + Number(values[id]));
    return [name, values];
  });
}

/** @type {(text: string) => string} */
const asNumber = (text) => number(Number(text));
/** @type {(text: string) => string} */
const asTime = (text) => (text === "0" ? "" : duration(Number(text)));
/** @type {(text: string) => string} */
const asList = (text) => text.replaceAll("_", " ");

/** Spells out a path such as "L0x250/L1x2-6". @param {string} path */
function asLoops(path) {
  const passes = path.split("/").map((loop) => loop.slice(loop.indexOf("x") + 1).replace("-", " to "));
  return `a loop of ${passes.reverse().join(" passes, in one of ")} passes`;
}

/** How the page names and spells the exports' attributes. @type {Record<string, [string, ((text: string) => string)?]>} */
const ATTRIBUTES = {
  process_id: ["rank"],
  mpi_function: ["function"],
  num_main_func: ["operations", asNumber],
  peer_seq: ["peers", asList],
  ev_nodes: ["IDs in exports", asList],
  lvl: ["node of its lane"],
  wall_time: ["starts at", (text) => `${text} s`],
  callstack: ["site"],
  callstacks: ["sites in all"],
  comm_role: ["communicator", (role) => (role === "0" ? "world" : `number ${role} of the rank`)],
  diff: ["against the other run"],
  loop: ["lies in", asLoops],
  trips: ["each rank", (trips) => `passes it ${count(Number(trips), "time")}`],
  loop_in: ["loop is in"],
  comms: ["communicators", (text) => (text === "0" ? "" : text)],
  comm_size: ["their size", (text) => (text === "0" ? "" : text)],
  calls: ["calls", asNumber],
  vertices: ["vertices", asNumber],
  bytes: ["bytes", (text) => (text === "0" ? "" : bytes(Number(text)))],
  time_ns: ["in MPI", asTime],
  wait_ns: ["waiting", asTime],
  compute_ns: ["work before", asTime],
  blame_ns: ["waiting caused", asTime],
  critical_ns: ["critical path", asTime],
};

/**
 * @param {Picture} picture
 * @param {number} id
 * @param {boolean} sends whether to list the edges from the node, or those into it
 * @param {Follow} follow
 * @returns {Content[]}
 */
function partners(picture, id, sends, follow) {
  const [edges, ends] = sends ? [picture.edgesFrom(id), picture.layout.to] : [picture.edgesInto(id), picture.layout.from];
  const { messages, edgeKind, bytes: sizes } = picture.layout;
  const all = [...edges].filter((e) => messages[e] > 0 || edgeKind[e] === COLLECTIVE_EDGE);
  const items = all.slice(0, MOST_PARTNERS).map((e) => {
    const amount = messages[e] === 0 ? "collective" : amountOf("pair", messages[e], sizes[e]);
    const name = `${picture.laneOf(ends[e]).title}: ${picture.labelOf(ends[e])}`;
    return element("li", link(name, follow(ends[e], sends)), " ", element("span.site", `(${amount})`));
  });
  const rest = all.length - items.length;
  return all.length === 0
    ? []
    : [element("h3", sends ? "To" : "From"), element("ul", ...items, rest > 0 && element("li.hint", `and ${number(rest)} more`))];
}

/**
 * @param {Picture} picture
 * @param {Details} details
 * @param {number} id
 * @param {Follow} follow
 * @returns {Content[]}
 */
export function describeNode(picture, details, id, follow) {
  const rows = details.map(([attribute, values]) => {
    const [name, spell = String] = ATTRIBUTES[attribute] ?? [attribute.replaceAll("_", " ")];
    return [name, values[id] && spell(values[id])];
  });
  return [
    element("h3", `Node: ${picture.labelOf(id)}`),
    definitions(rows),
    ...partners(picture, id, false, follow),
    ...partners(picture, id, true, follow),
  ];
}
