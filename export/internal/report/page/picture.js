// A placed graph in columns, and the searches on it.

/** @type {(base64: string) => Promise<any>} */
function unpack(base64) {
  const text = atob(base64), bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

/** Returns the lowest number from first up to end that passes a test which, once passed, stays so.
 * @type {(first: number, end: number, passes: (i: number) => boolean) => number} */
function search(first, end, passes) {
  while (first < end) {
    const middle = (first + end) >> 1;
    if (passes(middle)) end = middle;
    else first = middle + 1;
  }
  return first;
}

/** Returns a function that lists the rows which have a key.
 * @type {(keys: number[], count: number) => (key: number) => Int32Array} */
function indexBy(keys, count) {
  const first = new Int32Array(count + 2), rows = new Int32Array(keys.length);
  for (const key of keys) first[key + 2]++;
  for (let i = 2; i < first.length; i++) first[i] += first[i - 1];
  keys.forEach((key, row) => (rows[first[key + 1]++] = row));
  return (key) => rows.subarray(first[key], first[key + 1]);
}

class Picture {
  /** @param {object} columns as the report's writer packs them */
  constructor(columns) {
    Object.assign(this, columns);
    this.lanes ??= [];
    this.loops ??= [];
    this.ties ??= [];
    this.edgesInto = indexBy(this.to, this.x.length);
    this.edgesFrom = indexBy(this.from, this.x.length);
  }

  /** Returns a lane's first node that reaches below a height. @type {(lane: any, y: number) => number} */
  firstBelow(lane, y) {
    return search(lane.First, lane.End, (id) => this.y[id] + this.nodeHeight >= y);
  }

  /** @type {(laneIndex: number, y: number) => number} */
  nearest(laneIndex, y) {
    const lane = this.lanes[Math.max(0, Math.min(laneIndex, this.lanes.length - 1))];
    const id = Math.min(this.firstBelow(lane, y), lane.End - 1);
    return id > lane.First && y - this.y[id - 1] < this.y[id] - y ? id - 1 : id;
  }

  /** @type {(x: number) => number} */
  laneAt(x) {
    return search(0, this.lanes.length, (i) => this.lanes[i].X + this.lanes[i].Width >= x);
  }

  /** Returns the node at a point, or -1. @type {(x: number, y: number) => number} */
  nodeAt(x, y) {
    const lane = this.lanes[this.laneAt(x)], id = lane && this.firstBelow(lane, y);
    return lane && id < lane.End && this.y[id] <= y && this.x[id] <= x && x <= this.x[id] + this.w[id] ? id : -1;
  }

  /** @type {(id: number) => string} */
  labelOf(id) {
    return this.labels[this.label[id]];
  }
}
