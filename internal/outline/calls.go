package outline

import (
	"cmp"
	"context"
	"math/bits"

	"github.com/tracecomp/tracecomp/internal/engine"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/run/spool"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/internal/run/stream"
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
	// labels has the place of each event of the run, as a number in the table of the goroutine that read it.
	labels *spool.Column[int32]
	table  *placeTable
	// events are the thread's indexes in the rank. They are nil if it has all.
	events []int32
	length int
	// cut means that the thread has further calls, which are left out.
	cut bool
}

// first returns the thread's first n events.
func (t thread) first(n int) thread {
	t.length, t.cut = min(t.length, n), t.cut || t.length > n
	return t
}

// all yields the thread's events, each with its place, or else NoStep or continued.
func (t *thread) all(yield func(event int, place int32) bool) {
	before, global := store.Of(t.rank).Before, t.table.global
	for i := 0; i < t.length; {
		event, length := i, t.length-i
		if t.events != nil {
			event, length = int(t.events[i]), 1
		}
		labels := t.labels.Run(before+event, before+event+length)
		for k, label := range labels {
			if label >= 0 {
				label = global[label] - 1
			}
			if !yield(event+k, label) {
				return
			}
		}
		i += len(labels)
	}
}

// calls is a run as the place of each call.
type calls struct {
	trace *trace.Trace
	// places are numbered in the order in which they occur, rank by rank.
	placeSet
	threads []thread
}

func (c *calls) siteOf(p *place) string { return store.Of(c.trace).SiteName(int(p.siteID)) }

// readCalls finds the place of each call. If the graph gives each a vertex, those such as MPI_Comm_rank are steps too.
func readCalls(ctx context.Context, g *graphdata.Graph) (*calls, error) {
	t, everyCall := g.Trace(), g.HasBareCalls()
	c, labels := &calls{trace: t}, spool.NewColumn[int32](g.Cache(), t.Len())
	readers, unused := make([]rankReader, len(t.Ranks())), new(placeTable)
	for i, r := range t.Ranks() {
		readers[i] = rankReader{Rank: r, table: unused, labels: labels.Fill(store.Of(r).Before), previous: NoStep, everyCall: everyCall, ownMarks: t.IsGraph()}
	}
	err := engine.Walk(ctx, g, func(table *placeTable, p engine.Piece) {
		if table.others == nil {
			table.placeSet = newPlaceSet(0)
		}
		readers[p.Rank].table = table
		readers[p.Rank].read(p)
	})
	if err != nil {
		return nil, err
	}
	labels.Trim()
	c.renumber(readers)
	for _, r := range readers {
		c.addThreads(thread{rank: r.Rank, labels: labels, table: r.table})
	}
	return c, nil
}

// renumber gives the places numbers that do not depend on which goroutine read which rank.
func (c *calls) renumber(ranks []rankReader) {
	room := 0
	for _, r := range ranks {
		if table := r.table; table.global == nil {
			table.global, table.bySite = make([]int32, len(table.places)), nil
			room += len(table.places)
		}
	}
	c.placeSet = newPlaceSet(room)
	for _, r := range ranks {
		for _, own := range r.places {
			if r.table.global[own] == 0 {
				r.table.global[own] = c.add(r.table.places[own]) + 1
			}
		}
	}
	c.bySite, c.others = nil, nil
}

// addThreads takes a rank as a thread without events.
func (c *calls) addThreads(blank thread) {
	r := blank.rank
	if !r.Threaded() {
		blank.length = r.Len()
		c.threads = append(c.threads, blank)
		return
	}
	index := map[int]int{}
	for event := range r.Len() {
		i, found := index[r.Thread(event)]
		if !found {
			i = len(c.threads)
			index[r.Thread(event)] = i
			c.threads = append(c.threads, blank)
		}
		c.threads[i].events = append(c.threads[i].events, int32(event))
		c.threads[i].length++
	}
}

