// The graph: which form of which run it shows, and what pointer and keyboard do to it.

/** @import { Changes } from "scripts/address.js" */
/** @import { Pen } from "scripts/canvas.js" */
/** @import { Choice } from "scripts/choice.js" */
/** @import { Form, Run } from "scripts/data.js" */
/** @import { Gestures } from "scripts/gestures.js" */
/** @import { Details } from "scripts/graph_details.js" */
/** @import { CallSet } from "scripts/sets.js" */
import { amend, get, go, link } from "scripts/address.js";
import { keepPainted } from "scripts/canvas.js";
import { choosing } from "scripts/choice.js";
import { once, part } from "scripts/data.js";
import { byId, canvasById, element, fill, markCurrent } from "scripts/dom.js";
import { listen, ZOOM_STEP } from "scripts/gestures.js";
import { Camera } from "scripts/graph_camera.js";
import { describeNode, readDetails } from "scripts/graph_details.js";
import { Spots } from "scripts/graph_notes.js";
import { Painter } from "scripts/graph_paint.js";
import { Picture } from "scripts/graph_picture.js";
import { count } from "scripts/words.js";

/** @type {Record<string, string>} */
const MEANINGS = {
  outline: "A node is one place in the program, for all ranks. Columns are read from left to right.",
  folded: "Ranks that make the same calls share a lane. A box with ×5 is a loop of five passes.",
  condensed: "A node is a row of like calls on one rank.",
  execution: "A node is one send, receive or collective.",
};

const pictureOf = once((/** @type {Run} */ run) =>
  once(async (/** @type {string} */ form) => new Picture(form, await part(run, `${form}-picture`).json())),
);

const detailsOf = once((/** @type {Run} */ run) =>
  once(async (/** @type {string} */ form) => {
    return readDetails(await part(run, `${form}-details`).json());
  }),
);

/** Returns the form that the address names, if that is drawn. @param {Run} run */
const formOf = (run) => run.forms.find((form) => form.drawn && form.name === get("form")) ?? run.forms.find((form) => form.first);

/**
 * @param {Run} run
 * @param {Form | undefined} current
 */
function listForms(run, current) {
  const group = byId("forms");
  const buttons = () =>
    run.forms.map((form) => {
      const text = `${form.name[0].toUpperCase()}${form.name.slice(1)}: ${count(form.nodes, "node")}`;
      if (form.drawn) return link(text, { form: form.name, node: "", camera: "" }, "a.button");
      return element("span.button", form.nodes > 0 ? `${text}, too large to draw` : text);
    });
  if (group.dataset.run !== run.key) fill(group, ...buttons());
  group.dataset.run = run.key;
  markCurrent(group, current ? run.forms.indexOf(current) : -1);
  if (run.letter) markCurrent(byId("runs"), run.key ? 1 : 0);
}

/** @type {GraphView | undefined} */
let view;

/** @param {Choice} choice */
export async function showGraph(choice) {
  const { run } = choice.calls;
  const form = formOf(run);
  listForms(run, form);
  canvasById("lanes").hidden = !form?.drawn;
  byId("form-meaning").textContent = form?.drawn ? MEANINGS[form.name] : "There is no graph to draw.";
  if (!form?.drawn) return;
  const picture = await pictureOf(run)(form.name);
  if (formOf(run) !== form) return;
  view ??= new GraphView(picture, choice);
  await view.show(picture, choice);
}

class GraphView {
  /**
   * @param {Picture} picture
   * @param {Choice} choice
   */
  constructor(picture, choice) {
    this.canvas = canvasById("lanes");
    this.picture = picture;
    this.choice = choice;
    this.node = -1;
    this.spots = new Spots(picture, choice, -1);
    /** @type {Set<number>} */
    this.marked = new Set();
    /** What the fields above were worked out for. */
    this.shown = "";
    this.repaint = keepPainted(this.canvas, (pen) => this.paint(pen));
    const gestures = this.gestures();
    listen(this.canvas, gestures);
    for (const [id, key] of Object.entries({ "zoom-in": "+", "zoom-out": "-", fit: "0" })) byId(id).onclick = gestures.keys[key];
  }

  get camera() {
    return new Camera(this.picture.layout, this.canvas).read(this.spots.chosen?.middle ?? this.firstTrouble());
  }

  /** Returns where the first difference or problem is. An outline is otherwise best entered at the first finding. */
  firstTrouble() {
    const { calls } = this.choice;
    const first = (/** @type {string} */ kind) => calls.run.notes.find((note) => note.kind === kind);
    const trouble = first("difference") ?? first("problem");
    if (trouble) return this.spots.byEvent.get(trouble.event)?.middle;
    const step = this.picture.form === "outline" ? calls.columns.step[first("finding")?.event ?? -1] : -1;
    return step >= 0 ? this.picture.middleOf(step) : undefined;
  }

  /**
   * @param {Picture} picture
   * @param {Choice} choice
   */
  async show(picture, choice) {
    const { calls, event, set } = choice;
    const own = event >= 0 && calls.hasNode(picture.form, event) ? calls.nodeOf(picture.form, event) : -1;
    const named = Number.parseInt(get("node"), 10);
    const node = named >= 0 && named < picture.layout.x.length ? named : own;
    const shown = [calls.run.key, picture.form, node, event, set.name].join();
    this.repaint();
    if (shown === this.shown) return;
    Object.assign(this, { picture, choice, node, shown });
    const itsCall = node === own ? event : this.eventOf(node);
    if (itsCall !== event) return amend({ ...this.choosingNode(node), camera: get("camera") });
    this.spots = new Spots(picture, choice, node);
    this.marked = this.nodesOf(set);
    const details = node < 0 ? undefined : await detailsOf(calls.run)(picture.form);
    if (shown === this.shown) this.describe(details);
  }

