// The traffic between each two ranks.

/** @import { Pairs, Run } from "scripts/format.js" */
import { bytes, count } from "scripts/words.js";

/** @typedef {"bytes" | "messages"} Measure */

/** Each kind of traffic, and the noun for one piece of it. @type {Record<string, {title: string, noun: string}>} */
export const KINDS = {
  pair: { title: "Messages", noun: "message" },
  access: { title: "One-sided", noun: "call" },
  neighbours: { title: "Neighbourhood", noun: "block" },
  alltoallv: { title: "Alltoallv", noun: "block" },
};

const MOST_CELLS = 128;

/**
 * Returns words such as "40 messages, 8.0 kB".
 * @param {string} kind
 * @param {number} pieces
 * @param {number} size
 */
export const amountOf = (kind, pieces, size) => count(pieces, KINDS[kind].noun) + (size > 0 ? `, ${bytes(size)}` : "");

/**
 * Returns some pairs with the largest values, those first. It sorts no more than the values.
 * @param {number[]} values
 * @param {number[]} members
 * @param {number} most
 */
export function heaviest(values, members, most) {
  const sorted = Float64Array.from(members, (i) => values[i]).sort();
  const least = sorted.at(-most) ?? 0;
  const above = members.filter((i) => values[i] > least).sort((a, b) => values[b] - values[a]);
  return above.concat(members.filter((i) => values[i] === least)).slice(0, most);
}

/**
 * Returns a block, as the address has it, in which a pair has a cell of its own.
 * @param {Run} run
 * @param {number[]} pair
 */
export function blockAround(run, pair) {
  const side = 16;
  return run.ranks <= MOST_CELLS ? "" : [...pair.map((rank) => rank - (rank % side)), side].join(":");
}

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
}
