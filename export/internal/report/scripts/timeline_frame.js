// The part of a run that a timeline shows, and where that lies on the canvas.

/** @import { Choice } from "scripts/choice.js" */
/** @import { Run } from "scripts/data.js" */
/** @import { Changes } from "scripts/address.js" */
import { get } from "scripts/address.js";
import { clamp, numbersOf } from "scripts/numbers.js";

/** The room for the rows' names, for the strip of the whole run, and for that and the axis together. */
export const LEFT = 72;
export const STRIP = 26;
export const TOP = 52;

const RIGHT = 6;
const TALLEST_ROW = 64;
const READABLE_ROW = 16;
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

  /** Takes the window and the rows from the address, or else those that show the choice. @param {Choice} choice */
  read(choice) {
    const times = numbersOf(get(`time${this.run.key}`), 2);
    const rows = numbersOf(get(`rows${this.run.key}`), 2);
    if (times) this.setTimes(times[0], times[1]);
    else if (choice.event >= 0 && choice.set.kind !== "rank") this.frameCall(choice);
    if (rows) this.setRows(rows[0], rows[1]);
    else if (choice.event >= 0) this.frameRow(choice);
    return this;
  }

  /** @returns {Changes} */
  get changes() {
    return { [`time${this.run.key}`]: `${this.from}:${this.until}`, [`rows${this.run.key}`]: `${this.top}:${this.count}` };
  }

  /** Shows a call with what explains it, and some of its neighbours. @param {Choice} choice */
  frameCall({ calls, event }) {
    const cycle = this.run.cycles.find((events) => events.includes(event)) ?? [];
    const related = [event, calls.partner[event], calls.causeOf(event), ...cycle].filter((i) => i >= 0);
    const isFinding = calls.notesOf(event).some((note) => note.kind === "finding");
    const starts = related.map((i) => calls.start[i]);
    const from = starts.reduce((a, b) => Math.min(a, b), isFinding ? calls.workStart(event) : Infinity);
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
    this.setTimes(Math.max(0, from - margin), Math.min(this.run.length, until + margin));
  }

  /** @param {Choice} choice */
  frameRow({ calls, event }) {
    const count = this.room / READABLE_ROW;
    const row = calls.row[event];
    const other = Math.max(calls.causeOf(event), calls.partner[event]);
    const near = other >= 0 && Math.abs(calls.row[other] - row) < count - 4;
    this.setRows((near ? (row + calls.row[other]) / 2 : row) - count / 2, count);
  }

  /** Reports whether every call in the window is held. */
  get isHeld() {
    return this.run.stretches.some(([from, until]) => from <= this.from && until >= this.until);
  }
}
