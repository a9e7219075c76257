package table

import (
	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/graph"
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

// Style returns the Graphviz attributes of a node.
func (l Appearance) Style() string {
	shape, style, fill, line, width := "box", "filled", "#ffffff", plainLine, "1"
	switch l.Kind {
	case trace.Send:
		fill, line = "#d3e9f7", "#0072b2"
	case trace.Recv:
		style, fill, line = `"filled,rounded"`, "#fbe8c2", "#b87f00"
	case trace.Collective:
		shape, fill, line = "octagon", "#ccece3", "#009e73"
	default:
	}
	if l.Critical {
		line, width = pathLine, "4"
	}
	switch l.Mark {
	case analyze.MarkSame:
	case analyze.MarkOrigin:
		fill, line, width = markFill, markLine, "4"
	case analyze.MarkFirst:
		line, width = markLine, "4"
	default:
		line, width = markLine, "2"
	}
	return `shape=` + shape + ` style=` + style + ` fillcolor="` + fill + `" color="` + line + `" penwidth=` + width
}

// EdgeStyle returns the Graphviz attributes of an edge.
func EdgeStyle(kind graph.EdgeKind) string {
	return [...]string{`color="#374151" weight=100`, `color="#4a9bcb"`, `color="#009e73" style=dashed`}[kind]
}
