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
	return graphML.write(ctx, w, table.Of(g))
}

var graphML = format{
	syntax: table.NewSyntax(
		func(a table.Attribute) (string, string) { return `<data key="` + keyID(a) + `">`, "</data>" },
		escaper(func(dst []byte, text string) []byte {
			escaped := bytes.NewBuffer(dst)
			_ = xml.EscapeText(escaped, []byte(text)) // a Buffer does not fail
			return escaped.Bytes()
		})),
	head: func(c *table.Cells, t *table.Table) {
		c.Literal(xml.Header + `<graphml xmlns="http://graphml.graphdrawing.org/xmlns">` + "\n")
		declare(c, "graph", []table.Attribute{table.GraphForm, table.WorldSize, table.Complete})
		declare(c, "node", t.Attributes)
		declare(c, "edge", t.EdgeAttributes())
		c.Literal(`<graph id="G" edgedefault="directed">` + "\n")
		c.Graph(t)
		c.Literal("\n")
	},
	node: func(c *table.Cells, t *table.Table, id int) {
		c.Literal(`<node id="n`)
		c.Number(t.Name(id))
		c.Literal(`">`)
		t.Node(c, id)
		c.Literal("</node>\n")
	},
	edgeStart: `<edge source="n`,
	edgeRest: func(c *table.Cells, t *table.Table, e *compress.Edge) {
		c.Literal(`" target="n`)
		c.Number(t.Name(e.To))
		c.Literal(`">`)
		c.Edge(t, e)
		c.Literal("</edge>\n")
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

func declare(c *table.Cells, owner string, attributes []table.Attribute) {
	for _, a := range attributes {
		c.Text = fmt.Appendf(c.Text, "<key id=%q for=%q attr.name=%q attr.type=%q/>\n", keyID(a), owner, a.Name(), a.Type())
	}
}
