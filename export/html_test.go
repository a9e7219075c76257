package export_test

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/export"
	"github.com/tracecomp/tracecomp/internal/testkit/browser"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
)

// tab is a report in a browser. The test fails if the page logs anything or asks for anything.
type tab struct {
	t   *testing.T
	ctx context.Context
}

func openReport[G export.Graph](t *testing.T, g G, form string, names ...string) tab {
	t.Helper()
	var page strings.Builder
	tracetest.Must(0, export.HTML(ctx, &page, g, names...))
	address := "file://" + save(t, "report.html", page.String())
	ctx, end, err := browser.Start(ctx, sharedtest.Program(t, "chromium"))
	var (
		mu    sync.Mutex
		noise []string
	)
	t.Cleanup(func() {
		end()
		mu.Lock()
		defer mu.Unlock()
		if len(noise) != 1 || noise[0] != address {
			t.Errorf("beside loading itself, the page must do nothing; it did: %q", noise)
		}
	})
	tracetest.Must(0, err)
	tracetest.Must(0, chromedp.Listen(ctx, func(event any) {
		mu.Lock()
		defer mu.Unlock()
		switch e := event.(type) {
		case *network.EventRequestWillBeSent:
			noise = append(noise, e.Request.URL)
		case *runtime.EventExceptionThrown:
			noise = append(noise, e.ExceptionDetails.Exception.Description)
		case *log.EventEntryAdded:
			noise = append(noise, e.Entry.Text)
		case *runtime.EventConsoleAPICalled:
			noise = append(noise, "console."+string(e.Type))
		}
	}))
	b := tab{t, ctx}
	b.do(chromedp.Navigate(address), browser.Shows(form))
	return b
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.t.Fatalf("%v; the page says:\n%s", err, b.value("document.body.innerText"))
	}
}

func (b tab) value(expression string) string {
	return tracetest.Must(chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")")))
}

func (b tab) says(id, text string) {
	b.t.Helper()
	b.do(browser.Until(fmt.Sprintf("byId(%q).textContent.includes(%q)", id, text)))
}

func (b tab) clickMiddleOfGraph() {
	middle := func(start, length string) float64 {
		return tracetest.Must(strconv.ParseFloat(b.value(fmt.Sprintf(`(r => r.%s + r.%s / 2)(byId("lanes").getBoundingClientRect())`, start, length)), 64))
	}
	b.do(chromedp.MouseClickXY(middle("x", "width"), middle("y", "height")))
}

func TestTheReportByMouseAndKeyboard(t *testing.T) {
	g := tracetest.Graph(t, "rank,function,peer,tag,bytes,site\n"+strings.Repeat("0,send,1,0,500\n1,recv,0\n0,barrier\n1,barrier\n", 3)+"1,ssend,0,8,7,lost.c:9\n")
	b := openReport(t, collapse(g), "condensed")
	b.says("problems", "rank 0 never received it at lost.c:9")
	b.do(chromedp.Click(chromedp.CSS("#problems a")))
	b.says("details", "Ssend → 0")
	b.do(chromedp.KeyEvent(kb.Escape))
	b.says("details", "Point at a node")
	b.clickMiddleOfGraph()
	b.says("details", "lost.c:9")
	b.do(chromedp.KeyEvent(kb.ArrowUp + kb.ArrowUp))
	b.says("details", "rank 0: Send → 1 (1 message, 500 B)")
	b.do(chromedp.Click(chromedp.CSS("#details button")))
	b.says("details", "rank 1: Recv ← 0")

	b.says("zoom", "100%")
	before := b.value(`byId("lanes").toDataURL()`)
	b.do(chromedp.KeyEvent("+"))
	b.says("zoom", "125%")
	if b.value(`byId("lanes").toDataURL()`) == before {
		t.Error("zooming painted nothing new")
	}
	b.do(chromedp.Click(chromedp.ID("zoom-out")))
	b.says("zoom", "100%")
	b.do(chromedp.Click(chromedp.CSS("#views button:last-child")), browser.Shows("folded"))
	b.do(chromedp.Focus(chromedp.ID("matrix")), chromedp.KeyEvent(kb.ArrowRight+kb.ArrowRight))
	b.says("cell", "From rank 0 to rank 1: 3 messages, 1.5 kB")

	const background = "getComputedStyle(document.body).backgroundColor"
	light := b.value(background)
	if b.do(chromedp.Click(chromedp.ID("theme"))); b.value(background) == light {
		t.Error("the theme did not change")
	}
}

func TestNamesStayTextInTheReport(t *testing.T) {
	hostile := tracetest.OddNames[len(tracetest.OddNames)-1]
	b := openReport(t, tracetest.OddRun(), "execution", hostile)
	b.do(chromedp.Focus(chromedp.ID("lanes")))
	for _, name := range tracetest.OddNames {
		b.do(chromedp.KeyEvent(kb.ArrowDown))
		b.says("details", "function"+name)
		b.says("functions", name)
	}
	if got := b.value(`[document.images.length, document.querySelector("h1").textContent]`); got != "0,"+hostile {
		t.Errorf("images and heading: %s", got)
	}
}

func TestALargeComparisonOpensFoldedAtItsOrigin(t *testing.T) {
	common := "rank,function,peer,wildcard\n" + strings.Repeat("0,barrier\n1,barrier\n2,barrier\n", 2000) + "1,send,0\n2,send,0\n"
	d := tracetest.Must(analyze.Diff(ctx, tracetest.Graph(t, common+"0,recv,1,source\n0,recv,2,source\n"), tracetest.Graph(t, common+"0,recv,2,source\n0,recv,1,source\n")))
	b := openReport(t, tracetest.Must(d.Marked(ctx)), "folded")
	b.says("details", "Recv ×2 ← 1,2")
	b.says("differences", "a wildcard race")
	b.do(chromedp.Click(chromedp.CSS("#differences a")), browser.Shows("condensed"))
	b.says("details", "B didMPI_Recv from 2")
	b.do(chromedp.KeyEvent("0"), browser.Until(`parseFloat(byId("zoom").value) < 2`))
}
