package report

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/testkit/browser"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
	"github.com/tracecomp/tracecomp/internal/text/words"
	"github.com/tracecomp/tracecomp/trace"
)

func outlineOf(t *testing.T, g *graph.Graph) *compress.Outlined {
	return tracetest.Must(compress.Outline(t.Context(), g))
}

func TestTheScriptsSpellNumbersAsGoDoes(t *testing.T) {
	b := open(t, tracetest.Graph(t, goodExchange))
	var numbers, want []string
	// These are the halves that round either way, and the values at which a unit changes.
	for _, base := range []int64{0, 1, 999, 1005, 1050, 1125, 1150, 1250, 1375, 1750, 2675, 999_949, 999_950} {
		for _, n := range []int64{base, base * 1e3, base*1e3 + 1, base * 1e6, base * 1e9} {
			numbers = append(numbers, fmt.Sprint(n))
			want = append(want, strings.Join([]string{words.Count(n, "pass"), words.Bytes(n), words.Duration(time.Duration(n))}, "; "))
		}
	}
	got := tracetest.Must(browser.Await[[]string](b.ctx, `import("scripts/words.js").then(w => [`+strings.Join(numbers, ",")+
		`].map(n => [w.count(n, "pass"), w.bytes(n), w.duration(n)].join("; ")))`))
	for i := range want {
		if got[i] != want[i] {
			t.Errorf("the scripts write %q, and Go %q", got[i], want[i])
		}
	}
}

func TestAPassOpensInTheTimeline(t *testing.T) {
	b := open(t, condense(t, slowRing(t, 40)))
	b.says("#loop", "40 passes")
	b.value(`$("#passes").scrollIntoView({block: "center"})`)
	width := b.numbers(`$("#passes").clientWidth - 62 - 84`)[0]
	b.clickAt("#passes", 62+width*(slowPass+0.5)/40, 170)
	b.chooses("", "2:52", "Pass 18", "On a rank: 300.0 ms", "work before 297.0 ms")
	// The pass lasts from 1.653 to 1.953 s after the start.
	b.holds(`(w => w[0] > 1620e6 && w[0] < 1653e6 && w[1] > 1953e6 && w[1] < 1990e6)($("#rows").dataset.time.split(":"))`)
	b.click("#chosen a", "Next pass")
	b.chooses("", "2:55", "Pass 19", "On a rank: 100.0 ms")

	b.goTo("view=answer")
	b.do(chromedp.Focus(chromedp.ID("passes")))
	b.press(kb.ArrowRight + kb.ArrowRight + kb.ArrowDown)
	b.says("#pass", "Pass 2: 100.0 ms", "Rank 0 works for 57.0 ms")
}

func TestTwoProfilesLeadToWhatMovedInBoth(t *testing.T) {
	b := openFile(t, writeReport(t, []any{outlineOf(t, slowRing(t, 10)), outlineOf(t, slowRing(t, 20))}, mostEvents))
	b.says("#trend", "B takes 2.2 times as long as A: 2.20 s against 1.00 s")
	b.says("#compared", "passes 10 20")
	b.click("#trends a", "MPI_Send")
	b.says("#chosen", "Work before MPI_Send at halo.c:20")
	b.chooses("B", "2:52", "work before 297.0 ms")
}

func TestSamplesNameTheWork(t *testing.T) {
	b := open(t, tracetest.Open(t, filepath.Join(sharedtest.Root(), "testdata/sampled/sample-v3.tcz")))
	b.says("#outline", "work in chemistry (react.py:13)")
	b.search("1" + kb.Enter)
	b.says("#totals", "Its work, by the samples chemistry (react.py:13)")
	b.click("#tabs a", "Costs")
	b.click("#codes a", "chemistry")
	b.says("#chosen", "on rank 1", "mostly in chemistry")
}

func TestPollsAndUnknownPartnersAreCountedAsStatsDoes(t *testing.T) {
	run := tracetest.Must(tracetest.Build(trace.Selection{}, [][]trace.Event{
		{{Function: "iprobe", Peer: 1, Status: trace.Failed, Repeat: 7}, {Function: "send", Peer: 1}, {Function: "neighbor_alltoall", Bytes: 8}},
		{{Function: "recv"}, {Function: "neighbor_alltoall", Bytes: 8}},
	}))
	b := open(t, tracetest.Must(graph.Build(t.Context(), run)))
	b.search("iprobe" + kb.Enter)
	b.says("#totals", "calls 7")
	b.click("#tabs a", "Traffic")
	b.says("#traffic .remark", "lacks the partners of 2 neighbourhood collectives")
	b.clickAt("#matrix", b.numbers(`$("#matrix").clientWidth`)[0]-20, 60)
	b.says("#cell", "Click a cell")
}

func TestEveryViewIsReadableInANarrowWindow(t *testing.T) {
	name := strings.Repeat("a-long-folder/", 20)
	b := open(t, compared(t, hostileRun(t, 1), slowRing(t, 40)), name+"run-one", name+"run-two")
	for _, width := range []int64{1024, 390} {
		b.do(chromedp.EmulateViewport(width, 700))
		for _, view := range []string{"Timeline", "Graph", "Costs", "Traffic", "Answer"} {
			b.click("#tabs a", view)
			b.holds(`document.documentElement.scrollWidth <= %d`, width)
			const each = `[...document.querySelectorAll(%q)].every(e => !e.checkVisibility() || %s)`
			b.holds(each, "canvas", "e.clientWidth > 340 && e.clientHeight > 50")
			b.holds(each, "h1 > span, .row > :first-child", "e.scrollWidth <= e.clientWidth")
			b.holds(each, "td.name", "e.clientWidth >= 150")
		}
	}
}

func TestACallWithoutANodeStaysInItsLane(t *testing.T) {
	b := open(t, condense(t, tracetest.Graph(t, "rank,function,peer\n0,send,1\n0,type_create_hindexed_block\n0,send,1\n1,recv,0\n1,recv,0\n")))
	inLane := tracetest.Must(browser.Await[bool](b.ctx, `(async () => {
		const [data, calls, graph, notes] = await Promise.all(["data", "calls", "graph_picture", "graph_notes"].map(name => import("scripts/" + name + ".js")));
		const [run] = data.readRuns(), layout = await data.part(run, "picture", "condensed"), [lane] = layout.lanes;
		const {middle, width} = new notes.Spots(new graph.Picture("condensed", layout), {calls: await calls.callsOf(run), event: 1}, -1).chosen;
		return middle[0] - width / 2 >= lane.x - 1 && middle[0] + width / 2 <= lane.x + lane.width + 1;
	})()`))
	if !inLane {
		t.Error("its box reaches beyond its lane")
	}
}
