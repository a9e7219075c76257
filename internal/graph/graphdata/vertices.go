package graphdata

import (
	"context"
	"math"
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tracecomp/tracecomp/internal/check/diagnose"
	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/graph/epoch"
	"github.com/tracecomp/tracecomp/internal/graph/view"
	"github.com/tracecomp/tracecomp/internal/run/column"
	"github.com/tracecomp/tracecomp/internal/run/spool"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/internal/run/stream"
	"github.com/tracecomp/tracecomp/trace"
)

// rankVertices is the vertices of one rank, which have the IDs from first up to but without end.
type rankVertices struct {
	events        *trace.Rank
	first, end    int
	before, after int                  // how many a selection left out on each side
	firstNumber   int                  // the number of the first in the whole run
	timeOrigin    func() time.Duration // the middle of MPI_Init
	unread        bool                 // its events were not read, so any message with it is taken to match

	firstMarks int // its first index in the column of marks
}

// marks says which of 64 events are vertices.
type marks struct {
	bits  uint64
	first int // the first vertex at or after the first of the events
}

// before returns first, plus the number of marks before a place.
func (m *marks) before(place int) int { return m.first + bits.OnesCount64(m.bits&(1<<(place&63)-1)) }

// VertexFrom returns the first vertex at or after an event of the rank with an index, and whether it is
// that event's. The event may be the rank's Len. Past the last vertex, the result is the rank's end.
func (g *Graph) VertexFrom(rank, event int) (int, bool) {
	m := g.marks.At(g.ranks[rank].firstMarks + event>>6)
	return m.before(event), m.bits>>(event&63)&1 != 0
}

// builder is a graph while its columns are filled.
type builder struct {
	*Graph
	mu        sync.Mutex  // guards findings, and the facts about sizes
	resizes   atomic.Bool // saves locking for each
	filled    []filled    // by rank
	collapses []bool      // by the number of a function
}

// filled is the events of a rank whose vertices are filled in, and the vertex after those.
type filled struct {
	events, next int
	// function is one more than the number of the last vertex's, or 0 if the next cannot repeat that.
	function int64
}

func runOf(t *trace.Trace) Run {
	run := Run{WorldSize: t.WorldSize(), Times: t.HasTimes(), Sites: t.HasSites(), Tags: true, Bytes: true, Collectives: true, Posts: true}
	for _, r := range t.Ranks() {
		run.Ranks = append(run.Ranks, r.Number())
	}
	return run
}

// placeVertices starts a graph. It gives each rank its range of vertices, which fill then fills in.
func placeVertices(ctx context.Context, t *trace.Trace, options Options, run Run) (*builder, error) {
	b := &builder{Graph: &Graph{columns: columns{
		trace: t, options: options, jobs: pool.Jobs(ctx), run: run, renumbered: t.Partial(),
		ranks: make([]rankVertices, len(t.Ranks())), collectives: newGroups(nil, nil, 0),
	}}}
	err := pool.Each(ctx, len(b.ranks), func(i int) error {
		r := t.Ranks()[i]
		b.ranks[i] = newRankVertices(r, countVertices(r, options.AllEvents), options.AllEvents)
		return nil
	})
	if err != nil {
		return nil, err
	}
	vertices, words := b.numberVertices()
	for _, f := range b.functions {
		b.collapses = append(b.collapses, f.PointToPoint())
	}
	for _, r := range b.ranks {
		b.filled = append(b.filled, filled{next: r.first})
		b.hasHugeSizes = b.hasHugeSizes || store.Of(r.events).Events.Exceeds(store.FieldBytes, 32)
	}
	b.groups = func() *groups { return b.collectives }
	b.vertices, b.marks = spool.NewFullColumn[Vertex](b.Cache(), vertices), spool.NewColumn[marks](b.Cache(), words)
	b.sizes = spool.NewColumn[int64](b.Cache(), vertices)
	return b, nil
}

// numberVertices takes ranks whose vertices each count from 0. It returns the lengths of the columns of vertices and of marks.
func (c *columns) numberVertices() (vertices, words int) {
	number := 0
	for i := range c.ranks {
		r := &c.ranks[i]
		count := r.end
		r.first, r.end, r.firstNumber, r.firstMarks = vertices, vertices+count, number+r.before, words
		vertices += count
		c.rankEnds, c.functions = append(c.rankEnds, vertices), stream.Functions(r.events)
		number += r.before + count + r.after
		words += r.events.Len()/64 + 1
		for len(c.rankAt)*rankStep < vertices {
			c.rankAt = append(c.rankAt, int32(i))
		}
	}
	store.Of(c.trace).Cache.Widen(len(c.ranks))
	return vertices, words
}

func countVertices(events *trace.Rank, allEvents bool) int {
	count := events.Vertices()
	for i := 0; allEvents && i < events.Len(); i++ {
		if !events.IsVertex(i) && opensBareCall(events, i) {
			count++
		}
	}
	return count
}

