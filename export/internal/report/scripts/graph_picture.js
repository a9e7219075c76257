// A placed graph in columns, and the searches on it.

import { clamp, search } from "scripts/numbers.js";

/** @typedef {{first: number, end: number, title: string, x: number, y: number, width: number, height: number}} Box a lane or a loop */
/** @typedef {"x" | "y" | "w" | "lane" | "kind" | "mark" | "label"} NodeColumn */
/** @typedef {"from" | "to" | "edgeKind" | "messages" | "bytes"} EdgeColumn */
/**
 * @typedef {Record<NodeColumn | EdgeColumn, number[]> & Record<"width" | "height" | "nodeHeight", number> &
 *   {lanes: Box[], loops: Box[], ties: number[][], labels: string[]}} Layout as pictureOf in picture.go writes it
 */

export const COLLECTIVE_EDGE = 2;

/**
 * Returns a function that lists the rows which have a key.
 * @param {number[]} keys
 * @param {number} count
 * @returns {(key: number) => Int32Array}
 */
function indexBy(keys, count) {
  const first = new Int32Array(count + 2);
  const rows = new Int32Array(keys.length);
  for (const key of keys) first[key + 2]++;
  for (let i = 2; i < first.length; i++) first[i] += first[i - 1];
  for (let row = 0; row < keys.length; row++) rows[first[keys[row] + 1]++] = row;
  return (key) => rows.subarray(first[key], first[key + 1]);
}

export class Picture {
  /**
   * @param {string} form
   * @param {Layout} layout
   */
  constructor(form, layout) {
    this.form = form;
    this.layout = layout;
    const { y, from, to } = layout;
    for (let id = 1; id < y.length; id++) y[id] += y[id - 1];
    for (let e = 0; e < to.length; e++) {
      to[e] += to[e - 1] ?? 0;
      from[e] += to[e];
    }
    this.edgesInto = indexBy(layout.to, layout.x.length);
    this.edgesFrom = indexBy(layout.from, layout.x.length);
  }

  /**
   * Returns a lane's first node that reaches below a height.
   * @param {Box} lane
   * @param {number} y
   */
  firstBelow(lane, y) {
    return search(lane.first, lane.end, (id) => this.layout.y[id] + this.layout.nodeHeight >= y);
  }

  /**
   * @param {number} laneIndex
   * @param {number} height
   */
  nearest(laneIndex, height) {
    const { lanes, y } = this.layout;
    const lane = lanes[clamp(laneIndex, 0, lanes.length - 1)];
    const id = Math.min(this.firstBelow(lane, height), lane.end - 1);
    return id > lane.first && height - y[id - 1] < y[id] - height ? id - 1 : id;
  }

  /** @param {number} x */
  laneAt(x) {
    const { lanes } = this.layout;
    return search(0, lanes.length - 1, (i) => lanes[i].x + lanes[i].width >= x);
  }

  /** Returns the node at a point, or -1. @param {number[]} point */
  nodeAt([across, down]) {
    const { lanes, x, y, w } = this.layout;
    const lane = lanes[this.laneAt(across)];
    const id = this.firstBelow(lane, down);
    return id < lane.end && y[id] <= down && x[id] <= across && across <= x[id] + w[id] ? id : -1;
  }

  /** @param {number} id */
  middleOf(id) {
    const { x, y, w, nodeHeight } = this.layout;
    return [x[id] + w[id] / 2, y[id] + nodeHeight / 2];
  }

  /** @param {number} id */
  labelOf(id) {
    return this.layout.labels[this.layout.label[id]];
  }

  /** @param {number} id */
  laneOf(id) {
    return this.layout.lanes[this.layout.lane[id]];
  }
}
