package source

import (
	"container/heap"
	"time"

	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/run/column"
	"github.com/tracecomp/tracecomp/internal/run/spool"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/trace"
)

// MergeTime returns the time by which an event is ordered among those of other
// threads: the call's return if it receives or completes, and otherwise its entry.
func MergeTime(e *trace.Event, f *trace.Function) time.Duration {
	if e.Kind == trace.Recv || f.Class == trace.ClassComplete || f.Class == trace.ClassRecv && !f.NonBlocking {
		return max(e.Start, e.End)
	}
	return e.Start
}

// Row is an event as a file gives it.
type Row struct {
	trace.Event
	// Called is the event's function.
	Called *trace.Function
	// Place is the row's line or byte. It grows from row to row.
	Place int64
}

// Marks are what else a reader knows of a row.
type Marks [2]uint64

// Merger orders a rank's rows by their merge time, and keeps the order within each thread even where its clock runs backwards.
// Any row may belong before all others, so they wait until the last has come: in columns, which may leave memory as the trace's do.
type Merger struct {
	cache   *spool.Cache
	threads map[int]*thread
	// sorts has the rows without their numbers and times, and numbers has their places in it.
	sorts   []rowSort
	numbers map[rowSort]int
}

type rowSort struct {
	function, comm, site, arguments, entered string
	called                                   *trace.Function
	kind                                     trace.Kind
	status                                   trace.Status
	wildcard                                 trace.Wildcard
	continues                                bool
}

// The fields of a row that waits.
const (
	fieldMergeTime = iota
	fieldPlace
	fieldSort
	fieldPeer
	fieldTag
	fieldBytes
	fieldRequest
	fieldStart
	fieldDuration
	fieldRepeat
	fieldCapacity
	fieldOffset
	fieldMarks
)

type thread struct {
	number int
	rows   column.Table
	latest time.Duration
	// first is the earliest row that has not been released, and next the index of the one after it.
	first column.Row
	next  int
}

// NewMerger returns a merger for one of a builder's ranks.
func NewMerger(b *trace.Builder) *Merger {
	return &Merger{cache: store.Of(b).Cache, threads: map[int]*thread{}, numbers: map[rowSort]int{}}
}

// Hold takes a copy of a row.
func (m *Merger) Hold(r *Row, marks Marks, mergeTime time.Duration) {
	t := m.threads[r.Thread]
	if t == nil {
		t = &thread{number: r.Thread, latest: mergeTime}
		t.rows.SpoolTo(m.cache)
		m.threads[r.Thread] = t
	}
	t.latest = max(t.latest, mergeTime)
	sort := rowSort{r.Function, r.Comm, r.Site, r.Arguments, r.Entered, r.Called, r.Kind, r.Status, r.Wildcard, r.Continues}
	number, known := m.numbers[sort]
	if !known {
		number = len(m.sorts)
		m.numbers[sort], m.sorts = number, append(m.sorts, sort)
	}
	*t.rows.Add() = column.Row{
		fieldMergeTime: int64(t.latest), fieldPlace: r.Place, fieldSort: int64(number), fieldPeer: int64(r.Peer), fieldTag: int64(r.Tag),
		fieldBytes: r.Bytes, fieldRequest: int64(r.Request), fieldStart: int64(r.Start), fieldDuration: int64(r.End - r.Start),
		fieldRepeat: int64(r.Repeat), fieldCapacity: r.Capacity, fieldOffset: r.Offset,
		fieldMarks: int64(marks[0]), fieldMarks + 1: int64(marks[1]),
	}
}

// Release visits all rows in order. The merger may not be used afterwards.
func (m *Merger) Release(visit func(*Row, Marks) error) error {
	return pool.Guard(func() error { return m.release(visit) })
}

func (m *Merger) release(visit func(*Row, Marks) error) error {
	var queue threadQueue
	for _, t := range m.threads {
		t.rows.Seal()
		t.advance()
		heap.Push(&queue, t)
	}
	for r := new(Row); len(queue) > 0; {
		t := queue[0]
		held, s := &t.first, &m.sorts[t.first[fieldSort]]
		r.Called, r.Place, r.Event = s.called, held[fieldPlace], trace.Event{
			Function: s.function, Comm: s.comm, Site: s.site, Arguments: s.arguments, Entered: s.entered,
			Kind: s.kind, Status: s.status, Wildcard: s.wildcard, Continues: s.continues, Thread: t.number,
			Peer: int(held[fieldPeer]), Tag: int(held[fieldTag]), Bytes: held[fieldBytes], Request: trace.Request(held[fieldRequest]),
			Start: time.Duration(held[fieldStart]), End: time.Duration(held[fieldStart] + held[fieldDuration]),
			Repeat: int(held[fieldRepeat]), Capacity: held[fieldCapacity], Offset: held[fieldOffset],
		}
		if err := visit(r, Marks{uint64(held[fieldMarks]), uint64(held[fieldMarks+1])}); err != nil {
			return err
		}
		if t.next == t.rows.Len() {
			heap.Pop(&queue)
		} else {
			t.advance()
			heap.Fix(&queue, 0)
		}
	}
	return nil
}

func (t *thread) advance() {
	t.rows.Load(t.next, &t.first)
	t.next++
}

// threadQueue is a heap of threads, by their first rows.
type threadQueue []*thread

func (q threadQueue) Len() int      { return len(q) }
func (q threadQueue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q *threadQueue) Push(x any)   { *q = append(*q, x.(*thread)) }

func (q threadQueue) Less(i, j int) bool {
	a, b := &q[i].first, &q[j].first
	return a[fieldMergeTime] < b[fieldMergeTime] || a[fieldMergeTime] == b[fieldMergeTime] && a[fieldPlace] < b[fieldPlace]
}

func (q *threadQueue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
