// The sites that take most of the time in a timeline's window, for the panel.

/** @import { Calls } from "scripts/calls.js" */
/** @import { Choice } from "scripts/choice.js" */
/** @import { Frame } from "scripts/timeline_frame.js" */
import { link } from "scripts/address.js";
import { marking } from "scripts/choice.js";
import { byId, element, fill } from "scripts/dom.js";
import { count, duration } from "scripts/words.js";

const MOST_SITES = 8;

/**
 * Returns each place's time in the window, and the part of it that is waiting.
 * @param {Calls} calls
 * @param {Frame} frame
 */
function addUp(calls, frame) {
  const { place, duration: length, wait } = calls.columns;
  const { from, until } = frame;
  const times = new Float64Array(calls.run.places.length);
  const waits = new Float64Array(times.length);
  const inside = (/** @type {number} */ start, /** @type {number} */ time) =>
    Math.max(0, Math.min(start + time, until) - Math.max(start, from));
  for (let row = frame.top; frame.hasRow(row); row++) {
    const [first, end] = calls.during(row, from, until);
    for (let i = first; i < end; i++) {
      times[place[i]] += inside(calls.start[i], length[i]);
      waits[place[i]] += inside(calls.start[i], wait[i]);
    }
  }
  return { times, waits };
}

/**
 * Says how many of the calls in the window never returned. Like the costs, the table leaves their time out.
 * @param {Calls} calls
 * @param {Frame} frame
 */
function stuckCalls(calls, frame) {
  const stuck = calls.run.notes.filter(
    ({ kind, event }) => kind === "stuck" && frame.hasRow(calls.row[event]) && calls.start[event] <= frame.until,
  );
  const longest = Math.max(...stuck.map((note) => note.lasted));
  return (
    stuck.length > 0 &&
    element("p.note.stuck", `${count(stuck.length, "call")} never returned, the longest for at least ${duration(longest)}`)
  );
}

/**
 * @param {Choice} choice
 * @param {Frame} frame
 */
export function showWindowCosts(choice, frame) {
  const { calls } = choice;
  const { key, letter, places, timed } = calls.run;
  const panel = byId(`window${key}`);
  if (!timed || !frame.isHeld) return void fill(panel);
  const { times, waits } = addUp(calls, frame);
  const cell = (/** @type {number} */ time) => element("td.n", time > 0 && duration(time));
  const dearest = [...times.keys()].filter((i) => times[i] > 0).sort((a, b) => times[b] - times[a]);
  const rows = dearest.slice(0, MOST_SITES).map((i) => {
    const call = link(places[i].function.replace(/^MPI_/, ""), { ...marking(choice, `site:${i}`), ...frame.changes });
    const name = element("td", call, " ", element("span.site", places[i].where));
    name.title = places[i].site;
    return element("tr", name, cell(times[i]), cell(waits[i]));
  });
  const table = element("table", element("tr", element("th", "site"), element("th.n", "in MPI"), element("th.n", "waiting")), ...rows);
  const contents = [stuckCalls(calls, frame), rows.length > 0 && table].filter(Boolean);
  fill(panel, contents.length > 0 && element("h3", letter ? `Time in the window of ${letter}` : "Time in this window"), ...contents);
}
