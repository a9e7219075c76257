// Paints how each row's time is shared out, pixel by pixel. That takes the same form at any zoom.

/** @import { Calls } from "scripts/calls.js" */
/** @import { Pen } from "scripts/canvas.js" */
/** @import { Run } from "scripts/format.js" */
/** @import { Frame } from "scripts/timeline_frame.js" */
import { colour, paintImage } from "scripts/canvas.js";
import { Activity, FULL_BIN } from "scripts/format.js";
import { LEFT, TOP } from "scripts/timeline_frame.js";

/** The colour of each activity, by its number. The rest of a pixel is work. */
export const ACTIVITIES = Object.values({
  [Activity.waiting]: "waiting",
  [Activity.pointToPoint]: "in-mpi",
  [Activity.collective]: "in-collective",
  [Activity.other]: "other",
});
/** A lower band blends its colours, and a higher one stacks them. */
const LEAST_STACKED = 7;
const MOST_ROWS_A_PIXEL = 4;
const MOST_FINE_ROWS = 300;

/** Each activity's share of each pixel of a line. */
class Shares {
  /** @param {number} width */
  constructor(width) {
    this.width = width;
    this.values = new Float32Array(ACTIVITIES.length * width);
  }

  /**
   * @param {number} activity
   * @param {number} from in pixels
   * @param {number} until
   */
  add(activity, from, until) {
    const right = Math.min(until, this.width);
    for (let x = Math.max(0, Math.floor(from)); x < right; x++) {
      this.values[activity * this.width + x] += Math.min(right, x + 1) - Math.max(from, x);
    }
  }

  /**
   * @param {Calls} calls
   * @param {number} row
   * @param {Frame} frame
   */
  addCalls(calls, row, frame) {
    const { wait, duration } = calls.columns;
    const { start, activity } = calls;
    const { from } = frame;
    const [first, end] = calls.during(row, from, frame.until);
    const scale = this.width / frame.span;
    for (let i = first; i < end; i++) {
      if (duration[i] === 0) continue;
      const entry = (start[i] - from) * scale;
      const waited = entry + wait[i] * scale;
      if (wait[i] > 0) this.add(Activity.waiting, entry, waited);
      this.add(activity[i], waited, entry + duration[i] * scale);
    }
  }

  /**
   * Sets some pixels from a row's summary.
   * @param {Uint8Array} summary
   * @param {number} bins
   * @param {Int32Array} pixels as binsOfPixels returns them
   */
  setSummary(summary, bins, pixels) {
    const { values, width } = this;
    for (let p = 0; p < pixels.length; p += 3) {
      const x = pixels[p];
      const first = pixels[p + 1];
      const end = pixels[p + 2];
      const scale = 1 / (end - first) / FULL_BIN;
      for (let activity = 0, at = 0; activity < ACTIVITIES.length; activity++, at += bins) {
        let sum = summary[at + first];
        for (let bin = first + 1; bin < end; bin++) sum += summary[at + bin];
        values[activity * width + x] = sum * scale;
      }
    }
  }

  /**
   * @param {Shares} other
   * @param {number} weight
   */
  mix(other, weight) {
    for (let i = 0; i < this.values.length; i++) this.values[i] += other.values[i] * weight;
  }
}

/** Pixels that bands are painted on. */
class Bands {
  /**
   * @param {number} width
   * @param {number} height
   */
  constructor(width, height) {
    this.image = new ImageData(width, Math.max(1, Math.ceil(height)));
    this.pixels = new Uint32Array(this.image.data.buffer);
    this.inks = [...ACTIVITIES, "work"].map((name) => [1, 3, 5].map((at) => Number.parseInt(colour(name).slice(at, at + 2), 16)));
    const work = this.inks[ACTIVITIES.length];
    /** How far each activity's red, green and blue are from those of work. */
    this.changes = Float32Array.from(this.inks.flatMap((ink) => ink.map((level, channel) => level - work[channel])));
    this.packed = new Uint32Array(Uint8Array.from(this.inks.flatMap((ink) => [...ink, 255])).buffer);
  }

  /**
   * @param {Shares} shares
   * @param {number} top
   * @param {number} bottom
   */
  paint(shares, top, bottom) {
    if (bottom - top < LEAST_STACKED) this.blend(shares, top, bottom);
    else this.stack(shares, top, bottom);
  }

  /** @type {Bands["paint"]} */
  stack({ values, width }, top, bottom) {
    for (let x = 0; x < width; x++) {
      let y = bottom;
      let share = 0;
      for (let ink = 0; ink <= ACTIVITIES.length; ink++) {
        share = ink < ACTIVITIES.length ? Math.min(1, share + values[ink * width + x]) : 1;
        for (const stop = Math.round(bottom - share * (bottom - top)); y > stop; y--) this.pixels[(y - 1) * width + x] = this.packed[ink];
      }
    }
  }

