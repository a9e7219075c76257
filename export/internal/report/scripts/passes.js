// The chart of the passes: a bar for the time of each, and under it each rank's work. A click opens a pass in the timeline.

/** @import { Pen } from "scripts/canvas.js" */
/** @import { PassChart, Run } from "scripts/format.js" */
import { go } from "scripts/address.js";
import { colour, keepPainted, paintImage } from "scripts/canvas.js";
import { openingSet } from "scripts/choice.js";
import { once } from "scripts/data.js";
import { byId, canvasById } from "scripts/dom.js";
import { ARROWS } from "scripts/gestures.js";
import { heat, paintHeatKey } from "scripts/heat.js";
import { clamp, roundStep, search } from "scripts/numbers.js";
import { PassGrid, topOf } from "scripts/passes_grid.js";
import { duration, passName } from "scripts/words.js";

/** The room beside the chart, and the heights at which the bars begin and end and the ranks begin. */
const LEFT = 62;
const RIGHT = 84;
const TOP = 18;
const BASE = 108;
const RANKS = 130;
const TALLEST_ROW = 16;
const [LEAST_HEIGHT, MOST_HEIGHT] = [48, 192];
const LINE = 14;

export class PassView {
  /**
   * @param {Run} run
   * @param {PassChart} chart
   * @param {PassChart[]} all those of the runs that share its scales
   */
  constructor(run, chart, all) {
    this.run = run;
    this.chart = chart;
    this.time = topOf(all.map(({ passes }) => passes.map((pass) => pass.time)));
    this.work = topOf(all.map(({ rows }) => rows.flatMap((row) => row.work)));
    this.height = clamp(chart.rows.length * TALLEST_ROW, LEAST_HEIGHT, MOST_HEIGHT);
    this.gridOf = once((/** @type {number} */ width) => new PassGrid(chart, width, this.height));
    /** What the pointer or the keys are at. The band of the bars is -1, and so is the column of nothing. */
    this.cursor = { column: -1, band: -1 };
    this.canvas = canvasById(`passes${run.key}`);
    this.canvas.style.height = `${RANKS + this.height + 2}px`;
    this.repaint = keepPainted(this.canvas, (pen) => this.paint(pen));
    this.canvas.onpointermove = (event) => this.pointAt(event);
    this.canvas.onpointerleave = () => this.point(-1, -1);
    this.canvas.onclick = (event) => {
      this.pointAt(event);
      this.open();
    };
    this.canvas.onkeydown = (event) => this.press(event);
    this.point(-1, -1);
  }

  get width() {
    return Math.max(1, this.canvas.clientWidth - LEFT - RIGHT);
  }

  get grid() {
    return this.gridOf(this.width);
  }

  /** @param {MouseEvent} event */
  pointAt({ offsetX, offsetY }) {
    const { columns, bands } = this.grid;
    const column = Math.floor(((offsetX - LEFT) / this.width) * columns);
    const band = clamp(Math.floor(((offsetY - RANKS) / this.height) * bands), -1, bands - 1);
    this.point(column < columns ? Math.max(column, -1) : -1, band);
  }

  /**
   * @param {number} column
   * @param {number} band
   */
  point(column, band) {
    this.cursor = { column, band };
    byId(`pass${this.run.key}`).textContent = column < 0 ? "Below is each rank's work. Click a pass to open it." : this.describe();
    this.repaint();
  }

  describe() {
    const { pass, rank, work } = this.grid.at(this.cursor.column, this.cursor.band);
    const each = pass.first === pass.last ? "" : " each";
    const own = rank < 0 ? "" : `. Rank ${rank} works for ${duration(work)}`;
    return `${passName(pass)}: ${duration(pass.time)}${each}, of which ${duration(pass.wait)} waiting${own}.`;
  }

  open() {
    if (this.cursor.column < 0) return;
    const { pass, rank } = this.grid.at(this.cursor.column, this.cursor.band);
    go(openingSet(this.run, `pass:${pass.first}${rank < 0 ? "" : `-${rank}`}`));
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    if (event.key === "Enter") this.open();
    if (!ARROWS[event.key] || event.altKey) return;
    event.preventDefault();
    const [dx, dy] = ARROWS[event.key];
    this.point(clamp(this.cursor.column + dx, 0, this.grid.columns - 1), clamp(this.cursor.band + dy, -1, this.grid.bands - 1));
  }

