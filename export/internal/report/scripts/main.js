// Starts the page, and brings each view up to date when the address changes. A view unpacks its data when it is first shown.

/** @import { Run } from "scripts/data.js" */
import { follow, get } from "scripts/address.js";
import { keepPainted } from "scripts/canvas.js";
import { choiceOf } from "scripts/choice.js";
import { once, readRuns, summaryOf } from "scripts/data.js";
import { byId, canvasById } from "scripts/dom.js";
import { showGraph } from "scripts/graph.js";
import { pairsOf } from "scripts/pairs.js";
import { showChoice } from "scripts/panel.js";
import { startSearch } from "scripts/search.js";
import { showView, startTheme } from "scripts/tabs.js";
import { Timeline } from "scripts/timeline.js";
import { meanSummary, paintStrip } from "scripts/timeline_bands.js";
import { Traffic } from "scripts/traffic.js";

const runs = readRuns();
const activeRun = () => runs.find((run) => run.key === get("run")) ?? runs[0];

const timelineOf = once(async (/** @type {Run} */ run) => new Timeline(await choiceOf(run), await summaryOf(run)));
const trafficOf = once(async (/** @type {Run} */ run) => new Traffic(run, await pairsOf(run)));

const startStrip = once(async (/** @type {Run} */ run) => {
  const canvas = canvasById(`strip${run.key}`);
  if (!canvas) return;
  const mean = meanSummary(run, await summaryOf(run));
  keepPainted(canvas, (pen) => paintStrip(pen, run, mean, [0, 0, canvas.clientWidth, canvas.clientHeight]));
});

async function showPanel() {
  const choices = await Promise.all(runs.map(choiceOf));
  for (const choice of choices) {
    showChoice(choice);
    byId(`chosen${choice.calls.run.key}`).hidden = get("view") === "graph" && choice.calls.run !== activeRun();
  }
  byId("nothing").hidden = choices.some(({ event, set }) => event >= 0 || set.title) || get("node") !== "";
  return choices;
}

/** @type {Record<string, (isNew: boolean) => Promise<unknown>>} */
const VIEWS = {
  answer: () => Promise.all(runs.map(startStrip)),
  costs: async () => {},
  async timeline(isNew) {
    const timelines = await Promise.all(runs.map(timelineOf));
    for (const [i, choice] of (await showPanel()).entries()) timelines[i].show(choice);
    if (isNew) takeFocus(`rows${activeRun().key}`);
  },
  async graph(isNew) {
    const choices = await showPanel();
    await showGraph(choices[runs.indexOf(activeRun())]);
    if (isNew) takeFocus("lanes");
  },
  async traffic() {
    for (const traffic of await Promise.all(runs.map(trafficOf))) traffic.show();
  },
};

/** Gives a picture the keyboard, unless the user is going through the tabs. @param {string} id */
function takeFocus(id) {
  if (!byId("tabs").contains(document.activeElement)) byId(id).focus({ preventScroll: true });
}

let unfinished = 0;

async function show() {
  const { name, isNew } = showView();
  unfinished++;
  document.body.ariaBusy = "true";
  await VIEWS[name](isNew);
  unfinished--;
  // A picture is painted in the next frame.
  requestAnimationFrame(() => {
    document.body.ariaBusy = String(unfinished > 0);
  });
}

startTheme();
startSearch(runs);
follow(show);
