package analyze

import (
	"context"

	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/graph"
)

// Mark says how a node of one run stands to the other run.
type Mark uint8

// The marks, of which a node has the highest that applies.
const (
	MarkSame    Mark = iota
	MarkDiffers      // a vertex has no counterpart, or the other run has more beside it
	MarkFirst        // it holds its rank's first difference
	MarkOrigin       // that difference is an origin
)

// String returns the mark as the exports spell it.
func (m Mark) String() string {
	return [...]string{"same", "differs", "first", "origin"}[min(m, MarkOrigin)]
}

// Marked is the condensed graph of run A with its differences from run B, for package export.
type Marked struct {
	difference *Difference
	condensed  *compress.Graph
	marks      []Mark
	firsts     map[int]*RankDifference
}

// Runs returns the graphs that were compared.
func (d *Difference) Runs() (a, b *graph.Graph) { return d.runs[0], d.runs[1] }

// Marked condenses run A, and marks its nodes. It fails only if ctx ends.
func (d *Difference) Marked(ctx context.Context) (*Marked, error) {
	c, err := compress.Collapse(ctx, d.runs[0])
	if err != nil {
		return nil, err
	}
	m := &Marked{difference: d, condensed: c, marks: make([]Mark, c.Len()), firsts: map[int]*RankDifference{}}
	for v, differs := range d.differs {
		if differs {
			m.marks[c.NodeOf(v)] = MarkDiffers
		}
	}
	mark := func(first *RankDifference, as Mark) {
		if start, end := d.runs[0].OnRank(first.Rank); start < end {
			node := c.NodeOf(min(start+first.index, end-1))
			m.marks[node], m.firsts[node] = as, first
		}
	}
	for i := range d.Ranks {
		mark(&d.Ranks[i], MarkFirst)
	}
	for i := range d.Origins {
		mark(&d.Origins[i].RankDifference, MarkOrigin)
	}
	return m, nil
}

// Difference returns what the marks show.
func (m *Marked) Difference() *Difference { return m.difference }

// Condensed returns run A's condensed graph.
func (m *Marked) Condensed() *compress.Graph { return m.condensed }

// Mark returns a node's mark and, from MarkFirst up, the difference that it holds.
func (m *Marked) Mark(node int) (Mark, *RankDifference) { return m.marks[node], m.firsts[node] }
