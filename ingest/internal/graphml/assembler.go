package graphml

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/tracecomp/tracecomp/internal/run/column"
	"github.com/tracecomp/tracecomp/internal/run/intern"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/trace"
)

// assembler turns batches, in file order, into a trace with its edges given.
type assembler struct {
	*header
	// builder keeps every event in file order. The selection is applied at the end, when the program order is known.
	builder   *trace.Builder
	selection trace.Selection
	file      *store.GraphFile
	index     index
	// functions and sites have the builder's number, plus one, for each of the file's names.
	functions, sites []int64

	rank        *trace.RankBuilder // that of the last node
	lastRank    int64
	interleaved bool // the nodes are not grouped by rank

	edges     []store.Edge // those of the batch at hand that are not program order
	edgeCount int
	early     [][2]id // those read before their nodes
}

func newAssembler(h *header, selection trace.Selection) *assembler {
	a := &assembler{header: h, selection: selection, file: new(store.GraphFile), lastRank: -1}
	a.builder = a.newBuilder(trace.Selection{})
	return a
}

func (a *assembler) newBuilder(selection trace.Selection) *trace.Builder {
	b := selection.NewBuilder()
	b.SetFormat(formatName)
	store.Of(b).GraphFile = a.file
	if a.stated[runLength] {
		b.Note(trace.Note{Kind: trace.NoteOmitted, Rank: trace.AnyPeer, Text: "this graph is condensed already: each node counts as one vertex, and its sequences are not read"})
	}
	return b
}

// add takes in a batch. With an error, it returns the error's offset in the batch's text.
func (a *assembler) add(b *batch) (int, error) {
	if i, err := a.addIDs(b); err != nil {
		_, at := halves(b.columns[nodeStart][i])
		return at, fmt.Errorf("node %.40q: %w", a.index.spell(a.index.globalID(id(b.columns[nodeID][i]), b)), err)
	}
	if b.nodes > 0 {
		a.addNodes(b)
	}
	a.addEdges(b)
	return 0, nil
}

// addIDs returns, with an error, the index of the node at fault.
func (a *assembler) addIDs(b *batch) (int, error) {
	if room := trace.MaxEvents - int(a.index.count); b.nodes > room {
		return room, fmt.Errorf("the graph has more nodes than the limit of %d", trace.MaxEvents)
	}
	ids := b.columns[nodeID]
	if b.nodes == 0 || b.idsCount && a.index.addCounting(id(ids[0]), b.nodes) {
		return 0, nil
	}
	for i, local := range ids {
		if !a.index.add(a.index.globalID(id(local), b)) {
			return i, errors.New("an earlier node has the same id")
		}
	}
	return 0, nil
}

// addNodes stores whole columns, since a node has no requests for a trace.RankBuilder to resolve.
func (a *assembler) addNodes(b *batch) {
	g, names := a.file, &store.Of(a.builder).Names
	g.HasTags, g.HasBytes, g.HasTimes = g.HasTags || b.hasTags, g.HasBytes || b.hasBytes, g.HasTimes || b.hasTimes
	renumber(b.columns[function], &a.functions, &a.header.functions, names.Function)
	renumber(b.columns[callstack], &a.sites, &a.stacks, names.Site)
	g.Nodes.AddColumns(&column.Columns{
		store.NodeRank: b.column(processID), store.NodeType: b.column(eventType), store.NodeLogicalTime: b.column(logicalTime),
		store.NodeCollective: b.column(collectiveID), store.NodeNanoseconds: b.column(wallTime), store.NodeSeconds: b.column(wallBits),
	}, 0, b.nodes)
	events := column.Columns{
		store.FieldFlags: b.column(eventFlags), store.FieldFunction: b.column(function), store.FieldPeer: b.column(peer), store.FieldTag: b.column(tag),
		store.FieldBytes: b.column(size), store.FieldStart: b.column(eventStart), store.FieldSite: b.column(callstack),
	}
	before, first := g.Nodes.Len()-b.nodes, 0
	for 64*len(g.Unchained) < g.Nodes.Len() {
		g.Unchained = append(g.Unchained, math.MaxUint64)
	}
	for _, end := range b.rankEnds {
		if rank := b.columns[processID][first]; rank != a.lastRank {
			a.interleaved = a.interleaved || rank < a.lastRank
			a.rank, a.lastRank = a.builder.Rank(int(rank)), rank
			g.Unchained.Clear(before + first)
		}
		store.Of(a.rank).Events.AddColumns(&events, first, end)
		first = end
	}
}

