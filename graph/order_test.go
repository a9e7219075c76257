package graph_test

import (
	"cmp"
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
	"github.com/tracecomp/tracecomp/trace"
)

// mustPrecede is the naive model of the order: it returns the pairs of vertices of which the first comes first.
// All that a rank did up to a needed call's entry precedes all that follows the return that needs it.
func mustPrecede(run *tracetest.Run) []graph.Edge {
	pairs := run.Edges()
	for call, needs := range run.Needs {
		for _, later := range run.Vertices[call.Rank] {
			if later.Call.Event <= call.Event {
				continue
			}
			for _, needed := range needs {
				for _, earlier := range run.Vertices[needed.Rank] {
					if earlier.Call.Event <= needed.Event && earlier != later {
						pairs = append(pairs, graph.Edge{From: earlier.ID, To: later.ID})
					}
				}
			}
		}
	}
	return pairs
}

func placesInCausalOrder(t tracetest.T, g *graph.Graph) map[int]int {
	places := map[int]int{}
	order := slices.Collect(g.CausalOrder())
	for place, id := range order {
		places[id] = place
	}
	if len(order) != g.Len() || len(places) != g.Len() {
		t.Fatal("the order ", order, " does not list each vertex once")
	}
	return places
}

func TestCausalOrderFollowsEveryDependency(t *testing.T) {
	sharedtest.Property(t, func(t *rapid.T) {
		run := tracetest.Random(t)
		g := run.Graph()
		places := placesInCausalOrder(t, g)
		for _, e := range mustPrecede(run) {
			if places[e.From] > places[e.To] {
				t.Fatalf("%+v comes after %+v", g.Vertex(e.From), g.Vertex(e.To))
			}
		}
	})
}

func TestARankGoesOnOnlyAfterTheCallThatItNeeds(t *testing.T) {
	// Rank 0 is held up by rank 2. So an order that ignores the dependency lets rank 1 finish first.
	const head, tail = "rank,function,peer,request\n0,recv,2,\n", "0,finalize,,\n1,finalize,,\n2,finalize,,\n"
	for name, calls := range map[string]string{
		"scan":       "0,scan,,\n1,scan,,\n2,send,0,\n2,scan,,\n",
		"iallreduce": "0,iallreduce,,0\n0,wait,,0\n1,iallreduce,,0\n1,wait,,0\n2,send,0,\n2,iallreduce,,0\n2,wait,,0\n",
		"ssend":      "0,barrier,,\n0,recv,1,\n1,ssend,0,\n2,send,0,\n",
		"issend":     "0,barrier,,\n0,recv,1,\n1,issend,0,0\n1,wait,,0\n2,send,0,\n",
	} {
		g := tracetest.Graph(t, head+calls+tail)
		places := placesInCausalOrder(t, g)
		_, end := g.OnRank(1)
		if needed, finalize := 1, end-1; places[finalize] < places[needed] {
			t.Errorf("%s: rank 1 finalizes before rank 0's %s", name, g.Vertex(needed).Function)
		}
	}
}

func compareCalls(a, b graph.Call) int { return cmp.Or(a.Rank-b.Rank, a.Event-b.Event) }

func TestDependenciesAreTheModels(t *testing.T) {
	sharedtest.Property(t, func(t *rapid.T) {
		run := tracetest.Random(t)
		g := run.Graph()
		for rank, events := range run.Events {
			for i, e := range events {
				want := map[graph.Call]bool{}
				for call, needs := range run.Needs {
					for _, needed := range needs {
						// The events of one call share their times.
						if run.Events[call.Rank][call.Event].Start == e.Start && run.Events[needed.Rank][needed.Event].Start != e.Start {
							want[needed] = true
						}
					}
				}
				got := slices.Compact(slices.SortedFunc(g.Dependencies(graph.Call{Rank: rank, Event: i}), compareCalls))
				if !slices.Equal(got, slices.SortedFunc(maps.Keys(want), compareCalls)) {
					t.Fatalf("event %d of rank %d, %+v, depends on %v, want %v", i, rank, e, got, want)
				}
			}
		}
	})
}

func TestLookupsAreTheReverseOfTheLists(t *testing.T) {
	sharedtest.Property(t, func(t *rapid.T) {
		run := tracetest.Random(t)
		g, edges := run.Graph(), run.Edges()
		for _, v := range slices.Concat(run.Vertices...) {
			if id, found := g.VertexAt(v.Rank, v.Call.Event); !found || id != v.ID {
				t.Fatalf("%v has vertex %d, want %d", v.Call, id, v.ID)
			}
			want := slices.DeleteFunc(slices.Clone(edges), func(e graph.Edge) bool { return e.From != v.ID })
			if got := g.AppendEdgesFrom(nil, v.ID); !slices.Equal(got, want) {
				t.Fatalf("vertex %d has the edges %v, want %v", v.ID, got, want)
			}
		}
		for rank, events := range run.Events {
			for i, e := range events {
				if _, found := g.VertexAt(rank, i); found && e.Kind == trace.Post {
					t.Fatalf("the post %+v has a vertex", e)
				}
			}
		}
		for _, members := range run.Collectives {
			id, _ := g.CollectiveID(members[0].ID)
			c, _ := g.Collective(id)
			if !slices.EqualFunc(c.Members, members, func(id int, v *tracetest.Vertex) bool { return id == v.ID }) {
				t.Fatalf("collective %d is %+v", id, c)
			}
		}
	})
}
