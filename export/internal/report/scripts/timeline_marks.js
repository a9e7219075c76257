// Paints what lies over a timeline's bands: single calls, messages, the critical path, and what is marked or chosen.

/** @import { Pen } from "scripts/canvas.js" */
/** @import { Choice } from "scripts/choice.js" */
/** @import { Frame } from "scripts/timeline_frame.js" */
import { label } from "scripts/call_words.js";
import { arrow, badge, colour } from "scripts/canvas.js";
import { Kind } from "scripts/format.js";
import { clamp, search } from "scripts/numbers.js";
import { ACTIVITIES, bandOf } from "scripts/timeline_bands.js";
import { LEFT, TOP } from "scripts/timeline_frame.js";

// Beyond these, single things would only hide the bands.
const MOST_MESSAGES = 600;
const MOST_CYCLES = 40;
const MOST_PATH_JUMPS = 150;
const MOST_MARKS = 4000;
const LEAST_PIXELS_A_CALL = 5;
const LEAST_DETAILED_ROW = 7;
const LEAST_LABELLED_ROW = 13;

export class Marks {
  /**
   * @param {Pen} pen
   * @param {Choice} choice
   * @param {Frame} frame
   */
  constructor(pen, choice, frame) {
    this.pen = pen;
    this.choice = choice;
    this.calls = choice.calls;
    this.frame = frame;
    /** The events of each row in sight. */
    this.ranges = Array.from({ length: frame.count }, (_, i) => this.calls.during(frame.top + i, frame.from, frame.until));
    this.hidesMessages = false;
    this.thinMarks = 0;
  }

  paint() {
    const { pen, frame, calls } = this;
    pen.save();
    pen.beginPath();
    pen.rect(LEFT - 3, TOP, frame.width + 6, frame.room);
    pen.clip();
    const isSparse = (/** @type {number[]} */ [first, end]) =>
      first === end || calls.columns.call[end - 1] - calls.columns.call[first] < frame.width / LEAST_PIXELS_A_CALL;
    const sparse = frame.rowHeight < LEAST_DETAILED_ROW ? [] : this.ranges.filter(isSparse);
    const single = sparse.flatMap(([first, end]) => this.callsIn(first, end));
    this.blankEnds();
    this.fadeSummary();
    for (const i of single) this.call(i);
    this.stuckCalls();
    this.criticalPath();
    this.messages();
    if (frame.rowHeight >= LEAST_LABELLED_ROW) for (const i of single) this.name(i);
    if (frame.rowHeight >= LEAST_LABELLED_ROW) for (const range of sparse) this.nameWork(range);
    this.set();
    this.passEdges();
    const cycles = calls.run.cycles.filter((events) => events.some((i) => this.isInSight(i)));
    for (const cycle of cycles.slice(0, MOST_CYCLES)) this.cycle(cycle);
    this.notes();
    if (this.choice.event >= 0) this.chosen(this.choice.event);
    this.lostMessages();
    pen.restore();
  }

  /**
   * @param {number} first
   * @param {number} end
   */
  callsIn(first, end) {
    const firsts = [];
    for (let i = first; i < end; i = this.calls.endOf(i)) firsts.push(i);
    return firsts;
  }

  /** @param {number} i @returns {[number, number, number, number]} */
  box(i) {
    const [top, bottom] = bandOf(this.frame, this.calls.row[i]);
    const x = this.frame.nearX(this.calls.start[i]);
    return [x, top, Math.max(1, this.frame.nearX(this.calls.end[i]) - x), bottom - top];
  }

  /** @param {number} i @param {number} time */
  point(i, time) {
    return [this.frame.x(time), this.frame.y(this.calls.row[i] + 0.5)];
  }

  /** @param {number} i */
  isInSight(i) {
    return this.frame.hasRow(this.calls.row[i]) && this.calls.end[i] >= this.frame.from && this.calls.start[i] <= this.frame.until;
  }

  /** @param {string} name @param {number} width */
  ink(name, width) {
    this.pen.strokeStyle = colour(name);
    this.pen.fillStyle = colour(name);
    this.pen.lineWidth = width;
  }

