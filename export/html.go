package export

import (
	"context"
	"io"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/export/internal/report"
)

// HTML writes a report in one file that needs no server or network. It opens on the verdict, the profile's
// findings and the outline, and links them to a timeline, the graphs, the costs and the traffic.
// For a marked graph it covers both runs.
//
// Names are the paths of the run and, after it, of the other run of a comparison.
//
// A run of more than a million events keeps a summary, and every call only around its findings and
// problems. A form of the graph with more than 500,000 nodes or 4 million edges is left out.
func HTML[G Graph](ctx context.Context, w io.Writer, g G, names ...string) error {
	return report.Write(ctx, w, g, names)
}

// ComparisonHTML writes the report of two runs, and leads with how their profiles differ, as analyze.Compare finds it.
// Names are as for HTML. It fails with analyze.ErrNoTimes if either run has no profile.
func ComparisonHTML(ctx context.Context, w io.Writer, a, b *compress.Outlined, names ...string) error {
	return report.WriteComparison(ctx, w, a, b, names)
}

// PredictionHTML writes a page with a chart and a table of the forecasts that analyze.Predict made for the run of that name.
func PredictionHTML(w io.Writer, p *analyze.Prediction, name string) error {
	return report.WritePrediction(w, p, name)
}
