package graph_test

import (
	"context"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
	"github.com/tracecomp/tracecomp/trace"
)

func countProblems(g *graph.Graph) map[graph.ProblemKind]int {
	counts := map[graph.ProblemKind]int{}
	for _, p := range g.Problems() {
		counts[p.Kind] += p.Count
	}
	return counts
}

func TestRandomRunsMatchAsMPIDoes(t *testing.T) {
	sharedtest.Property(t, func(t *rapid.T) {
		run := tracetest.Random(t)
		g, want, unreceived := run.Graph(), slices.Concat(run.Vertices...), 0
		if g.Len() != len(want) {
			t.Fatalf("%d vertices, want %d", g.Len(), len(want))
		}
		for v := range g.Vertices() {
			w := want[v.ID]
			if v.Rank != w.Rank || v.Function != w.Function || v.Peer != w.Peer || g.LogicalTime(v.ID) != w.LogicalTime || g.Position(v.ID) != w.Index {
				t.Fatalf("got %+v at time %d, want %+v", v, g.LogicalTime(v.ID), w)
			}
			if w.Kind == trace.Send && w.Partner == nil {
				unreceived++
			}
		}
		if got := slices.Collect(g.Edges()); !slices.Equal(got, run.Edges()) {
			t.Fatalf("edges %v, want %v", got, run.Edges())
		}
		if got := countProblems(g); got[graph.UnmatchedSend] != unreceived || len(got) != min(unreceived, 1) {
			t.Fatalf("problems %v, want only %d unmatched sends", g.Problems(), unreceived)
		}
	})
}

func drawSelection(t *rapid.T, ranks int) (s trace.Selection) {
	if rapid.Bool().Draw(t, "by rank") {
		s.Ranks = trace.NewRankSet(rapid.SliceOfN(rapid.IntRange(0, ranks-1), 1, 3).Draw(t, "ranks")...)
	}
	switch rapid.IntRange(0, 2).Draw(t, "window") {
	case 1:
		s.From = time.Duration(rapid.IntRange(0, 60).Draw(t, "from")) * 10 * time.Microsecond
		s.Until = s.From + time.Duration(rapid.IntRange(1, 60).Draw(t, "length"))*10*time.Microsecond
	case 2:
		s.Between = trace.Between{Marker: "isend", First: rapid.IntRange(1, 2).Draw(t, "first")}
		s.Between.Last = s.Between.First + rapid.IntRange(0, 3).Draw(t, "more")
	}
	return s
}

// isSelected is the definition of a selection, on the model's vertices.
func isSelected(s trace.Selection, vertices []*tracetest.Vertex, v *tracetest.Vertex) bool {
	markers := 0
	for _, earlier := range vertices[:v.Index] {
		if earlier.Function == "MPI_Isend" {
			markers++
		}
	}
	opened := markers >= s.Between.First || v.Function == "MPI_Isend" && markers+1 == s.Between.First
	return s.HasRank(v.Rank) && (s.Until == 0 || v.Start >= s.From && v.Start < s.Until) && (s.Between.Marker == "" || opened && markers < s.Between.Last)
}

// hideReceivedSizes leaves each message's size with its send alone, as several tracers do.
func hideReceivedSizes(run *tracetest.Run) {
	for _, v := range slices.Concat(run.Vertices...) {
		if v.Kind == trace.Recv {
			run.Events[v.Rank][v.Call.Event].Bytes = 0
		}
	}
}

func TestASelectionHasTheWholeRunsEdges(t *testing.T) {
	sharedtest.Property(t, func(t *rapid.T) {
		run := tracetest.Random(t)
		s := drawSelection(t, len(run.Events))
		hideReceivedSizes(run)
		all := slices.Concat(run.Vertices...)
		kept := slices.DeleteFunc(slices.Clone(all), func(v *tracetest.Vertex) bool { return !isSelected(s, run.Vertices[v.Rank], v) })
		part, err := tracetest.Build(s, run.Events, run.Comms...)
		if err != nil {
			if len(kept) > 0 {
				t.Fatal(err)
			}
			return
		}
		g := tracetest.Must(graph.Build(context.Background(), part))
		if g.Len() != len(kept) {
			t.Fatalf("%d vertices, want %d", g.Len(), len(kept))
		}
		whole, unreceived := run.Graph(), 0
		for id, want := range kept {
			got, _ := g.CollectiveID(id)
			wanted, _ := whole.CollectiveID(want.ID)
			if g.Number(id) != want.ID || g.Matched(id) != (want.Partner != nil) || got != wanted {
				t.Fatalf("vertex %d is %+v, want %+v", id, g.Vertex(id), want)
			}
			if g.Bytes(id) != want.Bytes || g.WallTime(id) != whole.WallTime(want.ID) {
				t.Fatalf("vertex %d has %d bytes at %g s, want %d at %g s", id, g.Bytes(id), g.WallTime(id), want.Bytes, whole.WallTime(want.ID))
			}
			if want.Kind == trace.Send && want.Partner == nil {
				unreceived++
			}
		}
		var edges []graph.Edge
		for e := range g.Edges() {
			e.From, e.To = g.Number(e.From), g.Number(e.To)
			edges = append(edges, e)
		}
		want := slices.DeleteFunc(run.Edges(), func(e graph.Edge) bool {
			return !slices.Contains(kept, all[e.From]) || !slices.Contains(kept, all[e.To])
		})
		if !slices.Equal(edges, want) {
			t.Fatalf("edges %v, want %v", edges, want)
		}
		if got := countProblems(g); got[graph.UnmatchedSend] != unreceived || len(got) != min(unreceived, 1) {
			t.Fatalf("problems %v, want only %d unmatched sends", g.Problems(), unreceived)
		}
	})
}

func TestAllEventsGivesEveryCallAVertex(t *testing.T) {
	sharedtest.Property(t, func(t *rapid.T) {
		run := tracetest.Random(t)
		g, calls := run.Graph(graph.AllEvents()), map[time.Duration]bool{}
		for v := range g.Vertices() {
			calls[g.Event(v.ID).Start] = true
		}
		for _, e := range slices.Concat(run.Events...) {
			if !calls[e.Start] {
				t.Fatalf("%+v has no vertex", e)
			}
		}
		if got, want := len(slices.Collect(g.Messages())), len(slices.Collect(run.Graph().Messages())); got != want {
			t.Fatalf("%d messages, want %d", got, want)
		}
	})
}

// A wildcard without its source must be inferred rightly or not at all.
func TestInferenceNeverGuessesWrong(t *testing.T) {
	sharedtest.Property(t, func(t *rapid.T) {
		run := tracetest.Random(t)
		want := slices.Concat(run.Vertices...)
		for _, events := range run.Events {
			for i := range events {
				if events[i].Wildcard == trace.WildSource {
					events[i].Peer = trace.AnyPeer
				}
			}
		}
		g := run.Graph()
		for m := range g.Messages() {
			if want[m.Recv].Partner.ID != m.Send {
				t.Fatalf("%+v is not what happened", m)
			}
		}
		if got := countProblems(g); got[graph.UnmatchedReceive] > 0 {
			t.Fatalf("every receive met a send, but: %v", g.Problems())
		}
	})
}
