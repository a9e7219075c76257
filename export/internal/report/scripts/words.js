// Spells numbers as package words does. A test compares the two.

/** @param {number} n */
export const number = (n) => n.toLocaleString("en");

/**
 * @param {number} n
 * @param {string} noun
 */
export const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : noun.endsWith("s") ? "es" : "s"}`;

/**
 * Rounds an exact half to the even digit, as Go does and toFixed does not.
 * @param {number} value
 * @param {number} decimals
 */
function fixed(value, decimals) {
  const isHalf = (value * 2 ** (decimals + 1)) % 2 === 1;
  const below = Math.floor(value * 10 ** decimals);
  return (isHalf && below % 2 === 0 ? below / 10 ** decimals : value).toFixed(decimals);
}

/** @param {number} n */
export function bytes(n) {
  let size = n;
  let unit = 0;
  for (; size >= 999.95; unit++) size /= 1000;
  return unit === 0 ? `${n} B` : `${fixed(size, 1)} ${"kMGTPE"[unit - 1]}B`;
}

/** @param {number} time in nanoseconds */
export function duration(time) {
  const ns = Math.round(time);
  const seconds = Math.floor(ns / 1e9) + (ns % 1e9) / 1e9;
  if (ns < 1e3) return `${ns} ns`;
  if (ns < 1e6 - 50) return `${fixed(seconds * 1e6, 1)} µs`;
  return ns < 1e9 - 50e3 ? `${fixed(seconds * 1e3, 1)} ms` : `${fixed(seconds, 2)} s`;
}

/** @param {{first: number, last: number}} pass */
export const passName = ({ first, last }) => (first === last ? `Pass ${first}` : `Passes ${first}-${last}`);

/**
 * Returns a time on the trace's clock, as --time takes it.
 * @param {{second: number, start: number}} run
 * @param {number} ns since the start of the run
 * @param {number} decimals
 */
export function clock(run, ns, decimals = 9) {
  const whole = BigInt(run.second) * 1_000_000_000n + BigInt(Math.round(run.start + ns));
  const digits = String(whole < 0n ? -whole : whole).padStart(10, "0");
  const fraction = decimals > 0 ? `.${digits.slice(-9).slice(0, decimals)}` : "";
  return `${whole < 0n ? "-" : ""}${digits.slice(0, -9)}${fraction}`;
}

/**
 * Returns a path as one word of a shell's command.
 * @param {string} path
 */
export function shellWord(path) {
  const word = path.startsWith("-") ? `./${path}` : path;
  return /^[\w./+,:@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
