package graphml

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/trace"
)

// assembler turns batches, in file order, into a trace with its edges given.
type assembler struct {
	*header
	// builder keeps every event in file order. The selection is applied at the end, when the program order is known.
	builder   *trace.Builder
	selection trace.Selection
	file      *store.FileEdges
	index     index
	events    eventWriter

	ranks       []int32     // by position
	edges       []indexEdge // those that are not yet known to be program order
	early       []edge      // those read before their nodes
	remaining   int64       // the bytes to come, if known
	interleaved bool        // the nodes are not grouped by rank
	pointsBack  bool        // some edge leads to an earlier node of its own rank
}

// indexEdge is an edge between two nodes, which are given by their indexes.
type indexEdge struct{ from, to int32 }

func newAssembler(h *header, selection trace.Selection) *assembler {
	a := &assembler{header: h, selection: selection, file: new(store.FileEdges)}
	a.builder = a.newBuilder(trace.Selection{})
	a.events.builder, a.events.hasPeers, a.events.timed = a.builder, a.stated[peer], selection.From != 0 || selection.Until != 0
	return a
}

func (a *assembler) newBuilder(selection trace.Selection) *trace.Builder {
	b := selection.NewBuilder()
	b.SetFormat(formatName)
	store.Of(b).FileEdges = a.file
	if a.stated[runLength] {
		b.Note(trace.Note{Kind: trace.NoteOmitted, Rank: trace.AnyPeer, Text: "this graph is condensed already: each node counts as one vertex, and its sequences are not read"})
	}
	return b
}

// add takes in a batch that was parsed from length bytes. With an error, it returns the error's offset in those bytes.
func (a *assembler) add(b *batch, length int) (int, error) {
	// The density of this batch tells how many more to expect, which saves copying as slices grow.
	expected := func(n int) int { return n + int(float64(n)*float64(a.remaining)/float64(max(length, blockSize/2))) }
	a.remaining = max(0, a.remaining-int64(length))
	if len(a.ranks)+len(b.nodes) > cap(a.ranks) {
		a.ranks = reserved(a.ranks, len(a.ranks)+expected(len(b.nodes)))
	}
	for i := range b.nodes {
		n := &b.nodes[i]
		node := a.index.globalID(n.id, b)
		if err := a.addNode(n, node); err != nil {
			return n.at, fmt.Errorf("node %.40q: %w", a.index.spell(node), err)
		}
	}
	a.keepColumns(b.nodes)
	for _, e := range b.edges {
		if e.source|e.target < 0 {
			e = edge{a.index.globalID(e.source, b), a.index.globalID(e.target, b)}
		}
		if len(a.edges) == cap(a.edges) {
			a.edges = reserved(a.edges, len(a.edges)+expected(len(b.edges)))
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
		a.events.moveTo(int(rank))
		a.interleaved = a.interleaved || last >= 0 && int64(a.ranks[last]) > rank
	}
	a.file.HasTags, a.file.HasBytes = a.file.HasTags || n.whole[tag] >= 0, a.file.HasBytes || n.whole[size] != unknown
	if err := a.events.add(n); err != nil {
		return err
	}
	a.ranks = append(a.ranks, int32(rank))
	return nil
}

// addEdge adds an edge and returns true, unless one of its nodes has not been read yet.
func (a *assembler) addEdge(e edge) bool {
	from, knowsFrom := a.index.find(e.source)
	to, knowsTo := a.index.find(e.target)
	if !knowsFrom || !knowsTo {
		return false
	}
	if !a.takeAsProgramEdge(indexEdge{from, to}) {
		a.edges = append(a.edges, indexEdge{from, to})
		a.pointsBack = a.pointsBack || from > to && a.ranks[from] == a.ranks[to]
	}
	return true
}

// takeAsProgramEdge records an edge as program order if it is the first between two neighbours on a rank.
func (a *assembler) takeAsProgramEdge(e indexEdge) bool {
	if e.to != e.from+1 || a.file.Follows[e.to] || a.ranks[e.from] != a.ranks[e.to] {
		return false
	}
	a.file.Follows[e.to] = true
	return true
}

// finish returns a builder that holds the selected events in program order.
func (a *assembler) finish(ctx context.Context) (*trace.Builder, error) {
	a.events.flush()
	for _, e := range a.early {
		if !a.addEdge(e) {
			missing := e.source
			if _, known := a.index.find(e.source); known {
				missing = e.target
			}
			return nil, fmt.Errorf("edge from %.40q to %.40q: the graph has no node %.40q", a.index.spell(e.source), a.index.spell(e.target), a.index.spell(missing))
		}
	}
	if len(a.edges) > trace.MaxEvents {
		return nil, fmt.Errorf("the graph has more edges than the limit of %d", trace.MaxEvents)
	}
	if a.interleaved {
		a.sortByRank()
	}
	var order []int32
	if a.pointsBack {
		order = a.sortByEdges()
	}
	g := a.file
	for _, e := range a.eventTypes.Entries() {
		g.EventTypes = append(g.EventTypes, e.Name)
	}
	g.First, g.Sources = groupByTarget(a.edges, len(a.ranks))
	if order == nil && selectsAll(a.selection) {
		return a.builder, nil
	}
	return a.copyEvents(ctx, order)
}

func selectsAll(s trace.Selection) bool {
	return s.Ranks.Len() == 0 && s.From == 0 && s.Until == 0 && s.Between == trace.Between{}
}

// copyEvents gives the events to a builder that applies the selection. The order is that of sortByEdges.
func (a *assembler) copyEvents(ctx context.Context, order []int32) (*trace.Builder, error) {
	whole, err := a.builder.Finish()
	if err != nil {
		return nil, err
	}
	b := a.newBuilder(a.selection)
	first := 0 // the index of the rank's first node
	for _, r := range whole.Ranks() {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		out := b.Rank(r.Number())
		for i := range r.Len() {
			old := i
			if order != nil {
				old = int(order[first+i]) - first
			}
			if err := out.Append(r.Event(old)); err != nil {
				return nil, err
			}
		}
		first += r.Len()
	}
	return b, nil
}
