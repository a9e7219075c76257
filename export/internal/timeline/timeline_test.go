package timeline_test

import (
	"math"
	"slices"
	"testing"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/export/internal/timeline"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/profile/waits"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
)

func lammps(t *testing.T) (*graph.Graph, *timeline.Run) {
	g := tracetest.Open(t, sharedtest.Path(t, "traces/recorded/lammps-melt-8.tcz"))
	return g, timeline.Of(g, tracetest.Must(waits.Measure(t.Context(), graphdata.Of(g))))
}

func TestAStretchHoldsEveryCallAndTheOtherEndsOfItsMessages(t *testing.T) {
	const room = 4000
	g, run := lammps(t)
	anchor, pin := graph.Call{Rank: 3, Event: 1500}, graph.Call{Rank: 5, Event: 9000}
	held := run.Hold(room, []graph.Call{anchor}, []graph.Call{pin})
	if len(held.Stretches) != 2 || len(held.Events) < room/2 || len(held.Events) > room*5/4 || held.IndexOf(pin) < 0 {
		t.Fatalf("%d events in %v, and the pin at %d", len(held.Events), held.Stretches, held.IndexOf(pin))
	}
	inStretch := func(c graph.Call) bool {
		start, _ := g.Trace().Rank(c.Rank).Times(c.Event)
		return slices.ContainsFunc(held.Stretches, func(s timeline.Stretch) bool { return s.From <= start && start <= s.Until })
	}
	if !inStretch(anchor) || inStretch(pin) {
		t.Errorf("the stretches are %v", held.Stretches)
	}
	for m := range g.Messages() {
		send, receive := graph.Call{Rank: m.Source, Event: g.EventIndex(m.Send)}, graph.Call{Rank: m.Dest, Event: g.EventIndex(m.Recv)}
		if (inStretch(send) || inStretch(receive)) && min(held.IndexOf(send), held.IndexOf(receive)) < 0 {
			t.Fatalf("the message from %v to %v is not held", send, receive)
		}
	}
}

func TestTheSummaryAddsUpToTheProfilesWaits(t *testing.T) {
	g, run := lammps(t)
	summary, ranks := tracetest.Must(run.Summary(t.Context())), tracetest.Must(analyze.Profile(t.Context(), g)).PerRank
	fullBin := float64(slices.Max(summary))
	for row, rank := range ranks {
		var share float64
		for _, bin := range summary[row*len(summary)/len(ranks):][:run.Bins()] {
			share += float64(bin) / fullBin / float64(run.Bins())
		}
		if want := rank.Wait.Seconds() / (run.End - run.Start).Seconds(); math.Abs(share-want) > 0.002 {
			t.Errorf("rank %d waits for %.4f of the summary, and %.4f of the run", rank.Rank, share, want)
		}
	}
}
