package report

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/testkit/browser"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
	"github.com/tracecomp/tracecomp/trace"
)

const slowPass = 17

// slowRing has three ranks that each send to the next, receive, and reduce. Pass k is the events from 3k+1 to 3k+3.
// The run starts at 1 s, and a pass takes 100 ms. Ranks 0 and 1 send after 10 ms, and rank 2 after 50 ms.
// In slowPass rank 2 takes 200 ms more, so it sends at 2.95 s, for which rank 0 has waited since 2.711 s.
func slowRing(t *testing.T, passes int) *graph.Graph {
	text := "rank,function,peer,tag,bytes,start,end,site\n"
	for rank := range 3 {
		add := func(function string, from, until int, site string) {
			text += fmt.Sprintf("%d,%s,%de-3,%de-3,%s\n", rank, function, from, until, site)
		}
		add("init,,,", 900, 1000, "main.c:1")
		base := 1000
		for pass := range passes {
			sends := []int{10, 10, 50}
			if pass == slowPass {
				sends[2] += 200
			}
			sent, received := base+sends[rank]+1, base+max(sends[rank], sends[(rank+2)%3])+2
			add(fmt.Sprintf("send,%d,5,%d", (rank+1)%3, 100*(rank+1)), sent-1, sent, "halo.c:20")
			add(fmt.Sprintf("recv,%d,5,", (rank+2)%3), sent, received, "halo.c:21")
			base += sends[2] + 50
			add("allreduce,,,8", received, base-47, "norm.c:5")
		}
		add("finalize,,,", base, base+1, "main.c:9")
	}
	return tracetest.Graph(t, text)
}

func condense(t *testing.T, g *graph.Graph) *compress.Graph {
	return tracetest.Must(compress.Collapse(t.Context(), g))
}

func TestEachKindOfLinkLeadsToItsCallAndBack(t *testing.T) {
	b := open(t, condense(t, slowRing(t, 40)))
	b.says("#answer", "Rank 2 works longer", "loop ×40", "halo.c:21")

	b.click("#finding-0 a", "worst case")
	b.chooses("", "2:52", "MPI_Send on rank 2", "starts at 2.950000000 s", "work before 297.0 ms", "→ 0, tag 5, 300 B")
	b.click("#chosen a", "finding 1")
	b.says(".target", "Rank 2 works longer")

	b.click("#outline a", "Recv")
	b.chooses("", "0:53", "Recv ← -1 in halo.c:21", "waits 239.0 ms, late sender")
	b.says("#totals", "calls 120")
	b.click("a.cause", "Send → 0 on rank 2")
	b.chooses("", "2:52")
	b.click("a.partner", "its receive")
	b.chooses("", "0:53")
	b.click("#chosen a", "Next")
	b.chooses("", "0:56")
	b.click("#chosen a", "In the outline")
	b.says(".target", "Recv", "halo.c:21")

	for _, c := range []struct{ table, row, event, set, totals string }{
		{"#sites", "MPI_Allreduce", "1:54", "Calls of MPI_Allreduce at norm.c:5", "calls 120 bytes 960 B"},
		{"#functions", "MPI_Recv", "0:53", "Calls of MPI_Recv", "calls 120"},
		{"#ranks", "rank 1", "1:54", "Calls of rank 1", "calls 122"},
		{"#waits", "late sender", "0:53", "Waits: late sender", "time 1.76 s"},
	} {
		b.click("#tabs a", "Costs")
		b.click(c.table+" a", c.row)
		b.chooses("", c.event, c.set)
		b.says("#totals", c.totals)
	}
	b.click("#chosen a", "Rank's costs")
	b.says(".target", "rank 0")

	b.click("#tabs a", "Traffic")
	b.says("#pairs tr:nth-child(2)", "rank 2 → rank 0 40 12.0 kB")
	b.click("#pairs a", "rank 1 → rank 2")
	b.chooses("", "1:1", "Messages from rank 1 to rank 2")
	b.says("#totals", "40 messages, 8.0 kB")
	b.click("#chosen a", "Pair's traffic")
	b.says("#cell", "From rank 1 to rank 2: 40 messages, 8.0 kB")
	b.clickAt("#matrix", 300, 60)
	b.chooses("", "0:1", "Messages from rank 0 to rank 1")
}

func TestTheGraphsAndTheTimelineShareTheChoice(t *testing.T) {
	b := open(t, slowRing(t, 40))
	b.goTo("view=timeline&call=0:53")
	b.click("#chosen a", "In the graph")
	b.says("#node", "Node: Recv ← 2", "starts at 2.711000000 s", "halo.c:21")
	b.click("#forms a", "Folded")
	b.chooses("", "0:53")
	b.says("#node", "a loop of 40 passes", "passes it 40 times")
	b.click("#forms a", "Outline")
	b.says("#node", "calls 120")
	b.click("#forms a", "Condensed")
	b.click("#node a", "rank 2: Send → 0")
	b.chooses("", "2:52")
	b.says("#node", "(1 message, 300 B)", "node of its lane 52", "IDs in exports 296")

	b.do(chromedp.Focus(chromedp.ID("lanes")))
	b.press(kb.ArrowDown)
	b.chooses("", "2:53", "MPI_Recv on rank 2")
	b.press(kb.Escape)
	b.says("#nothing", "Click a call")
	b.goTo("view=graph&call=1:54&camera=")
	b.press(kb.Escape)
	size := b.numbers(`[$("#lanes").clientWidth, $("#lanes").clientHeight]`)
	b.clickAt("#lanes", size[0]/2, size[1]/2)
	b.click("#node a", "Its calls in the timeline")
	b.chooses("", "1:54", "1 call")
}

