package trace

import (
	"slices"

	"github.com/tracecomp/tracecomp/internal/run/store"
)

// keptRuns is how many runs of sizes a channel keeps on each side of the window.
// A stored receive can only meet a send near it, and keeping all would cost memory for the whole run.
const keptRuns = 64

// countedOp is the omitted sends on one channel, or the collectives on one communicator.
type countedOp struct {
	store.OmittedOp
	earlyRuns, lateRuns int // how many of Sizes began before the window, and after it
}

// addSize appends the size of a send that is not in Count yet.
func (op *countedOp) addSize(bytes int64, position int, at phase) {
	if len(op.Sizes) == 0 && op.Count > 0 {
		op.Sizes = []store.SizeRun{{Count: op.Count, Bytes: store.UnknownSize}}
	}
	last := len(op.Sizes) - 1
	switch {
	case op.lateRuns > keptRuns:
		return
	case last >= 0 && op.Sizes[last].Bytes == bytes:
		op.Sizes[last].Count++
		op.Sizes[last].Last = position
		return
	}
	op.Sizes = append(op.Sizes, store.SizeRun{Count: 1, Bytes: bytes, Last: position})
	switch at {
	case before:
		op.earlyRuns = len(op.Sizes)
		if op.earlyRuns > 2*keptRuns {
			op.forgetEarlyRuns()
		}
	case after:
		op.lateRuns++
	case within:
	}
}

// forgetEarlyRuns turns the runs that lie furthest before the window into one of unknown size.
func (op *countedOp) forgetEarlyRuns() {
	excess := op.earlyRuns - keptRuns
	if excess < 2 {
		return
	}
	forgotten := store.SizeRun{Bytes: store.UnknownSize, Last: op.Sizes[excess-1].Last}
	for _, run := range op.Sizes[:excess] {
		forgotten.Count += run.Count
	}
	op.Sizes = slices.Replace(op.Sizes, 0, excess, forgotten)
	op.earlyRuns = keptRuns + 1
}

// removeSize takes out the send at a position, which was cancelled.
func (op *countedOp) removeSize(position int) {
	at, _ := slices.BinarySearchFunc(op.Sizes, position, func(run store.SizeRun, position int) int { return run.Last - position })
	if at < len(op.Sizes) && op.Sizes[at].Count > 0 {
		op.Sizes[at].Count--
	}
}

func (op *countedOp) finish() store.OmittedOp {
	op.forgetEarlyRuns()
	return op.OmittedOp
}
