// One run's timeline: what it shows, and what pointer and keyboard do to it.

/** @import { Pen } from "scripts/canvas.js" */
/** @import { Choice } from "scripts/choice.js" */
/** @import { Gestures } from "scripts/gestures.js" */
import { amend, go, link } from "scripts/address.js";
import { rowName, tip } from "scripts/call_words.js";
import { colour, keepPainted } from "scripts/canvas.js";
import { choosing, lettingGo } from "scripts/choice.js";
import { isWhole } from "scripts/data.js";
import { byId, canvasById, element, fill } from "scripts/dom.js";
import { listen, ZOOM_STEP } from "scripts/gestures.js";
import { clamp } from "scripts/numbers.js";
import { startScrollBar } from "scripts/scroll_bar.js";
import { paintOverview, paintRowNames, paintTimeAxis } from "scripts/timeline_axes.js";
import { meanSummary, paintBands } from "scripts/timeline_bands.js";
import { showWindowCosts } from "scripts/timeline_costs.js";
import { Frame, LEFT, STRIP, TOP } from "scripts/timeline_frame.js";
import { Marks } from "scripts/timeline_marks.js";
import { clock, duration, number, shellWord } from "scripts/words.js";

/** A call is chosen from this many pixels away. */
const REACH = 6;
/** The costs in the window are added up once it has been still for so many milliseconds. */
const COSTS_DELAY = 120;

export class Timeline {
  /**
   * @param {Choice} choice
   * @param {Uint8Array} summary
   */
  constructor(choice, summary) {
    this.run = choice.calls.run;
    this.choice = choice;
    this.summary = summary;
    this.mean = meanSummary(this.run, summary);
    this.canvas = canvasById(`rows${this.run.key}`);
    /** The range that a drag is marking. @type {number[] | undefined} */
    this.swept = undefined;
    /** What panning has moved of a row. */
    this.partRow = 0;
    this.timer = 0;
    this.repaint = keepPainted(this.canvas, (pen) => this.paint(pen));
    this.showScroll = startScrollBar(`rows-bar${this.run.key}`, (first) => {
      amend(this.frame.setRows(first * this.run.rows.length, this.frame.count).changes);
    });
    const gestures = this.gestures();
    listen(this.canvas, gestures);
    for (const [id, key] of Object.entries({ in: "+", out: "-", whole: "0", fewer: "]", more: "[" })) {
      byId(id + this.run.key).onclick = gestures.keys[key];
    }
    byId(`heights${this.run.key}`).hidden = this.run.rows.length <= 8;
  }

  get frame() {
    return new Frame(this.run, this.canvas).read(this.choice);
  }

  /** @param {Choice} choice */
  show(choice) {
    this.choice = choice;
    this.repaint();
  }

  /** @param {Pen} pen */
  paint(pen) {
    const { frame, choice } = this;
    if (frame.count === 0) return;
    paintBands(pen, choice.calls, this.summary, frame);
    const marks = new Marks(pen, choice, frame);
    marks.paint();
    paintOverview(pen, frame, this.mean);
    paintTimeAxis(pen, frame);
    paintRowNames(pen, frame, choice.calls.row[choice.event] ?? -1);
    if (this.swept) {
      pen.fillStyle = `${colour("marked")}44`;
      pen.fillRect(this.swept[0], 0, this.swept[1] - this.swept[0], frame.bottom);
    }
    const { wall, rows } = this.run;
    const shown = this.run.timed ? `${duration(Math.min(frame.span, wall))} of ${duration(wall)}` : "";
    const ranks =
      frame.count < rows.length && `ranks ${rows[frame.top].rank}-${rows[frame.top + frame.count - 1].rank} of ${number(this.run.ranks)}`;
    const advice = marks.hidden.length > 0 && `zoom in to see ${marks.hidden.join(" and ")}`;
    byId(`range${this.run.key}`).textContent = [shown, ranks, advice].filter(Boolean).join("; ");
    this.showScroll(frame.top / rows.length, frame.count / rows.length);
    this.explainSummary(frame);
    clearTimeout(this.timer);
    this.timer = setTimeout(() => showWindowCosts(choice, frame), COSTS_DELAY);
    Object.assign(this.canvas.dataset, { time: `${frame.from}:${frame.until}`, rows: `${frame.top}:${frame.count}` });
  }

