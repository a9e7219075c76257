// The panel beside the graph: a node's attributes and partners.

const MOST_PARTNERS = 60;
const ATTRIBUTE_NAMES = {
  process_id: "rank", mpi_function: "function", num_main_func: "calls", peer_seq: "peers", ev_nodes: "vertices", lvl: "position",
  wall_time: "time (s)", callstack: "site", comm_role: "communicator", diff: "against B", diff_other: "B did",
};
const UNSHOWN = ["label", "isend_seq", "recv_seq", "event_type"];
const SEQUENCES = ["peer_seq", "ev_nodes"];

/** @type {(lines: string[], id: number) => HTMLElement} */
function attributeList(lines, id) {
  const list = element("dl"), values = lines[id + 1].split("\t");
  lines[0].split("\t").forEach((name, i) => {
    if (values[i] === "" || UNSHOWN.includes(name)) return;
    const value = SEQUENCES.includes(name) ? values[i].replaceAll("_", " ") : values[i];
    list.append(element("dt", ATTRIBUTE_NAMES[name] ?? name.replaceAll("_", " ")), element("dd", value));
  });
  return list;
}

/** @type {(p: Picture, heading: string, edges: Int32Array, ends: number[], go: (id: number) => void) => HTMLElement[]} */
function partnerList(p, heading, edges, ends, go) {
  const partners = [...edges].filter((e) => p.messages[e] > 0 || p.edgeKind[e] === COLLECTIVE);
  if (partners.length === 0) return [];
  const buttons = partners.slice(0, MOST_PARTNERS).map((e) => {
    const amounts = p.messages[e] === 0 ? "collective" : countOf(p.messages[e], "message") + (p.bytes[e] ? `, ${bytesOf(p.bytes[e])}` : "");
    const button = element("button", `${p.lanes[p.lane[ends[e]]].Title}: ${p.labelOf(ends[e])} `, { type: "button", onclick: () => go(ends[e]) });
    button.append(element("span", `(${amounts})`, { className: "site" }));
    return button;
  });
  const rest = partners.length > MOST_PARTNERS ? [element("p", `And ${partners.length - MOST_PARTNERS} more.`, { className: "hint" })] : [];
  return [element("h3", heading), ...buttons, ...rest];
}

/** @type {(p: Picture, lines: string[], id: number, go: (id: number) => void) => HTMLElement[]} */
function detailsOf(p, lines, id, go) {
  return [
    element("h3", p.labelOf(id)), attributeList(lines, id),
    ...partnerList(p, "From", p.edgesInto(id), p.from, go), ...partnerList(p, "To", p.edgesFrom(id), p.to, go),
  ];
}
