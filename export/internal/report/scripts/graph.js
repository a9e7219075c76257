// The graph: which form of which run it shows, and what pointer and keyboard do to it.

/** @import { Changes } from "scripts/address.js" */
/** @import { Pen } from "scripts/canvas.js" */
/** @import { Choice } from "scripts/choice.js" */
/** @import { Form, Run } from "scripts/format.js" */
/** @import { Gestures } from "scripts/gestures.js" */
/** @import { Details } from "scripts/graph_details.js" */
/** @import { CallSet } from "scripts/sets.js" */
import { aim, amend, button, get, go } from "scripts/address.js";
import { keepPainted } from "scripts/canvas.js";
import { choosing, lettingGo, marking } from "scripts/choice.js";
import { once, part } from "scripts/data.js";
import { byId, canvasById, element, fill, markCurrent } from "scripts/dom.js";
import { listen, ZOOM_STEP } from "scripts/gestures.js";
import { counterpart, eventAcross, eventOfNode } from "scripts/graph_calls.js";
import { Camera } from "scripts/graph_camera.js";
import { describeNode, readDetails } from "scripts/graph_details.js";
import { Spots } from "scripts/graph_notes.js";
import { Painter } from "scripts/graph_paint.js";
import { Picture } from "scripts/graph_picture.js";
import { startScrollBar } from "scripts/scroll_bar.js";
import { count } from "scripts/words.js";

/** @type {Record<string, string>} */
const MEANINGS = {
  outline: "A node is one place in the program, for all ranks. Columns are read from left to right.",
  folded: "Ranks that make the same calls share a lane. A box with ×5 is a loop of five passes.",
  condensed: "A node is a row of like calls on one rank.",
  execution: "A node is one send, receive or collective.",
};

const LEAST_AIMED_SCALE = 0.25;

const pictureOf = once((/** @type {Run} */ run) =>
  once(async (/** @type {string} */ form) => new Picture(form, await part(run, "picture", form))),
);

const detailsOf = once((/** @type {Run} */ run) =>
  once(async (/** @type {string} */ form) => readDetails(await part(run, "details", form))),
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
      if (form.drawn) return button(text, { form: form.name, node: "", camera: "", nodeB: "", cameraB: "" });
      return element("span.button", form.nodes > 0 ? `${text}, too large to draw` : text);
    });
  if (group.dataset.run !== run.key) fill(group, ...buttons());
  group.dataset.run = run.key;
  markCurrent(group, current ? run.forms.indexOf(current) : -1);
}

/**
 * Returns the changes that show the other run at the same place. It stays as it was left if it is there already.
 * @param {Choice} from
 * @param {Choice} to
 * @returns {Changes}
 */
function switching(from, to) {
  const { key } = to.calls.run;
  /** @type {(a: Choice, b: Choice) => boolean} */
  const leadsTo = (a, b) => counterpart(a, b.calls) === counterpart(b, b.calls);
  const camera = get(`camera${from.calls.run.key}`);
  if (from.event < 0) return { run: key, [`camera${key}`]: to.event < 0 ? camera : get(`camera${key}`) };
  if (counterpart(from, to.calls) < 0 || leadsTo(from, to) || (to.event >= 0 && leadsTo(to, from))) return { run: key };
  return { ...choosing(to, counterpart(from, to.calls)), [`camera${key}`]: camera.split(":").at(-1) ?? "" };
}

/**
 * @param {Choice[]} choices
 * @param {number} active
 */
function listRuns(choices, active) {
  const group = byId("runs");
  if (group.children.length === 0) fill(group, ...choices.map(({ calls }) => element("a.button", `Run ${calls.run.letter}`)));
  for (const [i, choice] of choices.entries()) aim(group.children[i], () => (i === active ? {} : switching(choices[active], choice)));
  markCurrent(group, active);
}

/** @type {GraphView | undefined} */
let view;

/**
 * @param {Choice[]} choices those of all runs
 * @param {number} active the run to show
 */
