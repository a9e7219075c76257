package graphdata

import (
	"context"
	"slices"

	"github.com/tracecomp/tracecomp/internal/graph/causal"
	"github.com/tracecomp/tracecomp/internal/graph/epoch"
	"github.com/tracecomp/tracecomp/internal/graph/joint"
	"github.com/tracecomp/tracecomp/trace"
)

// addSideEdges adds the edges of traffic that is not messages, to a graph in which every call has a vertex:
//
//   - a collective edge from each source of a neighbourhood collective;
//   - a star of collective edges for each collective call on a window or file, and for the call that makes it;
//   - a message edge from a one-sided call to the call of its target that ends the epoch. A lock's
//     target makes no such call, so there it is the target's next fence, or its MPI_Win_free.
func (b *builder) addSideEdges(ctx context.Context) error {
	if b.options.Shape != NoEdges {
		b.addNeighbourEdges()
	}
	if !slices.ContainsFunc(b.trace.Comms(), func(c trace.Comm) bool { return c.Object != trace.ObjectComm }) {
		return nil
	}
	groups, err := joint.Match(ctx, b.trace)
	if err != nil {
		return err
	}
	for _, g := range groups {
		if b.options.Shape != NoEdges && b.concernsWindowOrFile(g) {
			for _, c := range g.Calls[1:] {
				b.addSideEdge(c, g.Calls[0], CollectiveEdge, 0)
			}
		}
	}
	ends := findEpochEnds(b.trace, groups)
	for rank := range b.trace.Ranks() {
		b.addOneSidedEdges(rank, ends)
	}
	return nil
}

func (b *builder) concernsWindowOrFile(g joint.Group) bool {
	first := g.Calls[0]
	f := first.Rank.Function(first.Event)
	return f.On != trace.ObjectComm || f.Class == trace.ClassLocal && first.Rank.Arguments(first.Event).Made != ""
}

// vertexOfCall returns the vertex of the call that an event belongs to.
func (b *builder) vertexOfCall(c joint.Call) int {
	rank, _ := b.RankIndex(c.Rank.Number())
	v, exact := b.VertexFrom(rank, c.Event)
	if !exact {
		v--
	}
	return v
}

func (b *builder) addSideEdge(from, to joint.Call, kind uint8, bytes int64) {
	b.putSideEdge(Edge{b.vertexOfCall(from), b.vertexOfCall(to), kind, bytes})
}

func (b *builder) putSideEdge(e Edge) {
	if b.sideEdges == nil {
		b.sideEdges = map[int][]Edge{}
	}
	b.sideEdges[e.To] = append(b.sideEdges[e.To], e)
	b.vertices.Edit(e.To).flags |= listed
	b.vertices.Trim()
}

func (b *builder) addNeighbourEdges() {
	var members []int
	for i := range b.Collectives() {
		members = b.AppendMembers(members[:0], i)
		var byRank map[int]int
		for _, v := range members {
			r, event := b.Locate(v)
			_, sources := r.Neighbors(event)
			if len(sources) > 0 && byRank == nil {
				byRank = b.byRank(members)
			}
			previous := trace.NoPeer
			for source := range sources.All(b.run.WorldSize) {
				// In a periodic grid, one rank may be the neighbour on both sides.
				isRepeat := source.Rank == previous
				previous = source.Rank
				if from, present := byRank[source.Rank]; present && from != v && !isRepeat {
					b.putSideEdge(Edge{From: from, To: v, Kind: CollectiveEdge})
				}
			}
		}
	}
}

func (b *builder) byRank(vertices []int) map[int]int {
	found := make(map[int]int, len(vertices))
	for _, v := range vertices {
		found[b.rankOf(v).events.Number()] = v
	}
	return found
}

// epochEnds has the calls with which targets end epochs.
type epochEnds struct {
	// joint has each rank's collective calls, by window and rank.
	joint  map[[2]int][]joint.Call
	epochs *epoch.Epochs
}

func findEpochEnds(t *trace.Trace, groups []joint.Group) *epochEnds {
	e := &epochEnds{joint: map[[2]int][]joint.Call{}, epochs: epoch.Match(t)}
	for _, g := range groups {
		for _, c := range g.Calls {
			key := [2]int{g.Comm, c.Rank.Number()}
			e.joint[key] = append(e.joint[key], c)
		}
	}
	return e
}

func (b *builder) addOneSidedEdges(rank int, ends *epochEnds) {
	r := b.trace.Ranks()[rank]
	if r.Offset() > 0 { // the epochs before the selection are not counted
		return
	}
	jointCalls := map[int]int{} // so far, by window
	for i := range r.Len() {
		f, window := r.Function(i), r.Comm(i)
		switch {
		case f.On != trace.ObjectWindow || b.trace.Comms()[window].Object != trace.ObjectWindow:
		case f.Joint && !r.Continues(i):
			jointCalls[window]++
		case f.Class == trace.ClassOneSided && b.trace.Rank(r.Peer(i)) != nil:
			if end, found := b.endAtTarget(causal.Call{Rank: rank, Event: i}, jointCalls[window], ends); found {
				b.addSideEdge(joint.Call{Rank: r, Event: i}, end, MessageEdge, r.Bytes(i))
			}
		}
	}
}

// endAtTarget returns the call with which an access's target ends the epoch. The origin has made so many joint calls on the window.
func (b *builder) endAtTarget(access causal.Call, jointCalls int, ends *epochEnds) (joint.Call, bool) {
	r := b.trace.Ranks()[access.Rank]
	target := b.trace.Rank(r.Peer(access.Event))
	if start := ends.epochs.Of(access); start != nil {
		i := slices.IndexFunc(start.Met, func(post causal.Call) bool { return b.trace.Ranks()[post.Rank] == target })
		if i < 0 {
			return joint.Call{}, false
		}
		wait := ends.epochs.Of(start.Met[i]).Close
		return joint.Call{Rank: target, Event: wait}, wait != epoch.Never
	}
	calls := ends.joint[[2]int{r.Comm(access.Event), target.Number()}]
	if jointCalls >= len(calls) {
		return joint.Call{}, false
	}
	return calls[jointCalls], true
}
