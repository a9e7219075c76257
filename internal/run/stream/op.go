package stream

import (
	"time"

	"github.com/tracecomp/tracecomp/trace"
)

// Op is a send, a receive or a rank's part in a collective, from its start to its end.
type Op struct {
	// Start is the position of the call that began it: for a receive, its post.
	Start int
	// Event is the position of its vertex: for a receive, its completion.
	Event int
	// Bytes is the size that its vertex has recorded, or store.UnknownSize.
	Bytes int64
	// Time is the start of a stored send, or the end of a stored receive.
	Time time.Duration
	// Count is the number of alike operations that it stands for. With 0 it takes no part in matching.
	Count int
	// Peer is a world rank or one of trace's values for none. Comm is as trace.Rank's Comm returns it.
	Peer, Comm, Tag int32
	State           State
}

// State says how an operation ended.
type State uint8

// The states.
const (
	Stored    State = iota // it has a vertex
	Outside                // it ended outside the selection, or is a receive that was freed
	Cancelled              // a send that has a vertex and was cancelled
	Blocked                // a blocking receive that never returned
	Pending                // a receive that was posted and never ended
	Void                   // a receive that took no message: it was cancelled, or from MPI_PROC_NULL
	open                   // its end is still to come
)

// Ops are operations of one rank. Those on one channel are in the order in which MPI matches them.
type Ops struct{ Sends, Receives, Collectives []Op }

// IsVague reports whether a receive took a message whose source or tag the trace does not give.
func (op *Op) IsVague() bool { return op.Count > 0 && (op.Peer < 0 || op.Tag < 0) }

// endWithoutMessage settles a receive that never completed. It takes a message only if its envelope says which.
func (op *Op) endWithoutMessage(state State) {
	op.State, op.Count = state, 0
	switch {
	case op.Peer == trace.NullPeer:
		op.State = Void
	case op.Peer >= 0 && op.Tag >= 0:
		op.Count = 1
	}
}
