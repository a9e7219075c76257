package archive

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/tracecomp/tracecomp/internal/annex"
	"github.com/tracecomp/tracecomp/internal/pool"
	"github.com/tracecomp/tracecomp/trace"
)

// eventsPerGhost is how much shorter than its rank a summary must be to be kept.
const eventsPerGhost = 8

// summarise returns, for each rank, what matching needs of it when it is not selected. A rank
// for which that is no saving has an empty summary, and a reader works it out from the structure.
func (x *index) summarise(ctx context.Context, t *trace.Trace) ([][]byte, error) {
	summaries := make([][]byte, len(x.ranks))
	if t.Partial() { // what was left out earlier would have to be added in
		return summaries, nil
	}
	neverOpens := trace.Selection{From: math.MaxInt64}.NewBuilder()
	return summaries, pool.Each(ctx, len(x.ranks), func(i int) error {
		r, counter := t.Rank(x.ranks[i].number), neverOpens.Rank(x.ranks[i].number)
		for at, e := range r.Events() {
			if err := counter.Append(e); err != nil || at%blockEvents == 0 && ctx.Err() != nil {
				return err
			}
		}
		counter.Close()
		cut := *annex.Of(counter)
		if len(cut.Ghosts) < r.Len()/eventsPerGhost && !slices.ContainsFunc(cut.Ghosts, func(g annex.Ghost) bool { return g.Count < 0 }) {
			summaries[i] = x.encodeSummary(cut, r.Number())
		}
		*cut = annex.Cut{}
		return nil
	})
}

func (x *index) encodeSummary(cut *annex.Cut, rank int) writer {
	var w writer
	w.counts(cut.Before.Vertices, cut.Before.AllVertices, len(cut.Ghosts))
	position := 0
	for _, g := range cut.Ghosts {
		w.counts(g.Position-position, int(g.Role), g.Tag-trace.AnyTag, x.nameNumber(cmp.Or(g.Comm, trace.World)), g.Count)
		x.encodePeer(&w, g.Peer, rank, g.Role == annex.Collectives)
		position = g.Position
	}
	return w
}

// decodeSummary returns nil if the data make no sense.
func (x *index) decodeSummary(data []byte, r rankEntry) *annex.Cut {
	c := &cursor{data: data}
	cut := &annex.Cut{Before: annex.Tally{Events: r.events, Vertices: c.atMost(r.events), AllVertices: c.atMost(r.events)}}
	position := 0
	for n := c.length(); n > 0 && !c.damaged; n-- {
		position += c.atMost(r.events - 1 - position)
		g := annex.Ghost{
			Position: position, Role: annex.Role(c.atMost(int(annex.Collectives))),
			Tag: c.atMost(math.MaxInt32-trace.AnyTag) + trace.AnyTag, Comm: pick(c, x.names), Count: c.atMost(r.events),
		}
		if g.Peer = x.decodePeer(c, r.number, g.Role == annex.Collectives); g.Comm == trace.World {
			g.Comm = ""
		}
		cut.Ghosts = append(cut.Ghosts, g)
	}
	if !c.done() {
		return nil
	}
	return cut
}