  /** Says how to get the calls of a window that the report only summarises. @param {Frame} frame */
  explainSummary(frame) {
    const { run } = this;
    const note = byId(`unheld${run.key}`);
    note.hidden = isWhole(run);
    if (note.hidden) return;
    const stretches = run.stretches.flatMap(([from, until], i) => [" ", link(`${i + 1}`, { [`time${run.key}`]: `${from}:${until}` })]);
    const window = `${clock(run, Math.max(frame.from - run.skew, -run.start - run.second * 1e9))}:${clock(run, frame.until + run.skew + 1)}`;
    const selection = run.timed ? `--time ${window}` : `--ranks ${run.rows[frame.top].rank}-${run.rows[frame.top + frame.count - 1].rank}`;
    const command = element("code", `tracecomp outline ${shellWord(run.name)} ${selection} -o part.html`);
    const rest = run.timed ? "For this window's calls: " : "For the ranks in sight: ";
    const here = frame.isHeld ? "This window lies in one. As a report of its own: " : `The rest is a summary. ${rest}`;
    fill(note, "The report holds every call in the stretches", ...stretches, ". ", element("br"), here, command);
  }

  /** @returns {Gestures} */
  gestures() {
    const zoomIn = () => this.zoom(ZOOM_STEP);
    return {
      pan: (dx, dy) => this.pan(dx, dy),
      zoom: (factor, x) => this.zoom(factor, x),
      click: (x, y) => this.click(x, y),
      tip: (x, y) => this.tipAt(x, y),
      move: (dx, dy) => this.move(dx, dy),
      sweeps: (y, shift) => shift || y < TOP,
      sweep: (fromX, toX, y, done) => this.sweep(fromX, toX, y, done),
      keys: {
        "+": zoomIn,
        "=": zoomIn,
        "-": () => this.zoom(1 / ZOOM_STEP),
        0: () => go(new Frame(this.run, this.canvas).changes),
        "]": () => this.zoomRows(2),
        "[": () => this.zoomRows(1 / 2),
        c: () => this.goToCause(),
        PageDown: () => this.pan(0, this.frame.room),
        PageUp: () => this.pan(0, -this.frame.room),
        Escape: () => amend({ ...lettingGo(this.run), ...this.frame.changes }),
      },
    };
  }

  /**
   * @param {number} dx
   * @param {number} dy
   */
  pan(dx, dy) {
    const { frame } = this;
    const by = (dx / frame.width) * frame.span;
    const rows = this.partRow + dy / frame.rowHeight;
    this.partRow = rows % 1;
    amend(frame.setTimes(frame.from + by, frame.until + by).setRows(frame.top + Math.trunc(rows), frame.count).changes);
  }

  /**
   * Zooms about a point, or else about the chosen call if that is in sight.
   * @param {number} factor
   * @param {number} [x]
   */
  zoom(factor, x) {
    const { frame } = this;
    const { calls, event } = this.choice;
    const [from, until] = [Math.max(calls.start[event], frame.from), Math.min(calls.end[event], frame.until)];
    const fallback = from <= until ? (from + until) / 2 : frame.from + frame.span / 2;
    const pivot = x === undefined ? fallback : frame.timeAt(x);
    amend(frame.setTimes(pivot - (pivot - frame.from) / factor, pivot + (frame.until - pivot) / factor).changes);
  }

  /** @param {number} factor */
  zoomRows(factor) {
    const { frame } = this;
    const chosen = this.choice.calls.row[this.choice.event];
    const pivot = frame.hasRow(chosen) ? chosen + 0.5 : frame.top + frame.count / 2;
    amend(frame.setRows(pivot - frame.count / factor / 2, frame.count / factor).changes);
  }

  /**
   * Returns the call near a point, or -1.
   * @param {number} x
   * @param {number} y
   */
  callAt(x, y) {
    const { frame } = this;
    const { calls } = this.choice;
    const i = x >= LEFT && frame.hasRow(frame.rowAt(y)) ? calls.nearest(frame.rowAt(y), frame.timeAt(x)) : -1;
    return i >= 0 && frame.x(calls.start[i]) < x + REACH && frame.x(calls.end[i]) > x - REACH ? i : -1;
  }

