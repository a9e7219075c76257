// The sites that take most of the time in a timeline's window, for the panel.

/** @import { Calls } from "scripts/calls.js" */
/** @import { Frame } from "scripts/timeline_frame.js" */
import { link } from "scripts/address.js";
import { byId, element, fill } from "scripts/dom.js";

const MOST_SITES = 8;

/**
 * Returns each place's time in the window, and the part of it that is waiting.
 * @param {Calls} calls
 * @param {Frame} frame
 */
function addUp(calls, frame) {
  const { place, duration, wait } = calls.columns;
  const { from, until } = frame;
  const times = new Float64Array(calls.run.places.length);
  const waits = new Float64Array(times.length);
  const inside = (/** @type {number} */ start, /** @type {number} */ length) =>
    Math.max(0, Math.min(start + length, until) - Math.max(start, from));
  for (let row = frame.top; frame.hasRow(row); row++) {
    const [first, end] = calls.during(row, from, until);
    for (let i = first; i < end; i++) {
      times[place[i]] += inside(calls.start[i], duration[i]);
      waits[place[i]] += inside(calls.start[i], wait[i]);
    }
  }
  return { times, waits };
}

/**
 * @param {Calls} calls
 * @param {Frame} frame
 */
export function showWindowCosts(calls, frame) {
  const { key, letter, places, timed } = calls.run;
  const panel = byId(`window${key}`);
  if (!timed || !frame.isHeld) return void fill(panel);
  const { times, waits } = addUp(calls, frame);
  const share = (/** @type {number} */ time) => element("td.n", time > 0 && `${((100 * time) / frame.span / frame.count).toFixed(1)}%`);
  const dearest = [...times.keys()].filter((i) => times[i] > 0).sort((a, b) => times[b] - times[a]);
  const rows = dearest.slice(0, MOST_SITES).map((i) => {
    const call = link(places[i].function.replace(/^MPI_/, ""), { [`show${key}`]: `site:${i}`, [`call${key}`]: "none", ...frame.changes });
    const name = element("td", call, " ", element("span.site", places[i].where));
    name.title = places[i].site;
    return element("tr", name, share(times[i]), share(waits[i]));
  });
  const table = element("table", element("tr", element("th", "site"), element("th.n", "in MPI"), element("th.n", "waiting")), ...rows);
  fill(panel, ...(rows.length > 0 ? [element("h3", letter ? `Time in the window of ${letter}` : "Time in this window"), table] : []));
}
