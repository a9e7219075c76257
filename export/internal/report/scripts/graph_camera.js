// The part of a graph that the canvas shows.

/** @import { Layout } from "scripts/format.js" */
import { get } from "scripts/address.js";
import { clamp, numbersOf } from "scripts/numbers.js";

const MARGIN = 24;
/** Calls that never returned stand under their lanes. */
const ROOM_BELOW = 110;
const MOST_SCALE = 4;
/** Below this there is no text. Then a side that already fits shrinks no more, so that a long graph is no thin strip. */
const LEAST_EVEN_SCALE = 0.5;

export class Camera {
  /**
   * It starts at the top left, at full size.
   * @param {Layout} layout
   * @param {HTMLElement} canvas
   * @param {string} key its own in the address
   */
  constructor(layout, canvas, key) {
    this.key = key;
    this.size = [layout.width, layout.height + ROOM_BELOW];
    this.canvas = [canvas.clientWidth, canvas.clientHeight];
    /** The scale at which each side fits. */
    this.fits = this.size.map((length, axis) => Math.max(1, this.canvas[axis] - 2 * MARGIN) / length);
    /** The picture's point at the top left corner. */
    this.x = 0;
    this.y = 0;
    /** The zoom, and the pixels to a point that it gives across and down. */
    this.scale = 1;
    this.scales = [1, 1];
    this.place([-Infinity, -Infinity], [0, 0], 1);
  }

  get right() {
    return this.pointAt(this.canvas)[0];
  }

  get bottom() {
    return this.pointAt(this.canvas)[1];
  }

  /**
   * Puts a point as near to a pixel as the picture's bounds allow.
   * @param {number[]} point
   * @param {number[]} pixel
   * @param {number} scale
   */
  place(point, pixel, scale) {
    this.scale = clamp(scale, Math.min(1, ...this.fits), MOST_SCALE);
    this.scales = this.fits.map((fit) => Math.max(this.scale, Math.min(fit, LEAST_EVEN_SCALE)));
    [this.x, this.y] = this.scales.map((own, axis) => {
      const margin = MARGIN / own;
      const spare = this.size[axis] - this.canvas[axis] / own;
      return axis === 0 && spare + 2 * margin < 0 ? spare / 2 : clamp(point[axis] - pixel[axis] / own, -margin, spare + margin);
    });
    return this;
  }

  /** Takes the place from the address, or else one that shows a point. @param {number[] | undefined} point */
  read(point) {
    const place = numbersOf(get(this.key), 3);
    if (place) return this.place(place, [0, 0], place[2]);
    return this.centre(point ?? [-Infinity, -Infinity], numbersOf(get(this.key), 1)?.[0] ?? 1);
  }

  get changes() {
    return { [this.key]: `${Math.round(this.x)}:${Math.round(this.y)}:${Number(this.scale.toPrecision(6))}` };
  }

  /**
   * @param {number[]} point
   * @param {number} scale
   */
  centre(point, scale) {
    return this.place(point, [this.canvas[0] / 2, this.canvas[1] / 2], scale);
  }

  /**
   * Zooms so that a pixel keeps its point.
   * @param {number} factor
   * @param {number[]} pixel
   */
  zoom(factor, pixel) {
    return this.place(this.pointAt(pixel), pixel, this.scale * factor);
  }

  /** @param {number[]} pixel */
  pointAt([x, y]) {
    return [this.x + x / this.scales[0], this.y + y / this.scales[1]];
  }

  /** @param {number[]} point */
  pixelOf([x, y]) {
    return [(x - this.x) * this.scales[0], (y - this.y) * this.scales[1]];
  }

  /** @param {number[]} point */
  sees(point) {
    const [x, y] = this.pixelOf(point);
    return x > 0 && x < this.canvas[0] && y >= MARGIN - 1 && y < this.canvas[1] - MARGIN / 2;
  }
}
