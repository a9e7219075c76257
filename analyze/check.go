package analyze

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/check/diagnose"
	"github.com/tracecomp/tracecomp/internal/check/hang"
	"github.com/tracecomp/tracecomp/internal/check/hazard"
	"github.com/tracecomp/tracecomp/internal/check/misuse"
	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/profile/waits"
	"github.com/tracecomp/tracecomp/internal/text/words"
	"github.com/tracecomp/tracecomp/trace"
)

// Report is what is wrong with a run.
type Report struct {
	// Problems lists the causes first, and then those that only follow from them.
	// Many problems with the same cause are merged into one, whose Count says how many.
	Problems []graph.Problem `json:"problems"`
	// Remarks are worth knowing and no fault of the run: what the tracer left out, unknown functions, and clocks that disagree.
	Remarks []string `json:"remarks"`
	// Verdict says how the run ended, and Summary says in one sentence what happened.
	Verdict Verdict `json:"verdict"`
	Summary string  `json:"summary"`
	// Warnings are what was legal or lucky in this run.
	Warnings []graph.Problem `json:"warnings"`
	// Blocked are the calls that never returned, by rank.
	Blocked []BlockedCall `json:"blocked"`
	// Ignored says what each of the Ignore rules left out, in their order.
	Ignored []Ignored `json:"ignored,omitempty"`
	// Cycles are the calls of each wait cycle. Each waits for the next, and the last for the first. They are not in the JSON.
	Cycles [][]graph.Call `json:"-"`
}

// BlockedCall is a call that never returned.
type BlockedCall struct {
	Rank int `json:"rank"`
	// Event counts the rank's events in the whole run, from 0.
	Event    int    `json:"event"`
	Function string `json:"function"`
	Site     string `json:"site,omitempty"`
	// Source and Callers are as in a graph.Problem.
	Source  string   `json:"source,omitempty"`
	Callers []string `json:"callers,omitempty"`
	// WaitsFor is words such as "a message from rank 0 with tag 8". It is empty if the trace does not say.
	WaitsFor string `json:"waits_for"`
	// Awaited is the first of the ranks that it waits for, or -1. It is not in the JSON.
	Awaited int `json:"-"`
	// Since is the call's entry on its rank's clock. Lasted is the time from there until
	// the job was stopped, or if the trace does not say that, until the last event of any rank.
	Since  time.Duration `json:"since_ns"`
	Lasted time.Duration `json:"lasted_ns"`
	// Deadlocked means that the call can never return, and InCycle that it is in one of the report's wait cycles.
	Deadlocked bool `json:"deadlocked"`
	InCycle    bool `json:"in_cycle"`
}

// Count returns the number of problems, with each that a Problem stands for, and without those that only follow from others.
func (r *Report) Count() (total int) {
	for _, p := range r.Problems {
		if !p.Follows {
			total += p.Count
		}
	}
	return total
}

// Check finds every kind of graph.ProblemKind, and leaves out what it is to ignore. It fails only if ctx ends.
func Check(ctx context.Context, execution *graph.Graph, ignore ...Ignore) (*Report, error) {
	g, t := graphdata.Of(execution), execution.Trace()
	h, err := hang.Examine(ctx, g)
	if err != nil {
		return nil, err
	}
	var (
		cycles, misuses, races []diagnose.Problem
		remark                 string
	)
	err = pool.All(ctx,
		func() (err error) { cycles, err = hazard.FindCycles(ctx, g); return err },
		func() (err error) { misuses, err = misuse.Find(ctx, g, h.Pairs); return err },
		func() (err error) { races, remark, err = hazard.FindRaces(ctx, g); return err },
	)
	if err != nil {
		return nil, err
	}
	found, ignored := applyIgnore(t, ignore, slices.Concat(cycles, misuses, races, g.Problems()))
	j := judge(t, h, found)
	if err := j.traceBack(ctx, t); err != nil {
		return nil, err
	}
	r := newReport(g, h, j)
	r.Ignored = ignored
	if remark != "" {
		r.Remarks = append(r.Remarks, remark)
	}
	if skewed := g.Backward(); skewed.Count > 0 && waits.HasClocks(t) {
		r.Remarks = append(r.Remarks, describeSkew(skewed))
	}
	return r, nil
}

