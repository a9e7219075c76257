// Turns what pointer, wheel and keyboard do on a canvas into a few calls.

import { byId } from "scripts/dom.js";

/**
 * Points are pixels of the canvas.
 * @typedef {object} Gestures
 * @property {(dx: number, dy: number) => void} pan
 * @property {(factor: number, x: number, y: number) => void} zoom
 * @property {(x: number, y: number) => void} click
 * @property {(x: number, y: number) => string} tip
 * @property {(dx: number, dy: number) => void} move moves the choice by an arrow key
 * @property {Record<string, () => void>} keys
 * @property {(y: number, shift: boolean) => boolean} [sweeps] whether a drag from here marks a range, and does not pan
 * @property {(fromX: number, toX: number, y: number, done: boolean) => void} [sweep]
 */

export const ZOOM_STEP = 1.5;
const LEAST_DRAG = 4;
const KEY_PAN = 80;

/** @type {Record<string, [number, number]>} */
export const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Gestures} gestures
 */
export function listen(canvas, gestures) {
  listenToPointer(canvas, gestures);
  canvas.onwheel = (event) => {
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
    const zooms = event.ctrlKey || event.metaKey;
    // Until the picture is clicked, the wheel belongs to the page.
    if (!zooms && document.activeElement !== canvas) return;
    event.preventDefault();
    if (zooms) gestures.zoom(ZOOM_STEP ** ((-event.deltaY * unit) / 100), event.offsetX, event.offsetY);
    else gestures.pan(event.deltaX * unit, event.deltaY * unit);
  };
  canvas.onkeydown = (event) => {
    const direction = ARROWS[event.key];
    const act = gestures.keys[event.key] ?? gestures.keys[event.key.toLowerCase()];
    if (event.ctrlKey || event.metaKey || event.altKey || !(direction || act)) return;
    event.preventDefault();
    if (!direction) act();
    else if (event.shiftKey) gestures.pan(KEY_PAN * direction[0], KEY_PAN * direction[1]);
    else gestures.move(...direction);
  };
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Gestures} gestures
 */
function listenToPointer(canvas, gestures) {
  /** @type {{first: PointerEvent, last: PointerEvent, length: number, sweeps: boolean} | undefined} */
  let drag;
  canvas.onpointerdown = (event) => {
    drag = { first: event, last: event, length: 0, sweeps: gestures.sweeps?.(event.offsetY, event.shiftKey) ?? false };
    canvas.setPointerCapture(event.pointerId);
    showTip("", event);
  };
  canvas.onpointermove = (event) => {
    if (!drag) return showTip(gestures.tip(event.offsetX, event.offsetY), event);
    const dx = drag.last.clientX - event.clientX;
    const dy = drag.last.clientY - event.clientY;
    drag.length += Math.hypot(dx, dy);
    drag.last = event;
    if (drag.length < LEAST_DRAG) return;
    if (drag.sweeps) gestures.sweep?.(drag.first.offsetX, event.offsetX, drag.first.offsetY, false);
    else gestures.pan(dx, dy);
  };
  canvas.onpointerup = (event) => {
    if (drag && drag.length < LEAST_DRAG) gestures.click(event.offsetX, event.offsetY);
    else if (drag?.sweeps) gestures.sweep?.(drag.first.offsetX, event.offsetX, drag.first.offsetY, true);
    drag = undefined;
  };
  canvas.onpointercancel = () => {
    drag = undefined;
  };
  canvas.onpointerleave = (event) => showTip("", event);
}

/**
 * @param {string} text
 * @param {PointerEvent} at
 */
function showTip(text, at) {
  const tip = byId("tip");
  tip.textContent = text;
  tip.hidden = !text;
  tip.style.left = `${Math.max(0, Math.min(at.clientX + 14, innerWidth - 440))}px`;
  tip.style.top = `${Math.min(at.clientY + 16, innerHeight - tip.offsetHeight - 4)}px`;
}