export async function showGraph(choices, active) {
  const choice = choices[active];
  if (choices.length > 1) listRuns(choices, active);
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
    this.showScrolls = ["across-bar", "down-bar"].map((id, axis) => startScrollBar(id, (first) => this.scroll(axis, first)));
    const gestures = this.gestures();
    listen(this.canvas, gestures);
    for (const [id, key] of Object.entries({ "zoom-in": "+", "zoom-out": "-", fit: "0" })) byId(id).onclick = gestures.keys[key];
  }

  get camera() {
    return new Camera(this.picture.layout, this.canvas, `camera${this.choice.calls.run.key}`).read(
      this.spots.chosen?.middle ?? this.firstTrouble(),
    );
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
    const named = Number.parseInt(get(`node${calls.run.key}`), 10);
    const node = event < 0 && named >= 0 && named < picture.layout.x.length ? named : own;
    const shown = [calls.run.key, picture.form, node, event, set.name].join();
    this.repaint();
    if (shown === this.shown) return;
    Object.assign(this, { picture, choice, node, shown });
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
    const set = picture.form === "outline" ? `steps:${node}-${node}` : `node:${picture.form}-${node}`;
    const event = eventOfNode(picture, choice, node);
    const its = button("Its calls in the timeline", () => ({
      ...choosing(choice, event),
      ...marking({ ...choice, event }, set),
      view: "timeline",
    }));
    const [heading, ...rest] = describeNode(picture, details, node, (far, sends) => {
      const end = eventAcross(picture, choice, [node, far], sends);
      return () => this.choosingNode(far, end);
    });
    fill(
      byId("node"),
      heading,
      event >= 0 ? element("p.links", its) : element("p.hint", "The report holds no call of this node."),
      ...rest,
    );
  }

  /** @param {CallSet} set */
  nodesOf(set) {
    const { calls } = this.choice;
    const { form } = this.picture;
    return new Set(set.members.filter((i) => calls.hasNode(form, i)).map((i) => calls.nodeOf(form, i)));
  }

  /**
   * @param {number} node or -1
   * @param {number} event the one that stands for it, or -1
   * @returns {Changes}
   */
  choosingNode(node, event = eventOfNode(this.picture, this.choice, node)) {
    const { key } = this.choice.calls.run;
    if (event >= 0 || node < 0) return choosing(this.choice, event);
    return { ...choosing(this.choice, -1), [`node${key}`]: String(node), [`camera${key}`]: get(`camera${key}`).split(":").at(-1) ?? "" };
  }

  /** @param {Pen} pen */
  paint(pen) {
    const { camera } = this;
    const painter = new Painter(pen, this.picture, camera);
    painter.paint(this.node, this.marked);
    this.spots.paint(pen, camera);
    painter.titles();
    byId("zoom").textContent = `${Number((100 * camera.scale).toPrecision(3))}%`;
    Object.assign(this.canvas.dataset, { shows: this.picture.form, camera: camera.changes[camera.key] });
    for (const [axis, first] of [camera.x, camera.y].entries()) {
      this.showScrolls[axis](first / camera.size[axis], camera.canvas[axis] / camera.scales[axis] / camera.size[axis]);
    }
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
        const node = this.nodeNear(this.camera.pointAt([x, y]));
        return node < 0 ? "" : `${this.picture.laneOf(node).title}: ${this.picture.labelOf(node)}`;
      },
      move: (dx, dy) => this.move(dx, dy),
      keys: {
        "+": zoomIn,
        "=": zoomIn,
        "-": () => this.zoom(1 / ZOOM_STEP),
        0: () => amend(this.camera.centre([0, -Infinity], 0).changes),
        PageDown: () => turnPage(1),
        PageUp: () => turnPage(-1),
        Escape: () => amend({ ...lettingGo(this.choice.calls.run), ...this.camera.changes }),
      },
    };
  }

  /**
   * @param {number} dx
   * @param {number} dy
   */
  pan(dx, dy) {
    const { camera } = this;
    amend(camera.place(camera.pointAt([dx, dy]), [0, 0], camera.scale).changes);
  }

  /**
   * @param {number} axis
   * @param {number} first the share of the graph that lies before the window
   */
  scroll(axis, first) {
    const { camera } = this;
    amend(camera.place([camera.x, camera.y].with(axis, first * camera.size[axis]), [0, 0], camera.scale).changes);
  }

  /** Zooms on the choice, or else on the node nearest to the middle, so that something is always in sight. @param {number} factor */
  zoom(factor) {
    const { camera, picture } = this;
    const [x, y] = camera.pointAt(camera.canvas.map((length) => length / 2));
    const point = this.spots.chosen?.middle ?? picture.middleOf(picture.nearest(picture.laneAt(x), y));
    amend(camera.centre(point, camera.scale * factor).changes);
  }

  /** Returns the node at a point, or -1. From afar, where nodes are too small to hit, it is the nearest. @param {number[]} point */
  nodeNear(point) {
    const { picture } = this;
    return this.camera.scale < LEAST_AIMED_SCALE ? picture.nearest(picture.laneAt(point[0]), point[1]) : picture.nodeAt(point);
  }

  /** @param {number[]} point */
  click(point) {
    const event = this.spots.eventAt(point);
    go({ ...(event >= 0 ? choosing(this.choice, event) : this.choosingNode(this.nodeNear(point))), ...this.camera.changes });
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
