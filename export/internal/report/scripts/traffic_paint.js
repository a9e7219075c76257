// Paints traffic as a heat map, on a scale that runs from dark to light and is safe for the colour-blind.

/** @import { Pen } from "scripts/canvas.js" */
/** @import { Block, Measure } from "scripts/pairs.js" */
import { colour } from "scripts/canvas.js";
import { clamp } from "scripts/numbers.js";
import { bytes, number } from "scripts/words.js";

const LEFT = 44;
const TOP = 34;
const KEY = 90;
const SCALE = [
  [68, 1, 84],
  [59, 82, 139],
  [33, 145, 140],
  [94, 201, 98],
  [253, 231, 37],
];

/** @param {number} share */
function heat(share) {
  const at = share * (SCALE.length - 1);
  const i = Math.min(Math.floor(at), SCALE.length - 2);
  return `rgb(${SCALE[i].map((low, channel) => low + (SCALE[i + 1][channel] - low) * (at - i))})`;
}

/** @param {HTMLElement} canvas */
const lengthOn = (canvas) => Math.min(canvas.clientWidth - LEFT - KEY, canvas.clientHeight - TOP - 2);

/**
 * Returns the cell nearest to a pixel.
 * @param {HTMLElement} canvas
 * @param {Block} block
 * @param {MouseEvent} at
 */
export function cellAt(canvas, { side }, at) {
  const [row, column] = [at.offsetY - TOP, at.offsetX - LEFT].map((pixel) =>
    clamp(Math.floor((pixel * side) / lengthOn(canvas)), 0, side - 1),
  );
  return row * side + column;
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
    pen.fillStyle = heat(block[measure][cell] / Math.max(most, 1));
    pen.fillRect(...square(cell));
  }
  for (let y = 0; y < length; y++) {
    pen.fillStyle = heat(1 - y / length);
    pen.fillRect(LEFT + length + 10, TOP + y, 10, 1.5);
  }
  pen.fillStyle = colour("faint");
  for (let i = 0; i < block.side; i += 2 ** Math.max(0, Math.ceil(Math.log2(block.side / 16)))) {
    pen.textAlign = "center";
    pen.fillText(String(block.destination + i * block.step), LEFT + (i + 0.5) * size, TOP - 8);
    pen.textAlign = "right";
    pen.fillText(String(block.source + i * block.step), LEFT - 5, TOP + (i + 0.5) * size);
  }
  pen.textAlign = "left";
  pen.fillText("from ↓   to →", 2, 8);
  pen.fillText(measure === "bytes" ? bytes(most) : number(most), LEFT + length + 24, TOP + 6);
  pen.fillText("0", LEFT + length + 24, TOP + length - 6);
  pen.strokeStyle = colour("bad");
  pen.lineWidth = 3;
  if (chosen >= 0) pen.strokeRect(...square(chosen));
}
