package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/tracecomp/tracecomp/internal/testkit/browser"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
)

func TestALongRunKeepsItsSummaryAndItsFindings(t *testing.T) {
	b := openWithRoom(t, condense(t, slowRing(t, 400)), 300, "it's a run")
	b.click("#finding-0 a", "")
	b.chooses("", "2:52", "calls in this report", "work before 297.0 ms")
	b.click("a.partner", "")
	b.chooses("", "0:53", "waits 239.0 ms")

	// In each pass ranks 0 and 1 wait for 40% of the time, and rank 2 not at all.
	b.goTo("view=timeline&time=30000000000:35000000000")
	b.says("#unheld", "summary", `tracecomp outline 'it'\''s a run' --time 31.000000000:36.000000001 -o part.html`)
	waiting, work := b.pixels("#rows", "waiting"), b.pixels("#rows", "work")
	if share := float64(waiting) / float64(waiting+work); share < 0.22 || share > 0.32 {
		t.Errorf("%.2f of the summary is waiting", share)
	}
	b.goTo("view=timeline&call=1:1000")
	b.says("#chosen", "holds no event 1000 of rank 1", "only in the stretches")
	b.click("#tabs a", "Costs")
	b.click("#functions a", "MPI_Finalize")
	b.says("#chosen", "MPI_Finalize on rank", "event 1201")
}

func TestOneRankAndOnePairAmong1024(t *testing.T) {
	var text strings.Builder
	text.WriteString("rank,function,peer,bytes\n")
	for rank := range 1024 {
		// The even ranks make one more call, so that their lane has a long list.
		fmt.Fprintf(&text, "%d,send,%d,%d\n%[1]d,recv,%[4]d\n", rank, (rank+1)%1024, 1+rank%701, (rank+1023)%1024)
		if rank%2 == 0 {
			fmt.Fprintf(&text, "%d,own_step\n", rank)
		}
	}
	b := open(t, condense(t, tracetest.Graph(t, text.String())))
	b.search("700" + kb.Enter)
	b.says("#chosen", "Calls of rank 700")
	b.says("#totals", "Rank 700 in the whole run calls 3", "Messages to rank 701 1 message, 701 B", "Messages from rank 699 1 message, 700 B")
	if rows := b.numbers(`$("#rows").dataset.rows`); rows[0] > 700 || rows[0]+rows[1] <= 700 || rows[1] > 60 {
		t.Errorf("the first row and the number of rows are %v", rows)
	}
	b.click("#tabs a", "Graph")
	b.says("#node", "rank 700")
	b.click("#forms a", "Folded")
	b.says("#node", "0,2,4,", ",1020,1022")

	b.click("#tabs a", "Traffic")
	b.says("#pairs", "2 pairs with rank 700", "rank 700 → rank 701 1 701 B", "rank 699 → rank 700 1 700 B")
	b.click("#pairs a", "show all")
	b.do(chromedp.Focus(chromedp.ID("matrix")))
	b.press(kb.ArrowDown + kb.ArrowDown + kb.ArrowRight)
	b.says("#cell", "From ranks 8-15 to ranks 8-15: 7 messages")
	b.press(kb.Enter + kb.ArrowRight + kb.ArrowRight)
	b.says("#pairs", "the heaviest of 7 pairs")
	b.press(kb.Enter)
	b.chooses("", "8:0", "Messages from rank 8 to rank 9")
	b.search("3 to 4" + kb.Enter)
	b.chooses("", "3:0")
}

func TestTheGraphStaysInSightAndLeavesTheWheelToThePage(t *testing.T) {
	b := open(t, condense(t, slowRing(t, 400)))
	b.goTo("view=graph")
	b.says("#zoom", "100%")
	for _, keys := range []string{"0" + strings.Repeat("+", 14), "0" + strings.Repeat("+", 8) + strings.Repeat(kb.PageDown, 8)} {
		b.press(keys)
		if b.pixels("#lanes", "lane") == 0 {
			t.Errorf("the canvas is empty after %q", keys)
		}
	}
	b.do(chromedp.EmulateViewport(1024, 400))
	b.click("#tabs a", "Graph")
	b.do(browser.Until(`document.getElementById("lanes").width < 1024`))
	camera := b.value(`$("#lanes").dataset.camera`)
	b.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseWheel, 300, 250, func(p *input.DispatchMouseEventParams) { p.DeltaX, p.DeltaY = 1, 100 }), browser.Until("scrollY > 0"))
	b.holds(`$("#lanes").dataset.camera === %q`, camera)
}
