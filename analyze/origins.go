package analyze

import (
	"context"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/trace"
)

// Origin is a first difference that no other one can have caused.
type Origin struct {
	RankDifference
	Cause Cause `json:"cause"`
}

// Cause says why two runs part at an origin.
type Cause string

// The causes. More may be added.
const (
	WildcardRace   Cause = "wildcard_race"   // a receive or probe from any source met another sender
	CompletionRace Cause = "completion_race" // a wait for any request, or a poll, found something else ready
	ProbableRace   Cause = "probable_race"   // a receive has another source, in a format that does not record wildcards
	ProgramChange  Cause = "program_change"  // the program itself made another call
	RankEnded      Cause = "rank_ended"      // in one run the rank is absent, or its trace ends here
)

// Describe returns the cause in words.
func (c Cause) Describe() string {
	return map[Cause]string{
		WildcardRace:   "a wildcard race",
		CompletionRace: "a completion-order race",
		ProbableRace:   "probably a wildcard race; this format does not record wildcards",
		ProgramChange:  "a change in the program's own calls",
		RankEnded:      "one run's rank is absent or ends here",
	}[c]
}

func (d *Difference) findOrigins(ctx context.Context) ([]Origin, error) {
	origins := []Origin{}
	if len(d.Ranks) == 0 {
		return origins, nil
	}
	var reached [2]map[int]int
	err := pool.Each(ctx, len(reached), func(i int) error {
		reached[i] = spread(d.runs[i], d.Ranks)
		return nil
	})
	// Two races can each precede the other, one in each run. Then being first in one run must do.
	for needed := 2; err == nil && len(origins) == 0 && needed >= 0; needed-- {
		for _, first := range d.Ranks {
			free := 0
			for _, at := range reached {
				if index, found := at[first.Rank]; !found || index > first.index {
					free++
				}
			}
			if free >= needed {
				origins = append(origins, Origin{first, d.causeOf(first)})
			}
		}
	}
	return origins, err
}

func (d *Difference) causeOf(first RankDifference) Cause {
	if first.A == nil || first.B == nil {
		return RankEnded
	}
	a, b := opennessOf(d.runs[0], first.A), opennessOf(d.runs[1], first.B)
	alike := first.A.Kind == trace.Recv && first.B.Kind == trace.Recv && first.A.Function == first.B.Function
	switch {
	case alike && (a.wildcard && b.wildcard || (a.wildcard || b.wildcard) && (a.silent || b.silent)):
		return WildcardRace
	case alike && a.chooses, a.polled || b.polled:
		return CompletionRace
	case alike && (a.silent && b.silent):
		return ProbableRace
	}
	return ProgramChange
}

// openness is what a receive left to timing.
type openness struct {
	wildcard, chooses, polled bool
	silent                    bool // the format would not show a wildcard
}

func opennessOf(g *graph.Graph, s *Step) (o openness) {
	if s.Kind != trace.Recv {
		return o
	}
	r, i := g.Locate(s.Vertex)
	f := r.Function(i)
	o.chooses, o.polled = f.Chooses, f.Class == trace.ClassComplete && f.NonBlocking
	o.silent = g.Trace().IsGraph() || g.Trace().HidesWildcards() || r.Origin(i) < 0
	isOpen := func(event int) bool {
		e := r.Event(event)
		return e.Wildcard&trace.WildSource != 0 || e.Peer == trace.AnyPeer
	}
	post := max(r.Origin(i), 0)
	o.wildcard = isOpen(i) || isOpen(post)
	// A probe just before the post chose the source.
	for probe := post - 1; probe >= 0 && r.Kind(probe) == trace.Local && !o.wildcard; probe-- {
		if f := r.Function(probe); f.Class == trace.ClassProbe {
			o.wildcard, o.polled = isOpen(probe), o.polled || f.NonBlocking
			break
		}
	}
	return o
}
