package report

import (
	"testing"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/ingest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
	"github.com/tracecomp/tracecomp/trace"
)

const (
	goodExchange = `rank,function,peer,tag,status,site
0,init
1,init
0,barrier
1,barrier
0,send,1,3
1,recv,0,3
0,finalize
1,finalize
`
	deadlock = `rank,function,peer,tag,status,site
0,init
1,init
0,barrier
1,barrier
0,recv,1,3,blocked,stuck.c:7
1,recv,0,4,blocked,stuck.c:9
`
)

func compared(t *testing.T, a, b *graph.Graph) *analyze.Marked {
	return tracetest.Must(tracetest.Must(analyze.Diff(t.Context(), a, b)).Marked(t.Context()))
}

func TestADeadlockLeadsToTheCallsThatAreStuck(t *testing.T) {
	b := open(t, condense(t, tracetest.Graph(t, deadlock)))
	b.click("#problem-0 a", "rank 0, event 2")
	b.chooses("", "0:2", "MPI_Recv on rank 0", "never returned", "stuck.c:7", "← 1, tag 3")
	if b.pixels("#rows", "bad-fill") < 1000 {
		t.Error("the timeline shows no stuck call")
	}
	b.click("#chosen a", "In the graph")
	b.says("#node", "no node in this form")
	if b.pixels("#lanes", "bad-fill") < 1000 {
		t.Error("the graph shows no stuck call")
	}
	b.click("#chosen .note a", "wait cycle")
	b.holds(`$(".target").id === "problem-0"`)
	b.click("#stuck a", "rank 1")
	b.chooses("", "1:2", "waiting for a message from rank 0 with tag 4", "stuck.c:9")
	b.click("a.cause", "Recv ← 1 on rank 0")
	b.chooses("", "0:2")
	b.holds(`JSON.parse($("script.run").textContent).cycles.join(";") === "2,5"`)
}

func TestALostMessageAndAPendingRequestLeadToTheirOwnEvents(t *testing.T) {
	b := open(t, condense(t, tracetest.Graph(t, `rank,function,peer,tag,request,site
0,send,1,1
0,send,1,8,,lost.c:9
0,send,1,2
1,recv,0,1
1,irecv,2,6,0,posted.c:4
1,recv,0,2
2,barrier,,,,
0,barrier
1,barrier
`)))
	b.click("#problems tr:has(.site) a", "rank 0, event 1")
	b.chooses("", "0:1", "rank 1 never received tag 8", "lost.c:9")
	b.click("#chosen a", "In the graph")
	b.says("#node", "Send ×3 → 1")
	b.chooses("", "0:1")
	if b.pixels("#lanes", "bad") == 0 {
		t.Error("the lost message's node looks like any other")
	}
	b.click("#tabs a", "Answer")
	b.click("#problems a", "rank 1, event 1")
	b.chooses("", "1:1", "MPI_Irecv on rank 1", "pending request", "← 2, tag 6")
}

func TestAComparisonChecksAndShowsBothRuns(t *testing.T) {
	b := open(t, compared(t, tracetest.Graph(t, goodExchange), tracetest.Graph(t, deadlock)), "good", "bad")
	b.says("#verdict", "good")
	b.says("#verdictB", "bad", "Deadlock")
	b.holds(`$("#verdictB .alert") !== null && $("#verdict .alert") === null`)
	b.click("#first-0 a", "rank 0")
	b.chooses("", "0:2", "MPI_Send on rank 0")
	b.chooses("B", "0:2", "MPI_Recv on rank 0", "never returned")
	b.click("#tabs a", "Answer")
	b.click("#problemB-0 a", "")
	b.click("#chosenB a", "In the graph")
	b.says(`#runs [aria-current="true"]`, "Run B")
}

func TestAnOriginWithinANodeIsTheRightPairInEachView(t *testing.T) {
	const common = "rank,function,peer,wildcard\n1,send,0\n2,send,0\n3,send,0\n0,recv,1,source\n"
	b := open(t, compared(t, tracetest.Graph(t, common+"0,recv,2,source\n0,recv,3,source\n"), tracetest.Graph(t, common+"0,recv,3,source\n0,recv,2,source\n")))
	const pair = "A: MPI_Recv from 2 · B: MPI_Recv from 3"
	b.says("#origin-0", "a wildcard race")
	b.click("#origin-0 a", "rank 0, vertex 1")
	b.chooses("", "0:1", "← 2", pair)
	b.chooses("B", "0:1", "← 3", pair)
	b.holds(`!$("#chosen").innerText.includes("event") && $("#chosen").innerText.includes("vertex 1")`)
	b.click("#tabs a", "Graph")
	for _, run := range []string{"Run B", "Run A"} {
		b.click("#runs a", run)
		b.says("#node", "call 2, A: MPI_Recv from 2; B: MPI_Recv from 3")
	}
	for _, form := range []string{"Folded", "Outline"} {
		b.click("#forms a", form)
		b.chooses("", "0:1", pair)
		if b.pixels("#lanes", "mark") == 0 {
			t.Errorf("%s: the origin is not marked", form)
		}
	}
	b.click("#chosen .note a", "Origin")
	b.says(".target", "a wildcard race")
}

func TestAWarningLeadsToItsCall(t *testing.T) {
	b := open(t, tracetest.Graph(t, "rank,function,peer\n0,barrier\n1,barrier\n0,send,1\n1,send,0\n0,recv,1\n1,recv,0\n"))
	b.click("#warnings a", "rank 0, event 1")
	b.chooses("", "0:1", "MPI_Send on rank 0", "unsafe buffering")
}

func TestAPartIsNotCalledWhole(t *testing.T) {
	part := tracetest.Read(t, goodExchange, ingest.Select(trace.Selection{Ranks: trace.NewRankSet(1)}))
	open(t, tracetest.Must(graph.Build(t.Context(), part))).says("#verdict", "No problem in this part of the run.", "A part of a run of 2 ranks")
}
