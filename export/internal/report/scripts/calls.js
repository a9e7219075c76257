// The events that the report holds of a run, in columns. A call is one event, or several in a row.

/** @import { Columns, Note, Run } from "scripts/format.js" */
import { bytesOf, once, part } from "scripts/data.js";
import { numbersOf, search } from "scripts/numbers.js";

/**
 * Reads signed varints, as Go's encoding/binary writes them.
 * @param {Uint8Array} packed
 * @param {Int32Array | Float64Array} values
 * @param {boolean} summing each value is the step from the one before
 */
function readVarints(packed, values, summing) {
  let value = 0;
  for (let i = 0, at = 0; i < values.length; i++) {
    const low = packed[at];
    let size = (low & 127) >> 1;
    for (let unit = 64; packed[at++] > 127; unit *= 128) size += (packed[at] & 127) * unit;
    value = (summing ? value : 0) + (low & 1 ? -size - 1 : size);
    values[i] = value;
  }
}

export const callsOf = once(async (/** @type {Run} */ run) => {
  const length = run.rows.at(-1)?.end ?? 0;
  const columns = run.columns.map(async ({ name, wide, inSteps }) => {
    const values = wide ? new Float64Array(length) : new Int32Array(length);
    readVarints(await bytesOf(run, `column-${name}`), values, inSteps);
    return [name, values];
  });
  return new Calls(run, Object.fromEntries(await Promise.all(columns)), await part(run, "path"));
});

export class Calls {
  /**
   * @param {Run} run
   * @param {Columns} columns
   * @param {number[]} path the critical path, as triples of a row, a start and an end
   */
  constructor(run, columns, path) {
    this.run = run;
    this.columns = columns;
    this.path = path;
    this.length = columns.call.length;
    this.start = new Float64Array(this.length);
    this.end = new Float64Array(this.length);
    this.row = new Int32Array(this.length);
    /** The other end of each event's message, or -1. */
    this.partner = new Int32Array(this.length).fill(-1);
    /** What each event counts as in the timeline, when it is not waiting. */
    this.activity = new Uint8Array(this.length);
    this.resolve();
    /** @type {Map<number, Note[]>} by the first event of their calls */
    this.notes = new Map();
    for (const note of run.notes) this.addNote(note);
  }

  resolve() {
    const { gap, duration, partner, place, call } = this.columns;
    const { start, end } = this;
    for (let i = 0; i < this.length; i++) {
      this.activity[i] = this.run.places[place[i]].activity;
      const continues = i > 0 && call[i] === call[i - 1];
      const before = i > 0 ? end[i - 1] : 0;
      start[i] = continues ? start[i - 1] : before + gap[i];
      end[i] = continues ? before : start[i] + duration[i];
      if (partner[i] === 0) continue;
      this.partner[i] = i + partner[i];
      this.partner[i + partner[i]] = i;
    }
    for (const [i, row] of this.run.rows.entries()) this.row.fill(i, row.first, row.end);
  }

  /** @param {Note} note */
  addNote(note) {
    const first = this.firstOf(note.event);
    this.notes.set(first, [...(this.notes.get(first) ?? []), note]);
    if (note.kind === "stuck") this.end.fill(this.run.length, first, this.endOf(first));
  }

  /** @param {number} i */
  continues(i) {
    return i > 0 && this.columns.call[i] === this.columns.call[i - 1];
  }

  /** Returns the first event of an event's call. @param {number} i */
  firstOf(i) {
    return this.continues(i) ? search(0, i, (j) => this.columns.call[j] >= this.columns.call[i]) : i;
  }

  /** Returns the event after an event's call. @param {number} i */
  endOf(i) {
    return search(i, this.length, (j) => this.columns.call[j] > this.columns.call[i]);
  }

  /** @param {number} i */
  notesOf(i) {
    return this.notes.get(this.firstOf(i)) ?? [];
  }

  /** @param {number} i */
  stuckNote(i) {
    return this.notesOf(i).find((note) => note.kind === "stuck");
  }

  /** @param {number} i */
  isStuck(i) {
    return this.stuckNote(i) !== undefined;
  }