  /** The time before a thread's first call and after its last is not known to be work. */
  blankEnds() {
    const { pen, frame } = this;
    for (let row = frame.top; frame.hasRow(row) && frame.rowHeight >= 1; row++) {
      const [top, bottom] = bandOf(frame, row);
      const { from, until } = this.calls.run.rows[row];
      pen.clearRect(LEFT, top, frame.nearX(from) - LEFT, bottom - top);
      pen.clearRect(frame.nearX(until), top, frame.width + LEFT, bottom - top);
    }
  }

  /** From close by, the summary's bins would pass for calls. */
  fadeSummary() {
    const { pen, frame } = this;
    const { length, bins, stretches } = this.calls.run;
    if (frame.x(length / bins) - frame.x(0) < LEAST_PIXELS_A_CALL) return;
    const edges = [0, ...stretches.flat(), length].map((time) => frame.nearX(time));
    pen.fillStyle = `${colour("page")}99`;
    for (let i = 0; i < edges.length; i += 2) pen.fillRect(edges[i], TOP, edges[i + 1] - edges[i], frame.bottom - TOP);
  }

  /** @param {number} i */
  call(i) {
    const { pen, calls } = this;
    const [x, y, width, height] = this.box(i);
    pen.fillStyle = colour(ACTIVITIES[calls.activity[i]]);
    pen.fillRect(x, y, width, height);
    pen.fillStyle = colour("waiting");
    pen.fillRect(x, y, this.frame.nearX(calls.start[i] + calls.columns.wait[i]) - x, height);
    pen.fillStyle = colour("page");
    if (width > 4) pen.fillRect(x, y, 1, height);
  }

  /** @param {number} i */
  name(i) {
    const { pen, calls } = this;
    const [x, y, width, height] = this.box(i);
    if (width < 24) return;
    const stuck = calls.isStuck(i);
    const texts = [`${label(calls, i)}${stuck ? ", never returned" : ""}`, label(calls, i), label(calls, i).split(" ")[0]];
    const text = texts.find((each) => pen.measureText(each).width < width - 8);
    if (!text) return;
    const middle = y + Math.min(height / 2, 10);
    if (stuck) return badge(pen, text, [x + pen.measureText(text).width / 2 + 7, middle], "bad");
    pen.fillStyle = colour("on-call");
    pen.textAlign = "left";
    pen.fillText(text, Math.max(x, LEFT) + 4, middle + 1);
  }

  /** Writes what the samples show in the work before each call of a range, and before the one after it. @param {number[]} range */
  nameWork([first, end]) {
    const { pen, calls, frame } = this;
    pen.fillStyle = colour("text");
    pen.textAlign = "left";
    for (const i of this.callsIn(first, Math.min(end + 1, calls.length))) {
      const code = calls.codeBefore(i);
      if (!code) continue;
      const left = Math.max(LEFT, frame.nearX(calls.workStart(i)));
      const text = [code.name, code.brief].find((each) => pen.measureText(each).width < frame.nearX(calls.start[i]) - left - 8);
      const [top, bottom] = bandOf(frame, calls.row[i]);
      if (text) pen.fillText(text, left + 4, top + Math.min((bottom - top) / 2, 10) + 1);
    }
  }

  passEdges() {
    const { pen, frame } = this;
    const { pass } = this.choice.set;
    this.ink("marked", 1.5);
    pen.setLineDash([6, 4]);
    for (const x of pass ? [pass.from, pass.until].map((time) => frame.x(time)) : []) arrow(pen, [x, TOP], [x, frame.bottom], 0);
    pen.setLineDash([]);
  }

  stuckCalls() {
    const { pen } = this;
    for (const { kind, event } of this.calls.run.notes) {
      if (kind !== "stuck" || !this.isInSight(event)) continue;
      const [x, y, width, height] = this.box(event);
      const isThin = this.frame.rowHeight < LEAST_DETAILED_ROW;
      pen.fillStyle = colour(isThin ? "bad" : "bad-fill");
      pen.fillRect(x, y, width, height);
      if (isThin) continue;
      this.ink("bad", 0.5);
      pen.beginPath();
      for (let at = x; at + height / 2 < x + width; at += 10) {
        pen.moveTo(at, y + height);
        pen.lineTo(at + height / 2, y);
      }
      pen.stroke();
      pen.fillRect(x, y, 2, height);
    }
  }

