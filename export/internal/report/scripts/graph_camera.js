// The part of a graph that the canvas shows.

/** @import { Layout } from "scripts/graph_picture.js" */
import { get } from "scripts/address.js";
import { clamp, numbersOf } from "scripts/numbers.js";

const MARGIN = 24;
/** Calls that never returned stand under their lanes. */
const ROOM_BELOW = 110;
const MOST_SCALE = 4;

export class Camera {
  /**
   * It starts at the top left, at full size.
   * @param {Layout} layout
   * @param {HTMLElement} canvas
   */
  constructor(layout, canvas) {
    this.size = [layout.width, layout.height + ROOM_BELOW];
    this.canvas = [canvas.clientWidth, canvas.clientHeight];
    /** The picture's point at the top left corner, and the pixels to a point. */
    this.x = 0;
    this.y = 0;
    this.scale = 1;
    this.place(-Infinity, -Infinity, 1);
  }

  get wholeScale() {
    return Math.min(1, ...this.size.map((length, axis) => Math.max(1, this.canvas[axis] - 2 * MARGIN) / length));
  }

  get right() {
    return this.x + this.canvas[0] / this.scale;
  }

  get bottom() {
    return this.y + this.canvas[1] / this.scale;
  }

  /**
   * Moves as near to a place as the picture's bounds allow.
   * @param {number} x
   * @param {number} y
   * @param {number} scale
   */
  place(x, y, scale) {
    this.scale = clamp(scale, this.wholeScale, MOST_SCALE);
    const margin = MARGIN / this.scale;
    const [spareX, spareY] = this.size.map((length, axis) => length - this.canvas[axis] / this.scale);
    this.x = spareX + 2 * margin < 0 ? spareX / 2 : clamp(x, -margin, spareX + margin);
    this.y = clamp(y, -margin, spareY + margin);
    return this;
  }

  /** Takes the place from the address, or else one that shows a point. @param {number[] | undefined} point */
  read(point) {
    const place = numbersOf(get("camera"), 3);
    if (place) return this.place(place[0], place[1], place[2]);
    return point ? this.centre(point, 1) : this;
  }

  get changes() {
    return { camera: `${Math.round(this.x)}:${Math.round(this.y)}:${Number(this.scale.toPrecision(6))}` };
  }

  /**
   * @param {number[]} point
   * @param {number} scale
   */
  centre([x, y], scale) {
    const allowed = clamp(scale, this.wholeScale, MOST_SCALE);
    return this.place(x - this.canvas[0] / 2 / allowed, y - this.canvas[1] / 2 / allowed, allowed);
  }

  /**
   * Zooms so that a pixel keeps its point.
   * @param {number} factor
   * @param {number[]} pixel
   */
  zoom(factor, pixel) {
    const [x, y] = this.pointAt(pixel);
    const scale = clamp(this.scale * factor, this.wholeScale, MOST_SCALE);
    return this.place(x - pixel[0] / scale, y - pixel[1] / scale, scale);
  }

  /** @param {number[]} pixel */
  pointAt([x, y]) {
    return [this.x + x / this.scale, this.y + y / this.scale];
  }

  /** @param {number[]} point */
  sees([x, y]) {
    const margin = MARGIN / this.scale;
    return x > this.x && x < this.right && y > this.y + margin && y < this.bottom - margin / 2;
  }
}
