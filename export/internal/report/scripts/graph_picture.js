// A placed graph in columns, and the searches on it.

/** @import { Box, Layout } from "scripts/format.js" */
import { clamp, indexBy, search } from "scripts/numbers.js";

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
