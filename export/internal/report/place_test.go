package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/tracecomp/tracecomp/internal/testkit/browser"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
)

func TestTheRankTheZoomAndTheKeysStay(t *testing.T) {
	b := open(t, condense(t, slowRing(t, 40)))
	b.search("1" + kb.Enter)
	b.press("++++++++")
	zoom := b.value(`$("#range").innerText`)
	b.press("c")
	b.chooses("", "0:54", "Calls of rank 1")
	b.says("#range", zoom)
	b.holds(`(w => w[0] < 1952e6 && w[1] > 1952e6)($("#rows").dataset.time.split(":"))`)

	b.value(`[...document.querySelectorAll("#chosen a")].find(a => a.textContent === "Next").focus()`)
	b.press(kb.Enter + kb.Enter)
	b.chooses("", "1:1")
	b.says("#range", zoom)
	b.press(kb.ArrowRight)
	b.chooses("", "1:2")

	// A link's own address gives the same view in a new tab.
	b.goTo(b.value(`$("a.partner").hash.slice(1)`))
	b.chooses("", "0:1", "Calls of rank 1")
	b.says("#range", zoom)

	for _, form := range []string{"outline", "folded"} {
		b.goTo("view=graph&call=2:52&camera=1.5&form=" + form)
		b.press(kb.ArrowDown)
		b.chooses("", "2:53")
		b.says("#zoom", "150%")
	}
	b.goTo("view=timeline&call=9:9")
	b.says("#chosen", "holds no event 9 of rank 9")
}

func TestAnEdgeAndTheOtherRunLeadThereAndBack(t *testing.T) {
	b := open(t, compared(t, slowRing(t, 40), slowRing(t, 39)))
	for _, form := range []string{"outline", "folded", "condensed"} {
		b.goTo("view=graph&call=1:52&form=" + form)
		b.click("#node li a", "Recv")
		b.chooses("", "2:53")
		b.click("a.partner", "its send")
		b.chooses("", "1:52")
	}
	b.press("+" + kb.PageDown)
	camera := b.value(`$("#lanes").dataset.camera`)
	b.click("#runs a", "Run B")
	b.chooses("B", "1:52")
	b.says("#zoom", "150%")
	b.click("#runs a", "Run A")
	b.chooses("", "1:52")
	b.holds(`$("#lanes").dataset.camera === %q`, camera)

	b.press(kb.Escape + "0")
	if lanes, marks := b.pixels("#lanes", "lane"), b.pixels("#lanes", "mark")+b.pixels("#lanes", "origin"); lanes < 20_000 || marks < 200 {
		t.Errorf("the whole graph has %d pixels of lanes, and %d of marks", lanes, marks)
	}
}

func TestBackAndReloadingKeepTheSettings(t *testing.T) {
	b := open(t, condense(t, slowRing(t, 40)))
	b.click("#outline summary b", "loop")
	b.click("#tabs a", "Costs")
	b.click("#theme", "")
	theme := b.value("document.documentElement.dataset.theme")
	b.value("history.back()")
	b.do(browser.Until(`!document.getElementById("answer").hidden`), chromedp.Reload())
	b.holds(`document.documentElement.dataset.theme === %q && !$("#outline details").open`, theme)
}

func TestEveryRankOfADeadlockCanBeReached(t *testing.T) {
	text := "rank,function,peer,status,start,end\n"
	for rank := range 200 {
		text += fmt.Sprintf("%d,init,,,0,0.25\n%[1]d,recv,%d,blocked,%d,%[3]d\n", rank, (rank+1)%200, 1+rank/199*2)
	}
	b := open(t, condense(t, tracetest.Graph(t, text)))
	b.goTo("view=timeline&call=0:1")
	b.chooses("", "0:1", "takes at least 2.00 s", "waits for Recv ← 2 on rank 1")
	b.says("#range", "ranks 0-", " of 200")
	b.do(browser.Until(`document.getElementById("window").innerText`))
	b.says("#window", "never returned, the longest for at least 2.00 s")
	b.clickAt("#rows-bar", 5, b.numbers(`$("#rows-bar").clientHeight`)[0]-2)
	b.says("#range", "-199 of 200")
	b.press(kb.ArrowLeft)
	b.chooses("", "0:0", "MPI_Init", "takes 250.0 ms")
}

func TestTheSearchFindsWhatTheTablesPrintAndCountsTheRest(t *testing.T) {
	var text strings.Builder
	text.WriteString("rank,function,start,end,site\n")
	for i := range 130 {
		fmt.Fprintf(&text, "0,bcast,%d,%[1]d.5,step%[1]d.c:7\n", i)
	}
	b := open(t, tracetest.Graph(t, text.String()))
	b.search("bcast")
	b.says("#found", "100 hits, and 31 more")
	b.click("#tabs a", "Costs")
	b.search(b.value(`$("#sites tr:last-child td").innerText`) + kb.Enter)
	b.says("#chosen", "Calls of MPI_Bcast at step")
}