  criticalPath() {
    const { pen, frame } = this;
    const { path } = this.calls;
    const first = search(0, path.length / 3, (leg) => path[3 * leg + 2] >= frame.from);
    const end = search(first, path.length / 3, (leg) => path[3 * leg + 1] > frame.until);
    const thickness = clamp(frame.rowHeight / 7, 1.5, 3);
    const level = (/** @type {number} */ row) => Math.round(frame.y(row + 0.85) - thickness / 2);
    pen.fillStyle = colour("text");
    let drawnUpTo = -Infinity;
    for (let leg = first; leg < end; leg++) {
      const row = path[3 * leg];
      const left = frame.nearX(path[3 * leg + 1]);
      const right = frame.nearX(path[3 * leg + 2]);
      if (right < drawnUpTo + 0.5) continue;
      drawnUpTo = right;
      pen.fillRect(left, level(row), Math.max(1, right - left), thickness);
      const joins = end - first <= MOST_PATH_JUMPS && path[3 * leg - 1] === path[3 * leg + 1];
      if (joins) pen.fillRect(left, level(row), 1, level(path[3 * leg - 3]) - level(row));
    }
  }

  /** Returns the sends of the messages with an end in sight, or nothing if they are too many. @param {boolean} onlyMarked */
  sendsInSight(onlyMarked) {
    const { calls } = this;
    const members = onlyMarked ? new Set(this.choice.set.members) : undefined;
    const sends = new Set();
    for (const [first, end] of this.ranges) {
      for (let i = first; i < end; i++) {
        if (calls.partner[i] < 0) continue;
        const send = calls.columns.kind[i] === Kind.send ? i : calls.partner[i];
        if (members?.has(send) ?? true) sends.add(send);
        if (sends.size > MOST_MESSAGES) return undefined;
      }
    }
    return sends;
  }

  messages() {
    const { pen } = this;
    const isPair = this.choice.set.kind === "pair";
    const sends = this.sendsInSight(isPair);
    this.hidesMessages = !sends;
    this.ink(isPair ? "marked" : "text", 1);
    pen.globalAlpha = isPair ? 1 : clamp(12 / Math.sqrt(1 + 20 * (sends?.size ?? 0)), 0.15, 0.6);
    for (const send of sends ?? []) this.message(send, 5);
    pen.globalAlpha = 1;
  }

  /** @param {number} send @param {number} head */
  message(send, head) {
    const { calls } = this;
    const receive = calls.partner[send];
    arrow(this.pen, this.point(send, calls.start[send]), this.point(receive, calls.end[receive]), head);
  }

  set() {
    const { pen, frame, calls } = this;
    const { marks, kind, isWork } = this.choice.set;
    if (marks.length === 0 || kind === "rank" || kind === "pass") return;
    // Many marks would hide a thin row. In a thicker one, those close together become one.
    const isThin = frame.rowHeight < 4;
    const leastGap = isThin ? 1 : Math.max(1, (frame.count * frame.width) / MOST_MARKS / 4);
    /** @type {[number, number, number, number][]} */
    const boxes = [];
    for (const [row, [first, end]] of this.ranges.entries()) {
      const [top, bottom] = bandOf(frame, frame.top + row);
      let last;
      for (let i = first; i < Math.min(end + 1, calls.run.rows[frame.top + row].end); i++) {
        if (!marks[i]) continue;
        const [left, right] = (isWork ? [calls.workStart(i), calls.start[i]] : [calls.start[i], calls.end[i]]).map((time) =>
          frame.nearX(time),
        );
        if (!last || left > last[0] + last[2] + leastGap) {
          boxes.push([left, top, 0, clamp((bottom - top) / 6, 1, 4)]);
          last = boxes[boxes.length - 1];
        }
        last[2] = Math.max(left + 2, right) - last[0];
        if (isThin && ++this.thinMarks > MOST_MARKS) return;
      }
    }
    pen.fillStyle = colour("marked");
    for (const box of boxes) pen.fillRect(...box);
  }

