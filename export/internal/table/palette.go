package table

import (
	"strconv"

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

// Style returns the Graphviz attributes of a node.
func (l Appearance) Style() string {
	shape, style := "box", "filled"
	switch l.Kind {
	case trace.Recv:
		style = `"filled,rounded"`
	case trace.Collective:
		shape = "octagon"
	default:
	}
	fill, line, width := l.Colours()
	return `shape=` + shape + ` style=` + style + ` fillcolor="` + fill + `" color="` + line + `" penwidth=` + strconv.Itoa(width)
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
