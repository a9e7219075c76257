// Small sums that the pictures share.

/**
 * Returns the nearest value within bounds. If they contradict each other, the lower one holds.
 * @param {number} value
 * @param {number} least
 * @param {number} most
 */
export const clamp = (value, least, most) => Math.max(least, Math.min(value, most));

/**
 * Returns the lowest number from first up to end that passes a test which, once passed, stays so.
 * @param {number} first
 * @param {number} end
 * @param {(i: number) => boolean} passes
 */
export function search(first, end, passes) {
  let low = first;
  let high = end;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/**
 * Reads numbers with colons between them, as the address has them.
 * @param {string} text
 * @param {number} length how many there must be
 */
export function numbersOf(text, length) {
  const numbers = text.split(":").map(Number.parseFloat);
  return numbers.length === length && numbers.every(Number.isFinite) ? numbers : undefined;
}

/** Returns the least of 1, 2, 5, 10, 20 and so on that reaches a value. @param {number} least */
export function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(Math.max(1, least)));
  return power * ([1, 2, 5].find((factor) => power * factor >= least) ?? 10);
}

/**
 * Returns a function that lists the rows which have a key.
 * @param {number[] | Int32Array} keys of which -1 is none
 * @param {number} count
 * @returns {(key: number) => Int32Array}
 */
export function indexBy(keys, count) {
  const first = new Int32Array(count + 2);
  const rows = new Int32Array(keys.length);
  for (const key of keys) if (key >= 0) first[key + 2]++;
  for (let i = 2; i < first.length; i++) first[i] += first[i - 1];
  for (let row = 0; row < keys.length; row++) if (keys[row] >= 0) rows[first[keys[row] + 1]++] = row;
  return (key) => rows.subarray(first[key], first[key + 1]);
}