func TestTheTimelineByMouseAndKeyboard(t *testing.T) {
	b := open(t, condense(t, slowRing(t, 40)))
	// The window is the 200 ms from 2.72 s, in which ranks 0 and 1 only wait and rank 2 only works.
	b.goTo("view=timeline&time=1720000000:1920000000")
	b.do(browser.Until(`document.getElementById("window").innerText`))
	b.says("#window", "Recv halo.c:21 200.0 ms 200.0 ms", "Allreduce norm.c:5 200.0 ms 200.0 ms")
	if waiting, work := b.pixels("#rows", "waiting"), b.pixels("#rows", "work"); waiting < work || waiting > 3*work {
		t.Errorf("%d pixels are waiting, and %d work", waiting, work)
	}
	b.clickAt("#rows", 400, 80)
	b.chooses("", "0:53")
	b.press(kb.ArrowDown)
	b.chooses("", "1:54")
	b.press(kb.ArrowLeft)
	b.chooses("", "1:53")
	b.press(kb.ArrowUp + "c0")
	b.chooses("", "2:52")
	b.says("#range", "4.20 s of 4.20 s")
	b.press(strings.Repeat("+", 22))
	if window := b.numbers(`$("#rows").dataset.time`); window[0] < 1950e6 || window[1] > 1951e6 {
		t.Errorf("zooming on a call from 1.950 to 1.951 s leads to %v ns", window)
	}

	// Dragging along the axis shows that range, and dragging the rows pans.
	b.press("0")
	width := b.numbers(`$("#rows").clientWidth - 86`)[0]
	for _, c := range []struct{ y, from, until float64 }{{40, 1050e6, 2100e6}, {80, 787.5e6, 1837.5e6}} {
		b.drag("#rows", 72+width/4, 72+width/2, c.y)
		if window := b.numbers(`$("#rows").dataset.time`); math.Abs(window[0]-c.from) > 10e6 || math.Abs(window[1]-c.until) > 10e6 {
			t.Errorf("a drag at %v leads to %v ns", c.y, window)
		}
	}

	b.search("halo.c:2" + kb.ArrowDown)
	b.says("#found", "MPI_Send at halo.c:20", "MPI_Recv at halo.c:21")
	second := b.value(`$("#found a:nth-of-type(2)").firstChild.textContent`)
	b.press(kb.Enter)
	b.says("#chosen", "Calls of "+second)
}

func TestTheAddressKeepsThePlace(t *testing.T) {
	b := open(t, condense(t, slowRing(t, 40)))
	const background = "getComputedStyle(document.body).backgroundColor"
	light := b.value(background)
	b.click("#theme", "")
	b.click("#finding-0 a", "")
	b.press("--")
	window := b.value(`$("#rows").dataset.time`)
	b.click("#tabs a", "Graph")
	b.click("#forms a", "Folded")
	b.click("#zoom-in", "")
	b.do(browser.Until(`location.hash.includes("camera")`))
	camera := b.value(`$("#lanes").dataset.camera`)

	b.do(chromedp.Reload())
	b.chooses("", "2:52")
	b.holds(`$("#lanes").dataset.shows === "folded" && $("#lanes").dataset.camera === %q && %s !== %q`, camera, background, light)
	b.value("history.go(-2)")
	b.do(browser.Until(`document.getElementById("rows").dataset.time`))
	b.chooses("", "2:52")
	b.holds(`$("#rows").dataset.time === %q`, window)

	for _, nonsense := range []string{"view=x&at=nothing", "view=timeline&call=9:9&show=constructor:1&time=5:-1&rows=-4:0", "view=graph&form=x&node=1e9&camera=1:1:0&run=B&show=site:99", "view=traffic&block=9:9:-1"} {
		b.goTo(nonsense)
	}
}

func TestAlltoallvTrafficLeadsToItsCalls(t *testing.T) {
	run := tracetest.Must(tracetest.Build(trace.Selection{}, [][]trace.Event{
		{{Function: "barrier"}, {Function: "alltoallv", Arguments: "to=none from=1:72"}},
		{{Function: "barrier"}, {Function: "alltoallv", Bytes: 72, Arguments: "to=0:72 from=none"}},
	}))
	b := open(t, tracetest.Must(graph.Build(t.Context(), run)))
	b.click("#tabs a", "Traffic")
	b.says("#pairs", "rank 1 → rank 0 1 72 B")
	b.click("#pairs a", "rank 1 → rank 0")
	b.chooses("", "1:1", "Alltoallv calls of rank 1", "MPI_Alltoallv")
}

func TestOneSidedTrafficLeadsToItsCalls(t *testing.T) {
	window := trace.Comm{Name: "w", Object: trace.ObjectWindow, Members: []int{0, 1}}
	run := tracetest.Must(tracetest.Build(trace.Selection{}, [][]trace.Event{
		{{Function: "send", Peer: 1}},
		{{Function: "recv"}, {Function: "put", Comm: "w", Bytes: 8}, {Function: "get", Comm: "w", Bytes: 64}, {Function: "put", Comm: "w", Peer: 1}},
	}, window))
	b := open(t, tracetest.Must(graph.Build(t.Context(), run)))
	b.click("#tabs a", "Traffic")
	b.click("#measures a", "One-sided")
	b.says("#pairs", "rank 1 → rank 0 2 72 B")
	b.click("#pairs a", "rank 1 → rank 0")
	b.chooses("", "1:2", "One-sided calls of rank 1 on rank 0", "MPI_Get")
}
