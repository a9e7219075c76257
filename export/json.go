package export

import (
	"context"
	"encoding/json"
	"io"

	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/export/internal/table"
)

// JSON writes a graph in the node-link form of networkx and D3, with the lists "nodes" and "edges".
func JSON[G Graph](ctx context.Context, w io.Writer, g G) error {
	return nodeLink.write(ctx, w, table.Of(g))
}

var nodeLink = format{
	syntax: table.NewSyntax(
		func(a table.Attribute) (string, string) { return `,"` + a.Name() + `":` + quoteFor(a), quoteFor(a) },
		escaper(func(dst []byte, text string) []byte {
			quoted, _ := json.Marshal(text) // any string has an encoding
			return append(dst, quoted[1:len(quoted)-1]...)
		})),
	head: func(c *table.Cells, t *table.Table) {
		multigraph := "true"
		if t.CountsMessages {
			multigraph = "false"
		}
		c.Literal(`{"directed":true,"multigraph":` + multigraph + `,"graph":{"generator":"tracecomp"`)
		c.Graph(t)
		c.Literal("},\n\"nodes\":[")
	},
	node: func(c *table.Cells, t *table.Table, id int) {
		c.Literal(",\n{\"id\":")
		c.Number(t.Name(id))
		t.Node(c, id)
		c.Literal("}")
	},
	middle:    "],\n\"edges\":[",
	edgeStart: ",\n{\"source\":",
	edgeRest: func(c *table.Cells, t *table.Table, e *compress.Edge) {
		c.Literal(`,"target":`)
		c.Number(t.Name(e.To))
		c.Edge(t, e)
		c.Literal("}")
	},
	tail:      "]}\n",
	separator: len(","),
}

func quoteFor(a table.Attribute) string {
	if a.Type() == table.String {
		return `"`
	}
	return ""
}
