package main

import (
	"context"
	"os/exec"
	"strings"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/tracecomp/tracecomp/internal/testkit/browser"
)

// watchFrames makes the page keep the longest time between two of its frames, in milliseconds.
const watchFrames = `{
	window.longestFrame = 0;
	let last = performance.now();
	const tick = () => {
		longestFrame = Math.max(longestFrame, performance.now() - last);
		last = performance.now();
		requestAnimationFrame(tick);
	};
	requestAnimationFrame(tick);
	0;
}`

func benchReport(b *bench) {
	tab, end, err := browser.Start(context.Background(), must(exec.LookPath("chromium")))
	defer end()
	check(err)
	seconds := func(steps ...chromedp.Action[chromedp.Void]) float64 {
		return fastest(1, func() { check(chromedp.Do(tab, append(steps, browser.Settled())...)) }).Round(time.Millisecond).Seconds()
	}
	freeze := func(canvas, keys string) float64 {
		must(chromedp.Run(tab, chromedp.Evaluate[int]("window.longestFrame = 0")))
		check(chromedp.Do(tab, chromedp.Focus(chromedp.ID(canvas))))
		for _, key := range keys {
			check(chromedp.Do(tab, chromedp.KeyEvent(string(key)), browser.Settled()))
		}
		return must(chromedp.Run(tab, chromedp.Evaluate[float64]("longestFrame"))) / 1000
	}
	inAndOut := func(steps int) string { return "0" + strings.Repeat("+", steps) + strings.Repeat("-", steps) }
	for _, c := range []struct{ name, input string }{
		{"1,024 ranks, a million events", b.stencil(1024, 39)},
		{"1,024 ranks, ten million events", b.stencil(1024, 391)},
		{"64 ranks, ten million events", b.stencil(64, 6250)},
		{"200,000 nodes that do not fold", b.shuffle(64, 1570, 1)},
		{"LAMMPS on 27 ranks", b.shared("traces/recorded/lammps-melt-27.tcz")},
	} {
		page := b.fresh("report.html")
		b.figure(c.name+": writing", b.run(b.tracecomp, "compress", c.input, "-o", page))
		b.atMost("  megabytes", float64(sizeOf(page))/1e6, 25)
		check(chromedp.Do(tab, chromedp.Navigate("about:blank")))
		b.atMost("  seconds until it shows", seconds(chromedp.Navigate("file://"+page)), 2)
		b.atMost("  seconds from a step to its calls in the timeline", seconds(chromedp.Click(chromedp.CSS("#outline summary a, #outline .row:last-child a"))), 2)
		must(chromedp.Run(tab, chromedp.Evaluate[int](watchFrames)))
		b.atMost("  longest freeze while zooming the timeline", freeze("rows", inAndOut(24)+"]]]]]"+inAndOut(24)[1:]), 0.2)
		largest := chromedp.Click(chromedp.CSS("#forms a:not(:has(~ a))"))
		b.atMost("  seconds to the largest graph", seconds(chromedp.Click(chromedp.CSS(`#tabs a[href*="view=graph"]`)), browser.Settled(), largest), 3)
		b.atMost("  longest freeze while zooming that", freeze("lanes", inAndOut(16)), 0.2)
	}
}
