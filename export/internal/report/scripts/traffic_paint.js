// Paints traffic as a heat map.

/** @import { Pen } from "scripts/canvas.js" */
/** @import { Block, Measure } from "scripts/pairs.js" */
import { colour } from "scripts/canvas.js";
import { heat, paintHeatKey } from "scripts/heat.js";
import { bytes, number } from "scripts/words.js";

const LEFT = 44;
const TOP = 34;
const KEY = 90;

/** @param {HTMLElement} canvas */
const lengthOn = (canvas) => Math.min(canvas.clientWidth - LEFT - KEY, canvas.clientHeight - TOP - 2);

/**
 * Returns the cell at a pixel, or -1.
 * @param {HTMLElement} canvas
 * @param {Block} block
 * @param {MouseEvent} at
 */
export function cellAt(canvas, { side }, at) {
  const [row, column] = [at.offsetY - TOP, at.offsetX - LEFT].map((pixel) => Math.floor((pixel * side) / lengthOn(canvas)));
  return Math.min(row, column) >= 0 && Math.max(row, column) < side ? row * side + column : -1;
}

/**
 * @param {Pen} pen
 * @param {Block} block
 * @param {Measure} measure
 * @param {number} chosen a cell, or -1
 */
export function paintHeatMap(pen, block, measure, chosen) {
  const length = lengthOn(pen.canvas);
  const size = length / block.side;
  const most = block[measure].reduce((a, b) => Math.max(a, b), 0);
  /** @type {(cell: number) => [number, number, number, number]} */
  const square = (cell) => [LEFT + (cell % block.side) * size, TOP + Math.floor(cell / block.side) * size, size, size];
  pen.fillStyle = colour("lane");
  pen.fillRect(LEFT, TOP, length, length);
  for (const [cell, messages] of block.messages.entries()) {
    if (messages === 0) continue;
    pen.fillStyle = `rgb(${heat(block[measure][cell] / Math.max(most, 1))})`;
    pen.fillRect(...square(cell));
  }
  paintHeatKey(pen, [LEFT + length + 10, TOP, length], measure === "bytes" ? bytes(most) : number(most));
  pen.fillStyle = colour("faint");
  for (let i = 0; i < block.side; i += 2 ** Math.max(0, Math.ceil(Math.log2((block.side * 34) / length)))) {
    pen.textAlign = "center";
    pen.fillText(String(block.destination + i * block.step), LEFT + (i + 0.5) * size, TOP - 8);
    pen.textAlign = "right";
    pen.fillText(String(block.source + i * block.step), LEFT - 5, TOP + (i + 0.5) * size);
  }
  pen.textAlign = "left";
  pen.fillText("from ↓   to →", 2, 8);
  pen.strokeStyle = colour("bad");
  pen.lineWidth = 3;
  if (chosen >= 0) pen.strokeRect(...square(chosen));
}