  /** @param {Details | undefined} details */
  describe(details) {
    const { picture, node, choice } = this;
    if (!details) {
      const hint = "This call has no node in this form. The dashed box shows where it was made.";
      fill(byId("node"), choice.event >= 0 && element("p.hint", hint));
      return;
    }
    const its = link(
      "Its calls in the timeline",
      { view: "timeline", [`show${choice.calls.run.key}`]: `node:${picture.form}-${node}` },
      "a.button",
    );
    const calls = choice.event >= 0 ? element("p.links", its) : element("p.hint", "The report holds no call of this node.");
    const [heading, ...rest] = describeNode(picture, details, node);
    fill(byId("node"), heading, calls, ...rest);
  }

  /** @param {CallSet} set */
  nodesOf(set) {
    const { calls } = this.choice;
    const { form } = this.picture;
    return new Set(set.members.filter((i) => calls.hasNode(form, i)).map((i) => calls.nodeOf(form, i)));
  }

  /** Returns the event that best stands for a node, or -1. @param {number} node */
  eventOf(node) {
    const { calls } = this.choice;
    const { form } = this.picture;
    const isIn = (/** @type {number} */ i) => calls.hasNode(form, i) && calls.nodeOf(form, i) === node;
    return calls.run.notes.find((note) => isIn(note.event))?.event ?? calls.row.findIndex((_, i) => isIn(i));
  }

  /**
   * @param {number} node
   * @returns {Changes}
   */
  choosingNode(node) {
    return { ...choosing(this.choice, node < 0 ? -1 : this.eventOf(node)), node: node < 0 ? "" : String(node) };
  }

  /** @param {Pen} pen */
  paint(pen) {
    const { camera } = this;
    const painter = new Painter(pen, this.picture, camera);
    painter.paint(this.node, this.marked);
    this.spots.paint(pen, camera);
    painter.titles();
    byId("zoom").textContent = `${Number((100 * camera.scale).toPrecision(3))}%`;
    Object.assign(this.canvas.dataset, { shows: this.picture.form, camera: camera.changes.camera });
  }

  /** @returns {Gestures} */
  gestures() {
    const zoomIn = () => this.zoom(ZOOM_STEP);
    const turnPage = (/** @type {number} */ direction) => this.pan(0, 0.9 * direction * this.canvas.clientHeight);
    return {
      pan: (dx, dy) => this.pan(dx, dy),
      zoom: (factor, x, y) => amend(this.camera.zoom(factor, [x, y]).changes),
      click: (x, y) => this.click(this.camera.pointAt([x, y])),
      tip: (x, y) => {
        const node = this.picture.nodeAt(this.camera.pointAt([x, y]));
        return node < 0 ? "" : `${this.picture.laneOf(node).title}: ${this.picture.labelOf(node)}`;
      },
      move: (dx, dy) => this.move(dx, dy),
      keys: {
        "+": zoomIn,
        "=": zoomIn,
        "-": () => this.zoom(1 / ZOOM_STEP),
        0: () => amend(this.camera.place(0, -Infinity, 0).changes),
        PageDown: () => turnPage(1),
        PageUp: () => turnPage(-1),
        Escape: () => amend({ ...this.choosingNode(-1), ...this.camera.changes }),
      },
    };
  }

  /**
   * @param {number} dx
   * @param {number} dy
   */
  pan(dx, dy) {
    const { camera } = this;
    amend(camera.place(camera.x + dx / camera.scale, camera.y + dy / camera.scale, camera.scale).changes);
  }

  /** Zooms on the choice, or else on the node nearest to the middle, so that something is always in sight. @param {number} factor */
  zoom(factor) {
    const { camera, picture } = this;
    const [x, y] = camera.pointAt(camera.canvas.map((length) => length / 2));
    const point = this.spots.chosen?.middle ?? picture.middleOf(picture.nearest(picture.laneAt(x), y));
    amend(camera.centre(point, camera.scale * factor).changes);
  }

  /** @param {number[]} point */
  click(point) {
    const event = this.spots.eventAt(point);
    go({ ...(event >= 0 ? choosing(this.choice, event) : this.choosingNode(this.picture.nodeAt(point))), ...this.camera.changes });
  }

  /**
   * @param {number} dx
   * @param {number} dy
   */
  move(dx, dy) {
    const { camera, picture, node } = this;
    const { lane, y } = picture.layout;
    let next = lane[node + dy] === lane[node] ? node + dy : node;
    if (dx !== 0 && node >= 0) next = picture.nearest(lane[node] + dx, y[node]);
    if (node < 0) {
      const [fromX, fromY] = this.spots.chosen?.middle ?? [camera.x, camera.y];
      next = picture.nearest(picture.laneAt(fromX), fromY);
    }
    if (!camera.sees(picture.middleOf(next))) camera.centre(picture.middleOf(next), camera.scale);
    this.node = next;
    amend({ ...this.choosingNode(next), ...camera.changes });
  }
}
