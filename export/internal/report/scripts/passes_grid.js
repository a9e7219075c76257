// Fits a run's passes and ranks into pixels. Where several share one, the slowest shows, so that no slow pass is averaged away.

/** @import { PassChart } from "scripts/format.js" */
import { duration } from "scripts/words.js";

/**
 * Returns the top of a scale, and its label. One freak, such as a first pass that sets things up, must not flatten the rest.
 * @param {number[][]} lists the times of each run
 */
export function topOf(lists) {
  const USUAL_SHARE = 0.95;
  const HEADROOM = 5;
  const sorted = lists.map((times) => Float64Array.from(times).sort()).filter((times) => times.length > 0);
  const most = Math.max(1, ...sorted.map((times) => times[times.length - 1]));
  const usual = Math.max(...sorted.map((times) => times[Math.floor(USUAL_SHARE * (times.length - 1))]));
  const top = Math.min(most, HEADROOM * usual || most);
  return { top, text: `${top < most ? "≥ " : ""}${duration(top)}` };
}

export class PassGrid {
  /**
   * @param {PassChart} chart
   * @param {number} width
   * @param {number} height
   */
  constructor({ passes, rows }, width, height) {
    this.passes = passes;
    this.columns = Math.min(passes.length, width);
    this.bands = Math.min(rows.length, height);
    /** The slowest of each column's passes. */
    this.slowest = new Int32Array(this.columns).fill(-1);
    /** Of each cell, band by band: the pass and the rank with most work, and that work. */
    this.pass = new Int32Array(this.columns * this.bands);
    this.rank = new Int32Array(this.pass.length).fill(-1);
    this.work = new Float64Array(this.pass.length);
    for (const [i, pass] of passes.entries()) {
      const column = Math.floor((i * this.columns) / passes.length);
      if (pass.time > (passes[this.slowest[column]]?.time ?? -1)) this.slowest[column] = i;
      for (const [row, { rank, work }] of rows.entries()) {
        const cell = Math.floor((row * this.bands) / rows.length) * this.columns + column;
        if (work[i] >= this.work[cell]) [this.pass[cell], this.rank[cell], this.work[cell]] = [i, rank[i], work[i]];
      }
    }
  }

  /**
   * @param {number} column
   * @param {number} band -1 for the column's bar, which has no rank
   */
  at(column, band) {
    if (band < 0) return { pass: this.passes[this.slowest[column]], rank: -1, work: 0 };
    const cell = band * this.columns + column;
    return { pass: this.passes[this.pass[cell]], rank: this.rank[cell], work: this.work[cell] };
  }
}
