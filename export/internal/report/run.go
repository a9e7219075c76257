package report

import (
	"context"
	"errors"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/export/internal/timeline"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/trace"
)

// run is what the page shows of one run.
type run struct {
	Name string
	// Letter is "A" or "B" in a comparison. Key is "B" for the second run, and ends its IDs and its keys in the address.
	Letter, Key string
	Trace       *trace.Trace
	Stats       *analyze.Stats
	Check       *analyze.Report
	// Profile is nil if the run has no times.
	Profile *analyze.Performance
	// Effects are the problems that only follow from the others.
	Problems, Effects, Warnings []problem
	Stuck                       []stuckCall
	Findings                    []finding
	Outline                     *outlineTable
	// Data is for the scripts, and Parts are what they unpack when they need it.
	Data  data
	Parts map[string][]byte

	asked     any
	execution *graph.Graph
	// The condensed and the folded graph may be nil, if they are too large to be drawn.
	condensed *compress.Graph
	folded    *compress.Folded
	marked    *analyze.Marked
	outlined  *compress.Outlined
	timeline  *timeline.Run
	places    numbering[place]
	sampled   sampled
	// totals are by the name of their set.
	totals map[string]totals
	notes  []note
	// anchors are the calls around which a long run's timeline keeps every call.
	anchors []graph.Call
}

func newRun(index, runs int, names []string) *run {
	r := &run{Name: []string{"MPI run", "another run"}[index], Key: []string{"", "B"}[index], Parts: map[string][]byte{}, totals: map[string]totals{}}
	if index < len(names) {
		r.Name = names[index]
	}
	if runs > 1 {
		r.Letter = []string{"A", "B"}[index]
	}
	return r
}

// Title returns the name or, if that is a long path, its end.
func (r *run) Title() string {
	const longest = 32
	title := r.Name
	for utf8.RuneCountInString(title) > longest {
		_, rest, _ := strings.Cut(strings.TrimPrefix(title, "…/"), "/")
		if rest == "" {
			break
		}
		title = "…/" + rest
	}
	return title
}

// analyse works out all that the lists and tables say.
func (r *run) analyse(ctx context.Context, g any) (err error) {
	r.take(g)
	r.Trace = r.execution.Trace()
	if r.outlined == nil {
		if r.outlined, err = compress.Outline(ctx, r.execution); err != nil {
			return err
		}
	}
	r.timeline = timeline.Of(r.execution, store.Of(r.outlined).Waits)
	if r.Stats, err = analyze.StatsOf(ctx, r.execution); err != nil {
		return err
	}
	if err := r.completeForms(ctx); err != nil {
		return err
	}
	if r.Check, err = analyze.Check(ctx, r.execution); err != nil {
		return err
	}
	r.Profile, err = analyze.ProfileOf(ctx, r.outlined)
	if err != nil && !errors.Is(err, analyze.ErrNoTimes) {
		return err
	}
	if err := r.readSamples(ctx); err != nil {
		return err
	}
	r.listProblems()
	r.listFindings()
	r.Outline = r.tabulateOutline()
	return nil
}

// take keeps the forms of the graph that were given.
func (r *run) take(g any) {
	r.asked = g
	switch g := g.(type) {
	case *graph.Graph:
		r.execution = g
	case *compress.Graph:
		r.execution, r.condensed = g.Execution(), g
	case *compress.Folded:
		r.execution, r.condensed, r.folded = g.Condensed().Execution(), g.Condensed(), g
	case *compress.Outlined:
		r.execution, r.outlined = g.Execution(), g
	case *analyze.Marked:
		r.execution, r.condensed, r.marked = g.Condensed().Execution(), g.Condensed(), g
	}
}

// completeForms works out the condensed and folded graphs, unless even the smaller is too large to be drawn.
func (r *run) completeForms(ctx context.Context) (err error) {
	if r.folded != nil || r.Stats.FoldedNodes > mostNodes {
		return nil
	}
	if r.condensed == nil {
		if r.condensed, err = compress.Collapse(ctx, r.execution); err != nil {
			return err
		}
	}
	r.folded, err = compress.Fold(ctx, r.condensed)
	return err
}

// AllTime returns the time of all ranks together, of which the tables give shares.
func (r *run) AllTime() (all time.Duration) {
	for _, rank := range r.Profile.PerRank {
		all += rank.Work + rank.InMPI
	}
	return all
}
