package graphdata

import (
	"context"
	"iter"
	"slices"
	"sort"

	"github.com/tracecomp/tracecomp/internal/graph/match"
	"github.com/tracecomp/tracecomp/internal/partition"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/internal/run/stream"
	"github.com/tracecomp/tracecomp/trace"
)

// Partition builds the graph of one stretch of a run's ranks. A message is matched
// by the partition of its destination. The caller carries the data between
// the partitions, and calls the phases in order:
//
//  1. RemoteSends lists the sends to other partitions.
//  2. Match takes the sends from other partitions, and says what each met.
//  3. Settle takes those answers for this partition's sends.
//  4. Draft gives the graph, with numbers and times that count within the partition.
//  5. Finish gives the graph with those of the whole run.
type Partition struct{ b *builder }

// RemoteSend is a send on its way to the partition that has its destination.
type RemoteSend struct {
	Bytes                   int64
	Source, Dest, Comm, Tag int32
	// Vertex is the send in its own partition.
	Vertex int32
	// Met is set by Match: the vertex of the receive, or a negative reason for none.
	Met int32
}

// NewPartition places the vertices of t, which holds some ranks of a run. It fails only if ctx ends.
func NewPartition(ctx context.Context, t *trace.Trace, options Options, run Run) (*Partition, error) {
	run.Tags, run.Bytes, run.Collectives, run.Posts = true, true, true, true
	b, err := placeVertices(ctx, t, options, run)
	return &Partition{b}, err
}

// Len returns the number of vertices.
func (p *Partition) Len() int { return p.b.Len() }

// RemoteSends yields the sends to ranks that the partition lacks, by source. Those on one channel are in order.
func (p *Partition) RemoteSends() iter.Seq[RemoteSend] {
	const batch = 1 << 12
	return func(yield func(RemoteSend) bool) {
		for i, r := range p.b.ranksToMatch() {
			for more := true; more; {
				var ops stream.Ops
				ops, more = r.Source.Next(batch)
				for j := range ops.Sends {
					op := &ops.Sends[j]
					if _, local := p.b.RankIndex(int(op.Peer)); local || op.State != stream.Stored {
						continue
					}
					if !yield(RemoteSend{op.Bytes, int32(r.Number), op.Peer, op.Comm, op.Tag, linker{p.b}.vertexOf(i, op), unmatched}) {
						return
					}
				}
			}
		}
	}
}

// Match matches the messages to the partition's ranks, and sets each arrival's Met.
// The arrivals are what RemoteSends gave in each partition, in the order of the partitions.
func (p *Partition) Match(ctx context.Context, arrivals [][]RemoteSend) error {
	own := p.b.ranksToMatch()
	var ranks []match.Rank
	for _, sends := range arrivals {
		for len(sends) > 0 {
			source := sends[0].Source
			count := sort.Search(len(sends), func(i int) bool { return sends[i].Source > source })
			ranks = append(ranks, match.Rank{Number: int(source), Source: &remoteRank{sends: sends[:count]}, Remote: true})
			sends = sends[count:]
		}
	}
	lower := sort.Search(len(ranks), func(i int) bool { return len(own) > 0 && ranks[i].Number > own[0].Number })
	ranks = slices.Insert(ranks, lower, own...)
	result, err := match.Match(ctx, ranks, partitionLinker{linker{p.b}, ranks, lower})
	if err != nil {
		return err
	}
	p.b.groupCollectives(result.Tallies[lower:][:len(own)])
	return nil
}

// Settle gives a remote send the Met that its destination's partition found.
func (p *Partition) Settle(send, met int32) {
	if met >= 0 {
		met = remote
	}
	p.b.link[send] = met
}

// Draft returns the partition's graph as if it were a whole run.
func (p *Partition) Draft() *Graph { return seal(p.b.columns) }

// Whole is what only all partitions together can work out.
type Whole struct {
	FirstVertex int
	Complete    bool
	// LogicalTimes is by vertex, and CollectiveIDs by the ID that a collective has in the draft.
	LogicalTimes  []int32
	CollectiveIDs []int
	Remote        Remote
}

