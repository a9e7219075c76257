// Package report writes the HTML report: one file, whose sources are those in the folder page.
package report

import (
	"context"
	"embed"
	"fmt"
	"html/template"
	"io"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/words"
)

//go:embed page
var sources embed.FS

// report is what the page shows.
type report struct {
	Names      [2]string // of the run, and of the other in a comparison
	Format     string
	Partial    bool
	Stats      *analyze.Stats
	Total      analyze.FunctionStats
	Check      *analyze.Report
	Difference *analyze.Difference
	Views      []view
	Traffic    traffic

	execution *graph.Graph
	condensed *compress.Graph
	folded    *compress.Folded
	marked    *analyze.Marked
	outline   *compress.Outlined
}

// Write reports on one of the types of export.Graph.
func Write(ctx context.Context, w io.Writer, g any, names []string) error {
	r := &report{Names: [2]string{"MPI run", "another run"}}
	copy(r.Names[:], names)
	if err := r.gather(ctx, g); err != nil {
		return err
	}
	if err := r.drawViews(ctx, g); err != nil {
		return err
	}
	page, err := template.New("report.html").Funcs(helpers).ParseFS(sources, "page/report.html")
	if err != nil {
		return err
	}
	return page.Execute(w, r)
}

// gather works out the forms of the graph that were not given, and the analyses.
func (r *report) gather(ctx context.Context, g any) (err error) {
	switch g := g.(type) {
	case *graph.Graph:
		r.condensed, err = compress.Collapse(ctx, g)
	case *compress.Graph:
		r.condensed = g
	case *compress.Folded:
		r.condensed, r.folded = g.Condensed(), g
	case *compress.Outlined:
		r.outline = g
		r.condensed, err = compress.Collapse(ctx, g.Execution())
	case *analyze.Marked:
		r.condensed, r.marked, r.Difference = g.Condensed(), g, g.Difference()
	}
	if err == nil && r.folded == nil {
		r.folded, err = compress.Fold(ctx, r.condensed)
	}
	if err != nil {
		return err
	}
	r.execution = r.condensed.Execution()
	if r.Stats, err = analyze.Summarize(ctx, r.condensed); err != nil {
		return err
	}
	r.Format, r.Partial, r.Traffic, r.Total = r.execution.Trace().Format(), r.execution.Trace().Partial(), binTraffic(r.Stats), r.Stats.Total()
	r.Check, err = analyze.Check(ctx, r.execution)
	return err
}

// mostListed of each list are shown.
const mostListed = 200

var helpers = template.FuncMap{
	"number":   words.Number[int],
	"count":    words.Count[int],
	"bytes":    words.Bytes,
	"duration": words.Duration,
	"percent":  func(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) },
	"shorten":  func(text string) string { return words.Shorten(text, 300) },
	"listed":   func(length int) int { return min(length, mostListed) },
	"unlisted": func(length int) int { return max(0, length-mostListed) },
	"share": func(f, total analyze.FunctionStats) float64 {
		if total.Time > 0 {
			return float64(f.Time) / float64(total.Time)
		}
		return float64(f.Calls) / float64(total.Calls)
	},
	"script": func(name string) (template.JS, error) {
		text, err := sources.ReadFile("page/" + name)
		return template.JS(text), err
	},
	"style": func(name string) (template.CSS, error) {
		text, err := sources.ReadFile("page/" + name)
		return template.CSS(text), err
	},
}
