package export

import (
	"context"
	"fmt"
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
	syntax := table.NewSyntax(func(a table.Attribute) (string, string) { return " " + a.Name() + "=" + quote(a), quote(a) }, escaper(table.EscapeDOT))
	syntax.Split = func(text []byte, start int) []byte { return append(text[:start], table.SplitDOT(text[start:])...) }
	clusters, labelled := newClusters(t.Boxes()), slices.Contains(t.Attributes, table.Label)
	return &format{
		syntax: syntax,
		head: func(p *table.Row, t *table.Table) {
			p.Add("digraph tracecomp {\ngraph [rankdir=LR newrank=true labeljust=l fontname=Helvetica")
			t.AddGraph(p)
			p.Add("]\nnode [fontname=Helvetica]\n")
		},
		node: func(p *table.Row, t *table.Table, id int) {
			clusters.open(p, id, t.Name(id))
			look := t.Appearance(p, id)
			p.AddNumber(&dotNode, t.Name(id))
			p.Add(" [")
			p.Text = look.AppendStyle(p.Text)
			t.AddNode(p, id)
			if !labelled {
				p.AddLabel(look.Label)
			}
			p.Add("]\n")
			clusters.close(p, id)
		},
		edgeStart: table.NewLiteral("n"),
		edgeRest: func(p *table.Row, t *table.Table, e *compress.Edge) {
			p.AddNumber(&dotTarget, t.Name(e.To))
			p.Add(" [")
			p.Add(table.EdgeStyle(e.Kind))
			t.AddEdge(p, e)
			p.Add("]\n")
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
func (k *clusters) open(p *table.Row, id, name int) {
	for i := sort.Search(len(k.boxes), func(i int) bool { return k.boxes[i].First >= id }); i < len(k.boxes) && k.boxes[i].First == id; i++ {
		p.Text = fmt.Appendf(p.Text, "subgraph cluster_%d_%d", name, k.boxes[i].Depth)
		if k.boxes[i].Depth == 0 {
			p.Add(` { graph [style=filled color="` + table.LaneFill + `"`)
		} else {
			p.Add(` { graph [style=rounded color="` + table.LoopLine + `"`)
		}
		p.AddLabel(k.boxes[i].Title)
		p.Add("]\n")
	}
}

// close ends the clusters whose last node is id.
func (k *clusters) close(p *table.Row, id int) {
	for i := sort.SearchInts(k.ends, id+1); i < len(k.ends) && k.ends[i] == id+1; i++ {
		p.Add("}\n")
	}
}

// These stand before the name of a node, and before that of an edge's target.
var (
	dotNode   = table.NewLiteral("n")
	dotTarget = table.NewLiteral(" -> n")
)
