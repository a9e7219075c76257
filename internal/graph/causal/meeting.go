package causal

import (
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/trace"
)

// IsEmptyShare reports whether a member of a collective is known to give or take nothing.
func IsEmptyShare(t *trace.Trace, bytes int64) bool {
	return bytes == 0 && store.Of(t).SizedCollectives
}

// IsMeeting reports whether an event of kind Collective is one that no rank can leave before all have entered it.
// That must hold of every rank's event in the collective.
func IsMeeting(t *trace.Trace, r *trace.Rank, event int) bool {
	f, comm := r.Function(event), r.Comm(event)
	hasAll := comm == 0 || len(t.Comms()[comm].Members) == t.WorldSize() && len(t.Comms()[comm].Remote) == 0
	target := TargetOf(trace.Collective, f, Must)
	waitsForAll := target == Members || target == Sharers && !IsEmptyShare(t, r.Bytes(event))
	return hasAll && waitsForAll && !f.NonBlocking && r.Status(event) == trace.Returned && !r.Continues(event)
}
