// One run's heat map and heaviest pairs. A cell leads to its pair's messages, or to its pairs if it has several.

/** @import { Pairs, Run } from "scripts/format.js" */
/** @import { Measure } from "scripts/pairs.js" */
import { button, get, go, link } from "scripts/address.js";
import { keepPainted } from "scripts/canvas.js";
import { openingSet } from "scripts/choice.js";
import { byId, canvasById, element, fill } from "scripts/dom.js";
import { ARROWS } from "scripts/gestures.js";
import { clamp, numbersOf } from "scripts/numbers.js";
import { amountOf, Block, heaviest, KINDS } from "scripts/pairs.js";
import { cellAt, paintHeatMap } from "scripts/traffic_paint.js";
import { bytes, count, number } from "scripts/words.js";

/** Of a marked rank's pairs, far more are listed. */
const MOST_LISTED = 24;
const MOST_OF_A_RANK = 2048;

/** @type {Pairs} */
const NO_PAIRS = { kind: "pair", source: [], distance: [], messages: [], bytes: [], omitted: 0 };

export class Traffic {
  /**
   * @param {Run} run
   * @param {Pairs[]} kinds
   */
  constructor(run, kinds) {
    this.run = run;
    this.kinds = kinds;
    this.pairs = NO_PAIRS;
    /** @type {Measure} */
    this.measure = "messages";
    this.block = new Block(NO_PAIRS, [0, 0, 0]);
    this.cell = -1;
    this.canvas = canvasById(`matrix${run.key}`);
    this.canvas.hidden = kinds.length === 0;
    this.repaint = keepPainted(this.canvas, (pen) => paintHeatMap(pen, this.block, this.measure, this.cell));
    this.canvas.onpointermove = (event) => this.point(cellAt(this.canvas, this.block, event));
    this.canvas.onclick = (event) => this.open(cellAt(this.canvas, this.block, event));
    this.canvas.onkeydown = (event) => this.press(event);
  }

  show() {
    const { key, ranks } = this.run;
    if (this.canvas.hidden) return void fill(byId(`cell${key}`), "The trace shows no traffic between pairs of ranks.");
    const [, marked, ...ends] = /^(\w+):(\d+)-(\d+)$/.exec(get(`show${key}`)) ?? [];
    this.pairs = this.kinds.find(({ kind }) => kind === get(`traffic${key}`)) ?? this.kinds[0];
    const square = numbersOf(get(`block${key}`), 3)?.map((n) => clamp(Math.floor(n), 0, ranks));
    this.block = new Block(this.pairs, square?.[2] ? square : [0, 0, ranks]);
    const hasBytes = this.pairs.bytes.some((size) => size > 0);
    this.measure = hasBytes && get(`measure${key}`) !== "messages" ? "bytes" : "messages";
    const option = (/** @type {string} */ text, /** @type {string} */ name, /** @type {string} */ value, current = false) =>
      Object.assign(button(text, { [name + key]: value }), { ariaCurrent: String(current) });
    fill(
      byId(`measures${key}`),
      element("div", ...this.kinds.map(({ kind }) => option(KINDS[kind].title, "traffic", kind, kind === this.pairs.kind))),
      element(
        "div",
        hasBytes && option("By bytes", "measure", "bytes", this.measure === "bytes"),
        option("By number", "measure", "messages", this.measure === "messages"),
      ),
      square !== undefined && option("All ranks", "block", ""),
    );
    this.point(marked === this.pairs.kind ? this.block.cellOf(Number(ends[0]), Number(ends[1])) : -1);
    this.list();
  }

  /**
   * @param {number} source
   * @param {number} destination
   */
  showing(source, destination) {
    return openingSet(this.run, `${this.pairs.kind}:${source}-${destination}`);
  }

  list() {
    const { source, distance, messages, bytes: sizes, omitted } = this.pairs;
    const [, rank] = /^rank:(\d+)$/.exec(get(`show${this.run.key}`)) ?? [];
    const hasRank = (/** @type {number} */ i) => source[i] === Number(rank) || source[i] + distance[i] === Number(rank);
    const members = rank ? this.block.members.filter(hasRank) : this.block.members;
    const rows = heaviest(this.pairs[this.measure], members, rank ? MOST_OF_A_RANK : MOST_LISTED).map((i) => {
      const pair = link(`rank ${source[i]} → rank ${source[i] + distance[i]}`, this.showing(source[i], source[i] + distance[i]));
      return element("tr", element("td", pair), element("td.n", number(messages[i])), element("td.n", sizes[i] > 0 && bytes(sizes[i])));
    });
    const heading = `the heaviest of ${count(members.length, "pair")}${rank ? ` with rank ${rank} ` : ""}`;
    const all = Boolean(rank) && link("(show all)", { [`show${this.run.key}`]: "" });
    fill(
      byId(`pairs${this.run.key}`),
      element(
        "table",
        element("tr", element("th", heading, all), element("th.n", `${KINDS[this.pairs.kind].noun}s`), element("th.n", "bytes")),
        ...rows,
      ),
      omitted > 0 && element("p.hint", `The report leaves out the ${count(omitted, "lightest pair")}.`),
    );
  }

  /** @param {number} cell or -1 */
  point(cell) {
    const { block } = this;
    const named = (/** @type {number} */ first) =>
      block.step === 1 ? `rank ${first}` : `ranks ${first}-${Math.min(first + block.step, this.run.ranks) - 1}`;
    const [from, to] = block.cornerOf(cell).map(named);
    const amount = () => amountOf(this.pairs.kind, block.messages[cell], block.bytes[cell]);
    const hint = `Click a cell for its ${block.step === 1 ? "calls" : "pairs"}, or use the arrow keys and Enter.`;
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
