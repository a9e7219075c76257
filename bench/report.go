package main

import (
	"context"
	"os/exec"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/tracecomp/tracecomp/internal/testkit/browser"
	"github.com/tracecomp/tracecomp/internal/words"
)

func benchReport(b *bench) {
	tab, end, err := browser.Start(context.Background(), must(exec.LookPath("chromium")))
	defer end()
	check(err)
	until := func(steps ...chromedp.Action[chromedp.Void]) float64 {
		return fastest(1, func() { check(chromedp.Do(tab, steps...)) }).Round(time.Millisecond).Seconds()
	}
	for _, c := range []struct{ name, input string }{
		{"a halo", b.halo("halo-1420", "64", "1420", "6")},
		{"random calls", b.shuffle(64, 1570, 1)},
	} {
		page := b.fresh("report.html")
		writing := b.run(b.tracecomp, "compress", c.input, "-o", page)
		b.figure("200,000 nodes of "+c.name+": writing "+words.Bytes(sizeOf(page)), writing)
		b.atMost("  seconds until it shows", until(chromedp.Navigate("file://"+page), browser.Shows("folded")), 3)
		b.atMost("  seconds to change to the condensed graph", until(chromedp.Click(chromedp.CSS("#views button")), browser.Shows("condensed")), 3)
	}
}
