// Package misuse finds the calls that break MPI's rules although they match: by their
// sizes, types and operators, their requests and epochs, or the errors that they returned.
package misuse

import (
	"context"
	"slices"

	"github.com/tracecomp/tracecomp/internal/check/diagnose"
	"github.com/tracecomp/tracecomp/internal/check/hang"
	"github.com/tracecomp/tracecomp/internal/engine"
	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/trace"
)

// finder gathers the problems of one rank, or those between ranks.
type finder struct {
	diagnose.List
	graph *graphdata.Graph
	trace *trace.Trace
	// pairsAreSure is false if the tracer or the reader may have paired the wrong ends.
	pairsAreSure bool
	// hasAllCalls is false if the tracer leaves some out.
	hasAllCalls bool
	hasWindows  bool
	// endsEarly means that the trace has the run's end, at which some rank has not returned from MPI_Finalize.
	endsEarly bool
	// hasUnmatchedCollectives means that matching has already found members that disagree.
	hasUnmatchedCollectives bool
}

// Find returns the problems, and the leaks among them. underWay are the messages whose receives never completed.
// It fails only if ctx ends.
func Find(ctx context.Context, g *graphdata.Graph, underWay []hang.Pair) ([]diagnose.Problem, error) {
	t := g.Trace()
	blank := finder{graph: g, trace: t, hasAllCalls: !diagnose.HasNote(t, trace.NoteOmitted)}
	hasProblem := func(kind string) bool {
		return slices.ContainsFunc(g.Problems(), func(p diagnose.Problem) bool { return p.Kind == kind })
	}
	blank.pairsAreSure = blank.hasAllCalls && !hasProblem(diagnose.UncertainMatch)
	blank.hasUnmatchedCollectives = hasProblem(diagnose.CollectiveMismatch)
	blank.hasWindows = slices.ContainsFunc(t.Comms(), func(c trace.Comm) bool { return c.Object == trace.ObjectWindow })
	blank.endsEarly = !t.Partial() && (hasProblem(diagnose.Truncated) && !diagnose.HasNote(t, trace.NoteRunning) ||
		slices.ContainsFunc(t.Ranks(), func(r *trace.Rank) bool { return r.HasStatus(trace.Blocked) }))
	between := []func(*finder){
		(*finder).checkCollectives,
		(*finder).checkJointCalls,
		func(f *finder) { f.checkUnderWay(underWay) },
	}
	ranks, tags := slices.Repeat([]finder{blank}, len(t.Ranks())), make([]largeTags, len(t.Ranks()))
	err := engine.Walk(ctx, g, func(_ *struct{}, p engine.Piece) { ranks[p.Rank].checkReceives(p) })
	if err != nil {
		return nil, err
	}
	found := make([][]diagnose.Problem, len(between)+len(ranks))
	err = pool.Each(ctx, len(found), func(i int) error {
		if rank := i - len(between); rank >= 0 {
			f, r := &ranks[rank], t.Ranks()[rank]
			f.checkRank(r)
			found[i], tags[rank] = append(f.Problems(), f.notedLeaks(r)...), findLargeTags(r)
			return nil
		}
		f := blank
		between[i](&f)
		found[i] = f.Problems()
		return nil
	})
	if err == nil {
		err = blank.checkReadySends(ctx)
	}
	return append(diagnose.MergeBySite(append(slices.Concat(found...), blank.Problems()...)), tagProblems(tags)...), err
}

func (f *finder) checkRank(r *trace.Rank) {
	f.checkAccesses(r)
	f.checkErrors(r)
	if !f.hasAllCalls {
		return
	}
	f.checkEpochs(r)
	if diagnose.IsWhole(f.trace, r) {
		f.checkRequests(r)
		f.checkLeaks(r)
	}
}
