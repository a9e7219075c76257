package graphml

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/tracecomp/tracecomp/internal/annex"
	"github.com/tracecomp/tracecomp/trace"
)

// assembler turns batches, in file order, into a trace with its edges given.
type assembler struct {
	*header
	builder *trace.Builder
	given   *annex.Given
	index   index
	timed   bool // the selection needs the events' times

	rank        *trace.RankBuilder
	ranks       []int32 // by position
	links       []link  // the edges that are not yet known to be program order
	early       []edge  // those read before their nodes
	remaining   int64   // the bytes to come, if known
	interleaved bool
}

type link struct{ from, to int32 }

func newAssembler(h *header, b *trace.Builder) *assembler {
	a := &assembler{header: h, builder: b, given: new(annex.Given)}
	a.timed = b.Selection().From != 0 || b.Selection().Until != 0
	*annex.Of(b) = a.given
	if h.stated[runLength] {
		b.Note(trace.Note{Kind: trace.NoteOmitted, Rank: trace.AnyPeer, Text: "this graph is condensed already: each node counts as one vertex, and its sequences are not read"})
	}
	return a
}

// add takes the batch made from length bytes. With an error it returns where in them that lies.
func (a *assembler) add(b *batch, length int) (int, error) {
	// The density of this batch tells how many more to expect, which saves copying as slices grow.
	expected := func(n int) int { return n + int(float64(n)*float64(a.remaining)/float64(max(length, blockSize/2))) }
	a.remaining = max(0, a.remaining-int64(length))
	if len(a.ranks)+len(b.nodes) > cap(a.ranks) {
		a.ranks = reserved(a.ranks, len(a.ranks)+expected(len(b.nodes)))
	}
	for i := range b.nodes {
		n := &b.nodes[i]
		node := a.index.adopt(n.id, b)
		if err := a.addNode(n, node); err != nil {
			return n.at, fmt.Errorf("node %.40q: %w", a.index.spell(node), err)
		}
	}
	a.keepColumns(b.nodes)
	for _, e := range b.edges {
		if e.source|e.target < 0 {
			e = edge{a.index.adopt(e.source, b), a.index.adopt(e.target, b)}
		}
		if len(a.links) == cap(a.links) {
			a.links = reserved(a.links, len(a.links)+expected(len(b.edges)))
		}
		if !a.addEdge(e) {
			a.early = append(a.early, e)
		}
	}
	return 0, nil
}

func (a *assembler) addNode(n *node, node id) error {
	rank := n.whole[processID]
	switch {
	case rank == unknown:
		return errors.New("it has no process_id; an event graph gives each node process_id and mpi_function")
	case n.function == nil:
		return errors.New("it has no mpi_function; an event graph gives each node process_id and mpi_function")
	case n.eventType.ID > math.MaxUint16:
		return fmt.Errorf("the graph has more values of event_type than the limit of %d", math.MaxUint16)
	case len(a.ranks) == trace.MaxEvents:
		return fmt.Errorf("the graph has more nodes than the limit of %d", trace.MaxEvents)
	case !a.index.add(node):
		return errors.New("an earlier node has the same id")
	}
	if last := len(a.ranks) - 1; last < 0 || int64(a.ranks[last]) != rank {
		a.rank = a.builder.Rank(int(rank))
		a.interleaved = a.interleaved || last >= 0 && int64(a.ranks[last]) > rank
	}
	g := a.given
	var e trace.Event
	e.Function, e.Kind, e.Peer, e.Site = n.function.Value.Name, n.kind(), trace.NoPeer, n.stack.Name
	if n.whole[peer] >= 0 {
		e.Peer = int(n.whole[peer])
	}
	if n.whole[tag] >= 0 {
		e.Tag, g.HasTags = int(n.whole[tag]), true
	}
	if n.whole[size] != unknown {
		e.Bytes, g.HasBytes = n.whole[size], true
	}
	if a.timed && !math.IsNaN(n.wallTime) {
		e.Start = time.Duration(math.Round(n.wallTime * 1e9))
		e.End = e.Start
	}
	if err := a.rank.Add(&e); err != nil {
		return err
	}
	a.ranks = append(a.ranks, int32(rank))
	return nil
}

// addEdge reports whether both ends are known.
func (a *assembler) addEdge(e edge) bool {
	from, knowsFrom := a.index.find(e.source)
	to, knowsTo := a.index.find(e.target)
	switch {
	case !knowsFrom || !knowsTo:
		return false
	case !a.follows(from, to):
		a.links = append(a.links, link{from, to})
	}
	return true
}

// follows takes the first edge between neighbours on a rank for program order.
func (a *assembler) follows(from, to int32) bool {
	if to != from+1 || a.given.Follows[to] || a.ranks[from] != a.ranks[to] {
		return false
	}
	a.given.Follows[to] = true
	return true
}

func (a *assembler) finish() error {
	for _, e := range a.early {
		if !a.addEdge(e) {
			missing := e.source
			if _, known := a.index.find(e.source); known {
				missing = e.target
			}
			return fmt.Errorf("edge from %.40q to %.40q: the graph has no node %.40q", a.index.spell(e.source), a.index.spell(e.target), a.index.spell(missing))
		}
	}
	if len(a.links) > trace.MaxEvents {
		return fmt.Errorf("the graph has more edges than the limit of %d", trace.MaxEvents)
	}
	if a.interleaved {
		a.sortByRank()
	}
	g := a.given
	for _, e := range a.eventTypes.Entries() {
		g.EventTypes = append(g.EventTypes, e.Name)
	}
	g.First, g.Sources = make([]int32, len(a.ranks)+2), make([]int32, len(a.links))
	for _, l := range a.links {
		g.First[l.to+2]++
	}
	for i := 2; i < len(g.First); i++ {
		g.First[i] += g.First[i-1]
	}
	for _, l := range a.links {
		g.Sources[g.First[l.to+1]] = l.from
		g.First[l.to+1]++
	}
	return nil
}

// sortByRank moves everything from file order to the order of the trace.
func (a *assembler) sortByRank() {
	g := a.given
	keys := make([]uint64, len(a.ranks))
	for position, rank := range a.ranks {
		keys[position] = uint64(rank)<<32 | uint64(position)
	}
	slices.Sort(keys)
	g.Number = make([]int32, len(keys))
	indexOf := make([]int32, len(keys))
	for i, key := range keys {
		g.Number[i], indexOf[uint32(key)] = int32(uint32(key)), int32(i)
	}
	a.ranks, g.Follows, g.EventType = permute(a.ranks, g.Number), permute(g.Follows, g.Number), permute(g.EventType, g.Number)
	g.LogicalTime, g.CollectiveID, g.WallTime = permute(g.LogicalTime, g.Number), permute(g.CollectiveID, g.Number), permute(g.WallTime, g.Number)
	others := a.links[:0]
	for _, l := range a.links {
		if l = (link{indexOf[l.from], indexOf[l.to]}); !a.follows(l.from, l.to) {
			others = append(others, l)
		}
	}
	a.links = others
}

func permute[T any](column []T, order []int32) []T {
	if column == nil {
		return nil
	}
	sorted := make([]T, len(column))
	for i, position := range order {
		sorted[i] = column[position]
	}
	return sorted
}