  /** @type {Bands["paint"]} */
  blend({ values, width }, top, bottom) {
    const { data } = this.image;
    const { changes } = this;
    const [red, green, blue] = this.inks[ACTIVITIES.length];
    for (let x = 0, at = 4 * top * width; x < width; x++, at += 4) {
      const a = values[x];
      const b = values[width + x];
      const c = values[2 * width + x];
      const d = values[3 * width + x];
      data[at] = (red + a * changes[0] + b * changes[3] + c * changes[6] + d * changes[9]) | 0;
      data[at + 1] = (green + a * changes[1] + b * changes[4] + c * changes[7] + d * changes[10]) | 0;
      data[at + 2] = (blue + a * changes[2] + b * changes[5] + c * changes[8] + d * changes[11]) | 0;
      data[at + 3] = 255;
    }
    for (let y = top + 1; y < bottom; y++) this.pixels.copyWithin(y * width, top * width, (top + 1) * width);
  }
}

/**
 * Returns triples of a window's pixel, its first bin and the bin after its last.
 * @param {Run} run
 * @param {{from: number, span: number, width: number}} window
 * @param {number[][]} skipped the stretches whose pixels are left out
 */
function binsOfPixels(run, { from, span, width }, skipped) {
  const timeAt = (/** @type {number} */ x) => from + (x / width) * span;
  const binAt = (/** @type {number} */ x) => Math.floor((timeAt(x) / run.length) * run.bins);
  const triples = [];
  for (let x = 0; x < width; x++) {
    if (skipped.some(([start, end]) => start <= timeAt(x + 0.05) && timeAt(x + 0.95) <= end)) continue;
    const first = Math.min(binAt(x), run.bins - 1);
    triples.push(x, first, Math.max(first + 1, Math.min(binAt(x + 1), run.bins)));
  }
  return Int32Array.from(triples);
}

/**
 * @param {Run} run
 * @param {Uint8Array} summary
 * @param {number} row
 */
const summaryOfRow = (run, summary, row) => summary.subarray(row * ACTIVITIES.length * run.bins);

/**
 * Paints the rows from their calls, and from the summary where those are not held.
 * @param {Pen} pen
 * @param {Calls} calls
 * @param {Uint8Array} summary
 * @param {Frame} frame
 */
export function paintBands(pen, calls, summary, frame) {
  const { run } = calls;
  // Very many rows are painted with wider pixels, which halves the work.
  const stretch = frame.count > MOST_FINE_ROWS ? 2 : 1;
  const width = Math.ceil(frame.width / stretch);
  const unheld = binsOfPixels(run, { from: frame.from, span: frame.span, width }, run.stretches);
  const bands = new Bands(width, frame.bottom - TOP);
  const one = new Shares(width);
  const mean = new Shares(width);
  const rowsABand = Math.max(1, 1 / frame.rowHeight);
  for (let band = 0; band < Math.round(frame.count / rowsABand); band++) {
    const first = frame.top + Math.round(band * rowsABand);
    const rows = Math.min(frame.top + Math.round((band + 1) * rowsABand), frame.top + frame.count) - first;
    const samples = Math.min(rows, MOST_ROWS_A_PIXEL);
    mean.values.fill(0);
    for (let sample = 0; sample < samples; sample++) {
      const row = first + Math.floor((sample * rows) / samples);
      one.values.fill(0);
      one.addCalls(calls, row, frame);
      one.setSummary(summaryOfRow(run, summary, row), run.bins, unheld);
      if (samples > 1) mean.mix(one, 1 / samples);
    }
    const [top, bottom] = rowsABand > 1 ? [band, band + 1] : bandOf(frame, first).map((y) => y - TOP);
    bands.paint(samples > 1 ? mean : one, top, bottom);
  }
  paintImage(pen, bands.image, [LEFT, TOP, frame.width, bands.image.height]);
}

/**
 * Returns the top and bottom of a row's band, which leaves a gap to the next where there is room.
 * @param {Frame} frame
 * @param {number} row
 */
export function bandOf(frame, row) {
  const gap = frame.rowHeight < 4 ? 0 : Math.ceil(frame.rowHeight / 10);
  const top = Math.round(frame.y(row)) + (gap >> 1);
  return [top, Math.max(top + 1, Math.round(frame.y(row + 1)) - gap + (gap >> 1))];
}

/**
 * Returns the mean of all rows' summaries, as if it were one row's.
 * @param {Run} run
 * @param {Uint8Array} summary
 */
export function meanSummary(run, summary) {
  const sums = new Float32Array(ACTIVITIES.length * run.bins);
  for (let row = 0; row < summary.length; row += sums.length) {
    for (let i = 0; i < sums.length; i++) sums[i] += summary[row + i];
  }
  return Uint8Array.from(sums, (sum) => Math.round(sum / run.rows.length));
}

/**
 * Paints the whole run in one band.
 * @param {Pen} pen
 * @param {Run} run
 * @param {Uint8Array} mean
 * @param {number[]} rectangle
 */
export function paintStrip(pen, run, mean, [x, y, width, height]) {
  const shares = new Shares(width);
  shares.setSummary(mean, run.bins, binsOfPixels(run, { from: 0, span: run.length, width }, []));
  const bands = new Bands(width, height);
  bands.paint(shares, 0, height);
  paintImage(pen, bands.image, [x, y, width, height]);
}
