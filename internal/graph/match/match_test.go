package match_test

import (
	"slices"
	"sync/atomic"
	"testing"

	"github.com/tracecomp/tracecomp/internal/graph/match"
	"github.com/tracecomp/tracecomp/internal/run/stream"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
	"github.com/tracecomp/tracecomp/trace"
)

// counter is a Sink that counts.
type counter struct{ pairs, others atomic.Int64 }

func (c *counter) Pair(_, _ int, _, _ *stream.Op) { c.pairs.Add(1) }
func (c *counter) Loose(int, *stream.Op, bool)    { c.others.Add(1) }
func (c *counter) Pending(int, *stream.Op)        { c.others.Add(1) }
func (c *counter) Join(int, *stream.Op, int)      {}
func (c *counter) EndRound()                      {}

// mostWaiting repeats each rank's events, of which each send has a receive, and matches them.
func mostWaiting(t *testing.T, step [][]trace.Event, passes int) int {
	t.Helper()
	var events [][]trace.Event
	sends := 0
	for _, own := range step {
		events = append(events, slices.Repeat(own, passes))
		sends += passes * len(slices.DeleteFunc(slices.Clone(own), func(e trace.Event) bool { return e.Function != "send" }))
	}
	run := tracetest.Must(tracetest.Build(trace.Selection{}, events))
	var ranks []match.Rank
	for _, r := range run.Ranks() {
		ranks = append(ranks, match.Rank{Number: r.Number(), Source: stream.NewResolver(r, stream.CommIndex(run))})
	}
	var sink counter
	result := tracetest.Must(match.Match(t.Context(), ranks, &sink, 0))
	if sink.pairs.Load() != int64(sends) || sink.others.Load() != 0 {
		t.Fatalf("%d pairs and %d loose ends, want %d and 0", sink.pairs.Load(), sink.others.Load(), sends)
	}
	return result.MostWaiting
}

func TestWhatWaitsDoesNotGrowWithTheRun(t *testing.T) {
	sharedtest.Long(t)
	send := func(dest int) trace.Event { return trace.Event{Function: "send", Peer: dest} }
	recv := func(source int) trace.Event { return trace.Event{Function: "recv", Peer: source} }
	idle := trace.Event{Function: "MPI_Comm_rank"}
	for name, step := range map[string][][]trace.Event{
		"a ring":          {{send(1), recv(2)}, {send(2), recv(0)}, {send(0), recv(1)}},
		"a busy receiver": {{recv(1), recv(2), idle, idle}, {send(0)}, {send(0)}},
		"a busy sender":   {{send(1), send(2), idle, idle}, {recv(0)}, {recv(0)}},
	} {
		short, long := mostWaiting(t, step, 40_000), mostWaiting(t, step, 200_000)
		if long > 2*short {
			t.Errorf("%s: up to %d operations wait, and %d in a run of five times the length", name, short, long)
		}
	}
}
