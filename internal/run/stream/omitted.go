package stream

import (
	"maps"
	"slices"

	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/trace"
)

// CommIndex returns the index of each of a trace's communicators by name. Omitted operations leave World's name empty.
func CommIndex(t *trace.Trace) map[string]int32 {
	index := map[string]int32{"": 0}
	for i, c := range t.Comms() {
		index[c.Name] = int32(i)
	}
	return index
}

// addEarlier adds the operations that began before the selection.
func (r *Resolver) addEarlier() {
	omitted := r.omitted
	if omitted == nil {
		return
	}
	for _, op := range omitted.Ops {
		if op.Position < omitted.Before.Events {
			r.addOmitted(op)
		}
	}
	// A request that ends in the selection may be a receive, and so needs a place among the others.
	// Count 0 tells such a placeholder from a stored post.
	for _, start := range slices.Compact(slices.Sorted(maps.Values(omitted.Origins))) {
		r.receives.ops = append(r.receives.ops, Op{Start: start, Peer: trace.NoPeer, State: open})
	}
	slices.SortStableFunc(r.receives.ops, byStart)
}

func byStart(a, b Op) int { return a.Start - b.Start }

// addLater ends the stored operations that ended after the selection, and adds those that began there.
func (r *Resolver) addLater() {
	omitted := r.omitted
	if omitted == nil {
		return
	}
	var later []store.OmittedOp
	for _, op := range omitted.Ops {
		if op.Position >= omitted.Before.Events && !r.endStored(op) {
			later = append(later, op)
		}
	}
	slices.SortStableFunc(later, func(a, b store.OmittedOp) int { return a.Position - b.Position })
	for _, op := range later {
		r.addOmitted(op)
	}
}

// endStored reports whether an omitted operation is the end of a stored one, which it then settles.
func (r *Resolver) endStored(ending store.OmittedOp) bool {
	if send := r.sends.findOpen(ending.Position); send != nil && isCancelledSend(ending) {
		send.State, send.Count = Cancelled, 0
		return true
	}
	if post := r.receives.findOpen(ending.Position); post != nil && ending.Role == store.Receives {
		*post = r.convert(ending)
		return true
	}
	return false
}

func (r *Resolver) convert(op store.OmittedOp) Op {
	return Op{
		Start: op.Position, Event: op.Position, Bytes: store.UnknownSize, Count: max(op.Count, 0),
		Peer: int32(op.Peer), Comm: r.commIndex[op.Comm], Tag: int32(op.Tag), State: Outside,
	}
}

func (r *Resolver) addOmitted(omitted store.OmittedOp) {
	op := r.convert(omitted)
	switch omitted.Role {
	case store.Collectives:
		r.collectives = append(r.collectives, op)
	case store.Receives:
		r.receives.ops = append(r.receives.ops, op)
	case store.Sends:
		for _, run := range omitted.Sizes {
			sized := op
			sized.Count, sized.Bytes = min(run.Count, op.Count), run.Bytes
			op.Count -= sized.Count
			r.sends.ops = append(r.sends.ops, sized)
		}
		r.sends.ops = append(r.sends.ops, op)
	}
}