  /** What is left out because there is too much of it. */
  get hidden() {
    return [this.hidesMessages && "messages", this.thinMarks > MOST_MARKS && "marked calls"].filter(Boolean);
  }

  /** A lost message leaves for its destination's row, and ends in a cross. */
  lostMessages() {
    const { pen, frame, calls } = this;
    const lost = calls.run.notes.filter((note) => note.kind === "lost" && this.isInSight(note.event));
    for (const { event, brief } of lost.slice(0, MOST_MESSAGES)) {
      const row = search(0, calls.run.rows.length, (i) => calls.run.rows[i].rank >= calls.columns.peer[event]);
      const [x, y] = this.point(event, calls.start[event]);
      const toX = Math.min(x + 36, LEFT + frame.width - 6);
      const toY = clamp(frame.y(row + 0.5), TOP + 6, frame.bottom - 6);
      this.ink("bad", 2);
      pen.setLineDash([4, 3]);
      arrow(pen, [x, y], [toX, toY], 0);
      pen.setLineDash([]);
      for (const slant of [-5, 5]) arrow(pen, [toX - 5, toY - slant], [toX + 5, toY + slant], 0);
      const named = lost.length <= 8 || event === this.choice.event;
      if (named) badge(pen, brief, [Math.min(toX + 66, LEFT + frame.width - 56), toY], "bad");
    }
  }

  /** @param {number[]} events each waits for the next */
  cycle(events) {
    const { frame, calls } = this;
    const left = frame.nearX(events.reduce((latest, i) => Math.max(latest, calls.start[i]), 0));
    const right = frame.nearX(events.reduce((latest, i) => Math.max(latest, calls.end[i]), 0));
    const step = frame.rowHeight < 1 ? Math.ceil(events.length / MOST_MESSAGES) : 1;
    for (let k = 0; k < events.length; k += step) {
      const i = events[k];
      const next = events[(k + 1) % events.length];
      if (!this.isInSight(i) && !this.isInSight(next)) continue;
      const x = right - 8 - ((right - left) * 0.6 * (events.length - k)) / (events.length + 1);
      const from = frame.y(calls.row[i] + 0.6);
      const to = frame.y(calls.row[next] + 0.6);
      this.ink("bad", frame.rowHeight < LEAST_DETAILED_ROW ? 1 : 2.5);
      arrow(this.pen, [x, from], [x, to], clamp(frame.rowHeight / 2, 2, 11));
      if (events.length === 2 && frame.rowHeight >= LEAST_LABELLED_ROW) badge(this.pen, "waits for", [x, (from + to) / 2 - 4], "bad");
    }
  }

  /** Outlines the calls that a row of the answer names. */
  notes() {
    for (const { kind, event } of this.calls.run.notes) {
      if (!["problem", "difference"].includes(kind) || !this.isInSight(event)) continue;
      const [x, y, width, height] = this.box(event);
      this.ink(kind === "difference" ? "mark" : "bad", 2);
      this.pen.strokeRect(x - 1, y, width + 2, height);
    }
  }

  /** @param {number} event */
  chosen(event) {
    const { pen, calls } = this;
    const first = calls.firstOf(event);
    this.ink("marked", 2);
    for (let i = first, end = Math.min(calls.endOf(event), first + MOST_MESSAGES); i < end; i++) {
      if (calls.partner[i] >= 0) this.message(calls.columns.kind[i] === Kind.send ? i : calls.partner[i], 8);
    }
    const cause = calls.causeOf(event);
    pen.setLineDash([3, 3]);
    if (cause >= 0 && !calls.isStuck(event)) arrow(pen, this.point(cause, calls.start[cause]), this.point(event, calls.start[cause]), 8);
    pen.setLineDash([]);
    const [x, y, width, height] = this.box(event);
    if (!this.isInSight(event)) return;
    this.ink("marked", 3);
    pen.strokeRect(x - 2, y, width + 4, height);
  }
}