  /** Returns how long an event's call took, as the tables count it. A stuck call took at least that long. @param {number} i */
  took(i) {
    const first = this.firstOf(i);
    return (
      this.notes.get(first)?.find((note) => note.kind === "stuck")?.lasted ?? this.columns.duration[first] + this.columns.offAxis[first]
    );
  }

  /** Returns the time that a zoom keeps in sight of a call. @param {number} i @param {number} span that of the window */
  middleOf(i, span) {
    return this.start[i] + Math.min(this.end[i] - this.start[i], span / 2) / 2;
  }

  /** Returns how long the work before an event's call took, or 0 if that is not held. @param {number} i */
  workBefore(i) {
    return this.start[i] - this.workStart(i);
  }

  /** Returns the function that the samples mostly show in that work. @param {number} i */
  codeBefore(i) {
    return /** @type {Run["codes"][0] | undefined} */ (this.run.codes[this.columns.code[this.firstOf(i)]]);
  }

  /** @param {number} i */
  rankOf(i) {
    return this.run.rows[this.row[i]].rank;
  }

  /** @param {number} i */
  placeOf(i) {
    return this.run.places[this.columns.place[i]];
  }

  /** Returns the call that an event's call waited for, or -1. @param {number} i */
  causeOf(i) {
    const first = this.firstOf(i);
    return this.stuckNote(i)?.awaited ?? (this.columns.cause[first] === 0 ? -1 : first + this.columns.cause[first]);
  }

  /** Returns when the work before an event's call began, or else its start if that is not held. @param {number} i */
  workStart(i) {
    const first = this.firstOf(i);
    const follows = first > 0 && this.row[first - 1] === this.row[i] && this.columns.call[first - 1] === this.columns.call[i] - 1;
    return follows ? this.end[first - 1] : this.start[i];
  }

  /** Reports whether all calls around an event are held. @param {number} i */
  inStretch(i) {
    return this.run.stretches.some(([from, until]) => this.start[i] <= until && this.end[i] >= from);
  }

  /**
   * Returns the events of a row that overlap a window, as the first and the one after the last.
   * @param {number} row
   * @param {number} from
   * @param {number} until
   */
  during(row, from, until) {
    const { first, end } = this.run.rows[row];
    return [search(first, end, (i) => this.end[i] >= from), search(first, end, (i) => this.start[i] > until)];
  }

  /**
   * Returns the call of a row that is nearest to a time, or -1.
   * @param {number} row
   * @param {number} time
   */
  nearest(row, time) {
    const { first, end } = this.run.rows[row];
    if (first === end) return -1;
    const i = search(first, end - 1, (j) => this.end[j] >= time);
    return this.firstOf(i > first && time - this.end[i - 1] < this.start[i] - time ? i - 1 : i);
  }

  /** Returns an event's name in the address. @param {number} i */
  nameOf(i) {
    return i < 0 ? "" : `${this.rankOf(i)}:${this.columns.position[i]}`;
  }

  /** Returns the event with such a name, or -1. @param {string} name */
  find(name) {
    const [rank, position] = numbersOf(name, 2) ?? [];
    for (const row of this.run.rows.filter((each) => each.rank === rank)) {
      const i = search(row.first, row.end, (j) => this.columns.position[j] >= position);
      if (i < row.end && this.columns.position[i] === position) return i;
    }
    return -1;
  }

  /**
   * Returns an event's node in a form of the graph, or -1. An event without one has the node that it follows.
   * @param {string} form
   * @param {number} i
   */
  nodeOf(form, i) {
    if (form !== "outline") return this.columns[/** @type {"folded" | "condensed" | "execution"} */ (form)]?.[i] ?? -1;
    let before = i;
    while (this.columns.step[before] < 0 && this.row[before - 1] === this.row[i]) before--;
    return this.columns.step[before];
  }

  /**
   * Reports whether an event is part of a node.
   * @param {string} form
   * @param {number} i
   */
  hasNode(form, i) {
    return form === "outline" ? this.columns.step[i] >= 0 : this.columns.isVertex[i] === 1;
  }
}
