// Shows in a graph what its nodes cannot: calls that have no node, lost messages, cycles, and the pair at a difference.

/** @import { Pen } from "scripts/canvas.js" */
/** @import { Choice } from "scripts/choice.js" */
/** @import { Camera } from "scripts/graph_camera.js" */
/** @import { Picture } from "scripts/graph_picture.js" */
import { label } from "scripts/call_words.js";
import { arrow, badge, colour } from "scripts/canvas.js";

/**
 * A place in the picture that stands for an event.
 * @typedef {object} Spot
 * @property {number} event -1 if the node's calls are not held
 * @property {number[]} middle
 * @property {number} width
 * @property {number} height
 * @property {string} text the label of a call that has no node; otherwise empty
 * @property {string} note
 * @property {string} ink
 * @property {number} [after] for a stuck call, the height at which its lane's last node ends
 * @property {number} others the further stuck calls of that lane
 */

/** The gap between two nodes has room for a box so high. */
const IN_GAP = 14;
const STUCK_BELOW = 36;
const CHARACTER_WIDTH = 6.9;
const PRECEDENCE = ["stuck", "lost", "difference", "problem"];

export class Spots {
  /**
   * @param {Picture} picture
   * @param {Choice} choice
   * @param {number} node one that is chosen although its calls are not held, or -1
   */
  constructor(picture, choice, node) {
    this.picture = picture;
    this.calls = choice.calls;
    /** @type {Map<string, Spot>} */
    this.byPlace = new Map();
    /** @type {Map<number, Spot>} */
    this.byEvent = new Map();
    const { event } = choice;
    // The chosen event has the first claim to its node.
    if (event >= 0 && picture.form !== "outline" && !this.calls.isStuck(event)) this.add(event);
    const notes = PRECEDENCE.flatMap((kind) => this.calls.run.notes.filter((note) => note.kind === kind));
    for (const note of notes) this.add(note.event);
    this.chosen = event >= 0 ? this.claim(event) : node >= 0 ? this.onNode(node, -1) : undefined;
  }

  /**
   * @param {number} node
   * @param {number} event
   * @returns {Spot}
   */
  onNode(node, event) {
    const { w, nodeHeight } = this.picture.layout;
    return { event, middle: this.picture.middleOf(node), width: w[node], height: nodeHeight, text: "", note: "", ink: "marked", others: 0 };
  }

  /** Adds an event, and takes its place from any other. @param {number} event */
  claim(event) {
    const spot = this.add(event);
    return !spot || spot.event === event ? spot : this.add(event, true);
  }

  /**
   * @param {number} event
   * @param {boolean} displacing
   */
  add(event, displacing = false) {
    const { calls, picture } = this;
    const node = calls.nodeOf(picture.form, event);
    if (node < 0 || (this.byEvent.has(event) && !displacing)) return this.byEvent.get(event);
    const spot = this.onNode(node, event);
    const notes = calls.notesOf(event).filter((each) => each.event === event || each.kind === "stuck");
    const note = PRECEDENCE.flatMap((kind) => notes.filter((each) => each.kind === kind))[0];
    if (note) Object.assign(spot, { note: note.brief, ink: note.kind === "difference" ? "mark" : "bad" });
    const place = calls.hasNode(picture.form, event) ? `on ${node}` : this.moveOffNode(spot, node);
    const holder = this.byPlace.get(place);
    if (holder?.after !== undefined && calls.firstOf(holder.event) !== calls.firstOf(event) && !this.byEvent.has(event)) holder.others++;
    if (!holder) this.byPlace.set(place, spot);
    else if (displacing) Object.assign(holder, spot, { others: holder.others });
    this.byEvent.set(event, holder ?? spot);
    return holder ?? spot;
  }

  /**
   * Puts a stuck call under its lane, and any other into the gap in which it was made. Returns a name for that place.
   * @param {Spot} spot
   * @param {number} node
   */
  moveOffNode(spot, node) {
    const { calls, picture } = this;
    const { layout } = picture;
    const [x, y] = spot.middle;
    spot.text = label(calls, spot.event);
    spot.width = Math.min(spot.text.length * CHARACTER_WIDTH + 18, picture.laneOf(node).width);
    if (!calls.isStuck(spot.event)) {
      const side = picture.form !== "outline" && calls.columns.vertex[spot.event] < 0 ? -1 : 1;
      Object.assign(spot, { middle: [x, y + side * ((layout.nodeHeight + IN_GAP) / 2 + 1)], height: IN_GAP });
      return `${side} from ${node}`;
    }
    spot.middle = [x, layout.height + STUCK_BELOW];
    spot.after = layout.y[picture.laneOf(node).end - 1] + layout.nodeHeight;
    return `under ${layout.lane[node]}`;
  }

