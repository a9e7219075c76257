package layout

import (
	"context"
	"testing"

	"pgregory.net/rapid"

	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/export/internal/table"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
)

func (r Rect) holds(inner Rect) bool {
	return r.X < inner.X && r.Y < inner.Y && r.X+r.Width > inner.X+inner.Width && r.Y+r.Height > inner.Y+inner.Height
}

func TestTimeRunsDownAndBoxesHoldTheirNodes(t *testing.T) {
	sharedtest.Property(t, func(t *rapid.T) {
		c := tracetest.Must(compress.Collapse(context.Background(), tracetest.Random(t).Graph()))
		p := Of(table.Of(c))
		for e := range c.Edges() {
			if from, to := p.Nodes[e.From].Y, p.Nodes[e.To].Y; e.Kind == graph.CollectiveEdge && from != to || e.Kind != graph.CollectiveEdge && from+NodeHeight >= to {
				t.Fatalf("%+v runs from %d to %d", e, from, to)
			}
		}
		p = Of(table.Of(tracetest.Must(compress.Fold(context.Background(), c))))
		for _, box := range append(p.Lanes, p.Loops...) {
			for id, n := range p.Nodes {
				if box.holds(n.Rect) != (id >= box.First && id < box.End) {
					t.Fatalf("%+v and node %d at %v", box, id, n.Rect)
				}
			}
		}
	})
}

func TestACycleIsPlacedToo(t *testing.T) {
	p := Of(table.Of(tracetest.Graph(t, "rank,function,peer\n0,recv,1\n0,barrier\n0,send,1\n1,recv,0\n1,send,0\n1,barrier\n")))
	for id := range 5 {
		if id != 2 && p.Nodes[id].Y >= p.Nodes[id+1].Y {
			t.Errorf("node %d is not above the next: %v", id, p.Nodes)
		}
	}
}