// renumber gives the file's names the builder's numbers. Only now is it certain that they are not from a comment.
func renumber[T any](values []int64, known *[]int64, names *intern.Table[T], lookUp func(string) int) {
	entries := names.Entries()
	*known = append(*known, make([]int64, len(entries)-len(*known))...)
	numbers := *known
	for i, own := range values {
		if numbers[own] == 0 {
			numbers[own] = int64(lookUp(entries[own].Name)) + 1
		}
		values[i] = numbers[own] - 1
	}
}

func (a *assembler) addEdges(b *batch) {
	sources, targets, unchained := b.columns[edgeSource], b.columns[edgeTarget], a.file.Unchained
	// While the ids count up, each tells its node's position.
	first, counted := int64(a.index.first), uint64(a.index.count)
	if a.index.scattered {
		counted = 0
	}
	edges := a.edges
	for i, source := range sources {
		from, to := uint64(source-first), uint64(targets[i]-first)
		if from < counted && to < counted {
			edges = appendEdge(edges, unchained, store.Edge{From: int32(from), To: int32(to)})
			continue
		}
		ends := [2]id{a.index.globalID(id(source), b), a.index.globalID(id(targets[i]), b)}
		if e, isKnown := a.index.findEdge(ends); isKnown {
			edges = appendEdge(edges, unchained, e)
		} else {
			a.early = append(a.early, ends)
		}
	}
	a.keep(edges)
}

// appendEdge takes the first edge between two neighbours on a rank as program order, and appends any other.
func appendEdge(edges []store.Edge, unchained store.Bits, e store.Edge) []store.Edge {
	if e.To != e.From+1 || !unchained.At(int(e.To)) {
		return append(edges, e)
	}
	unchained.Clear(int(e.To))
	return edges
}

// keep gives the file a copy of some edges, whose room then serves the next.
func (a *assembler) keep(edges []store.Edge) {
	if len(edges) > 0 {
		a.file.Edges, a.edgeCount = append(a.file.Edges, slices.Clone(edges)), a.edgeCount+len(edges)
	}
	a.edges = edges[:0]
}

// finish returns a builder that holds the selected events in program order.
func (a *assembler) finish(ctx context.Context) (*trace.Builder, error) {
	g, edges := a.file, a.edges
	g.Nodes.Seal()
	for _, ends := range a.early {
		e, isKnown := a.index.findEdge(ends)
		if !isKnown {
			missing := ends[0]
			if _, known := a.index.find(missing); known {
				missing = ends[1]
			}
			return nil, fmt.Errorf("edge from %.40q to %.40q: the graph has no node %.40q", a.index.spell(ends[0]), a.index.spell(ends[1]), a.index.spell(missing))
		}
		edges = appendEdge(edges, g.Unchained, e)
	}
	if a.keep(edges); a.edgeCount > trace.MaxEvents {
		return nil, fmt.Errorf("the graph has more edges than the limit of %d", trace.MaxEvents)
	}
	if a.stated[eventType] || g.Nodes.Used(store.NodeType) {
		for _, e := range a.eventTypes.Entries() {
			g.EventTypes = append(g.EventTypes, e.Name)
		}
	}
	order, err := putInOrder(ctx, g, a.interleaved)
	if err != nil || order == nil && selectsAll(a.selection) {
		return a.builder, err
	}
	return a.copyEvents(ctx, order)
}

func selectsAll(s trace.Selection) bool {
	return s.Ranks.Len() == 0 && !s.HasWindow()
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
