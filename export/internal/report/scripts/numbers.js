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
