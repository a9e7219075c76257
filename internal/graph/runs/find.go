package runs

import (
	"context"
	"iter"
	"math/bits"

	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/run/spool"
	"github.com/tracecomp/tracecomp/trace"
)

// Find fails only if ctx ends.
func Find(ctx context.Context, g *graphdata.Graph) (*Runs, error) {
	ranks := len(g.Trace().Ranks())
	c := &Runs{FirstNode: make([]int, ranks+1), Bounds: spool.NewColumn[bounds](g.Cache(), g.Len()>>6+ranks)}
	err := pool.Each(ctx, ranks, func(rank int) error { return c.findBounds(g, rank) })
	c.Bounds.Trim()
	if err != nil {
		return nil, err
	}
	// A rank's nodes are numbered once those of the lower ranks are counted.
	for rank := range ranks {
		c.FirstNode[rank+1] += c.FirstNode[rank]
	}
	c.Starts = spool.NewColumn[int](g.Cache(), c.Len()+1)
	*c.Starts.Edit(c.Len()) = g.Len() << partBits
	err = pool.Each(ctx, ranks, func(rank int) error { return c.listStarts(g, rank) })
	c.Starts.Trim()
	return c, err
}

func (c *Runs) findBounds(g *graphdata.Graph, rank int) error {
	first, end := g.OnRank(g.Run().Ranks[rank])
	out, word, count := c.Bounds.Fill(first>>6+rank), first>>6, 0
	var b bounds
	reach := func(v int) uint64 {
		for ; word < v>>6; word++ {
			out.Add(b)
			b = bounds{before: count}
		}
		return 1 << (v & 63)
	}
	for n := range Among(g, first, end) {
		if n.part == restOfRun {
			continue
		}
		bit := reach(n.First)
		b.begins |= bit
		if count++; n.part == sendsOfRun {
			b.splits |= bit
			count++
			for v, x := range g.Vertices(n.First, n.End()) {
				if bit := reach(v); n.Has(x) {
					b.firsts |= bit
				}
			}
		}
		reach(n.End() - 1)
	}
	out.Add(b)
	c.FirstNode[rank+1] = count
	return nil
}

func (c *Runs) listStarts(g *graphdata.Graph, rank int) error {
	first, end := g.OnRank(g.Run().Ranks[rank])
	out := c.Starts.Fill(c.FirstNode[rank])
	for word := first >> 6; word <= (end-1)>>6; word++ {
		b := c.Bounds.At(word + rank)
		for rest := b.begins; rest != 0; rest &= rest - 1 {
			if start := (word<<6 + bits.TrailingZeros64(rest)) << partBits; b.splits&rest&-rest == 0 {
				out.Add(start)
			} else {
				out.Add(start | int(sendsOfRun))
				out.Add(start | int(restOfRun))
			}
		}
	}
	return nil
}

// Among yields the nodes of one rank's vertices from first up to but without end. Neither may lie within a run.
func Among(g *graphdata.Graph, first, end int) iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for start, sends := first, 0; first < end; {
			vertices := g.Stretch(first, end)
			for i := range vertices {
				if v := first + i; !vertices[i].Repeats() && v > start {
					if !yieldParts(Node{First: start, length: v - start}, sends, yield) {
						return
					}
					start, sends = v, 0
				}
				if vertices[i].Kind == trace.Send {
					sends++
				}
			}
			if first += len(vertices); first == end {
				yieldParts(Node{First: start, length: end - start}, sends, yield)
			}
		}
	}
}

// yieldParts yields the one or two nodes of a run that has so many sends.
func yieldParts(n Node, sends int, yield func(Node) bool) bool {
	if sends == 0 || sends == n.length {
		return yield(n)
	}
	return yield(Node{n.First, n.length, sendsOfRun}) && yield(Node{n.First, n.length, restOfRun})
}
