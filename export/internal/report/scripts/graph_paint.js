// Paints the part of a graph that a camera sees, in less detail from further away.

/** @import { Pen } from "scripts/canvas.js" */
/** @import { Camera } from "scripts/graph_camera.js" */
/** @import { Picture } from "scripts/graph_picture.js" */
import { colour } from "scripts/canvas.js";
import { COLLECTIVE_EDGE, Kind, ORIGIN } from "scripts/format.js";
import { clamp } from "scripts/numbers.js";

/** @type {Record<number, string>} */
const KINDS = { [Kind.send]: "send", [Kind.recv]: "recv", [Kind.collective]: "collective" };
const MOST_DETAILED_NODES = 1500;
const MOST_OVERVIEW_NODES = 40_000;
const MOST_EDGES = 1500;
/** Smaller text could not be read. */
const TEXT_SCALE = 0.6;
const LEAST_DETAILED_SCALE = 0.15;
/** From afar, a mark keeps so many pixels, and an origin more. */
const LEAST_MARK = 2;
const LEAST_ORIGIN = 7;
const TITLE_HEIGHT = 20;

export class Painter {
  /**
   * @param {Pen} pen
   * @param {Picture} picture
   * @param {Camera} camera
   */
  constructor(pen, picture, camera) {
    this.pen = pen;
    this.picture = picture;
    this.layout = picture.layout;
    this.camera = camera;
    this.lanes = this.layout.lanes.slice(picture.laneAt(camera.x), picture.laneAt(camera.right) + 1);
  }

  /**
   * @param {number} chosen a node to stress, or -1
   * @param {Set<number>} marked
   */
  paint(chosen, marked) {
    const { pen, picture, camera, lanes } = this;
    pen.save();
    pen.scale(camera.scales[0], camera.scales[1]);
    pen.translate(-camera.x, -camera.y);
    const ranges = lanes.map((lane) => [
      picture.firstBelow(lane, camera.y),
      picture.firstBelow(lane, camera.bottom + this.layout.nodeHeight),
    ]);
    pen.fillStyle = colour("lane");
    for (const lane of lanes) pen.fillRect(lane.x, 0, lane.width, lane.height);
    this.loops();
    if (ranges.reduce((n, [first, end]) => n + end - first, 0) > MOST_DETAILED_NODES || camera.scale < LEAST_DETAILED_SCALE) {
      this.overview(ranges, marked);
    } else {
      const seen = ranges.flatMap(([first, end]) => Array.from({ length: end - first }, (_, i) => first + i));
      this.spines();
      this.edges(seen, chosen);
      for (const id of seen) this.node(id, marked.has(id));
    }
    pen.restore();
  }

  loops() {
    const { pen, camera } = this;
    pen.strokeStyle = colour("faint");
    pen.textAlign = "left";
    for (const box of this.layout.loops) {
      const hidden = box.x > camera.right || box.x + box.width < camera.x || box.y > camera.bottom || box.y + box.height < camera.y;
      if (hidden || Math.min(box.width * camera.scales[0], box.height * camera.scales[1]) < 6) continue;
      pen.beginPath();
      pen.roundRect(box.x, box.y, box.width, box.height, 6);
      pen.fillStyle = colour("page");
      pen.fill();
      pen.stroke();
      pen.fillStyle = colour("text");
      if (camera.scale >= TEXT_SCALE) pen.fillText(box.title, box.x + 5, box.y + 11);
    }
  }

  /**
   * Paints at most one node a pixel. Over those it paints the ones that are marked or differ, large enough to be seen.
   * @param {number[][]} ranges
   * @param {Set<number>} marked
   */
  overview(ranges, marked) {
    const { pen, camera } = this;
    const { x, y, w, kind, mark, nodeHeight } = this.layout;
    const [across, down] = camera.scales.map((scale) => 1 / scale);
    const least = Math.max(down, ((camera.bottom - camera.y) * ranges.length) / MOST_OVERVIEW_NODES);
    /** @type {(pixels: number, inkOf: (id: number) => string | false) => void} */
    const layer = (pixels, inkOf) => {
      const height = Math.max(least, pixels * down);
      for (const [first, end] of ranges) {
        for (let id = first, free = -Infinity; id < end; id++) {
          const ink = y[id] >= free && inkOf(id);
          if (!ink) continue;
          pen.fillStyle = colour(ink);
          pen.fillRect(x[id], y[id], Math.max(w[id], pixels * across), Math.max(nodeHeight, height));
          free = y[id] + height;
        }
      }
    };
    pen.globalAlpha = marked.size > 0 || mark.some(Boolean) ? 0.35 : 1;
    layer(1, (id) => KINDS[kind[id]] ?? "faint");
    pen.globalAlpha = 1;
    layer(LEAST_MARK, (id) => (mark[id] ? "mark" : marked.has(id) && "marked"));
    layer(LEAST_ORIGIN, (id) => mark[id] === ORIGIN && "origin");
  }

