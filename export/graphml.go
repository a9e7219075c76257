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
	syntax: newSyntax(
		func(a table.Attribute) (string, string) { return `<data key="` + keyID(a) + `">`, "</data>" },
		escaper(func(dst []byte, text string) []byte {
			escaped := bytes.NewBuffer(dst)
			_ = xml.EscapeText(escaped, []byte(text)) // a Buffer does not fail
			return escaped.Bytes()
		})),
	head: func(p *printer, t *table.Table) {
		p.literal(xml.Header + `<graphml xmlns="http://graphml.graphdrawing.org/xmlns">` + "\n")
		declare(p, "graph", []table.Attribute{table.GraphForm, table.WorldSize, table.Complete})
		declare(p, "node", t.Attributes)
		declare(p, "edge", t.EdgeAttributes())
		p.literal(`<graph id="G" edgedefault="directed">` + "\n")
		p.graph(t)
		p.literal("\n")
	},
	node: func(p *printer, t *table.Table, id int) {
		p.literal(`<node id="n`)
		p.number(t.Name(id))
		p.literal(`">`)
		p.node(t, id)
		p.literal("</node>\n")
	},
	edgeStart: `<edge source="n`,
	edgeRest: func(p *printer, t *table.Table, e *compress.Edge) {
		p.literal(`" target="n`)
		p.number(t.Name(e.To))
		p.literal(`">`)
		p.edge(t, e)
		p.literal("</edge>\n")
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

func declare(p *printer, owner string, attributes []table.Attribute) {
	for _, a := range attributes {
		p.text = fmt.Appendf(p.text, "<key id=%q for=%q attr.name=%q attr.type=%q/>\n", keyID(a), owner, a.Name(), a.Type())
	}
}