  /**
   * Returns the call that ends the work at a point, or -1.
   * @param {number} x
   * @param {number} y
   */
  callAfterWork(x, y) {
    const { frame } = this;
    const { calls } = this.choice;
    if (x < LEFT || !this.run.timed || !frame.hasRow(frame.rowAt(y))) return -1;
    const [next] = calls.during(frame.rowAt(y), frame.timeAt(x), frame.until);
    return calls.row[next] === frame.rowAt(y) && calls.workStart(next) <= frame.timeAt(x) ? next : -1;
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  tipAt(x, y) {
    const { frame } = this;
    const { calls } = this.choice;
    const call = this.callAt(x, y);
    if (call >= 0) return tip(calls, call);
    if (!frame.hasRow(frame.rowAt(y))) return y < TOP ? "Drag across a range to show it." : "";
    const next = this.callAfterWork(x, y);
    const name = rowName(this.run, frame.rowAt(y));
    if (next < 0) return name;
    const { function: called, site } = calls.placeOf(next);
    const code = calls.codeBefore(next);
    return `${duration(calls.workBefore(next))} of work on ${name}${code ? `\nmostly in ${code.name}` : ""}\nbefore ${called}\n${site}`.trim();
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  click(x, y) {
    const { frame } = this;
    if (y < STRIP) {
      const time = ((x - LEFT) / frame.width) * this.run.length;
      amend(frame.setTimes(time - frame.span / 2, time + frame.span / 2).changes);
    } else if (x < LEFT && frame.hasRow(frame.rowAt(y))) {
      const call = this.choice.calls.nearest(frame.rowAt(y), frame.from + frame.span / 2);
      go({ ...choosing(this.choice, call), [`show${this.run.key}`]: `rank:${this.run.rows[frame.rowAt(y)].rank}`, ...frame.changes });
    } else {
      const call = this.callAt(x, y);
      go({ ...choosing(this.choice, call < 0 ? this.callAfterWork(x, y) : call), ...frame.changes });
    }
  }

  /**
   * @param {number} fromX
   * @param {number} toX
   * @param {number} y
   * @param {boolean} done
   */
  sweep(fromX, toX, y, done) {
    const { frame } = this;
    const ends = [Math.min(fromX, toX), Math.max(fromX, toX)].map((x) => clamp(x, LEFT, LEFT + frame.width));
    const scale = y < STRIP ? new Frame(this.run, this.canvas) : frame;
    this.swept = done ? undefined : ends;
    if (done) go(frame.setTimes(scale.timeAt(ends[0]), scale.timeAt(ends[1])).changes);
    else this.repaint();
  }

  /**
   * Chooses the next call of the row, or the nearest one of the next row, and keeps it in sight.
   * @param {number} dx
   * @param {number} dy
   */
  move(dx, dy) {
    const { frame } = this;
    const { calls } = this.choice;
    const next = this.neighbour(dx, dy);
    if (next < 0) return;
    const row = calls.row[next];
    const start = calls.start[next];
    if (calls.end[next] < frame.from || start > frame.until) frame.setTimes(start - frame.span / 2, start + frame.span / 2);
    frame.setRows(clamp(frame.top, row - frame.count + 1, row), frame.count);
    this.choice = { ...this.choice, event: next };
    amend({ ...choosing(this.choice, next), ...frame.changes });
  }

  /**
   * @param {number} dx
   * @param {number} dy
   */
  neighbour(dx, dy) {
    const { calls, event } = this.choice;
    if (event < 0) return this.run.rows.length > 0 ? calls.nearest(this.frame.top, this.frame.from) : -1;
    const row = calls.row[event];
    const middle = clamp((calls.start[event] + calls.end[event]) / 2, this.frame.from, this.frame.until);
    if (dy !== 0) return this.run.rows[row + dy] ? calls.nearest(row + dy, middle) : -1;
    const next = dx > 0 ? calls.endOf(event) : calls.firstOf(event) - 1;
    return calls.row[next] === row ? calls.firstOf(next) : -1;
  }

  goToCause() {
    const { calls, event } = this.choice;
    if (event >= 0 && calls.causeOf(event) >= 0) go(choosing(this.choice, calls.causeOf(event)));
  }
}
