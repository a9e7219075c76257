package tcz

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/run/spool"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/trace"
)

// eventsPerOp is how much shorter than its rank a summary must be to be kept.
const eventsPerOp = 8

// summarise returns, for each rank, what matching needs of it when it is not selected. A rank
// for which that is no saving has an empty summary, and a reader works it out from the structure.
func (e *encoder) summarise(ctx context.Context) ([]spool.Blob, error) {
	summaries := make([]spool.Blob, len(e.ranks))
	if e.trace.Partial() { // what was left out earlier would have to be added in
		return summaries, nil
	}
	neverOpens := trace.Selection{From: math.MaxInt64}.NewBuilder()
	return summaries, pool.EachWith(ctx, len(e.ranks), func(events *eventReader, i int) error {
		r, counter := e.trace.Rank(e.ranks[i].number), neverOpens.Rank(e.ranks[i].number)
		for first := 0; first < r.Len(); first += blockEvents {
			err := events.each(r, first, min(first+blockEvents, r.Len()), func(s *eventSort) error { return counter.AddAs(&s.form, &s.event) })
			if err := cmp.Or(err, ctx.Err()); err != nil {
				return err
			}
		}
		counter.Close()
		omitted := store.Of(counter).Omitted
		if len(omitted.Ops) < r.Len()/eventsPerOp && !slices.ContainsFunc(omitted.Ops, func(op store.OmittedOp) bool { return op.Count < 0 }) {
			summaries[i] = e.file.Put(e.encodeSummary(omitted, r.Number()))
		}
		store.Of(counter).Omitted = nil // the builder would hold on to it
		return nil
	})
}

func (x *index) encodeSummary(omitted *store.Omitted, rank int) writer {
	var w writer
	w.counts(omitted.Before.Vertices, omitted.Before.AllVertices, len(omitted.Ops))
	position := 0
	for _, op := range omitted.Ops {
		w.counts(op.Position-position, int(op.Role), op.Tag-trace.AnyTag, x.nameNumber(cmp.Or(op.Comm, trace.World)), op.Count)
		x.encodePeer(&w, op.Peer, rank, op.Role == store.Collectives)
		position = op.Position
	}
	return w
}

// decodeSummary returns nil if the data make no sense.
func (x *index) decodeSummary(data []byte, r rankEntry) *store.Omitted {
	c := &cursor{data: data}
	omitted := &store.Omitted{Before: store.Counts{Events: r.events, Vertices: c.atMost(r.events), AllVertices: c.atMost(r.events)}}
	position := 0
	for n := c.length(); n > 0 && !c.damaged; n-- {
		position += c.atMost(r.events - 1 - position)
		op := store.OmittedOp{
			Position: position, Role: store.Role(c.atMost(int(store.Collectives))),
			Tag: c.atMost(math.MaxInt32-trace.AnyTag) + trace.AnyTag, Comm: pick(c, x.names), Count: c.atMost(r.events),
		}
		op.Peer = x.decodePeer(c, r.number, op.Role == store.Collectives)
		if op.Comm == trace.World {
			op.Comm = ""
		}
		omitted.Ops = append(omitted.Ops, op)
	}
	if !c.done() {
		return nil
	}
	return omitted
}
