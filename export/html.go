package export

import (
	"context"
	"io"

	"github.com/tracecomp/tracecomp/export/internal/report"
)

// HTML writes a report in one file that needs no server or network: the
// summary, the graph as lanes, the traffic, the functions and the problems.
// Names say what to call the run and, after it, the other run of a comparison.
//
// A graph of more than 5,000 nodes opens folded, and a form of it with more
// than 500,000 nodes or 4 million edges is left out.
func HTML[G Graph](ctx context.Context, w io.Writer, g G, names ...string) error {
	return report.Write(ctx, w, g, names)
}
