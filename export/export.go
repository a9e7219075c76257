// Package export writes graphs as GraphML, DOT and JSON, and reports as HTML.
//
// Each of the three formats is a stream that is formatted in parallel, and its bytes do not
// depend on the number of jobs. Package export/render draws pictures.
package export

import (
	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/graph"
)

// Graph is any graph that can be exported: execution, condensed, folded, condensed with differences marked, or an outline.
type Graph interface {
	*graph.Graph | *compress.Graph | *compress.Folded | *analyze.Marked | *compress.Outlined
}
