// The part of a run that a timeline shows, and where that lies on the canvas.

/** @import { Choice } from "scripts/choice.js" */
/** @import { Run } from "scripts/format.js" */
/** @import { Changes } from "scripts/address.js" */
import { get } from "scripts/address.js";
import { clamp, numbersOf } from "scripts/numbers.js";

/** The room for the rows' names, for the strip of the whole run, and for that and the axis together. */
export const LEFT = 72;
export const STRIP = 26;
export const TOP = 52;

const RIGHT = 14;
const TALLEST_ROW = 64;
const READABLE_ROW = 16;
const VISIBLE_ROW = 7;
const SHORTEST_WINDOW = 50;
const NEIGHBOURS = 6;

export class Frame {
  /**
   * @param {Run} run
   * @param {HTMLElement} canvas
   */
  constructor(run, canvas) {
    this.run = run;
    this.width = Math.max(1, canvas.clientWidth - LEFT - RIGHT);
    this.room = Math.max(1, canvas.clientHeight - TOP);
    this.from = 0;
    this.until = run.length;
    this.top = 0;
    this.count = run.rows.length;
  }

  get span() {
    return this.until - this.from;
  }

  get rowHeight() {
    return Math.min(TALLEST_ROW, this.room / this.count);
  }

  get bottom() {
    return this.y(this.top + this.count);
  }

  /** @param {number} time */
  x(time) {
    return LEFT + ((time - this.from) / this.span) * this.width;
  }

  /** Returns x, but never far outside the canvas. @param {number} time */
  nearX(time) {
    return clamp(this.x(time), LEFT - 4, LEFT + this.width + 4);
  }

  /** @param {number} x */
  timeAt(x) {
    return this.from + ((x - LEFT) / this.width) * this.span;
  }

  /** Returns the top of a row. @param {number} row */
  y(row) {
    return TOP + (row - this.top) * this.rowHeight;
  }

  /** @param {number} y */
  rowAt(y) {
    return this.top + Math.floor((y - TOP) / this.rowHeight);
  }

  /** @param {number} row */
  hasRow(row) {
    return row >= this.top && row < this.top + this.count;
  }

  /**
   * @param {number} from
   * @param {number} until
   */
  setTimes(from, until) {
    const span = Math.round(clamp(until - from, SHORTEST_WINDOW, this.run.length));
    this.from = Math.round(clamp((from + until - span) / 2, 0, this.run.length - span));
    this.until = this.from + span;
    return this;
  }

  /**
   * @param {number} top
   * @param {number} count
   */
  setRows(top, count) {
    this.count = clamp(Math.round(count), 1, this.run.rows.length);
    this.top = clamp(Math.round(top), 0, this.run.rows.length - this.count);
    return this;
  }

  /** Takes the window and the rows from the address. What that leaves open is chosen to show the choice. @param {Choice} choice */
  read(choice) {
    const [time, rows] = [get(`time${this.run.key}`), get(`rows${this.run.key}`)];
    const [from, until] = numbersOf(time, 2) ?? this.timesAround(choice, numbersOf(time, 1)?.[0]);
    const [top, count] = numbersOf(rows, 2) ?? this.rowsAround(choice, numbersOf(rows, 1)?.[0]);
    return this.setTimes(from, until).setRows(top, count);
  }

  /**
   * @param {Choice} choice
   * @param {number | undefined} span
   */
  timesAround(choice, span) {
    const { calls, event, set } = choice;
    if (span !== undefined) {
      const middle = event < 0 ? this.run.length / 2 : calls.middleOf(event, span);
      return [middle - span / 2, middle + span / 2];
    }
    if (set.pass && (event < 0 || (calls.end[event] >= set.pass.from && calls.start[event] <= set.pass.until))) {
      const margin = (set.pass.until - set.pass.from) / 20;
      return [set.pass.from - margin, set.pass.until + margin];
    }
    const isOnlyRank = set.kind === "rank" && !get(`call${this.run.key}`);
    return event < 0 || isOnlyRank ? [0, this.run.length] : this.timesOfCall(choice);
  }

  /**
   * Shows the chosen row, with that of its cause or partner if it is near. Of a deadlock, it shows all that fit.
   * @param {Choice} choice
   * @param {number | undefined} given the number of rows
   */
  rowsAround({ calls, event }, given) {
    const all = this.run.rows.length;
    if (event < 0) return [0, given ?? all];
    const count = given ?? (calls.isStuck(event) && all * VISIBLE_ROW <= this.room ? all : Math.floor(this.room / READABLE_ROW));
    const row = calls.row[event];
    const other = Math.max(calls.causeOf(event), calls.partner[event]);
    const near = other >= 0 && Math.abs(calls.row[other] - row) < count - 4;
    return [(near ? (row + calls.row[other]) / 2 : row) - Math.floor(count / 2), count];
  }

  /** @returns {Changes} */
  get changes() {
    return { [`time${this.run.key}`]: `${this.from}:${this.until}`, [`rows${this.run.key}`]: `${this.top}:${this.count}` };
  }

  /** Shows a call with what explains it, and some of its neighbours. @param {Choice} choice */
  timesOfCall({ calls, event, set }) {
    const cycle = this.run.cycles.find((events) => events.includes(event)) ?? [];
    const related = [event, calls.partner[event], calls.causeOf(event), ...cycle].filter((i) => i >= 0);
    const showsWork = set.isWork || calls.notesOf(event).some((note) => note.kind === "finding");
    const starts = related.map((i) => calls.start[i]);
    const from = starts.reduce((a, b) => Math.min(a, b), showsWork ? calls.workStart(event) : Infinity);
    const { first, end } = this.run.rows[calls.row[event]];
    const before = from - calls.start[Math.max(first, calls.firstOf(event) - NEIGHBOURS)];
    // A stuck call has no end, so it gets as much room as what led up to it.
    const ends = calls.isStuck(event)
      ? calls.start[event] + Math.max(before, calls.start[event] - from, SHORTEST_WINDOW)
      : calls.end[event];
    const until = starts.reduce((a, b) => Math.max(a, b), ends);
    const after = calls.isStuck(event) ? 0 : calls.end[Math.min(end, calls.endOf(event) + NEIGHBOURS) - 1] - until;
    const length = until - from;
    const margin = clamp(Math.max(before, after), length / 2, length > 0 ? 8 * length : Infinity);
    return [Math.max(0, from - margin), Math.min(this.run.length, until + margin)];
  }

  /** Reports whether every call in the window is held. */
  get isHeld() {
    return this.run.stretches.some(([from, until]) => from <= this.from && until >= this.until);
  }
}
