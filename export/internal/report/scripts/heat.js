// Colours for amounts, on a scale that runs from dark to light and is safe for the colour-blind.

/** @import { Pen } from "scripts/canvas.js" */
import { colour } from "scripts/canvas.js";

const SCALE = [
  [68, 1, 84],
  [59, 82, 139],
  [33, 145, 140],
  [94, 201, 98],
  [253, 231, 37],
];

/** Returns red, green and blue. @param {number} share */
export function heat(share) {
  const at = share * (SCALE.length - 1);
  const i = Math.min(Math.floor(at), SCALE.length - 2);
  return SCALE[i].map((low, channel) => low + (SCALE[i + 1][channel] - low) * (at - i));
}

/**
 * Paints the scale upright, from nothing to the most.
 * @param {Pen} pen
 * @param {number[]} place its left, its top and its height
 * @param {string} most
 */
export function paintHeatKey(pen, [x, y, height], most) {
  for (let down = 0; down < height; down++) {
    pen.fillStyle = `rgb(${heat(1 - down / height)})`;
    pen.fillRect(x, y + down, 10, 1.5);
  }
  pen.fillStyle = colour("faint");
  pen.textAlign = "left";
  pen.fillText(most, x + 14, y + 6, pen.canvas.clientWidth - x - 14);
  pen.fillText("0", x + 14, y + height - 6);
}