// CheckTrace is Check for the graph of a trace.
func CheckTrace(ctx context.Context, t *trace.Trace, ignore ...Ignore) (*Report, error) {
	g, err := graph.Build(ctx, t)
	if err != nil {
		return nil, err
	}
	return Check(ctx, g, ignore...)
}

// Survey is the quick part of Check. It finds what did not match, what is missing and what hangs, and gives no warnings.
func Survey(ctx context.Context, execution *graph.Graph) (*Report, error) {
	g := graphdata.Of(execution)
	h, err := hang.Examine(ctx, g)
	if err != nil {
		return nil, err
	}
	return newReport(g, h, judge(g.Trace(), h, slices.Clone(g.Problems()))), nil
}

func newReport(g *graphdata.Graph, h *hang.Hang, j *judgement) *Report {
	t := g.Trace()
	r := &Report{
		Verdict: j.verdict, Summary: j.summary(), Remarks: diagnose.Remarks(t), Blocked: listBlocked(t, h),
		Problems: append(publish(t, j.causes, false), publish(t, j.effects, true)...), Warnings: publish(t, j.warnings, false),
		Cycles: cyclesOf(slices.Concat(j.causes, j.effects)),
	}
	if len(j.threadRaces) > 0 {
		r.Remarks = append(r.Remarks, j.tell(j.threadRaces[0])+"; so sizes and types are not compared")
	}
	if names := unknownFunctions(t); names != "" {
		r.Remarks = append(r.Remarks, "not an MPI function that tracecomp knows, so each call is a node of its own: "+names)
	}
	if g.SizesOverflow() {
		r.Remarks = append(r.Remarks, "the sizes add up to more than 2^63 bytes, so some are probably wrong; totals stop at that limit")
	}
	return r
}

func publish(t *trace.Trace, problems []diagnose.Problem, follows bool) []graph.Problem {
	public := make([]graph.Problem, len(problems))
	for i, p := range problems {
		public[i] = graph.Problem{
			Kind: graph.ProblemKind(p.Kind), Rank: p.Rank, Event: p.Event, Site: p.Site, Source: t.SiteText(p.Site), Callers: t.Callers(p.Site),
			Message: p.Message, Cause: p.Name, Count: p.Count, WaitsFor: p.WaitsFor.String(), Follows: follows,
		}
		if p.Ranks.Len() > 1 {
			public[i].Ranks = p.Ranks.String()
		}
	}
	return public
}

func cyclesOf(problems []diagnose.Problem) (cycles [][]graph.Call) {
	for _, p := range problems {
		for _, calls := range p.Cycles {
			cycle := make([]graph.Call, len(calls))
			for i, c := range calls {
				cycle[i] = graph.Call{Rank: c.Rank.Number(), Event: max(c.Event, 0)}
			}
			cycles = append(cycles, cycle)
		}
	}
	return cycles
}

func listBlocked(t *trace.Trace, h *hang.Hang) []BlockedCall {
	calls := make([]BlockedCall, len(h.Calls))
	if len(calls) == 0 {
		return calls
	}
	end := endOf(t)
	for i, c := range h.Calls {
		since, _ := c.Rank.Times(c.Event)
		calls[i] = BlockedCall{
			Rank: c.Rank.Number(), Event: c.Rank.Position(c.Event), Function: c.Function().Name, Site: c.Rank.Site(c.Event),
			WaitsFor: h.Awaited(c), Awaited: c.AwaitedRank(),
			Since: since, Lasted: max(end-since, 0), Deadlocked: c.Deadlocked, InCycle: c.InCycle,
		}
		calls[i].Source, calls[i].Callers = t.SiteText(calls[i].Site), t.Callers(calls[i].Site)
	}
	return calls
}

// endOf returns when the job was stopped, or else the time of the last event.
func endOf(t *trace.Trace) time.Duration {
	end, _ := t.Ended()
	for _, r := range t.Ranks() {
		if r.Len() > 0 {
			_, last := r.Times(r.Len() - 1)
			end = max(end, last)
		}
	}
	return end
}

// unknownFunctions lists names that may be typing mistakes.
func unknownFunctions(t *trace.Trace) string {
	var names []string
	for _, f := range t.Functions() {
		if f.Class == trace.ClassUnknown {
			names = append(names, f.Name)
		}
	}
	return words.Shorten(strings.Join(names, ", "), 200)
}
