// The page of a prediction, with its chart: a line of predicted times for each network, against the recorded time.

/** @import { Pen } from "scripts/canvas.js" */
/** @import { ForecastChart } from "scripts/format.js" */
import { follow } from "scripts/address.js";
import { colour, keepPainted } from "scripts/canvas.js";
import { byId, canvasById } from "scripts/dom.js";
import { roundStep } from "scripts/numbers.js";
import { showSettings, startSettings } from "scripts/settings.js";
import { duration } from "scripts/words.js";

const [LEFT, RIGHT, TOP, BOTTOM] = [66, 84, 10, 24];
/** The first and the last tick lie so far inside the chart. */
const INSET = 26;
const LINE = 13;
const INKS = ["send", "recv", "collective", "mark", "marked", "bad"];

/** @type {ForecastChart} */
const chart = JSON.parse(byId("chart").textContent);
const canvas = canvasById("forecasts");
const longest = Math.max(1, chart.recorded, ...chart.lines.flatMap((line) => line.times));
const step = roundStep(longest / 6);
const top = step * Math.ceil(longest / step);

/** @param {number} tick */
const x = (tick) => LEFT + INSET + chart.ticks[tick].at * (canvas.clientWidth - LEFT - RIGHT - 2 * INSET);
/** @param {number} time */
const y = (time) => TOP + (1 - time / top) * (canvas.clientHeight - TOP - BOTTOM);

/** @param {Pen} pen */
function paintAxes(pen) {
  pen.textAlign = "right";
  for (let time = 0; time <= top; time += step) {
    pen.fillStyle = colour("rule");
    pen.fillRect(LEFT, Math.round(y(time)), canvas.clientWidth - LEFT - RIGHT, 1);
    pen.fillStyle = colour("faint");
    pen.fillText(time === 0 ? "0" : duration(time), LEFT - 6, y(time));
  }
  pen.textAlign = "center";
  let free = -Infinity;
  for (const [i, { name }] of chart.ticks.entries()) {
    const half = pen.measureText(name).width / 2;
    if (x(i) - half < free) continue;
    pen.fillText(name, x(i), y(0) + 14);
    free = x(i) + half + 8;
  }
}

/** @param {Pen} pen */
function paint(pen) {
  paintAxes(pen);
  const right = canvas.clientWidth - RIGHT;
  pen.fillStyle = colour("text");
  for (let dash = LEFT; dash < right - 5; dash += 9) pen.fillRect(dash, Math.round(y(chart.recorded)), 5, 1);
  const labels = [{ name: "recorded", ink: "text", time: chart.recorded }];
  pen.lineWidth = 2;
  for (const [i, { name, times }] of chart.lines.entries()) {
    const ink = INKS[i % INKS.length];
    pen.strokeStyle = colour(ink);
    pen.fillStyle = colour(ink);
    pen.beginPath();
    for (const [tick, time] of times.entries()) {
      pen.lineTo(x(tick), y(time));
      pen.fillRect(x(tick) - 3, y(time) - 3, 6, 6);
    }
    pen.stroke();
    labels.push({ name, ink, time: times[times.length - 1] });
  }
  pen.textAlign = "left";
  let free = 0;
  for (const { name, ink, time } of labels.sort((a, b) => b.time - a.time)) {
    const middle = Math.max(y(time), free);
    pen.fillStyle = colour(ink);
    pen.fillText(name, right + 6, middle);
    free = middle + LINE;
  }
  document.body.ariaBusy = "false";
}

startSettings();
follow(showSettings);
keepPainted(canvas, paint);
