package outline

import (
	"cmp"
	"context"
	"math/bits"
	"sync/atomic"

	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/partition"
	"github.com/tracecomp/tracecomp/internal/run/spool"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/trace"
)

// NoStep marks an event whose call is not a step.
const NoStep = -1

const (
	// continued marks a further event of a call.
	continued = -2
	// mostPlaces is the number of a rank's places after which its new tags and
	// communicators are ignored, because they must be counters.
	mostPlaces = 1024
	// other stands for the tags, or the communicators, that do not tell places apart.
	other = -1 << 31
)

// thread is the calls of one thread of one rank.
type thread struct {
	rank *trace.Rank
	// labels belongs to the rank. It holds each event's place, and in the end its step.
	labels []int32
	// events are the thread's indexes in labels. They are nil if it has all.
	events []int32
	// cut means that the thread has further calls, which are left out.
	cut bool
	// spooled takes the place of labels until the thread is opened.
	spooled *spooledLabels
}

// spooledLabels are numbered as in the table of the goroutine that read them.
type spooledLabels struct {
	piece spool.Piece
	table *placeTable
	rank  int // its index in the trace
}

// first returns the thread's first n events.
func (t thread) first(n int) thread {
	switch {
	case t.len() <= n:
		return t
	case t.events == nil:
		t.labels = t.labels[:n]
	default:
		t.events = t.events[:n]
	}
	t.cut = true
	return t
}

func (t *thread) len() int {
	if t.events == nil {
		return len(t.labels)
	}
	return len(t.events)
}

func (t *thread) event(i int) int {
	if t.events == nil {
		return i
	}
	return int(t.events[i])
}

// calls is a run as the place of each call.
type calls struct {
	trace *trace.Trace
	// places are numbered in the order in which they occur, rank by rank.
	placeSet
	labels  [][]int32 // by the index of the rank
	threads []thread
	// failure is why something that was spooled could not be read back.
	failure *atomic.Pointer[error]

	// In a partition, the places are those of the whole run, and the threads are a stretch of all.
	team                    *partition.Team
	firstThread, allThreads int
}

