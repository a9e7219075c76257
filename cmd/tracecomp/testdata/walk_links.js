// Follows every link of a report, and of the panel for each kind of call. It returns the faults that it finds,
// the number of links, and the text of each table's rows.
(async () => {
  const faults = [];
  let links = 0;
  const $ = (selector) => document.querySelector(selector);
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const textOf = (element) => (element?.textContent ?? "").replace(/\s+/g, " ").trim();
  const { shown } = await import("scripts/main.js");
  const { readRuns } = await import("scripts/data.js");
  const keys = readRuns().map((run) => run.key);
  const panel = () => keys.map((key) => textOf($(`#chosen${key}`))).join(" | ");
  const state = () => [$("#tabs [aria-current=true]").textContent, $("#pictures").hidden || keys.map((key) => $(`#chosen${key}`).dataset.shown)].join();

  async function visit(link, check) {
    const [before, name, own] = [state(), `${textOf(link)} (${link.hash})`, link.hash];
    const want = (holds, what) => holds || faults.push(`${name}: ${what}; the panel says ${panel()}`);
    const [hash, length] = [location.hash, history.length];
    link.click();
    await shown();
    links++;
    want(new URLSearchParams(own.slice(1)).entries().every(([key, value]) => key === "flipped" || (new URLSearchParams(location.hash.slice(1)).get(key) ?? "") === value), "it leads elsewhere than its address");
    await check(want);
    if (location.hash === hash && history.length === length) return;
    await new Promise((done) => {
      addEventListener("popstate", done, { once: true });
      history.back();
    });
    await shown();
    want(state() === before, `Back leads to ${state()}, not ${before}`);
  }

  const figuresOf = (key) => Object.fromEntries(all(`#totals${key} dt`).map((term) => [textOf(term), textOf(term.nextSibling)]));

  // Checks that the panel is about what a link names, and has the figures of the link's row.
  function checkRow(link, want) {
    const key = link.hash.includes("run=B") ? "B" : "";
    const [text, row] = [textOf(link), link.closest("tr, .row, li")];
    const [chosen, call] = [$(`#chosen${key}`), $(`#chosen${key}`).dataset.call];
    const [, rank, unit, number] = /^rank (\d+), (event|vertex) (\d+)$/.exec(text) ?? [];
    const [, from, to] = /^rank (\d+) → rank (\d+)$/.exec(text) ?? [];
    if (!row) return want(!$("#timeline").hidden, "no timeline");
    want(keys.some((each) => $(`#chosen${each}`).dataset.call), "no call is chosen");
    if (unit === "event") return want(call === `${rank}:${number}`, "another event");
    if (unit) return want(call.startsWith(`${rank}:`) && panel().includes(`at vertex ${number}.`), "another vertex");
    if (row.matches("li")) return want(all(".note a", chosen).some((a) => a.hash.includes(`at=${row.id}`)), "another finding");
    if (from) return want(call.startsWith(`${from}:`) && textOf($(`#totals${key}`)).match(`to rank ${to}: ${textOf(row.cells[1])} .*${textOf(row.cells[2])}$`), "another pair");
    const name = row.matches(".row") ? textOf(row.querySelector("b:not(.bad), a")) : text;
    want(keys.some((each) => textOf(all("h3", $(`#chosen${each}`)).find((h) => !h.querySelector(".letter"))).includes(name)), `the set is not ${name}`);
    // A row for some of a function's communicators, and the rank on which most waiting is, have other figures.
    if (row.firstElementChild.lastChild.textContent.startsWith(" on ") || (row.cells && link.parentNode !== row.cells[0])) return;
    const headings = [...(row.closest("table")?.rows[0] ?? row.closest("section").querySelector(".headings")).children].map(textOf);
    const figures = figuresOf(key);
    for (const [i, cell] of [...row.children].entries()) {
      if (i === 0 || !textOf(cell) || ["of MPI", "most on", "share", "without a counterpart"].includes(headings[i])) continue;
      const figure = figures[headings[i]] ?? "";
      want(figure === textOf(cell) || figure.endsWith(`(${textOf(cell)})`), `${headings[i]} is ${textOf(cell)} there, and ${figure} here`);
    }
  }

  const kinds = new Set();
  const panelLinks = () => [...$("aside").children].filter((part) => !part.hidden && part.id !== "windows").flatMap((part) => all("a", part));

  // Follows the panel's links, once for each kind. Those to other calls are followed once for each function.
  async function walkPanel() {
    for (let i = 0, found = panelLinks(); i < found.length; i++) {
      const link = found[i];
      const key = link.closest("[id]").id.endsWith("B") || (link.closest("#node") && location.hash.includes("run=B")) ? "B" : "";
      const [text, chosen] = [textOf(link), $(`#chosen${key}`)];
      const [call, called, site] = [chosen.dataset.call, textOf(chosen.querySelector(".call a")), textOf(chosen.querySelector("dd a"))];
      const kind = [key, $("#graph").hidden, link.matches(".partner, .cause, #node a") && called, text === site ? "site" : link.matches(".cause") || text.replace(/[\d,]+/g, "").slice(0, 16)].join();
      if (kinds.has(kind)) continue;
      kinds.add(kind);
      const [title, inNode] = [textOf(chosen.querySelector("h3:not(:has(.letter))")), link.closest("#node li")];
      await visit(link, async (want) => {
        const now = textOf(chosen.querySelector(".call"));
        if (link.matches(".partner")) want(all("a.partner", chosen).some((a) => a.hash.includes(`call${key}=${call.split(":")[0]}:`)), "no way back");
        else if (link.matches(".cause")) want(now.includes(text.split(" ")[0]) && now.endsWith(text.split(" on ")[1]), "another cause");
        else if (inNode) want(text.endsWith(textOf($("#node h3")).replace("Node: ", "")), "another node");
        else if (/^(Previous|Next|Longest|Largest)$/.test(text)) want(textOf(chosen).includes(title) && now, "another set");
        else if (/^In the (graph|timeline)$|^Its calls/.test(text)) want(!$(`#${text.split(" ").at(-1)}`).hidden && chosen.dataset.call === call, "another call");
        else if (text === "Pair's traffic") want(new RegExp(`rank ${call.split(":")[0]}\\b.*: [1-9]`).test(textOf($(`#cell${key}`))), "another cell");
        else if (link.hash.includes("view=answer") || link.hash.includes("view=costs")) {
          const named = { "Site's costs": called, "Rank's costs": `rank ${call.split(":")[0]}`, "In the outline": called.slice(4) }[text] ?? "";
          want($(".view:not([hidden]) .target") && textOf($(".target")).includes(named), "another row");
        } else want(textOf(chosen).includes(text.replace(/^(work in |and .*)/, "")), "another set");
        if (text === "In the graph") await walkPanel();
      });
      found = panelLinks();
    }
  }

  // Laying out and painting each place would take most of the time.
  document.body.hidden = true;
  const rows = {};
  for (const view of ["answer", "costs", "traffic"]) {
    $(`#tabs a[href*="view=${view}"]`).click();
    await shown();
    for (const table of all(`#${view} :is(table[id], .outline, [id^=pairs])`)) {
      rows[table.id] = all("tr:has(td), .row:not(.headings)", table).map((row) => [...row.children].map(textOf));
    }
    const listed = () => all("a:not(.button)", $(`#${view}`));
    for (const [i, found] of listed().entries()) {
      const link = found.isConnected ? found : listed()[i];
      await visit(link, async (want) => {
        checkRow(link, want);
        await walkPanel();
      });
    }
  }
  return { faults, links, rows };
})();