  /** Returns the event of the call without a node that is drawn at a point, or -1. @param {number[]} point */
  eventAt([x, y]) {
    const covers = (/** @type {Spot} */ { middle, width, height }) =>
      Math.abs(x - middle[0]) < width / 2 && Math.abs(y - middle[1]) < height / 2;
    return [...this.byPlace.values()].find((spot) => spot.text && covers(spot))?.event ?? -1;
  }

  /**
   * @param {Pen} pen
   * @param {Camera} camera
   */
  paint(pen, camera) {
    for (const cycle of this.calls.run.cycles) this.paintCycle(pen, camera, cycle);
    const others = [...this.byPlace.values()].filter((spot) => spot !== this.chosen && camera.sees(spot.middle));
    for (const spot of this.chosen ? [...others, this.chosen] : others) this.paintSpot(pen, camera, spot);
  }

  /**
   * @param {Pen} pen
   * @param {Camera} camera
   * @param {number[]} events
   */
  paintCycle(pen, camera, events) {
    const spots = events.flatMap((event) => this.byEvent.get(event) ?? []);
    pen.strokeStyle = colour("bad");
    pen.fillStyle = colour("bad");
    pen.lineWidth = 2;
    for (const [i, spot] of spots.entries()) {
      const next = spots[(i + 1) % spots.length];
      if (next === spot || !(camera.sees(spot.middle) || camera.sees(next.middle))) continue;
      const [x1, y1] = camera.pixelOf(spot.middle);
      const [x2, y2] = camera.pixelOf(next.middle);
      const sides = [spot, next].map(({ width }) => (width / 2 + 3) * camera.scales[0]);
      const drop = Math.max(y1, y2) + Math.max(12, 52 * camera.scale);
      const way = Math.sign(x2 - x1);
      const lanes = this.picture.laneAt(next.middle[0]) - this.picture.laneAt(spot.middle[0]);
      if (Math.abs(lanes) === 1 && (spots.length > 2 || way > 0)) {
        arrow(pen, [x1 + way * sides[0], y1], [x2 - way * sides[1], y2], 9);
      } else {
        // A longer way, or the way back, passes under the calls between.
        arrow(pen, [x1, y1], [x1, drop], 0);
        arrow(pen, [x1, drop], [x2, drop], 0);
        arrow(pen, [x2, drop], [x2, y2 + 30 * camera.scale], 9);
      }
    }
  }

  /**
   * @param {Pen} pen
   * @param {Camera} camera
   * @param {Spot} spot
   */
  paintSpot(pen, camera, spot) {
    const { scale, scales } = camera;
    const [x, y] = camera.pixelOf(spot.middle);
    const width = Math.max(6, spot.width * scales[0]);
    const height = Math.max(6, spot.height * scales[1]);
    const frame = (/** @type {string} */ ink, /** @type {number} */ gap) => {
      pen.strokeStyle = colour(ink);
      pen.strokeRect(x - width / 2 - gap, y - height / 2 - gap, width + 2 * gap, height + 2 * gap);
    };
    pen.lineWidth = 2;
    if (spot.text) {
      pen.fillStyle = colour(spot.ink === "bad" ? "bad-fill" : "page");
      pen.fillRect(x - width / 2, y - height / 2, width, height);
      pen.fillStyle = colour("text");
      pen.textAlign = "center";
      if (scale > 0.6) pen.fillText(spot.text, x, y + 1, width);
      pen.setLineDash([4, 3]);
    }
    if (spot.text || spot.note) frame(spot.ink, 0);
    if (spot.after !== undefined) arrow(pen, [x, Math.max(0, camera.pixelOf([0, spot.after])[1])], [x, y - height / 2], 0);
    pen.setLineDash([]);
    if (spot === this.chosen) frame("marked", 4);
    // A difference already has its colour, and its text is long.
    const named = spot === this.chosen || (scale > 0.6 && spot.ink === "bad");
    if (spot.note && named) badge(pen, spot.others > 0 ? `${spot.others + 1} ${spot.note}` : spot.note, [x, y + height / 2 + 10], spot.ink);
  }
}