  /** Paints program order, and the ties between the members of collectives. */
  spines() {
    const { pen, camera } = this;
    const { x, y, w, ties, nodeHeight } = this.layout;
    pen.beginPath();
    for (const lane of this.lanes) {
      pen.moveTo(lane.x + lane.width / 2, clamp(y[lane.first], camera.y, camera.bottom));
      pen.lineTo(lane.x + lane.width / 2, clamp(y[lane.end - 1], camera.y, camera.bottom));
    }
    pen.strokeStyle = colour("faint");
    pen.stroke();
    pen.beginPath();
    for (const [a, b] of ties) {
      if (y[a] + nodeHeight < camera.y || y[a] > camera.bottom || x[b] < camera.x || x[a] > camera.right) continue;
      pen.moveTo(x[a] + w[a], y[a] + nodeHeight / 2);
      pen.lineTo(x[b], y[b] + nodeHeight / 2);
    }
    pen.strokeStyle = colour("collective");
    pen.setLineDash([5, 4]);
    pen.stroke();
    pen.setLineDash([]);
  }

  /** Returns the edges of some nodes that the spines do not show. @param {number[]} ids */
  edgesAround(ids) {
    const { messages, edgeKind, from, to, y } = this.layout;
    const edges = new Set();
    for (const id of ids) {
      for (const e of [...this.picture.edgesInto(id), ...this.picture.edgesFrom(id)]) {
        if (messages[e] > 0 || (edgeKind[e] === COLLECTIVE_EDGE && y[from[e]] !== y[to[e]])) edges.add(e);
        if (edges.size === MOST_EDGES) return edges;
      }
    }
    return edges;
  }

  /**
   * @param {number[]} seen
   * @param {number} chosen
   */
  edges(seen, chosen) {
    const { pen } = this;
    const { edgeKind } = this.layout;
    pen.globalAlpha = chosen < 0 ? 0.8 : 0.3;
    for (const e of this.edgesAround(seen)) this.edge(e, edgeKind[e] === COLLECTIVE_EDGE ? "collective" : "message");
    pen.globalAlpha = 1;
    pen.lineWidth = 2;
    for (const e of this.edgesAround(chosen < 0 ? [] : [chosen])) this.edge(e, edgeKind[e] === COLLECTIVE_EDGE ? "collective" : "send");
  }

  /**
   * @param {number} e
   * @param {string} ink
   */
  edge(e, ink) {
    const { pen } = this;
    const { x, y, w, lane, from, to, nodeHeight } = this.layout;
    const [a, b] = [from[e], to[e]];
    const out = lane[a] > lane[b] ? -1 : 1;
    const back = lane[a] < lane[b] ? -1 : 1;
    const [x1, y1] = [x[a] + (out > 0 ? w[a] : 0), y[a] + nodeHeight / 2 + 3];
    const [x2, y2] = [x[b] + (back > 0 ? w[b] : 0), y[b] + nodeHeight / 2 - 3];
    const reach = Math.max(33, lane[a] === lane[b] ? 0 : Math.abs(x2 - x1) / 3);
    pen.strokeStyle = colour(ink);
    pen.fillStyle = colour(ink);
    pen.beginPath();
    pen.moveTo(x1, y1);
    pen.bezierCurveTo(x1 + out * reach, y1, x2 + back * reach, y2, x2 + back * 7, y2);
    pen.stroke();
    pen.beginPath();
    pen.moveTo(x2, y2);
    pen.lineTo(x2 + back * 7, y2 - 3);
    pen.lineTo(x2 + back * 7, y2 + 3);
    pen.fill();
  }

  /**
   * @param {number} id
   * @param {boolean} marked
   */
  node(id, marked) {
    const { pen, layout } = this;
    const kind = KINDS[layout.kind[id]];
    const mark = layout.mark[id];
    const [x, y, w, h] = [layout.x[id], layout.y[id], layout.w[id], layout.nodeHeight];
    pen.beginPath();
    if (kind === "collective") {
      const down = [0, 0, h / 2, h, h, h / 2];
      for (const [corner, across] of [8, w - 8, w, w - 8, 8, 0].entries()) pen.lineTo(x + across, y + down[corner]);
      pen.closePath();
    } else {
      pen.roundRect(x, y, w, h, kind === "recv" ? 9 : 0);
    }
    pen.fillStyle = colour(mark === ORIGIN ? "origin-fill" : kind ? `${kind}-fill` : "page");
    pen.fill();
    pen.strokeStyle = colour(mark ? "mark" : (kind ?? "faint"));
    pen.lineWidth = [1, 2, 3.5, 3.5][mark];
    pen.stroke();
    pen.fillStyle = colour("marked");
    if (marked) pen.fillRect(x + 6, y - 2, w - 12, 4);
    pen.fillStyle = colour("text");
    pen.textAlign = "center";
    if (this.camera.scale >= TEXT_SCALE) pen.fillText(this.picture.labelOf(id), x + w / 2, y + h / 2 + 1, w - 6);
  }

  /** Keeps the lanes' titles in sight and at full size. From afar, only some have room. */
  titles() {
    const { pen, camera } = this;
    pen.fillStyle = colour("rule");
    pen.fillRect(0, 0, camera.canvas[0], TITLE_HEIGHT);
    pen.fillStyle = colour("text");
    pen.textAlign = "center";
    let free = -Infinity;
    for (const lane of this.lanes) {
      const [left, right] = [lane.x, lane.x + lane.width].map((x) => clamp(camera.pixelOf([x, 0])[0], 0, camera.canvas[0]));
      const half = pen.measureText(lane.title).width / 2;
      const middle = (left + right) / 2;
      if (middle - half < Math.max(free, 0)) continue;
      pen.fillText(lane.title, middle, TITLE_HEIGHT / 2 + 1);
      free = middle + half + 12;
    }
  }
}
