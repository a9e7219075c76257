// One run's heat map and heaviest pairs. A cell leads to its pair's messages, or to its pairs if it has several.

/** @import { Changes } from "scripts/address.js" */
/** @import { Run } from "scripts/data.js" */
/** @import { Measure, Pairs } from "scripts/pairs.js" */
import { get, go, link } from "scripts/address.js";
import { keepPainted } from "scripts/canvas.js";
import { byId, canvasById, element, fill, markCurrent } from "scripts/dom.js";
import { ARROWS } from "scripts/gestures.js";
import { clamp, numbersOf } from "scripts/numbers.js";
import { Block } from "scripts/pairs.js";
import { cellAt, paintHeatMap } from "scripts/traffic_paint.js";
import { bytes, count, number } from "scripts/words.js";

const MOST_LISTED = 24;

export class Traffic {
  /**
   * @param {Run} run
   * @param {Pairs} pairs
   */
  constructor(run, pairs) {
    this.run = run;
    this.pairs = pairs;
    /** @type {Measure[]} */
    this.measures = pairs.bytes.some((size) => size > 0) ? ["bytes", "messages"] : ["messages"];
    this.measure = this.measures[0];
    this.block = new Block(pairs, [0, 0, 0]);
    this.cell = -1;
    this.canvas = canvasById(`matrix${run.key}`);
    this.canvas.hidden = pairs.source.length === 0;
    this.repaint = keepPainted(this.canvas, (pen) => paintHeatMap(pen, this.block, this.measure, this.cell));
    this.canvas.onpointermove = (event) => this.point(cellAt(this.canvas, this.block, event));
    this.canvas.onclick = (event) => this.open(cellAt(this.canvas, this.block, event));
    this.canvas.onkeydown = (event) => this.press(event);
  }

  show() {
    const { key, ranks } = this.run;
    if (this.canvas.hidden) return void fill(byId(`cell${key}`), "The run has no point-to-point messages.");
    const square = numbersOf(get(`block${key}`), 3)?.map((n) => clamp(Math.floor(n), 0, ranks));
    this.block = new Block(this.pairs, square?.[2] ? square : [0, 0, ranks]);
    this.measure = this.measures.find((measure) => measure === get(`measure${key}`)) ?? this.measures[0];
    const buttons = this.measures.map((measure) => link(`By ${measure}`, { [`measure${key}`]: measure }, "a.button"));
    const bar = fill(byId(`measures${key}`), ...buttons, square !== undefined && link("All ranks", { [`block${key}`]: "" }, "a.button"));
    markCurrent(bar, this.measures.indexOf(this.measure));
    const chosen = /^pair:(\d+)-(\d+)$/.exec(get(`show${key}`));
    this.point(chosen ? this.block.cellOf(Number(chosen[1]), Number(chosen[2])) : -1);
    this.list();
  }

  /**
   * @param {number} source
   * @param {number} destination
   * @returns {Changes}
   */
  showing(source, destination) {
    return { view: "timeline", [`show${this.run.key}`]: `pair:${source}-${destination}` };
  }

  list() {
    const { source, distance, messages, bytes: sizes, omitted } = this.pairs;
    const rows = this.block.heaviest(this.measure, MOST_LISTED).map((i) => {
      const pair = link(`rank ${source[i]} → rank ${source[i] + distance[i]}`, this.showing(source[i], source[i] + distance[i]));
      return element("tr", element("td", pair), element("td.n", number(messages[i])), element("td.n", sizes[i] > 0 && bytes(sizes[i])));
    });
    const heading = `the heaviest of ${count(this.block.members.length, "pair")}`;
    fill(
      byId(`pairs${this.run.key}`),
      element("table", element("tr", element("th", heading), element("th.n", "messages"), element("th.n", "bytes")), ...rows),
      omitted > 0 && element("p.hint", `The report leaves out the ${count(omitted, "lightest pair")}.`),
    );
  }

  /** @param {number} cell or -1 */
  point(cell) {
    const { block } = this;
    const named = (/** @type {number} */ first) =>
      block.step === 1 ? `rank ${first}` : `ranks ${first}-${Math.min(first + block.step, this.run.ranks) - 1}`;
    const [from, to] = block.cornerOf(cell).map(named);
    const amount = () => count(block.messages[cell], "message") + (block.bytes[cell] ? `, ${bytes(block.bytes[cell])}` : "");
    const hint = `Click a cell for its ${block.step === 1 ? "messages" : "pairs"}, or use the arrow keys and Enter.`;
    fill(byId(`cell${this.run.key}`), cell < 0 ? hint : `From ${from} to ${to}: ${amount()}`);
    this.cell = cell;
    this.repaint();
  }

  /** @param {number} cell */
  open(cell) {
    const [source, destination] = this.block.cornerOf(cell);
    if (!this.block.messages[cell]) return;
    go(
      this.block.step === 1
        ? this.showing(source, destination)
        : { [`block${this.run.key}`]: `${source}:${destination}:${this.block.step}` },
    );
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    if (event.key === "Enter") this.open(this.cell);
    if (!ARROWS[event.key] || event.altKey) return;
    event.preventDefault();
    const { side } = this.block;
    const [dx, dy] = this.cell < 0 ? [0, 0] : ARROWS[event.key];
    const cell = Math.max(0, this.cell);
    this.point(clamp(Math.floor(cell / side) + dy, 0, side - 1) * side + clamp((cell % side) + dx, 0, side - 1));
  }
}
