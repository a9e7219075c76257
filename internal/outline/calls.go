package outline

import (
	"cmp"
	"context"
	"math/bits"
	"strings"

	"github.com/tracecomp/tracecomp/internal/pool"
	"github.com/tracecomp/tracecomp/trace"
)

// NoStep marks an event whose call is not a step.
const NoStep = -1

const (
	// continued marks a further event of a call.
	continued = -2
	// mostPlaces is the number of a rank's places after which its tags and
	// communicators are ignored, because they must be counters.
	mostPlaces = 1024
	// other stands for the tags, or the communicators, that do not tell places apart.
	other = -1 << 31
)

// place is all that a call shows of where in the program it was made.
type place struct {
	function *trace.Function
	site     string
	marks
}

// marks tell the calls of one function apart where sites do not.
type marks struct {
	// comm numbers a rank's communicators in the order in which it uses them. The world is 0.
	tag, comm int32
	// size is the number of bits in the count of bytes.
	size int8
	// side is the sign of the peer's rank less the caller's.
	side int8
}

// thread is the calls of one thread of one rank.
type thread struct {
	rank *trace.Rank
	// labels belongs to the rank. It holds each event's place, and in the end its step.
	labels []int32
	// events are the thread's indexes in labels. They are nil if it has all.
	events []int32
	// cut means that the thread has further calls, which are left out.
	cut bool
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
	places  []place
	labels  [][]int32 // by the index of the rank
	threads []thread
}

// placeTable numbers the places that one goroutine meets.
type placeTable struct {
	places []place
	index  map[place]int32
	// next is the place that last followed each. In a loop it saves the look-up.
	next []int32
	// user is the rank that last had each place.
	user []*trace.Rank
	// steps says which functions are steps.
	steps map[*trace.Function]bool
	// global is each place's number in the whole run, plus one.
	global []int32
}

func (t *placeTable) find(p place, previous int32) int32 {
	if previous >= 0 && t.places[t.next[previous]] == p {
		return t.next[previous]
	}
	id, found := t.index[p]
	if !found {
		id = int32(len(t.places))
		t.index[p] = id
		t.places = append(t.places, p)
		t.next = append(t.next, id)
		t.user = append(t.user, nil)
	}
	if previous >= 0 {
		t.next[previous] = id
	}
	return id
}

// readCalls makes one pass over each rank. With everyCall, calls such as MPI_Comm_rank count too.
func readCalls(ctx context.Context, t *trace.Trace, everyCall bool) (*calls, error) {
	ranks := t.Ranks()
	c := &calls{trace: t, labels: make([][]int32, len(ranks))}
	tables := make([]*placeTable, len(ranks))
	err := pool.EachWith(ctx, len(ranks), func(table *placeTable, i int) error {
		if table.index == nil {
			table.index, table.steps = map[place]int32{}, map[*trace.Function]bool{}
		}
		reader := rankReader{Rank: ranks[i], table: table, everyCall: everyCall, ownMarks: t.IsGraph()}
		c.labels[i], tables[i] = reader.read(), table
		return nil
	})
	if err != nil {
		return nil, err
	}
	c.renumber(tables)
	for i, r := range ranks {
		c.addThreads(r, c.labels[i])
	}
	return c, nil
}

// renumber gives the places numbers that do not depend on which goroutine read which rank.
func (c *calls) renumber(tables []*placeTable) {
	var index map[place]int32
	for i, labels := range c.labels {
		table := tables[i]
		if index == nil {
			index = make(map[place]int32, len(table.places))
		}
		if table.global == nil {
			table.global, table.index = make([]int32, len(table.places)), nil
		}
		for event, own := range labels {
			if own < 0 {
				continue
			}
			if table.global[own] == 0 {
				p := table.places[own]
				if index[p] == 0 {
					c.places = append(c.places, p)
					index[p] = int32(len(c.places))
				}
				table.global[own] = index[p]
			}
			labels[event] = table.global[own] - 1
		}
	}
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
	table     *placeTable
	everyCall bool
	// ownMarks is set for a graph file, which lacks the calls that start receives.
	ownMarks bool

	places int
	comms  map[int]int32
	// started holds the marks of the last operation that was started.
	started marks
	// borrowedUntil is the end of the posts that have borrowed them from the send that follows.
	borrowedUntil int
}

func (r *rankReader) read() []int32 {
	labels := make([]int32, r.Len())
	previous := int32(NoStep)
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
		previous = r.table.find(place{f, r.Site(i), r.marksOf(f, i)}, previous)
		labels[i] = previous
		if r.table.user[previous] != r.Rank {
			r.table.user[previous] = r.Rank
			r.places++
		}
	}
	return labels
}

// isStep reports whether a call of a local function communicates, or may wait.
func (r *rankReader) isStep(f *trace.Function, i int) bool {
	step, known := r.table.steps[f]
	if !known {
		step = actsOnOthers(f.Name)
		r.table.steps[f] = step
	}
	return step || r.IsVertex(i) || r.Status(i) == trace.Blocked
}

// actsOnOthers picks the calls on windows, files and messages from those that the table of functions calls local.
func actsOnOthers(name string) bool {
	hasAny := func(words ...string) bool {
		for _, word := range words {
			if strings.Contains(name, word) {
				return true
			}
		}
		return false
	}
	return hasAny("MPI_Win_", "MPI_File_", "MPI_Cancel", "MPI_Abort", "MPI_Imrecv", "MPI_Pready", "MPI_Parrived") &&
		!hasAny("_get_", "_attr", "_keyval", "_errhandler", "_name", "_query")
}

// marksOf gives a completion the marks of the operation started last, because its own follow the order of arrival.
func (r *rankReader) marksOf(f *trace.Function, i int) marks {
	if r.places >= mostPlaces {
		return marks{tag: other, comm: other}
	}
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
