package analyze_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
	"github.com/tracecomp/tracecomp/mpi"
)

// action is one call of a drawn program.
type action struct {
	function  string
	peer, tag int
}

// script is each rank's calls. It never deadlocks if sends are buffered and no receive is a wildcard.
type script [][]action

// drawScript puts each receive somewhere after its send, in one order of all calls.
func drawScript(t *rapid.T, wildcards bool) script {
	s := make(script, rapid.IntRange(2, 4).Draw(t, "ranks"))
	type due struct {
		rank int
		action
	}
	var later []due
	rank := rapid.IntRange(0, len(s)-1)
	for range rapid.IntRange(1, 12).Draw(t, "steps") {
		switch kind := rapid.SampledFrom([]string{"send", "send", "isend", "receive", "receive", "wait", "bcast", "reduce", "barrier"}).Draw(t, "kind"); kind {
		case "send", "isend":
			from, to, tag := rank.Draw(t, "from"), rank.Draw(t, "to"), rapid.IntRange(0, 1).Draw(t, "tag")
			s[from] = append(s[from], action{kind, to, tag})
			if wildcards && rapid.Bool().Draw(t, "wildcard") {
				from = mpi.AnySource
			}
			later = append(later, due{to, action{rapid.SampledFrom([]string{"recv", "irecv"}).Draw(t, "receive"), from, tag}})
		case "receive":
			if len(later) > 0 {
				i := rapid.IntRange(0, len(later)-1).Draw(t, "which")
				s[later[i].rank] = append(s[later[i].rank], later[i].action)
				later = slices.Delete(later, i, i+1)
			}
		case "wait":
			who := rank.Draw(t, "who")
			s[who] = append(s[who], action{function: kind})
		default:
			// A root that is early can be held up by a receive that the others make first.
			root := rank.Draw(t, "root")
			s[root] = append(s[root], action{kind, root, 0})
			if kind == "bcast" && rapid.Bool().Draw(t, "crossed") {
				other := (root + 1) % len(s)
				s[root], s[other] = append(s[root], action{"send", other, 2}), append(s[other], action{"recv", root, 2})
			}
			for r := range s {
				if r != root {
					s[r] = append(s[r], action{kind, root, 0})
				}
			}
		}
	}
	for _, d := range later {
		s[d.rank] = append(s[d.rank], d.action)
	}
	return s
}

// play makes a rank's calls. If synchronous, each send waits for its receive, and each collective for all members.
func (s script) play(c *mpi.Comm, synchronous bool) {
	send, isend := mpi.Send[int], mpi.Isend[int]
	if synchronous {
		send, isend = mpi.Ssend[int], mpi.Issend[int]
	}
	var open []*mpi.Request
	for _, a := range s[c.Rank()] {
		data := []int{0}
		switch {
		case a.function == "send":
			send(c, data, a.peer, a.tag)
		case a.function == "isend":
			open = append(open, isend(c, data, a.peer, a.tag))
		case a.function == "recv":
			mpi.Recv(c, data, a.peer, a.tag)
		case a.function == "irecv":
			open = append(open, mpi.Irecv(c, data, a.peer, a.tag))
		case a.function == "wait":
			c.Waitall(open...)
			open = nil
		case a.function == "barrier" || synchronous:
			c.Barrier()
		case a.function == "bcast":
			mpi.Bcast(c, data, a.peer)
		default:
			mpi.Reduce(c, data, []int{0}, mpi.Max[int](), a.peer)
		}
	}
	c.Waitall(open...)
}

// run returns the graph of a run, and whether that finished.
func (s script) run(seed uint64, synchronous bool) (*graph.Graph, bool) {
	network := mpi.DefaultNetwork()
	network.Jitter *= 1000
	result, err := mpi.Run(context.Background(), mpi.Config{Ranks: len(s), Seed: seed, Network: network}, func(c *mpi.Comm) error {
		s.play(c, synchronous)
		return nil
	})
	return tracetest.Must(graph.Build(context.Background(), result.Trace)), err == nil
}

func warns(g *graph.Graph, kind graph.ProblemKind) bool {
	return slices.ContainsFunc(tracetest.Must(analyze.Check(context.Background(), g)).Warnings, func(p graph.Problem) bool { return p.Kind == kind })
}

func TestUnsafeBufferingIsADeadlockWithoutBuffers(t *testing.T) {
	seen := map[bool]int{}
	sharedtest.Property(t, func(t *rapid.T) {
		s := drawScript(t, false)
		g, finished := s.run(1, false)
		if !finished {
			t.Skip("the runtime's own collectives wait for more than they must")
		}
		strict, isSafe := s.run(1, true)
		if warns(g, graph.UnsafeBuffering) == isSafe || warns(g, graph.MessageRace) {
			t.Fatalf("%v finishes without buffers: %t; the warnings say otherwise", s, isSafe)
		}
		if verdict := tracetest.Must(analyze.Check(context.Background(), strict)).Verdict; (verdict == analyze.Deadlock) == isSafe {
			t.Fatalf("%v finishes without buffers: %t; the verdict is %s", s, isSafe, verdict)
		}
		seen[isSafe]++
	})
	if seen[true] == 0 || seen[false] == 0 {
		t.Errorf("the programs are not of both kinds: %v", seen)
	}
}

// sources lists whom each receive met, in an order that does not depend on the run.
func sources(g *graph.Graph) string {
	var met []string
	for v := range g.Len() {
		if r, event := g.Locate(v); g.Vertex(v).Kind.String() == "recv" {
			met = append(met, fmt.Sprint(r.Number(), r.Origin(event), g.Peer(v)))
		}
	}
	slices.Sort(met)
	return fmt.Sprint(met)
}

func TestARaceIsWarnedOfWheneverAnotherSeedMatchesDifferently(t *testing.T) {
	races := 0
	sharedtest.Property(t, func(t *rapid.T) {
		// Several programs a draw, since few have a race.
		for range 5 {
			s := drawScript(t, true)
			g, finished := s.run(0, false)
			differs := false
			for seed := uint64(1); seed < 8 && finished; seed++ {
				other, _ := s.run(seed, false)
				differs = differs || sources(other) != sources(g)
			}
			if differs {
				races++
			}
			if differs && !warns(g, graph.MessageRace) {
				t.Fatalf("%v has a race, and no warning", s)
			}
		}
	})
	if races == 0 {
		t.Error("no program had a race")
	}
}
