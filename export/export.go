// Package export writes graphs as GraphML, DOT and JSON, and reports as HTML.
//
// Each of the three formats is a stream that is formatted in parallel, and its bytes do not
// depend on the number of jobs. Package export/render draws pictures.
//
// # Sections
//
// A GraphML, DOT or JSON file has four sections: the head, the nodes, the edges and the tail.
// If the writer also has a method
//
//	EndSection()
//
// it is called three times: after the last byte of the head, of the nodes and of the edges, even
// if the section is empty. The text between the two lists of a JSON file counts with the nodes.
// Distributed compression uses this to put each process's nodes and edges at their place in one file.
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
