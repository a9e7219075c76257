// Writes numbers as the program's text does.

/** @param {number} n */
export const number = (n) => n.toLocaleString("en");

/**
 * @param {number} n
 * @param {string} noun
 */
export const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;

/** @param {number} n */
export function bytes(n) {
  const unit = Math.max(0, Math.floor(Math.log10(n) / 3));
  return unit === 0 ? `${n} B` : `${(n / 1000 ** unit).toFixed(1)} ${"kMGTPE"[unit - 1]}B`;
}

/** @param {number} ns */
export function duration(ns) {
  if (ns < 1e3) return `${Math.round(ns)} ns`;
  if (ns < 1e6) return `${(ns / 1e3).toFixed(1)} µs`;
  return ns < 1e9 ? `${(ns / 1e6).toFixed(1)} ms` : `${(ns / 1e9).toFixed(2)} s`;
}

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
