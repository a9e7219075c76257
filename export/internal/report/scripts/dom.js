// Makes and finds elements. Text from a trace only ever becomes a text node or canvas text.

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id */
export const canvasById = (id) => /** @type {HTMLCanvasElement} */ (byId(id));

/** @typedef {Node | string | false} Content false is left out */

/**
 * @param {string} name a tag, and perhaps classes, as in "p.hint"
 * @param {Content[]} contents
 */
export function element(name, ...contents) {
  const [tag, ...classes] = name.split(".");
  const made = document.createElement(tag);
  made.classList.add(...classes);
  return fill(made, ...contents);
}

/**
 * @param {HTMLElement} parent
 * @param {Content[]} contents
 */
export function fill(parent, ...contents) {
  parent.replaceChildren(...contents.filter((content) => content !== false));
  return parent;
}

/**
 * Returns a list of terms, without those that have no value.
 * @param {Content[][]} rows each a term, and then its value
 */
export function definitions(rows) {
  const given = rows.filter(([, value]) => value);
  return element("dl", ...given.flatMap(([term, ...value]) => [element("dt", term), element("dd", ...value)]));
}

/**
 * @param {Element} group
 * @param {number} index the child that is current
 */
export function markCurrent(group, index) {
  for (const [i, child] of [...group.children].entries()) child.setAttribute("aria-current", String(i === index));
}
