// What the graph and the heat map share. Text from a trace only ever becomes a text node or canvas text.

/** @type {(id: string) => any} */
const byId = (id) => document.getElementById(id);

/** @type {(tag: string, text?: string, properties?: object) => any} */
const element = (tag, text = "", properties = {}) => Object.assign(document.createElement(tag), { textContent: text }, properties);

/** @type {(n: number, noun: string) => string} */
const countOf = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

/** @type {(n: number) => string} */
function bytesOf(n) {
  const unit = Math.max(0, Math.floor(Math.log10(n) / 3));
  return unit === 0 ? `${n} B` : `${(n / 1000 ** unit).toFixed(1)} ${"kMGTPE"[unit - 1]}B`;
}

/** @type {(name: string) => string} */
const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

/** @type {(group: HTMLElement, index: number) => void} */
function press(group, index) {
  [...group.children].forEach((button, i) => button.setAttribute("aria-pressed", String(i === index)));
}

/**
 * Returns a function that asks for a canvas to be painted, as a change of size or theme does too.
 * @type {(canvas: HTMLCanvasElement, paint: (pen: CanvasRenderingContext2D) => void) => () => void}
 */
function keepPainted(canvas, paint) {
  let asked = false;
  const ask = () => {
    if (asked) return;
    asked = true;
    requestAnimationFrame(() => {
      asked = false;
      canvas.width = canvas.clientWidth * devicePixelRatio;
      canvas.height = canvas.clientHeight * devicePixelRatio;
      const pen = canvas.getContext("2d");
      pen.scale(devicePixelRatio, devicePixelRatio);
      pen.font = "12px Helvetica, Arial, sans-serif";
      pen.textBaseline = "middle";
      paint(pen);
    });
  };
  new ResizeObserver(ask).observe(canvas);
  new MutationObserver(ask).observe(document.documentElement, { attributeFilter: ["data-theme"] });
  return ask;
}

/** @type {Record<string, number[]>} */
const arrows = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

{
  const system = matchMedia("(prefers-color-scheme: dark)");
  const root = document.documentElement.dataset;
  (system.onchange = () => (root.theme = system.matches ? "dark" : "light"))();
  byId("theme").onclick = () => (root.theme = root.theme === "dark" ? "light" : "dark");
}
