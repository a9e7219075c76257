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
	syntax: table.NewSyntax(
		func(a table.Attribute) (string, string) { return `,"` + a.Name() + `":` + quoteFor(a), quoteFor(a) },
		escaper(func(dst []byte, text string) []byte {
			quoted, _ := json.Marshal(text) // any string has an encoding
			return append(dst, quoted[1:len(quoted)-1]...)
		})),
	head: func(p *table.Row, t *table.Table) {
		multigraph := "true"
		if t.CountsMessages {
			multigraph = "false"
		}
		p.Add(`{"directed":true,"multigraph":` + multigraph + `,"graph":{"generator":"tracecomp"`)
		t.AddGraph(p)
		p.Add("},\n\"nodes\":[")
	},
	node: func(p *table.Row, t *table.Table, id int) {
		p.AddNumber(&jsonNode, t.Name(id))
		t.AddNode(p, id)
		p.Add("}")
	},
	middle:    "],\n\"edges\":[",
	edgeStart: table.NewLiteral(",\n{\"source\":"),
	edgeRest: func(p *table.Row, t *table.Table, e *compress.Edge) {
		p.AddNumber(&jsonTarget, t.Name(e.To))
		t.AddEdge(p, e)
		p.Add("}")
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

// These stand before the name of a node, and before that of an edge's target.
var (
	jsonNode   = table.NewLiteral(",\n{\"id\":")
	jsonTarget = table.NewLiteral(`,"target":`)
)
