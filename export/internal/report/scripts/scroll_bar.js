// A scroll bar for a canvas, which shows only while there is something out of sight.

import { byId } from "scripts/dom.js";
import { clamp } from "scripts/numbers.js";

/**
 * Returns the function that shows which part is in sight. All places and sizes are shares of the whole.
 * @param {string} id
 * @param {(first: number) => void} scroll
 * @returns {(first: number, size: number) => void}
 */
export function startScrollBar(id, scroll) {
  const bar = byId(id);
  const shareAt = (/** @type {PointerEvent} */ at) =>
    bar.ariaOrientation === "vertical" ? at.offsetY / bar.clientHeight : at.offsetX / bar.clientWidth;
  let thumb = { first: 0, size: 1 };
  let grip = 0;
  bar.onpointerdown = (event) => {
    const within = shareAt(event) - thumb.first;
    grip = within >= 0 && within <= thumb.size ? within : thumb.size / 2;
    bar.setPointerCapture(event.pointerId);
    event.preventDefault();
    scroll(shareAt(event) - grip);
  };
  bar.onpointermove = (event) => {
    if (bar.hasPointerCapture(event.pointerId)) scroll(shareAt(event) - grip);
  };
  return (first, size) => {
    thumb = { first: clamp(first, 0, 1 - size), size };
    bar.hidden = size >= 1;
    bar.ariaValueNow = String(Math.round(100 * thumb.first));
    bar.style.setProperty("--first", `${100 * thumb.first}%`);
    bar.style.setProperty("--size", `${100 * size}%`);
  };
}
