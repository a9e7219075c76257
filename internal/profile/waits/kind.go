package waits

import (
	"github.com/tracecomp/tracecomp/internal/graph/causal"
	"github.com/tracecomp/tracecomp/trace"
)

// Kind says what sort of call waited, and for what.
type Kind uint8

// The kinds. The first seven are Scalasca's.
const (
	NoWait Kind = iota
	LateSender
	LateReceiver
	Barrier
	AllToAll
	LateBroadcast
	EarlyReduce
	EarlyScan
	OtherCollective
	Lock
	LateEpoch
	Polling
	Probe
	Progress
	// Kinds is one more than the last.
	Kinds
)

// String returns the kind's key in JSON.
func (k Kind) String() string {
	return [Kinds]string{
		"", "late_sender", "late_receiver", "barrier", "all_to_all", "late_broadcast", "early_reduce", "early_scan",
		"other_collective", "lock", "late_epoch", "polling", "probe", "progress",
	}[k]
}

// kindOf names the wait of a collective that f starts.
func kindOf(f *trace.Function, target causal.Target) Kind {
	switch {
	case f.NonBlocking || f.Class != trace.ClassCollective:
		return OtherCollective
	case target == causal.Root:
		return LateBroadcast
	case target == causal.SharersAtRoot:
		return EarlyReduce
	case target == causal.EarlierSharers:
		return EarlyScan
	case f.Flow == trace.FlowBarrier:
		return Barrier
	case f.Flow == trace.FlowAllToAll:
		return AllToAll
	}
	return OtherCollective
}
