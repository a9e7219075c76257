// Paints the part of a picture that a camera sees, in less detail from further away.

const COLLECTIVE = 2; // as an edge's kind
const KINDS = { 2: "send", 3: "recv", 5: "collective" };
const ORIGIN = 3;
const MOST_DETAILED_NODES = 2500, MOST_EDGES = 12000, TEXT_SCALE = 0.4, LANE_TITLE = 20;

/** @typedef {{x: number, y: number, scale: number}} Camera the picture's point at the top left corner, and pixels a point */

class Painter {
  /** @param {CanvasRenderingContext2D} pen @param {Picture} picture @param {Camera} camera */
  constructor(pen, picture, camera) {
    Object.assign(this, { pen, picture, camera });
    this.right = camera.x + pen.canvas.clientWidth / camera.scale;
    this.bottom = camera.y + pen.canvas.clientHeight / camera.scale;
    const known = {};
    this.colour = (name) => (known[name] ??= colour(name));
  }

  /** @param {number} chosen a node to stress, or -1 */
  paint(chosen) {
    const { pen, picture: p, camera } = this;
    pen.scale(camera.scale, camera.scale);
    pen.translate(-camera.x, -camera.y);
    const lanes = p.lanes.slice(p.laneAt(camera.x), p.laneAt(this.right) + 1);
    const ranges = lanes.map((lane) => [p.firstBelow(lane, camera.y), p.firstBelow(lane, this.bottom + p.nodeHeight)]);
    pen.fillStyle = this.colour("lane");
    for (const lane of lanes) pen.fillRect(lane.X, 0, lane.Width, p.height);
    this.loops();
    if (ranges.reduce((n, [first, end]) => n + end - first, 0) > MOST_DETAILED_NODES) {
      this.overview(ranges);
    } else {
      const seen = ranges.flatMap(([first, end]) => Array.from({ length: end - first }, (_, i) => first + i));
      this.spines(lanes);
      this.messages(seen, chosen);
      seen.forEach((id) => this.node(id, id === chosen));
    }
    if (camera.scale >= TEXT_SCALE) this.titles(lanes);
  }

  loops() {
    const { pen, camera } = this;
    pen.strokeStyle = this.colour("faint");
    pen.textAlign = "left";
    for (const box of this.picture.loops) {
      const hidden = box.X > this.right || box.X + box.Width < camera.x || box.Y > this.bottom || box.Y + box.Height < camera.y;
      if (hidden || box.Height * camera.scale < 4) continue;
      pen.beginPath();
      pen.roundRect(box.X, box.Y, box.Width, box.Height, 6);
      pen.fillStyle = this.colour("page");
      pen.fill();
      pen.stroke();
      pen.fillStyle = this.colour("text");
      if (camera.scale >= TEXT_SCALE) pen.fillText(box.Title, box.X + 5, box.Y + 11);
    }
  }

  /** Paints at most one node a pixel, but every one that differs. @param {number[][]} ranges */
  overview(ranges) {
    const { pen, picture: p } = this, pixel = 1 / this.camera.scale;
    for (const [first, end] of ranges) {
      for (let id = first, free = -Infinity; id < end; id++) {
        if (p.y[id] < free && !p.mark[id]) continue;
        pen.fillStyle = this.colour(p.mark[id] ? "mark" : (KINDS[p.kind[id]] ?? "faint"));
        pen.fillRect(p.x[id], p.y[id], Math.max(p.w[id], pixel), Math.max(p.nodeHeight, pixel));
        free = p.y[id] + pixel;
      }
    }
  }

  /** Paints program order, and the ties between the members of collectives. @param {any[]} lanes */
  spines(lanes) {
    const { pen, picture: p, camera } = this;
    pen.beginPath();
    for (const lane of lanes) {
      const clamp = (y) => Math.min(Math.max(y, camera.y), this.bottom);
      pen.moveTo(lane.X + lane.Width / 2, clamp(p.y[lane.First]));
      pen.lineTo(lane.X + lane.Width / 2, clamp(p.y[lane.End - 1]));
    }
    pen.strokeStyle = this.colour("faint");
    pen.stroke();
    pen.beginPath();
    for (const [a, b] of p.ties) {
      if (p.y[a] + p.nodeHeight < camera.y || p.y[a] > this.bottom) continue;
      pen.moveTo(p.x[a] + p.w[a], p.y[a] + p.nodeHeight / 2);
      pen.lineTo(p.x[b], p.y[b] + p.nodeHeight / 2);
    }
    pen.strokeStyle = this.colour("collective");
    pen.setLineDash([5, 4]);
    pen.stroke();
    pen.setLineDash([]);
  }

