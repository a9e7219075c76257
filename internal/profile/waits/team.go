package waits

import (
	"context"
	"slices"

	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/partition"
	"github.com/tracecomp/tracecomp/internal/segment"
	"github.com/tracecomp/tracecomp/trace"
)

// Stretch is one process's part of a run's time, on all ranks. Waits reach from rank to rank, but not from one stretch to the next.
type Stretch struct {
	*segment.Division
	// Walked is nil if the process has no part.
	Walked *segment.Walked
	// Basis is that of the whole run. It is nil if the run has no clocks.
	Basis *Basis
}

// SurveyInTeam divides a run's time among a team. Each process gives the graph of its partition.
// From the first cut that turns out to be wrong, one process takes all the rest.
func SurveyInTeam(ctx context.Context, g *graphdata.Graph) (*Stretch, error) {
	team := g.Remote().Team
	division, err := segment.Divide(ctx, g.Trace(), team)
	if err != nil {
		return nil, err
	}
	for {
		s := &Stretch{Division: division}
		survey := NewSurvey(len(g.Run().Ranks), partition.Sum(team, g.Trace().Len()), team)
		if err := s.walk(ctx, g, survey); err != nil {
			return nil, err
		}
		if wrong := slices.Index(partition.Gather(team, s.Walked != nil && s.Walked.ReachesOn), true); wrong >= 0 {
			division.EndWith(wrong)
			continue
		}
		if g.Run().Times {
			s.Basis, err = survey.Finish(ctx, s.Walked.Revisit)
		}
		return s, err
	}
}

func (s *Stretch) walk(ctx context.Context, g *graphdata.Graph, survey *Survey) error {
	remote, team := g.Remote(), g.Remote().Team
	t, err := remote.Transpose(ctx, s.Span)
	if err != nil || team.Index >= s.Stretches() {
		return err
	}
	v := segment.Visitor{Build: func(ctx context.Context, t *trace.Trace) (*graphdata.Graph, error) {
		return graphdata.Build(ctx, t, remote.Options)
	}}
	if g.Run().Times {
		v.Visit = func(ctx context.Context, part *graphdata.Graph, _ bool) error { return survey.Add(ctx, part) }
	}
	own := segment.Stretch{Trace: t, Resumes: team.Index > 0, GoesOn: team.Index < s.Stretches()-1}
	s.Walked, err = own.Walk(ctx, segment.UsualEvents(t), v)
	return err
}
