package compress

import (
	"context"
	"slices"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/partition"
	"github.com/tracecomp/tracecomp/internal/profile/waits"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/internal/segment"
)

// outlineInTeam is Outline for a partition. The first process gets the outline of the whole run.
//
// The steps are found on each process's own ranks. Waits reach from rank to rank, but not across a
// meeting. So for the totals each process takes a stretch of the run's time, on all ranks.
func outlineInTeam(ctx context.Context, g *graph.Graph) (*Outlined, error) {
	b, own := newOutliner(g.Trace()), (*graphdata.Graph)(g)
	if err := b.addTraffic(ctx, g); err != nil {
		return nil, err
	}
	if err := b.findSteps(ctx, g); err != nil {
		return nil, err
	}
	s, err := waits.SurveyInTeam(ctx, own)
	if err != nil {
		return nil, err
	}
	if err := b.transposeSteps(own, s); err != nil {
		return nil, err
	}
	b.tallies.ranks = make([]rankTally, len(own.Run().Ranks))
	if err := s.Walked.Revisit(ctx, func(ctx context.Context, part segment.Segment) error { return b.addSegment(ctx, part, s.Basis) }); err != nil {
		return nil, err
	}
	return b.finish(ctx, g, nil)
}

// transposeSteps exchanges the steps of this process's ranks for those of its stretch.
func (b *outliner) transposeSteps(g *graphdata.Graph, s *waits.Stretch) error {
	type piece struct {
		First int
		Steps []int32
	}
	byProcess := make([][]piece, g.Remote().Team.Size)
	give := func(to int) (pieces []piece, err error) {
		pieces = make([]piece, len(b.run.Ranks()))
		for i := 0; i < len(pieces) && err == nil; i++ {
			pieces[i].First = s.Span(to, i).First
			pieces[i].Steps, err = b.stepsOf(i, s.Span(to, i))
		}
		return pieces, err
	}
	err := partition.Swap(g.Remote().Team, give, func(from int, pieces []piece) error {
		byProcess[from] = pieces
		return nil
	})
	pieces := slices.Concat(byProcess...)
	b.stepsOf = func(rank int, span store.Span) ([]int32, error) {
		p := pieces[rank]
		return p.Steps[span.First-p.First : span.End-p.First], nil
	}
	return err
}

// collect gives the first process of a team the totals of all.
func (b *outliner) collect(team *partition.Team) {
	type totals struct {
		Tallied tallied
		Ranks   []rankTally
		Costs   []stepCosts
	}
	sum := b.tallies.sum()
	partition.Collect(team, totals{sum.totals(), b.tallies.ranks, b.costs}, func(other totals) {
		sum.merge(other.Tallied)
		for i := range other.Ranks {
			b.tallies.ranks[i].merge(&other.Ranks[i])
		}
		for id, c := range other.Costs {
			b.costs[id].add(c)
		}
	})
}