  /** Returns where the passes after some number begin. @param {number} before */
  x(before) {
    const { passes } = this.chart;
    return LEFT + (search(0, passes.length, (i) => passes[i].first > before) / passes.length) * this.width;
  }

  /** @param {Pen} pen */
  paint(pen) {
    const { columns, bands } = this.grid;
    const step = this.width / columns;
    this.paintSlowStretches(pen);
    this.paintBars(pen, step);
    this.paintRanks(pen);
    this.paintAxes(pen);
    const { column, band } = this.cursor;
    if (column < 0) return;
    const [y, height] = band < 0 ? [TOP, BASE - TOP] : [RANKS + (band * this.height) / bands, this.height / bands];
    pen.strokeStyle = colour(band < 0 ? "marked" : "bad");
    pen.lineWidth = 2;
    pen.strokeRect(LEFT + column * step, y, step, height);
  }

  /** @param {Pen} pen */
  paintSlowStretches(pen) {
    pen.textAlign = "center";
    let free = -Infinity;
    for (const [first, last] of this.chart.slow.toSorted((a, b) => a[0] - b[0])) {
      const [left, right] = [this.x(first - 1), this.x(last)];
      pen.fillStyle = colour("bad-fill");
      pen.fillRect(left - 1, TOP - 3, right - left + 2, BASE - TOP + 3);
      const text = `slow: ${passName({ first, last }).toLowerCase()}`;
      const half = pen.measureText(text).width / 2;
      pen.fillStyle = colour("bad");
      if ((left + right) / 2 - half < free) continue;
      pen.fillText(text, (left + right) / 2, TOP - 10);
      free = (left + right) / 2 + half + 8;
    }
  }

  /**
   * @param {Pen} pen
   * @param {number} step
   */
  paintBars(pen, step) {
    for (let column = 0; column < this.grid.columns; column++) {
      const { pass } = this.grid.at(column, -1);
      const [left, right] = [column, column + 1].map((edge) => Math.round(LEFT + edge * step));
      for (const [ink, time] of Object.entries({ pass: pass.time, waiting: pass.wait })) {
        const height = Math.min(1, time / this.time.top) * (BASE - TOP);
        pen.fillStyle = colour(ink);
        pen.fillRect(left, BASE - height, right - left - (step >= 5 ? 1 : 0), height);
      }
    }
  }

  /** @param {Pen} pen */
  paintRanks(pen) {
    const { columns, bands, rank, work } = this.grid;
    const image = new ImageData(columns, bands);
    for (let cell = 0; cell < work.length; cell++) {
      if (rank[cell] >= 0) image.data.set([...heat(Math.min(1, work[cell] / this.work.top)), 255], 4 * cell);
    }
    paintImage(pen, image, [LEFT, RANKS, this.width, this.height]);
    paintHeatKey(pen, [LEFT + this.width + 8, RANKS, this.height], this.work.text);
  }

  /** @param {Pen} pen */
  paintAxes(pen) {
    const { passes, rows } = this.chart;
    pen.fillStyle = colour("faint");
    pen.fillRect(LEFT, BASE, this.width, 1);
    pen.textAlign = "right";
    pen.fillText(this.time.text, LEFT - 5, TOP + 4, LEFT - 5);
    pen.fillText("0", LEFT - 5, BASE - 4);
    pen.fillText("pass", LEFT - 12, BASE + 12);
    const rowHeight = this.height / rows.length;
    for (let row = 0; row < rows.length; row += roundStep(LINE / rowHeight)) {
      pen.fillText(`rank ${rows[row].first}`, LEFT - 5, RANKS + Math.max(LINE / 2, (row + 0.5) * rowHeight), LEFT - 5);
    }
    pen.textAlign = "center";
    const count = passes.at(-1)?.last ?? 0;
    const step = roundStep((count * (pen.measureText(String(count)).width + 30)) / this.width);
    for (let number = step; number <= count; number += step)
      pen.fillText(String(number), (this.x(number - 1) + this.x(number)) / 2, BASE + 12);
  }
}
