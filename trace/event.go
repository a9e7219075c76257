package trace

import "time"

// Event is one thing that a rank did. A call that does several, such as an
// MPI_Waitall that completes six requests, is several events.
type Event struct {
	// Function is the call's name. A Builder accepts any spelling that Lookup does.
	Function string
	// Kind says what the event is. A Builder works out Auto.
	Kind Kind
	// Status says how the call ended.
	Status Status
	// Wildcard says what a blocking receive left open when it was posted.
	Wildcard Wildcard
	// Continues marks a further event of the call of this thread's previous event.
	Continues bool
	// Peer is the world rank of the destination, source, root or one-sided target, or else
	// AnyPeer, NullPeer or NoPeer.
	Peer int
	// Tag is the message's tag, or AnyTag.
	Tag int
	// Bytes is the size of the message, of this rank's share of a collective, or of a one-sided or file access.
	Bytes int64
	// Comm names the communicator, window or file, the same on all members. Empty means World.
	Comm string
	// Request ties a non-blocking operation to the event that completes it.
	Request Request
	// Start and End are the call's entry and return on the rank's own clock.
	Start, End time.Duration
	// Site is the call site, call stack or enclosing region.
	Site string
	// Thread numbers the calling thread within its rank.
	Thread int
	// Repeat is the number of identical failed polls that the event stands for. Zero means one.
	Repeat int
	// Capacity is the bytes that a receive had room for. Zero means that this is not known.
	Capacity int64
	// Offset is the byte at which a file call reads or writes. It is zero for the shared file pointer.
	Offset int64
	// Arguments is what else is known of the call, as the text of an Arguments.
	Arguments string
	// Entered is the user regions that the rank entered since its previous event, in the order of their first
	// entry and each with its number of entries, such as "step=1 flux=40". Names are escaped as in Arguments.
	Entered string
}

// Values of Peer and Tag that name no rank or tag.
const (
	AnyPeer  = -1 // MPI_ANY_SOURCE on a post; on a receive, an unknown source
	NullPeer = -2 // MPI_PROC_NULL
	NoPeer   = -3 // the event has no peer, or a post's was not recorded
	AnyTag   = -1 // MPI_ANY_TAG on a post; on a receive, an unknown tag
)

// The communicators that need no definition.
const (
	World = "world"
	Self  = "self" // each rank's own MPI_COMM_SELF
)

// Request names an operation from its start to its completion. Values may be
// reused, and live requests that share one complete oldest first. The CSV
// format counts from 0, and so writes one less.
type Request uint64

// NoRequest is the Request of an event that has none.
const NoRequest Request = 0

// Kind says what an event is.
type Kind uint8

// The kinds of event.
const (
	Auto       Kind = iota // to be worked out from function and request; never in a Trace
	Local                  // no communication of its own; includes a send's completion
	Send                   // a send of any mode, at its start
	Recv                   // a receive, at its completion
	Post                   // the start of a non-blocking receive
	Collective             // a collective, at its start
	Other                  // a function that the table lacks, with no kind given
)

// String returns the kind as the CSV format spells it.
func (k Kind) String() string {
	return nameOf(k, "auto", "local", "send", "recv", "post", "collective", "other")
}

// Status says how a call ended.
type Status uint8

// The statuses.
const (
	Returned  Status = iota // the call returned normally
	Blocked                 // the call never returned
	Cancelled               // the request ended by being cancelled
	Failed                  // a poll found nothing
	Freed                   // the request was freed while active
)

// String returns the status as the CSV format spells it, which is empty for Returned.
func (s Status) String() string { return nameOf(s, "", "blocked", "cancelled", "failed", "freed") }

// Wildcard says which parts of a receive's envelope were left open.
type Wildcard uint8

// The wildcards. WildBoth is WildSource | WildTag.
const (
	NoWildcard Wildcard = iota
	WildSource
	WildTag
	WildBoth
)

// String returns the wildcard as the CSV format spells it, which is empty for NoWildcard.
func (w Wildcard) String() string { return nameOf(w, "", "source", "tag", "both") }

func nameOf[T ~uint8](value T, names ...string) string {
	if int(value) < len(names) {
		return names[value]
	}
	return "invalid"
}
