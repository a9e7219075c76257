package trace

import (
	"cmp"
	"slices"

	"github.com/tracecomp/tracecomp/internal/run/column"
	"github.com/tracecomp/tracecomp/internal/run/store"
)

// gap says that the events from an index on come later in the run than their index tells, by so many in all.
type gap struct{ index, skipped int }

// Position returns an event's place among its rank's events in the whole run, from 0.
func (r *Rank) Position(i int) int {
	after, _ := slices.BinarySearchFunc(r.gaps, i+1, func(g gap, i int) int { return cmp.Compare(g.index, i) })
	if after == 0 {
		return r.data.Offset + i
	}
	return r.data.Offset + i + r.gaps[after-1].skipped
}

// excerpt returns a rank in memory with the events of some spans, which are in order.
func (r *Rank) excerpt(spans []store.Span) (*Rank, error) {
	if len(spans) == 1 && spans[0] == (store.Span{End: r.Len()}) && r.data.Events.InMemory() {
		return r, nil
	}
	part := newRank(r.number, r.names)
	part.data.Offset = r.data.Offset + spans[0].First
	table := &part.data.Events
	for _, span := range spans {
		if skipped := span.First - spans[0].First - table.Len(); skipped > 0 {
			part.gaps = append(part.gaps, gap{table.Len(), skipped})
		}
		slice, err := r.data.Events.Slice(span.First, span.End)
		if err != nil {
			return nil, err
		}
		if len(spans) == 1 {
			*table = slice
		} else {
			table.Append(&slice)
		}
	}
	table.Seal()
	if r.data.Omitted != nil {
		part.data.Omitted = r.omittedAround(spans, table.Len())
	}
	if part.Len() == r.Len() {
		part.vertices, part.statuses, part.flags = r.vertices, r.statuses, r.flags
	} else {
		part.countFlags()
	}
	return part, nil
}

// omittedAround returns what a selection left out, as far as it matters to an excerpt with so many events.
// What lies before the selection matters only at its start, and what lies after only at its end.
func (r *Rank) omittedAround(spans []store.Span, events int) *store.Omitted {
	omitted := *r.data.Omitted
	omitted.Ops = nil
	hasStart, hasEnd := spans[0].First == 0, spans[len(spans)-1].End == r.Len()
	if !hasStart {
		omitted.Origins = nil
	}
	if !hasStart && !hasEnd {
		return &omitted
	}
	skipped := r.Len() - spans[0].First - events
	for _, op := range r.data.Omitted.Ops {
		if op.Position < omitted.Before.Events && hasStart {
			omitted.Ops = append(omitted.Ops, op)
		} else if op.Position >= omitted.Before.Events && hasEnd {
			op.Position -= skipped
			omitted.Ops = append(omitted.Ops, op)
		}
	}
	return &omitted
}

func (r *Rank) countFlags() {
	var (
		room          column.Run
		vertices, all int64
		statuses      uint8
	)
	for first := 0; first < r.Len(); first += len(room) {
		for _, flags := range r.data.Events.Read(store.FieldFlags, first, r.Len(), &room) {
			vertices += flags & store.VertexFlag
			statuses |= 1 << (flags >> store.StatusShift & 7)
			all |= flags
		}
	}
	r.vertices, r.statuses, r.flags = int(vertices/store.VertexFlag), statuses, all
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
