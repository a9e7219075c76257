// Starts the page, and brings each view up to date when the address changes. A view unpacks its data when it is first shown.

/** @import { Run } from "scripts/format.js" */
import { follow, get } from "scripts/address.js";
import { keepPainted } from "scripts/canvas.js";
import { choiceOf } from "scripts/choice.js";
import { once, pairsOf, passesOf, readRuns, summaryOf } from "scripts/data.js";
import { byId, canvasById } from "scripts/dom.js";
import { forwardKeys, holdFocus } from "scripts/focus.js";
import { showGraph } from "scripts/graph.js";
import { showChoice } from "scripts/panel.js";
import { PassView } from "scripts/passes.js";
import { startSearch } from "scripts/search.js";
import { showSettings, startSettings } from "scripts/settings.js";
import { showView, startTabs } from "scripts/tabs.js";
import { Timeline } from "scripts/timeline.js";
import { meanSummary, paintStrip } from "scripts/timeline_bands.js";
import { Traffic } from "scripts/traffic.js";

const runs = readRuns();
const activeRun = () => runs.find((run) => run.key === get("run")) ?? runs[0];

const timelineOf = once(async (/** @type {Run} */ run) => new Timeline(await choiceOf(run), await summaryOf(run)));
const trafficOf = once(async (/** @type {Run} */ run) => new Traffic(run, await pairsOf(run)));

const startCharts = once(async (/** @type {Run} */ run) => {
  if (byId(`passes${run.key}`)) new PassView(run, await passesOf(run), await Promise.all(runs.map(passesOf)));
  const canvas = canvasById(`strip${run.key}`);
  if (!canvas) return;
  const mean = meanSummary(run, await summaryOf(run));
  keepPainted(canvas, (pen) => paintStrip(pen, run, mean, [0, 0, canvas.clientWidth, canvas.clientHeight]));
});

async function showPanel() {
  const choices = await Promise.all(runs.map(choiceOf));
  const shown = choices.filter(({ calls }) => get("view") !== "graph" || calls.run === activeRun());
  for (const choice of choices) {
    for (const id of ["chosen", "totals"]) byId(id + choice.calls.run.key).hidden = !shown.includes(choice);
  }
  byId("nothing").hidden = shown.some(
    ({ calls, event, set, missing }) => event >= 0 || set.title || missing || get(`node${calls.run.key}`),
  );
  await Promise.all(choices.map(showChoice));
  return choices;
}

/** @type {Record<string, () => Promise<unknown>>} */
const VIEWS = {
  answer: () => Promise.all(runs.map(startCharts)),
  costs: async () => {},
  async timeline() {
    const timelines = await Promise.all(runs.map(timelineOf));
    for (const [i, choice] of (await showPanel()).entries()) timelines[i].show(choice);
  },
  graph: async () => showGraph(await showPanel(), runs.indexOf(activeRun())),
  async traffic() {
    for (const traffic of await Promise.all(runs.map(trafficOf))) traffic.show();
  },
};

/** Returns the picture that takes the keys. */
function pictureInSight() {
  const id = { timeline: `rows${activeRun().key}`, graph: "lanes", traffic: `matrix${activeRun().key}` }[get("view")];
  return id ? byId(id) : undefined;
}

let unfinished = 0;

async function show() {
  const restoreFocus = holdFocus();
  showSettings();
  const view = showView();
  unfinished++;
  document.body.ariaBusy = "true";
  await VIEWS[view]();
  unfinished--;
  restoreFocus(view, pictureInSight());
  // A picture is painted in the next frame.
  requestAnimationFrame(() => {
    document.body.ariaBusy = String(unfinished > 0);
  });
}

startSettings();
startTabs();
startSearch(runs);
// The traffic's page may be long, and needs the arrows to scroll.
forwardKeys(() => (get("view") === "traffic" ? undefined : pictureInSight()));
let showing = Promise.resolve();
follow(() => {
  showing = show();
});

/** Resolves once the page says what the address does. */
export const shown = () => showing;
