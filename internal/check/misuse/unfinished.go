package misuse

import (
	"fmt"
	"slices"

	"github.com/tracecomp/tracecomp/internal/check/diagnose"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/internal/run/stream"
	"github.com/tracecomp/tracecomp/trace"
)

// checkRequests finds the requests that never end, other than receives, which matching finds.
func (f *finder) checkRequests(r *trace.Rank) {
	if !store.Of(r).LeavesRequests {
		return
	}
	open := openRequests{starts: make([]uint64, r.Len()/64+1), others: map[int64]int{}}
	for i, e := range stream.Rows(r, 0, r.Len()) {
		if request := e.Field(store.FieldRequest); request != int64(trace.NoRequest) {
			open.follow(e, i, i-int(e.Field(store.FieldOrigin)), request)
		}
	}
	for _, start := range open.others {
		open.starts[start/64] |= 1 << (start % 64)
	}
	if slices.Max(open.starts) == 0 || hasUnnamedFree(r) {
		return
	}
	for i := range r.Len() {
		if c := (diagnose.Call{Rank: r, Event: i}); open.starts[i/64]>>(i%64)&1 != 0 {
			f.Add(diagnose.NeverCompleted, c, func() string { return f.describeOpenRequest(c) })
		}
	}
}

// openRequests is those that have not ended so far.
type openRequests struct {
	// starts has a bit for each event. The trace links an ending to a send or collective.
	starts []uint64
	// others has the event that started any other request, which is known by its value alone.
	others map[int64]int
}

// hasUnnamedFree reports whether the rank frees a request that the trace does not name.
func hasUnnamedFree(r *trace.Rank) bool {
	for i := range r.Len() {
		if r.Function(i).Class == trace.ClassFree && r.Event(i).Request == trace.NoRequest {
			return true
		}
	}
	return false
}

func (o *openRequests) follow(e *stream.Row, event, origin int, request int64) {
	if origin != event {
		o.starts[origin/64] &^= 1 << (origin % 64)
		return
	}
	switch function, kind := e.Function(), e.Kind(); {
	case e.Status() == trace.Failed:
	case kind == trace.Send || kind == trace.Collective:
		if function.NonBlocking && e.Status() == trace.Returned {
			o.starts[event/64] |= 1 << (event % 64)
		}
	case function.Class == trace.ClassComplete || function.Class == trace.ClassFree:
		delete(o.others, request)
	case function.Reads || function.Writes || function.Makes:
		o.others[request] = event
	}
}

func (f *finder) describeOpenRequest(c diagnose.Call) string {
	r, what := c.Rank, c.Function().Name
	if r.Kind(c.Event) == trace.Send {
		what = fmt.Sprintf("a send to %d with %s", r.Peer(c.Event), diagnose.Tag(r.Tag(c.Event)))
	}
	return fmt.Sprintf("rank %d started %s%s and never completed, cancelled or freed it", r.Number(), what, diagnose.On(f.trace, c))
}
