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
	return write(ctx, w, "json", g)
}

var nodeLink = format{
	syntax: newSyntax(
		func(a table.Attribute) (string, string) { return `,"` + a.Name() + `":` + quoteFor(a), quoteFor(a) },
		escaper(func(dst []byte, text string) []byte {
			quoted, _ := json.Marshal(text) // any string has an encoding
			return append(dst, quoted[1:len(quoted)-1]...)
		})),
	head: func(p *printer, t *table.Table) {
		multigraph := "true"
		if t.CountsMessages {
			multigraph = "false"
		}
		p.literal(`{"directed":true,"multigraph":` + multigraph + `,"graph":{"generator":"tracecomp"`)
		p.graph(t)
		p.literal("},\n\"nodes\":[")
	},
	node: func(p *printer, t *table.Table, id int) {
		p.literal(",\n{\"id\":")
		p.number(t.Name(id))
		p.node(t, id)
		p.literal("}")
	},
	middle:    "],\n\"edges\":[",
	edgeStart: ",\n{\"source\":",
	edgeRest: func(p *printer, t *table.Table, e *compress.Edge) {
		p.literal(`,"target":`)
		p.number(t.Name(e.To))
		p.edge(t, e)
		p.literal("}")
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