  /** @param {number[]} seen @param {number} chosen */
  messages(seen, chosen) {
    const { pen, picture: p } = this;
    const around = (ids) => {
      const edges = new Set();
      for (const id of ids) {
        for (const e of [...p.edgesInto(id), ...p.edgesFrom(id)]) {
          const shown = p.messages[e] > 0 || (p.edgeKind[e] === COLLECTIVE && p.y[p.from[e]] !== p.y[p.to[e]]);
          if (shown && edges.add(e).size === MOST_EDGES) return edges;
        }
      }
      return edges;
    };
    pen.globalAlpha = chosen < 0 ? 0.8 : 0.3;
    for (const e of around(seen)) this.edge(e, p.edgeKind[e] === COLLECTIVE ? "collective" : "message");
    pen.globalAlpha = 1;
    pen.lineWidth = 2;
    for (const e of around(chosen < 0 ? [] : [chosen])) this.edge(e, p.edgeKind[e] === COLLECTIVE ? "collective" : "send");
  }

  /** @param {number} e @param {string} ink */
  edge(e, ink) {
    const { pen, picture: p } = this, a = p.from[e], b = p.to[e];
    const out = p.lane[a] > p.lane[b] ? -1 : 1, back = p.lane[a] < p.lane[b] ? -1 : 1;
    const x1 = p.x[a] + (out > 0 ? p.w[a] : 0), y1 = p.y[a] + p.nodeHeight / 2 + 3;
    const x2 = p.x[b] + (back > 0 ? p.w[b] : 0), y2 = p.y[b] + p.nodeHeight / 2 - 3;
    const reach = Math.max(33, p.lane[a] === p.lane[b] ? 0 : Math.abs(x2 - x1) / 3);
    pen.strokeStyle = pen.fillStyle = this.colour(ink);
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

  /** @param {number} id @param {boolean} chosen */
  node(id, chosen) {
    const { pen, picture: p } = this, kind = KINDS[p.kind[id]], mark = p.mark[id];
    const x = p.x[id], y = p.y[id], w = p.w[id], h = p.nodeHeight;
    pen.beginPath();
    if (kind === "collective") {
      for (const [dx, dy] of [[8, 0], [w - 8, 0], [w, h / 2], [w - 8, h], [8, h], [0, h / 2]]) pen.lineTo(x + dx, y + dy);
      pen.closePath();
    } else {
      pen.roundRect(x, y, w, h, kind === "recv" ? 9 : 0);
    }
    pen.fillStyle = this.colour(mark === ORIGIN ? "origin-fill" : kind ? `${kind}-fill` : "page");
    pen.fill();
    pen.strokeStyle = this.colour(mark ? "mark" : (kind ?? "faint"));
    pen.lineWidth = [1, 2, 3.5, 3.5][mark];
    pen.stroke();
    pen.strokeStyle = pen.fillStyle = this.colour("text");
    pen.lineWidth = 2;
    if (chosen) pen.strokeRect(x - 4, y - 4, w + 8, h + 8);
    pen.textAlign = "center";
    if (this.camera.scale >= TEXT_SCALE) pen.fillText(p.labelOf(id), x + w / 2, y + h / 2 + 1, w - 6);
  }

  /** Keeps each lane's title in sight. @param {any[]} lanes */
  titles(lanes) {
    const { pen } = this, top = Math.max(0, this.camera.y);
    pen.textAlign = "center";
    for (const lane of lanes) {
      pen.fillStyle = this.colour("rule");
      pen.fillRect(lane.X, top, lane.Width, LANE_TITLE);
      pen.fillStyle = this.colour("text");
      pen.fillText(lane.Title, lane.X + lane.Width / 2, top + LANE_TITLE / 2 + 1);
    }
  }
}