// readCalls makes one pass over each rank.
func readCalls(ctx context.Context, t *trace.Trace, options Options) (*calls, error) {
	ranks := t.Ranks()
	c := &calls{trace: t, team: options.Team, labels: make([][]int32, len(ranks)), failure: new(atomic.Pointer[error])}
	readers, spooled := make([]rankPlaces, len(ranks)), make([]*spooledLabels, len(ranks))
	err := pool.EachWith(ctx, len(ranks), func(table *placeTable, i int) error {
		if table.others == nil {
			table.placeSet = newPlaceSet(0)
		}
		events, err := store.Derive(ranks[i], []store.Span{{End: ranks[i].Len()}})
		if err != nil {
			return err
		}
		reader := rankReader{Rank: events, rankPlaces: rankPlaces{table: table}, everyCall: options.EveryCall, ownMarks: t.IsGraph()}
		c.labels[i] = reader.read()
		readers[i] = reader.rankPlaces
		if events != ranks[i] {
			c.labels[i], spooled[i] = nil, &spooledLabels{store.Of(t).Spool.PutNumbers(c.labels[i]), table, i}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	c.renumber(readers)
	if c.team != nil {
		c.joinPlaces()
	}
	for i, r := range ranks {
		if spooled[i] != nil {
			c.threads = append(c.threads, thread{rank: r, spooled: spooled[i]})
		} else {
			c.addThreads(r, c.labels[i])
		}
	}
	c.countThreads()
	return c, nil
}

// rankPlaces is the places of one rank, as numbers in a table, in the order in which they first occur.
type rankPlaces struct {
	table  *placeTable
	places []int32
}

// renumber gives the places numbers that do not depend on which goroutine read which rank.
func (c *calls) renumber(ranks []rankPlaces) {
	room := 0
	for _, r := range ranks {
		if table := r.table; table.global == nil {
			table.global, table.bySite = make([]int32, len(table.places)), nil
			room += len(table.places)
		}
	}
	c.placeSet = newPlaceSet(room)
	for i, r := range ranks {
		for _, own := range r.places {
			if r.table.global[own] == 0 {
				r.table.global[own] = c.add(r.table.places[own]) + 1
			}
		}
		r.table.renumber(c.labels[i])
	}
	c.bySite, c.others = nil, nil
}

func (c *calls) addThreads(r *trace.Rank, labels []int32) {
	if !r.Threaded() {
		c.threads = append(c.threads, thread{rank: r, labels: labels})
		return
	}
	index := map[int]int{}
	for event := range labels {
		i, found := index[r.Thread(event)]
		if !found {
			i = len(c.threads)
			index[r.Thread(event)] = i
			c.threads = append(c.threads, thread{rank: r, labels: labels})
		}
		c.threads[i].events = append(c.threads[i].events, int32(event))
	}
}

// rankReader finds the places of one rank's calls.
type rankReader struct {
	*trace.Rank
	rankPlaces
	everyCall bool
	// ownMarks is set for a graph file, which lacks the calls that start receives.
	ownMarks bool

	comms map[int]int32
	// started holds the marks of the last operation that was started.
	started marks
	// borrowedUntil is the end of the posts that have borrowed them from the send that follows.
	borrowedUntil int
}

func (r *rankReader) read() []int32 {
	labels := make([]int32, r.Len())
	previous, events := int32(NoStep), &store.Of(r.Rank).Events
	for i := range labels {
		if r.Continues(i) {
			labels[i] = continued
			continue
		}
		f := r.Function(i)
		if f.Class == trace.ClassLocal && !r.everyCall && !r.isStep(f, i) {
			labels[i] = NoStep
			continue
		}
		p := place{f, r.Site(i), int32(events.At(i, store.FieldSite)), r.marksOf(f, i)}
		if len(r.places) >= mostPlaces && !r.table.usedBy(p, r.Number()) {
			p.tag, p.comm = other, other
		}
		previous = r.table.find(p, previous)
		labels[i] = previous
		if user := int32(r.Number() + 1); r.table.user[previous] != user {
			r.table.user[previous] = user
			r.places = append(r.places, previous)
		}
	}
	return labels
}

// isStep reports whether a call of a local function communicates, or may wait.
func (r *rankReader) isStep(f *trace.Function, i int) bool {
	return f.Joint || f.On != trace.ObjectComm || f.Peeks || f.Name == "MPI_Abort" ||
		r.Kind(i) != trace.Local || r.Status(i) == trace.Blocked
}

// marksOf gives a completion the marks of the operation started last, because its own follow the order of arrival.
func (r *rankReader) marksOf(f *trace.Function, i int) marks {
	switch {
	case f.Class == trace.ClassCollective:
		return marks{tag: other, comm: r.commOf(i), size: sizeOf(r.Bytes(i))}
	case !f.PointToPoint(), f.Class == trace.ClassProbe:
		return marks{tag: other}
	case f.Class == trace.ClassComplete && !r.ownMarks, i < r.borrowedUntil:
	case r.isBlankPost(i):
		r.borrowMarks(i)
	default:
		r.started = r.messageMarks(i)
	}
	return r.started
}

func (r *rankReader) messageMarks(i int) marks {
	m := marks{tag: int32(r.Tag(i)), comm: r.commOf(i), size: sizeOf(r.Bytes(i))}
	if peer := r.Peer(i); peer >= 0 {
		m.side = int8(cmp.Compare(peer, r.Number()))
	}
	return m
}

// isBlankPost reports whether an event starts a receive of which the tracer wrote no details.
func (r *rankReader) isBlankPost(i int) bool {
	return r.Function(i).Class == trace.ClassRecv && r.Peer(i) == trace.NoPeer
}

// borrowMarks gives a row of blank posts the marks of the send that follows, since they are one exchange.
func (r *rankReader) borrowMarks(i int) {
	for i < r.Len() && (r.isBlankPost(i) || r.Function(i).Class == trace.ClassLocal) {
		i++
	}
	r.borrowedUntil, r.started = i, marks{tag: other}
	if i < r.Len() && r.Kind(i) == trace.Send {
		r.started = r.messageMarks(i)
	}
}

func (r *rankReader) commOf(i int) int32 {
	comm := r.Comm(i)
	if comm == 0 {
		return 0
	}
	if r.comms == nil {
		r.comms = map[int]int32{}
	}
	if r.comms[comm] == 0 {
		r.comms[comm] = int32(len(r.comms) + 1)
	}
	return r.comms[comm]
}

func sizeOf(bytes int64) int8 { return int8(bits.Len64(uint64(max(bytes, 0)))) }
