package export

import (
	"bytes"
	"context"
	"encoding/xml"
	"fmt"
	"io"

	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/export/internal/table"
)

// GraphML writes a graph as flat GraphML, which igraph, networkx and Gephi open.
// A character that XML cannot hold becomes U+FFFD.
func GraphML[G Graph](ctx context.Context, w io.Writer, g G) error {
	return write(ctx, w, "graphml", g)
}

var graphML = format{
	syntax: table.NewSyntax(
		func(a table.Attribute) (string, string) { return `<data key="` + keyID(a) + `">`, "</data>" },
		escaper(func(dst []byte, text string) []byte {
			escaped := bytes.NewBuffer(dst)
			_ = xml.EscapeText(escaped, []byte(text)) // a Buffer does not fail
			return escaped.Bytes()
		})),
	head: func(p *table.Row, t *table.Table) {
		p.Add(xml.Header + `<graphml xmlns="http://graphml.graphdrawing.org/xmlns">` + "\n")
		declare(p, "graph", t.GraphAttributes())
		declare(p, "node", t.Attributes)
		declare(p, "edge", t.EdgeAttributes())
		p.Add(`<graph id="G" edgedefault="directed">` + "\n")
		t.AddGraph(p)
		p.Add("\n")
	},
	node: func(p *table.Row, t *table.Table, id int) {
		p.AddNumber(&graphMLNode, t.Name(id))
		p.Add(`">`)
		t.AddNode(p, id)
		p.Add("</node>\n")
	},
	edgeStart: table.NewLiteral(`<edge source="n`),
	edgeRest: func(p *table.Row, t *table.Table, e *compress.Edge) {
		p.AddNumber(&graphMLTarget, t.Name(e.To))
		p.Add(`">`)
		t.AddEdge(p, e)
		p.Add("</edge>\n")
	},
	tail: "</graph>\n</graphml>\n",
}

// keyID is the attribute's name where it can be, because some readers show the id.
func keyID(a table.Attribute) string {
	if a == table.EdgeBytes {
		return "edge_bytes"
	}
	return a.Name()
}

func declare(p *table.Row, owner string, attributes []table.Attribute) {
	for _, a := range attributes {
		p.Text = fmt.Appendf(p.Text, "<key id=%q for=%q attr.name=%q attr.type=%q/>\n", keyID(a), owner, a.Name(), a.Type())
	}
}

// These stand before the name of a node, and before that of an edge's target.
var (
	graphMLNode   = table.NewLiteral(`<node id="n`)
	graphMLTarget = table.NewLiteral(`" target="n`)
)