// newRankVertices returns a rank with so many vertices, which are numbered from 0.
func newRankVertices(events *trace.Rank, count int, allEvents bool) rankVertices {
	r := rankVertices{events: events, end: count, timeOrigin: sync.OnceValue(func() time.Duration { return timeOrigin(events) })}
	if omitted := store.Of(events).Omitted; omitted != nil {
		r.before, r.after, r.unread = omitted.Before.Vertices, omitted.After.Vertices, omitted.Unread
		if allEvents {
			r.before, r.after = omitted.Before.AllVertices, omitted.After.AllVertices
		}
	}
	return r
}

// opensBareCall reports whether an event is the first of a call that has no vertex by default.
func opensBareCall(events *trace.Rank, event int) bool {
	if events.Continues(event) {
		return false
	}
	for i := event + 1; i < events.Len() && events.Continues(i); i++ {
		if events.IsVertex(i) {
			return false
		}
	}
	return true
}

// timeOrigin returns the middle of a rank's MPI_Init, or 0 if that is not its first vertex.
func timeOrigin(events *trace.Rank) time.Duration {
	var start, end time.Duration
	if omitted := store.Of(events).Omitted; omitted != nil {
		start, end = omitted.Init[0], omitted.Init[1]
	}
	first := 0
	for first < events.Len() && !events.IsVertex(first) {
		first++
	}
	if first < events.Len() && events.Function(first).Class == trace.ClassInit {
		start, end = events.Times(first)
	}
	// Rounding through a float shows only with clocks that count from 1970.
	return time.Duration(float64(start) + float64(end-start)/2)
}

// fill fills in a rank's vertices up to and with an event, which may be the rank's Len. None is linked yet.
func (b *builder) fill(rank, last int) {
	r, done := &b.ranks[rank], &b.filled[rank]
	table := &store.Of(r.events).Events
	var room [3]column.Run
	var open []Vertex
	for v, previous := done.next, done.function; done.events <= last; done.events += len(room[0]) {
		first := done.events
		flags := table.Read(store.FieldFlags, first, r.events.Len(), &room[0])
		peers := table.Read(store.FieldPeer, first, r.events.Len(), &room[1])
		numbers := table.Read(store.FieldFunction, first, r.events.Len(), &room[2])
		for word := 0; word <= min(len(flags), len(room[0])-1); word += 64 {
			m := marks{first: v}
			for i := word; i < min(word+64, len(flags)); i++ {
				kind := trace.Kind(flags[i] & store.KindMask)
				if flags[i]&store.VertexFlag == 0 {
					if !b.options.AllEvents || !opensBareCall(r.events, first+i) {
						continue
					}
					if kind != trace.Post {
						kind = trace.Local
					}
				}
				if len(open) == 0 {
					open = b.vertices.EditRun(v, r.end)
				}
				own, function := follows, numbers[i]+1
				if kind == trace.Collective || !b.collapses[numbers[i]] {
					function = 0
				} else if function == previous {
					own |= repeats
				}
				if v == r.first {
					own = 0
				}
				x := &open[0]
				x.setLink(unmatched)
				x.Kind, x.flags, x.Event, x.Peer = kind, own, int32(first+i), int32(peers[i])+trace.NoPeer
				m.bits |= 1 << (i & 63)
				v, open, previous = v+1, open[1:], function
			}
			*b.marks.Edit(r.firstMarks + (first+word)/64) = m
		}
		done.next, done.function = v, previous
	}
}

// resize gives a receive the size of its send.
func (b *builder) resize(v int, x *Vertex, size int64) {
	x.flags |= resized
	*b.sizes.Edit(v) = size
	if size > math.MaxUint32 || !b.resizes.Load() {
		b.resizes.Store(true)
		b.mu.Lock()
		defer b.mu.Unlock()
		b.hasResized, b.hasHugeSizes = true, b.hasHugeSizes || size > math.MaxUint32
	}
}

func (b *builder) trim() {
	b.vertices.Trim()
	b.marks.Trim()
	b.sizes.Trim()
}

func (b *builder) report(f diagnose.Finding) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.findings = append(b.findings, f)
}

// seal returns the graph that has some finished columns.
func seal(c columns) *Graph {
	g := &Graph{columns: c}
	g.hasProbes = slices.ContainsFunc(g.trace.Functions(), func(f trace.Function) bool { return f.Class == trace.ClassProbe })
	g.jointGroups = sync.OnceValue(g.matchJoints)
	g.logicalTimes = sync.OnceValue(g.lamportTimes)
	g.problems = sync.OnceValue(g.diagnose)
	g.groups = func() *groups { return g.collectives }
	g.joints = sync.OnceValue(g.findJoints)
	g.epochs = sync.OnceValue(func() *epoch.Epochs { return epoch.Match(g.trace) })
	g.outEdges = sync.OnceValue(func() *view.OutEdges[Edge] {
		appendInto := func(edges []Edge, v int) []Edge { return AppendEdgesInto(g, edges, v, v+1) }
		return view.NewOutEdges(g.Len(), appendInto, func(e Edge) int { return e.From })
	})
	g.complete = sync.OnceValue(func() bool {
		return !g.trace.Partial() && !slices.ContainsFunc(g.Problems(), diagnose.Problem.LosesEvents)
	})
	return g
}
