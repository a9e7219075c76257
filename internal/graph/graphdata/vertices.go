package graphdata

import (
	"context"
	"math/bits"
	"slices"
	"sync"
	"time"

	"github.com/tracecomp/tracecomp/internal/check/diagnose"
	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/graph/epoch"
	"github.com/tracecomp/tracecomp/internal/graph/view"
	"github.com/tracecomp/tracecomp/internal/run/column"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/trace"
)

// rankVertices is the vertices of one rank, which have the IDs from first up to but without end.
type rankVertices struct {
	events        *trace.Rank
	first, end    int32
	before, after int           // how many a selection left out on each side
	firstNumber   int           // the number of the first in the whole run
	timeOrigin    time.Duration // the middle of MPI_Init
	unread        bool          // its events were not read, so any message with it is taken to match

	// marks has a bit for each event that is a vertex. counts has the number of bits before each word.
	marks  []uint64
	counts []int32
}

// vertexFrom returns the first vertex at or after an event, and whether it is that event's.
func (r *rankVertices) vertexFrom(event int) (int32, bool) {
	word, bit := uint(event)/64, uint64(1)<<(uint(event)%64)
	marks := r.marks[word]
	return r.first + r.counts[word] + int32(bits.OnesCount64(marks&(bit-1))), marks&bit != 0
}

// VertexFrom returns the first vertex at or after an event of the rank with an index, and whether it is
// that event's. The event may be the rank's Len. Past the last vertex, the result is the rank's end.
func (g *Graph) VertexFrom(rank, event int) (int, bool) {
	v, exact := g.ranks[rank].vertexFrom(event)
	return int(v), exact
}

// builder is a graph while its columns are filled.
type builder struct {
	*Graph
	mu sync.Mutex // guards hugeSizes and findings
}

func runOf(t *trace.Trace) Run {
	run := Run{WorldSize: t.WorldSize(), Times: t.HasTimes(), Sites: t.HasSites(), Tags: true, Bytes: true, Collectives: true, Posts: true}
	for _, r := range t.Ranks() {
		run.Ranks = append(run.Ranks, r.Number())
	}
	return run
}

// placeVertices starts a graph. It has every vertex, and none is linked yet.
func placeVertices(ctx context.Context, t *trace.Trace, options Options, run Run) (*builder, error) {
	b := &builder{Graph: &Graph{columns: columns{
		trace: t, options: options, run: run, renumbered: t.Partial(),
		ranks: make([]rankVertices, len(t.Ranks())), hugeSizes: map[int32]int64{}, collectives: &groups{},
	}}}
	err := pool.Each(ctx, len(b.ranks), func(i int) error {
		b.ranks[i] = markVertices(t.Ranks()[i], options.AllEvents)
		return nil
	})
	if err != nil {
		return nil, err
	}
	total, number := int32(0), 0
	for i := range b.ranks {
		r := &b.ranks[i]
		count := r.end
		r.first, r.end, r.firstNumber = total, total+count, number+r.before
		total += count
		number += r.before + int(count) + r.after
		for len(b.rankAt)*rankStep < int(total) {
			b.rankAt = append(b.rankAt, int32(i))
		}
	}
	b.rankAt = append(b.rankAt, int32(len(b.ranks)-1))
	b.event, b.kind = make([]int32, total), make([]trace.Kind, total)
	b.peer, b.link = make([]int32, total), make([]int32, total)
	if run.Bytes {
		b.sizes = make([]uint32, total)
	}
	return b, pool.Each(ctx, len(b.ranks), func(i int) error {
		b.fillRank(&b.ranks[i])
		return nil
	})
}

// markVertices finds the events that are vertices. It numbers them from 0.
func markVertices(events *trace.Rank, allEvents bool) rankVertices {
	words := events.Len()/64 + 1
	r := rankVertices{events: events, marks: make([]uint64, words), counts: make([]int32, words)}
	var room column.Run
	for word := range words {
		var marks uint64
		if first := word * 64; first < events.Len() {
			for i, flags := range store.Of(events).Events.Read(store.FieldFlags, first, min(first+64, events.Len()), &room) {
				if flags&store.VertexFlag != 0 || allEvents && opensBareCall(events, first+i) {
					marks |= 1 << (uint(i) % 64)
				}
			}
		}
		r.marks[word], r.counts[word] = marks, r.end
		r.end += int32(bits.OnesCount64(marks))
	}
	r.timeOrigin = timeOrigin(events)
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

func (b *builder) fillRank(r *rankVertices) {
	table, v := &store.Of(r.events).Events, r.first
	var room [3]column.Run
	for word, marks := range r.marks {
		if marks == 0 {
			continue
		}
		first, end := word*64, min(word*64+64, r.events.Len())
		flags := table.Read(store.FieldFlags, first, end, &room[0])
		peers := table.Read(store.FieldPeer, first, end, &room[1])
		sizes := table.Read(store.FieldBytes, first, end, &room[2])
		for ; marks != 0; marks &= marks - 1 {
			i := bits.TrailingZeros64(marks)
			kind := trace.Kind(flags[i] & store.KindMask)
			if flags[i]&store.VertexFlag == 0 && kind != trace.Post {
				kind = trace.Local
			}
			b.event[v], b.kind[v], b.peer[v], b.link[v] = int32(first+i), kind, int32(peers[i])+trace.NoPeer, unmatched
			if b.sizes != nil {
				b.setSize(v, sizes[i])
			}
			v++
		}
	}
}

func (b *builder) setSize(v int32, size int64) {
	b.sizes[v] = uint32(min(size, hugeSize))
	if size >= hugeSize {
		b.setHugeSize(v, size)
	}
}

func (b *builder) setHugeSize(v int32, size int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.hugeSizes[v] = size
}

func (b *builder) report(f diagnose.Finding) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.findings = append(b.findings, f)
}

// seal returns the graph that has some finished columns.
func seal(c columns) *Graph {
	g := &Graph{columns: c}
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
