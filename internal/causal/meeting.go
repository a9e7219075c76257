package causal

import (
	"github.com/tracecomp/tracecomp/internal/store"
	"github.com/tracecomp/tracecomp/trace"
)

// MaySkip reports whether a collective moves nothing, so that a library need not wait in it at all.
func MaySkip(t *trace.Trace, f *trace.Function, bytes int64) bool {
	return f.Flow != trace.FlowBarrier && bytes == 0 && store.Of(t).SizedCollectives
}

// IsMeeting reports whether an event of kind Collective is one that its rank cannot leave before all ranks have entered it.
func IsMeeting(t *trace.Trace, r *trace.Rank, event int) bool {
	f, comm := r.Function(event), r.Comm(event)
	hasAll := comm == 0 || len(t.Comms()[comm].Members) == t.WorldSize() && len(t.Comms()[comm].Remote) == 0
	waitsForAll := !f.NonBlocking && TargetOf(trace.Collective, f, Must) == Members && !MaySkip(t, f, r.Bytes(event))
	return hasAll && waitsForAll && r.Status(event) == trace.Returned && !r.Continues(event)
}
