package export

import (
	"context"
	"io"
	"slices"
	"sort"

	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/export/internal/table"
)

// DOT writes a graph for Graphviz, with a cluster for each lane and each loop.
func DOT[G Graph](ctx context.Context, w io.Writer, g G) error {
	return write(ctx, w, "dot", g)
}

func newDOT(t *table.Table) *format {
	t.Order = nil // a cluster's nodes must stand together
	// Graphviz reads no exponent in a bare number.
	quote := func(a table.Attribute) string {
		if a.Type() == table.Double {
			return `"`
		}
		return quoteFor(a)
	}
	syntax := newSyntax(func(a table.Attribute) (string, string) { return " " + a.Name() + "=" + quote(a), quote(a) }, escaper(table.EscapeDOT))
	syntax.split = func(text []byte, start int) []byte { return append(text[:start], table.SplitDOT(text[start:])...) }
	clusters, labelled := newClusters(t.Boxes()), slices.Contains(t.Attributes, table.Label)
	return &format{
		syntax: syntax,
		head: func(p *printer, t *table.Table) {
			p.literal("digraph tracecomp {\ngraph [rankdir=LR newrank=true labeljust=l fontname=Helvetica")
			p.graph(t)
			p.literal("]\nnode [fontname=Helvetica]\n")
		},
		node: func(p *printer, t *table.Table, id int) {
			clusters.open(p, id, t.Name(id))
			look := t.Appearance(&p.row, id)
			p.literal("n")
			p.number(t.Name(id))
			p.literal(" [" + look.Style())
			p.node(t, id)
			if !labelled {
				p.label(look.Label)
			}
			p.literal("]\n")
			clusters.close(p, id)
		},
		edgeStart: "n",
		edgeRest: func(p *printer, t *table.Table, e *compress.Edge) {
			p.literal(" -> n")
			p.number(t.Name(e.To))
			p.literal(" [")
			p.literal(table.EdgeStyle(e.Kind))
			p.edge(t, e)
			p.literal("]\n")
		},
		tail: "}\n",
	}
}

type clusters struct {
	boxes []table.Box
	ends  []int // ascending
}

func newClusters(boxes []table.Box) *clusters {
	k := &clusters{boxes: boxes}
	for _, box := range boxes {
		k.ends = append(k.ends, box.End)
	}
	slices.Sort(k.ends)
	return k
}

// open starts the clusters whose first node is id. A cluster is named after that node.
func (k *clusters) open(p *printer, id, name int) {
	for i := sort.Search(len(k.boxes), func(i int) bool { return k.boxes[i].First >= id }); i < len(k.boxes) && k.boxes[i].First == id; i++ {
		p.literal("subgraph cluster_")
		p.number(name)
		p.literal("_")
		p.number(k.boxes[i].Depth)
		if k.boxes[i].Depth == 0 {
			p.literal(` { graph [style=filled color="` + table.LaneFill + `"`)
		} else {
			p.literal(` { graph [style=rounded color="` + table.LoopLine + `"`)
		}
		p.label(k.boxes[i].Title)
		p.literal("]\n")
	}
}

// close ends the clusters whose last node is id.
func (k *clusters) close(p *printer, id int) {
	for i := sort.SearchInts(k.ends, id+1); i < len(k.ends) && k.ends[i] == id+1; i++ {
		p.literal("}\n")
	}
}
