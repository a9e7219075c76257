// What all pictures share.

import { once } from "scripts/data.js";

/** @typedef {CanvasRenderingContext2D} Pen */

export const FONT = "12px Helvetica, Arial, sans-serif";

const palette = once((/** @type {string | undefined} */ _theme) =>
  once((/** @type {string} */ name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`)),
);

/**
 * Returns one of the style sheet's colours.
 * @param {string} name
 */
export const colour = (name) => palette(document.documentElement.dataset.theme)(name);

/**
 * Returns a function that asks for a canvas to be painted, as a change of size or theme does too.
 * @param {HTMLCanvasElement} canvas
 * @param {(pen: Pen) => void} paint
 */
export function keepPainted(canvas, paint) {
  let asked = false;
  const paintNow = () => {
    asked = false;
    if (canvas.clientWidth === 0) return;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    const pen = /** @type {Pen} */ (canvas.getContext("2d"));
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = FONT;
    pen.textBaseline = "middle";
    paint(pen);
  };
  const ask = () => {
    if (!asked) requestAnimationFrame(paintNow);
    asked = true;
  };
  new ResizeObserver(ask).observe(canvas);
  new MutationObserver(ask).observe(document.documentElement, { attributeFilter: ["data-theme"] });
  return ask;
}

/**
 * Strokes a line, and fills a head at its end.
 * @param {Pen} pen
 * @param {number[]} from
 * @param {number[]} to
 * @param {number} head its length
 */
export function arrow(pen, [x1, y1], [x2, y2], head) {
  pen.beginPath();
  pen.moveTo(x1, y1);
  pen.lineTo(x2, y2);
  pen.stroke();
  const angle = Math.atan2(y2 - y1, x2 - x1);
  pen.beginPath();
  pen.moveTo(x2, y2);
  for (const turn of [-0.4, 0.4]) pen.lineTo(x2 - head * Math.cos(angle + turn), y2 - head * Math.sin(angle + turn));
  pen.fill();
}

/**
 * Writes text on a patch of the page's colour, so that it can be read on anything.
 * @param {Pen} pen
 * @param {string} text
 * @param {number[]} middle
 * @param {string} ink
 */
export function badge(pen, text, [x, y], ink) {
  const width = pen.measureText(text).width + 8;
  pen.beginPath();
  pen.roundRect(x - width / 2, y - 8, width, 16, 4);
  pen.fillStyle = colour("page");
  pen.fill();
  pen.fillStyle = colour(ink);
  pen.textAlign = "center";
  pen.fillText(text, x, y + 1);
}

/**
 * Stretches pixels over a rectangle, and keeps their edges sharp.
 * @param {Pen} pen
 * @param {ImageData} image
 * @param {number[]} rectangle
 */
export function paintImage(pen, image, [x, y, width, height]) {
  const sheet = new OffscreenCanvas(image.width, image.height);
  sheet.getContext("2d")?.putImageData(image, 0, 0);
  pen.imageSmoothingEnabled = false;
  pen.drawImage(sheet, x, y, width, height);
}
