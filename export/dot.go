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
	t := table.Of(g)
	t.Order = nil // a cluster's nodes must stand together
	return newDOT(t).write(ctx, w, t)
}

func newDOT(t *table.Table) *format {
	// Graphviz reads no exponent in a bare number.
	quote := func(a table.Attribute) string {
		if a.Type() == table.Double {
			return `"`
		}
		return quoteFor(a)
	}
	syntax := table.NewSyntax(func(a table.Attribute) (string, string) { return " " + a.Name() + "=" + quote(a), quote(a) }, escaper(table.EscapeDOT))
	syntax.Split = table.SplitDOT
	clusters, labelled := newClusters(t.Boxes()), slices.Contains(t.Attributes, table.Label)
	return &format{
		syntax: syntax,
		head: func(c *table.Cells, t *table.Table) {
			c.Literal("digraph tracecomp {\ngraph [rankdir=LR newrank=true labeljust=l fontname=Helvetica")
			c.Graph(t)
			c.Literal("]\nnode [fontname=Helvetica]\n")
		},
		node: func(c *table.Cells, t *table.Table, id int) {
			clusters.open(c, id, t.Name(id))
			look := t.Look(c, id)
			c.Literal("n")
			c.Number(t.Name(id))
			c.Literal(" [" + look.Style())
			if t.Node(c, id); !labelled {
				c.String(table.Label, look.Label)
			}
			c.Literal("]\n")
			clusters.close(c, id)
		},
		edgeStart: "n",
		edgeRest: func(c *table.Cells, t *table.Table, e *compress.Edge) {
			c.Literal(" -> n")
			c.Number(t.Name(e.To))
			c.Literal(" [")
			c.Literal(table.EdgeStyle(e.Kind))
			c.Edge(t, e)
			c.Literal("]\n")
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

// open starts the clusters whose first node is id. Named after that, they need no count across processes.
func (k *clusters) open(c *table.Cells, id, name int) {
	for i := sort.Search(len(k.boxes), func(i int) bool { return k.boxes[i].First >= id }); i < len(k.boxes) && k.boxes[i].First == id; i++ {
		c.Literal("subgraph cluster_")
		c.Number(name)
		c.Literal("_")
		c.Number(k.boxes[i].Depth)
		if k.boxes[i].Depth == 0 {
			c.Literal(` { graph [style=filled color="` + table.LaneFill + `"`)
		} else {
			c.Literal(` { graph [style=rounded color="` + table.LoopLine + `"`)
		}
		c.String(table.Label, k.boxes[i].Title)
		c.Literal("]\n")
	}
}

// close ends the clusters whose last node is id.
func (k *clusters) close(c *table.Cells, id int) {
	for i := sort.SearchInts(k.ends, id+1); i < len(k.ends) && k.ends[i] == id+1; i++ {
		c.Literal("}\n")
	}
}
