package trace

import (
	"cmp"
	"slices"

	"github.com/tracecomp/tracecomp/internal/column"
	"github.com/tracecomp/tracecomp/internal/store"
)

// gap says that the events from an index on come later in the run than their index tells, by so many in all.
type gap struct{ index, skipped int }

// Position returns an event's place among its rank's events in the whole run, from 0.
func (r *Rank) Position(i int) int {
	after, _ := slices.BinarySearchFunc(r.gaps, i+1, func(g gap, i int) int { return cmp.Compare(g.index, i) })
	if after == 0 {
		return r.offset + i
	}
	return r.offset + i + r.gaps[after-1].skipped
}

// excerpt returns a rank in memory with the events of some spans, which are in order.
func (r *Rank) excerpt(spans []store.Span) (*Rank, error) {
	if len(spans) == 1 && spans[0] == (store.Span{End: r.Len()}) && r.data.Events.InMemory() {
		return r, nil
	}
	part := newRank(r.number, r.names)
	part.offset = r.offset + spans[0].First
	table := &part.data.Events
	for _, span := range spans {
		if skipped := span.First - spans[0].First - table.Len(); skipped > 0 {
			part.gaps = append(part.gaps, gap{table.Len(), skipped})
		}
		if err := table.Append(&r.data.Events, span.First, span.End); err != nil {
			return nil, err
		}
	}
	table.Seal()
	var room column.Run
	for first := 0; first < table.Len(); first += len(room) {
		for _, flags := range table.Read(store.FieldFlags, first, table.Len(), &room) {
			part.vertices += int(flags / store.VertexFlag & 1)
			part.statuses |= 1 << Status(flags>>store.StatusShift)
			part.flags |= flags
		}
	}
	return part, nil
}

// withRanks returns a trace of the same run that has excerpts in the place of its ranks.
func (t *Trace) withRanks(ranks []*Rank) (*Trace, error) {
	part := &Trace{
		data: t.data, names: t.names, format: t.format, worldSize: t.worldSize, ranks: ranks, comms: t.comms, notes: t.notes,
		partial: t.partial, hidesWildcards: t.hidesWildcards, began: t.began, ended: t.ended, frames: t.frames,
	}
	part.link()
	return part, nil
}
