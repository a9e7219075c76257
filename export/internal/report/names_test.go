package report

import (
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/testkit/browser"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
	"github.com/tracecomp/tracecomp/trace"
)

const hostile = `</script><img/src=x>"'&amp;#view=costs{{.}}%41`

// hostileRun has that name as a function, a site and a communicator, and with them a finding, a lost message and a stuck call.
func hostileRun(t *testing.T, peer int) *graph.Graph {
	event := func(function string, peer int, start, end time.Duration) trace.Event {
		return trace.Event{Function: function, Peer: peer, Start: start * time.Second, End: end * time.Second, Site: hostile, Comm: hostile}
	}
	stuck := event("recv", 0, 9, 9)
	stuck.Status, stuck.Tag = trace.Blocked, 1
	run := tracetest.Must(tracetest.Build(trace.Selection{}, [][]trace.Event{
		{event(hostile, trace.NoPeer, 1, 2), event("send", 1, 7, 8), event("send", peer, 8, 9)},
		{event(hostile, trace.NoPeer, 1, 2), event("recv", 0, 2, 8), stuck},
	}, trace.Comm{Name: hostile, Members: []int{0, 1}}))
	return tracetest.Must(graph.Build(t.Context(), run))
}

func TestNamesStayText(t *testing.T) {
	b := open(t, compared(t, hostileRun(t, 1), hostileRun(t, 0)), hostile, hostile)
	for _, place := range []string{"#verdict", "#problems", "#origin-0", "#differing-sites", "#finding-0", "#outline", "#outlineB"} {
		b.says(place, hostile)
	}
	b.says("h1", `src=x>"'&amp;`)
	b.click("#tabs a", "Costs")
	b.says("#sites", hostile)
	b.click("#functions a", hostile)
	b.chooses("", "0:0", "Calls of "+hostile, hostile+" on rank 0", "site "+hostile)
	b.press(kb.ArrowRight)
	b.chooses("", "0:1", "on "+hostile)
	b.do(browser.Until(`document.getElementById("window").innerText`))
	b.says("#window", hostile)
	b.click("#tabs a", "Graph")
	for _, form := range []string{"Condensed", "Outline"} {
		b.click("#forms a", form)
		b.says("#node", hostile)
	}
	b.search("<img")
	b.says("#found", hostile+" at "+hostile)
	b.press(kb.Enter)
	b.says("#chosen", "Calls of "+hostile)
	b.holds(`document.images.length === 0`)
}

func TestAGraphFileKeepsItsOwnTimes(t *testing.T) {
	b := open(t, tracetest.Graph(t, `<graphml><key id="r" attr.name="process_id"/><key id="f" attr.name="mpi_function"/><key id="w" attr.name="wall_time"/>
<graph><node id="n0"><data key="r">0</data><data key="f">MPI_Barrier</data><data key="w">2.5</data></node></graph></graphml>`))
	b.goTo("view=graph&call=0:0")
	b.says("#node", "starts at 2.5 s")
}

func TestRunsWithLittleInThem(t *testing.T) {
	for _, c := range []struct{ text, event, says string }{
		{"rank,function\n0,comm_rank\n", "0:0", "MPI_Comm_rank"},
		{"rank,function,start,end\n0,init,1700000000,1700000001\n5,barrier,1700000001.000000003,1700000002\n", "5:0", "starts at 1700000001.000000003 s"},
		{"rank,function,peer,thread\n0,send,1,0\n0,send,1,7\n1,recv,0\n1,recv,0\n", "0:1", "rank 0, thread 7"},
	} {
		b := open(t, tracetest.Graph(t, c.text))
		for _, view := range []string{"Costs", "Traffic", "Graph", "Timeline"} {
			b.click("#tabs a", view)
		}
		b.clickAt("#rows", 5, 40)
		b.press(kb.ArrowRight + kb.ArrowDown + "+")
		b.chooses("", c.event, c.says)
	}
}