// rankReader finds the places of one rank's calls.
type rankReader struct {
	*trace.Rank
	// places are numbers in the table, in the order in which they first occur.
	table     *placeTable
	places    []int32
	used      []uint64 // has a bit for each of those
	labels    *spool.Filler[int32]
	previous  int32 // the place of the last step
	everyCall bool
	// ownMarks is set for a graph file, which lacks the calls that start receives.
	ownMarks bool

	comms map[int]int32
	// started holds the marks of the last operation that was started.
	started marks
	// borrowedUntil is the end of the posts that have borrowed them from the send that follows.
	borrowedUntil int
}

func (r *rankReader) read(piece engine.Piece) {
	labels := r.labels
	for i, e := range stream.Rows(r.Rank, piece.First, piece.End) {
		if e.Continues() {
			labels.Add(continued)
			continue
		}
		f := e.Function()
		if f.Class == trace.ClassLocal && !r.everyCall && !isStep(f, e) {
			labels.Add(NoStep)
			continue
		}
		p := place{f, int32(e.Field(store.FieldSite)), r.marksOf(f, i, e)}
		if len(r.places) >= mostPlaces && !r.uses(r.table.lookUp(p)) {
			p.tag, p.comm = other, other
		}
		r.previous = r.table.find(p, r.previous)
		labels.Add(r.previous)
		if id := r.previous; !r.uses(id) {
			r.used = append(r.used, make([]uint64, max(0, int(id)/64+1-len(r.used)))...)
			r.used[id/64] |= 1 << (id % 64)
			r.places = append(r.places, id)
		}
	}
	if piece.End == r.Len() {
		r.used = nil
	}
}

// uses reports whether the rank has had a place, which may be negative.
func (r *rankReader) uses(id int32) bool {
	word := uint(id) / 64
	return word < uint(len(r.used)) && r.used[word]>>(uint(id)%64)&1 != 0
}

// isStep reports whether a call of a local function communicates, or may wait.
func isStep(f *trace.Function, e *stream.Row) bool {
	return f.Joint || f.On != trace.ObjectComm || f.Peeks || f.Name == "MPI_Abort" || e.Kind() != trace.Local || e.Status() == trace.Blocked
}

// marksOf gives a completion the marks of the operation started last, because its own follow the order of arrival.
func (r *rankReader) marksOf(f *trace.Function, i int, e *stream.Row) marks {
	switch {
	case f.Class == trace.ClassCollective:
		return marks{tag: other, comm: r.commOf(e), size: sizeOf(e.Bytes())}
	case !f.PointToPoint(), f.Class == trace.ClassProbe:
		return marks{tag: other}
	case f.Class == trace.ClassComplete && !r.ownMarks, i < r.borrowedUntil:
	case isBlankPost(e):
		r.borrowMarks(i)
	default:
		r.started = r.messageMarks(e)
	}
	return r.started
}

func (r *rankReader) messageMarks(e *stream.Row) marks {
	m := marks{tag: int32(e.Tag()), comm: r.commOf(e), size: sizeOf(e.Bytes())}
	if peer := e.Peer(); peer >= 0 {
		m.side = int8(cmp.Compare(peer, r.Number()))
	}
	return m
}

// isBlankPost reports whether an event starts a receive of which the tracer wrote no details.
func isBlankPost(e *stream.Row) bool {
	return e.Function().Class == trace.ClassRecv && e.Peer() == trace.NoPeer
}

// borrowMarks gives a row of blank posts the marks of the send that follows, since they are one exchange.
func (r *rankReader) borrowMarks(first int) {
	r.borrowedUntil, r.started = r.Len(), marks{tag: other}
	for i, e := range stream.Rows(r.Rank, first, r.Len()) {
		if isBlankPost(e) || e.Function().Class == trace.ClassLocal {
			continue
		}
		if r.borrowedUntil = i; e.Kind() == trace.Send {
			r.started = r.messageMarks(e)
		}
		return
	}
}

func (r *rankReader) commOf(e *stream.Row) int32 {
	comm := e.Comm()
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
