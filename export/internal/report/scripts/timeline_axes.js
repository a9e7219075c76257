// Paints what surrounds a timeline's rows: the strip of the whole run, the time axis and the rows' names.

/** @import { Pen } from "scripts/canvas.js" */
/** @import { Frame } from "scripts/timeline_frame.js" */
import { colour } from "scripts/canvas.js";
import { roundStep } from "scripts/numbers.js";
import { paintStrip } from "scripts/timeline_bands.js";
import { LEFT, STRIP, TOP } from "scripts/timeline_frame.js";
import { clock } from "scripts/words.js";

/**
 * @param {Pen} pen
 * @param {Frame} frame
 * @param {Uint8Array} mean the summary of all rows
 */
export function paintOverview(pen, frame, mean) {
  const { run } = frame;
  const across = (/** @type {number} */ from, /** @type {number} */ until) => [
    LEFT + (from / run.length) * frame.width,
    Math.max(2, ((until - from) / run.length) * frame.width),
  ];
  paintStrip(pen, run, mean, [LEFT, 1, frame.width, STRIP - 4]);
  pen.fillStyle = colour("faint");
  pen.textAlign = "right";
  pen.fillText("whole run", LEFT - 6, STRIP / 2);
  pen.fillStyle = colour("link");
  for (const [from, until] of run.stretches) {
    const [x, width] = across(from, until);
    if (until - from < run.length) pen.fillRect(x, STRIP - 1, width, 3);
  }
  const [x, width] = across(frame.from, frame.until);
  pen.strokeStyle = colour("text");
  pen.lineWidth = 2;
  if (frame.span < run.length) pen.strokeRect(x, 1, width, STRIP - 4);
}

/**
 * @param {Pen} pen
 * @param {Frame} frame
 */
export function paintTimeAxis(pen, frame) {
  const { run } = frame;
  pen.fillStyle = colour("faint");
  pen.textAlign = "left";
  if (!run.timed) {
    pen.fillText("Logical time, since the input lacks the calls' starts and ends →", LEFT, TOP - 10);
    return;
  }
  const decimalsOf = (/** @type {number} */ step) => Math.max(0, 9 - Math.floor(Math.log10(step)));
  const room = pen.measureText(clock(run, frame.until, decimalsOf(Math.max(1, frame.span / 20)))).width + 50;
  const step = roundStep((frame.span * room) / frame.width);
  const offset = step > 1e9 ? (run.second % (step / 1e9)) * 1e9 + run.start : run.start;
  for (let time = Math.ceil((frame.from + offset) / step) * step - offset; time <= frame.until; time += step) {
    const x = Math.round(frame.x(time));
    const text = `${clock(run, time, decimalsOf(step))} s`;
    pen.fillRect(x, TOP - 16, 1, 16);
    if (x + pen.measureText(text).width < LEFT + frame.width) pen.fillText(text, x + 4, TOP - 10);
  }
}

/**
 * @param {Pen} pen
 * @param {Frame} frame
 * @param {number} chosen a row that is always named, or -1
 */
export function paintRowNames(pen, frame, chosen) {
  const LINE = 13;
  const step = roundStep(LINE / frame.rowHeight);
  const write = (/** @type {number} */ row, /** @type {string} */ ink) => {
    const { rank, thread } = frame.run.rows[row];
    pen.fillStyle = colour(ink);
    pen.fillText(thread === 0 ? `rank ${rank}` : `${rank}, thr. ${thread}`, LEFT - 6, frame.y(row + 0.5), LEFT - 6);
  };
  pen.textAlign = "right";
  for (let row = Math.ceil(frame.top / step) * step; frame.hasRow(row); row += step) {
    if (!frame.hasRow(chosen) || Math.abs(row - chosen) * frame.rowHeight >= LINE) write(row, "faint");
  }
  if (frame.hasRow(chosen)) write(chosen, "marked");
}
