package stream

import (
	"iter"
	"sync"
	"time"

	"github.com/tracecomp/tracecomp/internal/run/column"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/trace"
)

// Row is one event of a walk through a rank. Each field is unpacked a block at a time, when it is
// first asked for, so a walk pays only for the columns that it reads. Its methods are those of trace.Rank.
type Row struct {
	rank       *trace.Rank
	table      *column.Table
	first, end int // the block
	index      int // within the block
	// unpacked has a bit for each field that values has.
	unpacked  uint32
	values    [column.Fields]column.Run
	functions []*trace.Function // by their numbers
	// comm is the index of the communicator that was last asked for, which has commNumber in the column.
	comm       int
	commNumber int64
}

var spareRows = sync.Pool{New: func() any { return new(Row) }}

// Functions returns those of a rank's trace, by their numbers in the columns.
func Functions(r *trace.Rank) []*trace.Function { return *store.Of(r).Functions.(*[]*trace.Function) }

// Rows yields a rank's events from first up to but without end, each with its index. It reuses the Row.
// For each field it is several times faster than the rank's own methods.
func Rows(r *trace.Rank, first, end int) iter.Seq2[int, *Row] {
	return func(yield func(int, *Row) bool) {
		w := begin(r)
		for i := first; i < end; i++ {
			if w.index = i - w.first; i >= w.end {
				w.moveTo(i, end)
			}
			if !yield(i, w) {
				break
			}
		}
		w.release()
	}
}

func begin(r *trace.Rank) *Row {
	w, _ := spareRows.Get().(*Row)
	w.rank, w.table, w.functions, w.end, w.commNumber = r, &store.Of(r).Events, Functions(r), 0, -1
	return w
}

func (w *Row) release() {
	w.rank, w.table, w.functions = nil, nil, nil
	spareRows.Put(w)
}

func (w *Row) moveTo(first, end int) {
	const blockRows = len(column.Run{})
	w.first, w.end, w.index, w.unpacked = first, min(end, first-first%blockRows+blockRows), 0, 0
}

// Field returns one of the fields of package store.
func (w *Row) Field(field int) int64 { return w.field(field, (*Row).unpack) }

// field takes unpack as a parameter, since the compiler then inlines it.
func (w *Row) field(field int, unpack func(*Row, int)) int64 {
	if w.unpacked>>field&1 == 0 {
		unpack(w, field)
	}
	return w.values[field][uint8(w.index)]
}

func (w *Row) unpack(field int) {
	w.table.Read(field, w.first, w.end, &w.values[field])
	w.unpacked |= 1 << field
}

// Function returns the event's function.
func (w *Row) Function() *trace.Function {
	return w.functions[w.field(store.FieldFunction, (*Row).unpack)]
}

// Kind returns the event's Kind.
func (w *Row) Kind() trace.Kind { return trace.Kind(w.Field(store.FieldFlags) & store.KindMask) }

// Status returns the event's Status.
func (w *Row) Status() trace.Status {
	return trace.Status(w.Field(store.FieldFlags) >> store.StatusShift)
}

// Continues returns the event's Continues.
func (w *Row) Continues() bool { return w.Field(store.FieldFlags)&store.ContinuesFlag != 0 }

// Peer returns the event's Peer.
func (w *Row) Peer() int { return int(w.Field(store.FieldPeer)) + trace.NoPeer }

// Comm returns the event's communicator, as an index.
func (w *Row) Comm() int {
	if number := w.Field(store.FieldComm); number != w.commNumber {
		w.commNumber, w.comm = number, w.rank.Comm(w.first+w.index)
	}
	return w.comm
}

// Tag returns the event's Tag.
func (w *Row) Tag() int { return int(w.Field(store.FieldTag)) }

// Bytes returns the event's Bytes.
func (w *Row) Bytes() int64 { return w.Field(store.FieldBytes) }

// Repeat returns the event's Repeat.
func (w *Row) Repeat() int { return int(w.Field(store.FieldRepeat)) + 1 }

// Times returns the event's Start and End.
func (w *Row) Times() (start, end time.Duration) {
	start = time.Duration(w.Field(store.FieldStart))
	return start, start + time.Duration(w.Field(store.FieldDuration))
}
