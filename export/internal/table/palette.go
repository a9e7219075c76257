package table

import (
	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/text/decimal"
	"github.com/tracecomp/tracecomp/trace"
)

// The colours come from Okabe and Ito's palette for the colour-blind.
// Shapes and dashes make the same distinctions, so that no reader depends on colour.
const (
	LaneFill  = "#f4f5f7"
	LoopLine  = "#6b7280"
	markLine  = "#a8327d"
	markFill  = "#f0e442"
	pathLine  = "#d55e00"
	plainLine = "#6b7280"
)

// Colours returns how a node is filled and outlined.
func (l Appearance) Colours() (fill, line string, width int) {
	fill, line, width = "#ffffff", plainLine, 1
	switch l.Kind {
	case trace.Send:
		fill, line = "#d3e9f7", "#0072b2"
	case trace.Recv:
		fill, line = "#fbe8c2", "#b87f00"
	case trace.Collective:
		fill, line = "#ccece3", "#009e73"
	default:
	}
	if l.Critical {
		line, width = pathLine, 4
	}
	switch l.Mark {
	case analyze.MarkSame:
		return fill, line, width
	case analyze.MarkOrigin:
		return markFill, markLine, 4
	case analyze.MarkFirst:
		return fill, markLine, 4
	}
	return fill, markLine, 2
}

// AppendStyle appends the Graphviz attributes of a node.
func (l Appearance) AppendStyle(text []byte) []byte {
	switch l.Kind {
	case trace.Recv:
		text = append(text, `shape=box style="filled,rounded" fillcolor="`...)
	case trace.Collective:
		text = append(text, `shape=octagon style=filled fillcolor="`...)
	default:
		text = append(text, `shape=box style=filled fillcolor="`...)
	}
	fill, line, width := l.Colours()
	text = append(text, fill...)
	text = append(text, `" color="`...)
	text = append(text, line...)
	return decimal.AppendInt(append(text, `" penwidth=`...), int64(width))
}

// EdgeColour returns the colour of an edge.
func EdgeColour(kind graph.EdgeKind) string {
	return [...]string{"#374151", "#4a9bcb", "#009e73"}[kind]
}

var edgeStyles = [...]string{
	`color="` + EdgeColour(graph.ProgramEdge) + `" weight=100`,
	`color="` + EdgeColour(graph.MessageEdge) + `"`,
	`color="` + EdgeColour(graph.CollectiveEdge) + `" style=dashed`,
}

// EdgeStyle returns the Graphviz attributes of an edge.
func EdgeStyle(kind graph.EdgeKind) string { return edgeStyles[kind] }
