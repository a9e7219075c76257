package trace

import (
	"iter"
	"sync"
	"time"

	"github.com/tracecomp/tracecomp/internal/run/column"
	"github.com/tracecomp/tracecomp/internal/run/spool"
	"github.com/tracecomp/tracecomp/internal/run/store"
)

type rankHandle = store.Handle[store.Rank]

// Rank is the events of one process, in program order. Its methods take an
// event's index, from 0 to Len()-1. Those that return one field are several
// times faster than Event.
type Rank struct {
	rankHandle
	data     store.Rank
	names    *names
	number   int
	vertices int
	statuses uint8 // a bit for each that occurs
	flags    int64 // those that any event has

	indexing    sync.Once
	completions *spool.Column[int32] // for each event, how much later its operation ends, or 0
}

func newRank(number int, names *names) *Rank {
	r := &Rank{number: number, names: names}
	r.rankHandle = store.NewHandle(&r.data)
	return r
}

// Number returns the rank in the world communicator.
func (r *Rank) Number() int { return r.number }

// Len returns the number of events.
func (r *Rank) Len() int { return r.data.Events.Len() }

// Vertices returns the number of events for which IsVertex holds.
func (r *Rank) Vertices() int { return r.vertices }

// HasStatus reports whether any event has a status.
func (r *Rank) HasStatus(s Status) bool { return r.statuses&(1<<s) != 0 }

// Offset returns the number of earlier events that a Selection left out. An
// event's position in the whole run is its index plus the offset.
func (r *Rank) Offset() int { return r.data.Offset }

// Position returns an event's place among its rank's events in the whole run, from 0.
func (r *Rank) Position(i int) int { return r.data.Offset + i }

// Events yields each event with its index.
func (r *Rank) Events() iter.Seq2[int, Event] {
	return func(yield func(int, Event) bool) {
		for i := range r.Len() {
			if !yield(i, r.Event(i)) {
				return
			}
		}
	}
}

// Event returns an event with all its fields filled in: Function is the C
// name, Comm is not empty, and Repeat is at least 1.
func (r *Rank) Event(i int) Event {
	var row column.Row
	r.data.Events.Load(i, &row)
	flags := row[store.FieldFlags]
	return Event{
		Function:  r.names.functions[row[store.FieldFunction]].Name,
		Kind:      Kind(flags & store.KindMask),
		Status:    Status(flags >> store.StatusShift),
		Wildcard:  Wildcard(flags>>store.WildcardShift) & WildBoth,
		Continues: flags&store.ContinuesFlag != 0,
		Peer:      int(row[store.FieldPeer]) + NoPeer,
		Tag:       int(row[store.FieldTag]),
		Bytes:     row[store.FieldBytes],
		Comm:      r.names.comms[row[store.FieldComm]].Name,
		Request:   Request(row[store.FieldRequest]),
		Start:     time.Duration(row[store.FieldStart]),
		End:       time.Duration(row[store.FieldStart] + row[store.FieldDuration]),
		Site:      r.names.sites[row[store.FieldSite]].Name,
		Thread:    int(row[store.FieldThread]),
		Repeat:    int(row[store.FieldRepeat]) + 1,
		Capacity:  row[store.FieldCapacity],
		Offset:    row[store.FieldOffset],
		Arguments: r.names.arguments[row[store.FieldArguments]].Name,
		Entered:   r.names.entered[flags>>store.EnteredShift].Name,
	}
}

// Function returns the event's function. Within a trace, equal functions are equal pointers.
func (r *Rank) Function(i int) *Function {
	return &r.names.functions[r.data.Events.At(i, store.FieldFunction)].Value
}

// Kind returns the event's Kind.
func (r *Rank) Kind(i int) Kind { return Kind(r.data.Events.At(i, store.FieldFlags) & store.KindMask) }

// Status returns the event's Status.
func (r *Rank) Status(i int) Status {
	return Status(r.data.Events.At(i, store.FieldFlags) >> store.StatusShift)
}

// Continues returns the event's Continues.
func (r *Rank) Continues(i int) bool {
	return r.data.Events.At(i, store.FieldFlags)&store.ContinuesFlag != 0
}

// IsVertex reports whether the event is a vertex of the default execution graph: a send, a
// completed receive, a collective, MPI_Init, MPI_Finalize, or of kind Other.
func (r *Rank) IsVertex(i int) bool {
	return r.data.Events.At(i, store.FieldFlags)&store.VertexFlag != 0
}

// Peer returns the event's Peer.
func (r *Rank) Peer(i int) int { return int(r.data.Events.At(i, store.FieldPeer)) + NoPeer }

// Tag returns the event's Tag.
func (r *Rank) Tag(i int) int { return int(r.data.Events.At(i, store.FieldTag)) }

// Bytes returns the event's Bytes.
func (r *Rank) Bytes(i int) int64 { return r.data.Events.At(i, store.FieldBytes) }

// Comm returns the index of the event's communicator in the trace's Comms. World is 0.
func (r *Rank) Comm(i int) int { return r.names.commIndex[r.data.Events.At(i, store.FieldComm)] }

// Times returns the event's Start and End.
func (r *Rank) Times(i int) (start, end time.Duration) {
	start = time.Duration(r.data.Events.At(i, store.FieldStart))
	return start, start + time.Duration(r.data.Events.At(i, store.FieldDuration))
}

// Site returns the event's Site.
func (r *Rank) Site(i int) string { return r.names.sites[r.data.Events.At(i, store.FieldSite)].Name }

// Thread returns the event's Thread.
func (r *Rank) Thread(i int) int { return int(r.data.Events.At(i, store.FieldThread)) }

// Repeat returns the event's Repeat.
func (r *Rank) Repeat(i int) int { return int(r.data.Events.At(i, store.FieldRepeat)) + 1 }

// Capacity returns the event's Capacity.
func (r *Rank) Capacity(i int) int64 { return r.data.Events.At(i, store.FieldCapacity) }

// Arguments returns the event's Arguments, parsed. It is never nil, and within a
// trace equal texts give equal pointers. Do not modify the result.
func (r *Rank) Arguments(i int) *Arguments { return &r.parsedArguments(i).Arguments }

func (r *Rank) parsedArguments(i int) *parsedArguments {
	return &r.names.arguments[r.data.Events.At(i, store.FieldArguments)].Value
}

// HasArguments reports whether any event has Arguments.
func (r *Rank) HasArguments() bool { return r.data.Events.Used(store.FieldArguments) }

// Threaded reports whether any event is from a thread other than 0.
func (r *Rank) Threaded() bool { return r.data.Events.Used(store.FieldThread) }

// Origin returns the index of the event that started the request which event i
// completes, frees or is blocked on. For any other event it returns i. The
// index is negative if a Selection left that event out.
func (r *Rank) Origin(i int) int { return i - int(r.data.Events.At(i, store.FieldOrigin)) }

func (r *Rank) hasTimes() bool {
	return r.data.Events.Used(store.FieldStart) || r.data.Events.Used(store.FieldDuration)
}