// Remote joins a partition's condensed graph to those of the others. It is empty for a whole run.
type Remote struct {
	// FirstNode is the number of the partition's first condensed node.
	FirstNode int
	// Edges are ordered by To.
	Edges []RemoteEdge
	// Team is set if the partitions work out the run's statistics or its outline together.
	Team *partition.Team
	// Transpose gives each process a span of every rank's events, and returns those that this one is given.
	// A graph of them is to have the Options.
	Transpose func(ctx context.Context, spanOf func(process, rank int) store.Span) (*trace.Trace, error)
	Options   Options
}

// RemoteEdge is a message or a collective's edge. It leads from a condensed node to a vertex.
// The node counts from FirstNode, and so may be negative.
type RemoteEdge struct {
	FromNode int
	To       int32
}

// Remote returns what joins the graph to other partitions.
func (g *Graph) Remote() *Remote { return &g.remote }

// EdgesInto returns the edges that end at the vertices from first up to but without end.
func (r *Remote) EdgesInto(first, end int32) []RemoteEdge {
	if len(r.Edges) == 0 {
		return nil
	}
	return r.Edges[r.search(first):r.search(end)]
}

func (r *Remote) search(v int32) int {
	return sort.Search(len(r.Edges), func(i int) bool { return r.Edges[i].To >= v })
}

// Finish returns the partition's graph as a part of the whole run.
func (p *Partition) Finish(whole Whole) *Graph {
	c := p.b.columns
	c.renumbered, c.remote = true, whole.Remote
	c.ranks = slices.Clone(c.ranks)
	for i := range c.ranks {
		c.ranks[i].firstNumber += whole.FirstVertex
	}
	collectives := *c.collectives
	collectives.list = slices.Clone(collectives.list)
	for i := range collectives.list {
		collectives.list[i].id = whole.CollectiveIDs[collectives.list[i].id]
	}
	c.collectives = &collectives
	g := seal(c)
	g.logicalTimes = func() []int32 { return whole.LogicalTimes }
	g.complete = func() bool { return whole.Complete }
	return g
}

// remoteRank gives the matcher the sends of one rank of another partition. An operation's Event is its index in sends.
type remoteRank struct {
	sends []RemoteSend
	next  int
	ops   []stream.Op
}

func (r *remoteRank) Next(limit int) (stream.Ops, bool) {
	r.ops = r.ops[:0]
	for ; r.next < len(r.sends) && len(r.ops) < limit; r.next++ {
		s := &r.sends[r.next]
		r.ops = append(r.ops, stream.Op{Start: int(s.Vertex), Event: r.next, Bytes: s.Bytes, Count: 1, Peer: s.Dest, Comm: s.Comm, Tag: s.Tag})
	}
	return stream.Ops{Sends: r.ops}, r.next < len(r.sends)
}

// partitionLinker is a linker among ranks of which some are remote. The partition's own start at the index first.
type partitionLinker struct {
	own   linker
	ranks []match.Rank
	first int
}

func (l partitionLinker) arrival(rank int, send *stream.Op) *RemoteSend {
	if source, isRemote := l.ranks[rank].Source.(*remoteRank); isRemote {
		return &source.sends[send.Event]
	}
	return nil
}

func (l partitionLinker) Pair(source, dest int, send, receive *stream.Op) {
	if s := l.arrival(source, send); s != nil {
		s.Met = l.own.receive(dest-l.first, receive, remote, int(s.Source), s.Bytes)
	} else {
		l.own.Pair(source-l.first, dest-l.first, send, receive)
	}
}

func (l partitionLinker) Loose(rank int, op *stream.Op, isUncertain bool) {
	s := l.arrival(rank, op)
	if s == nil {
		l.own.Loose(rank-l.first, op, isUncertain)
	} else if isUncertain {
		s.Met = uncertain
	}
}

func (l partitionLinker) Pending(rank int, post *stream.Op) { l.own.Pending(rank-l.first, post) }

func (l partitionLinker) Join(rank int, op *stream.Op, n int) { l.own.Join(rank-l.first, op, n) }
