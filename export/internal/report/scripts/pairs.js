// The traffic between each two ranks.

/** @import { Run } from "scripts/data.js" */
import { once, part } from "scripts/data.js";

/** @typedef {Record<"source" | "distance" | "messages" | "bytes", number[]> & {kind: string, omitted: number}} Pairs */
/** @typedef {"bytes" | "messages"} Measure */

/** Has an entry for each kind of traffic in the run. @type {(run: Run) => Promise<Pairs[]>} */
export const pairsOf = once((run) => part(run, "pairs").json());

const MOST_CELLS = 128;

/** A square of sources and destinations, cut into cells. */
export class Block {
  /**
   * @param {Pairs} pairs
   * @param {number[]} square the first source, the first destination, and the number of each
   */
  constructor(pairs, square) {
    const [source, destination, ranks] = square;
    this.pairs = pairs;
    this.source = source;
    this.destination = destination;
    this.ranks = ranks;
    /** The ranks along the side of a cell, and the cells along the side of the block. */
    this.step = Math.max(1, Math.ceil(ranks / MOST_CELLS));
    this.side = Math.ceil(ranks / this.step);
    this.bytes = new Float64Array(this.side ** 2);
    this.messages = new Float64Array(this.side ** 2);
    /** The pairs in the block. @type {number[]} */
    this.members = [];
    for (let i = 0; i < pairs.source.length; i++) {
      const cell = this.cellOf(pairs.source[i], pairs.source[i] + pairs.distance[i]);
      if (cell < 0) continue;
      this.members.push(i);
      this.bytes[cell] += pairs.bytes[i];
      this.messages[cell] += pairs.messages[i];
    }
  }

  /**
   * Returns the cell of a pair, counted row by row, or -1.
   * @param {number} source
   * @param {number} destination
   * @returns {number}
   */
  cellOf(source, destination) {
    const down = source - this.source;
    const across = destination - this.destination;
    const inside = down >= 0 && down < this.ranks && across >= 0 && across < this.ranks;
    return inside ? Math.floor(down / this.step) * this.side + Math.floor(across / this.step) : -1;
  }

  /** Returns a cell's first source and destination. @param {number} cell */
  cornerOf(cell) {
    return [this.source + Math.floor(cell / this.side) * this.step, this.destination + (cell % this.side) * this.step];
  }

  /**
   * @param {Measure} measure
   * @param {number} most
   */
  heaviest(measure, most) {
    const values = this.pairs[measure];
    const least =
      Float64Array.from(this.members, (i) => values[i])
        .sort()
        .at(-most) ?? 0;
    const above = this.members.filter((i) => values[i] > least).sort((a, b) => values[b] - values[a]);
    return above.concat(this.members.filter((i) => values[i] === least)).slice(0, most);
  }
}
