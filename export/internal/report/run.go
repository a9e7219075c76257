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
	condensed *compress.Graph
	folded    *compress.Folded
	marked    *analyze.Marked
	outlined  *compress.Outlined
	timeline  *timeline.Run
	places    places
	notes     []note
	// anchors are the calls around which a long run's timeline keeps every call.
	anchors []graph.Call
}

func newRun(index, runs int, names []string) *run {
	r := &run{Name: []string{"MPI run", "another run"}[index], Key: []string{"", "B"}[index], Parts: map[string][]byte{}}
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
	if err := r.completeForms(ctx, g); err != nil {
		return err
	}
	r.Trace = r.execution.Trace()
	// The timeline comes first. It holds on to the waits, which the outline and the profile then share.
	if r.timeline, err = timeline.Of(ctx, r.execution); err != nil {
		return err
	}
	if r.outlined == nil {
		if r.outlined, err = compress.Outline(ctx, r.execution); err != nil {
			return err
		}
	}
	if r.Stats, err = analyze.Summarize(ctx, r.condensed); err != nil {
		return err
	}
	if r.Check, err = analyze.Check(ctx, r.execution); err != nil {
		return err
	}
	r.Profile, err = analyze.Profile(ctx, r.execution)
	if err != nil && !errors.Is(err, analyze.ErrNoTimes) {
		return err
	}
	r.listProblems()
	r.listFindings()
	r.Outline = r.tabulateOutline()
	return nil
}

// completeForms works out the condensed and folded graphs, unless they were given.
func (r *run) completeForms(ctx context.Context, g any) (err error) {
	r.asked = g
	switch g := g.(type) {
	case *graph.Graph:
		r.condensed, err = compress.Collapse(ctx, g)
	case *compress.Graph:
		r.condensed = g
	case *compress.Folded:
		r.condensed, r.folded = g.Condensed(), g
	case *compress.Outlined:
		if g.Execution().Len() < g.Sum(0, g.Len()).Vertices {
			return errors.New("a report shows the whole run, so it needs the result of Outline and not of OutlineTrace")
		}
		r.outlined = g
		r.condensed, err = compress.Collapse(ctx, g.Execution())
	case *analyze.Marked:
		r.condensed, r.marked = g.Condensed(), g
	}
	if err != nil {
		return err
	}
	r.execution = r.condensed.Execution()
	if r.folded == nil {
		r.folded, err = compress.Fold(ctx, r.condensed)
	}
	return err
}

// AllTime returns the time of all ranks together, of which the tables give shares.
func (r *run) AllTime() (all time.Duration) {
	for _, rank := range r.Profile.PerRank {
		all += rank.Work + rank.InMPI
	}
	return all
}
