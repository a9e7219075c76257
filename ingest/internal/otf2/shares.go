package otf2

import (
	"strings"

	"github.com/tracecomp/tracecomp/trace"
)

// shareOf turns the bytes that a collective's record has sent and received into the rank's
// share: what it contributes, or takes from a broadcast or scatter.
//
// Score-P counts a block once for each member that gets it. EZTrace counts one block, even in an alltoall.
func (a *archive) shareOf(f *trace.Function, o *operation) int64 {
	sent, received, members := int64(o.bytes), int64(o.received), int64(len(o.comm.peers))
	switch {
	case a.exactTotals:
		return max(0, exactShare(f, sent, received, members))
	case o.bytes > maxBytes || o.received > maxBytes:
		return 0
	case f.Flow == trace.FlowFromRoot && received > 0:
		return received
	case a.eztrace != nil && strings.HasSuffix(f.Name, "lltoall"):
		return min(sent, maxBytes/members) * members
	case !a.byScoreP && sent == 0:
		return received
	case !a.byScoreP, members == 1:
		return sent
	case f.Flow == trace.FlowFromRoot, f.Flow == trace.FlowToRoot && sent == 0:
		// A root that works in place has only the others' blocks.
		if !f.HasEqualShares() {
			return 0
		}
		return (sent + received) / (members - 1)
	case isExscan(f):
		return (sent + received) / (members - 1)
	case f.Flow == trace.FlowPrefix:
		return blockOf(sent+received, members+1, members-1)
	case sendsToAll(f):
		return blockOf(sent, members, members-1)
	}
	return sent
}

// exactShare is shareOf for what export/otf2 writes.
func exactShare(f *trace.Function, sent, received, members int64) int64 {
	switch {
	case f.Flow == trace.FlowFromRoot:
		return received
	case members <= 1:
	case isExscan(f):
		return (sent + received) / (members - 1)
	case f.Flow == trace.FlowPrefix:
		return (sent + received) / (members + 1)
	case sendsToAll(f):
		return sent / members
	}
	return sent
}

// These names lack their first letter, which is small in the non-blocking forms.
func isExscan(f *trace.Function) bool { return strings.Contains(f.Name, "xscan") }

// sendsToAll reports whether every member gets the whole of each share.
func sendsToAll(f *trace.Function) bool {
	return f.Flow == trace.FlowAllToAll && (strings.Contains(f.Name, "llreduce") || strings.Contains(f.Name, "llgather"))
}

// blockOf divides a total by its number of blocks, which is smaller if the call worked in place.
// No record says whether it did, so that is assumed only where it gives rounder blocks.
func blockOf(total, usual, inPlace int64) int64 {
	const word = 4
	for _, unit := range []int64{word, 1} {
		for _, blocks := range []int64{usual, inPlace} {
			if total%(blocks*unit) == 0 {
				return total / blocks
			}
		}
	}
	return total
}
