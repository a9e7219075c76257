package graphdata

import (
	"slices"

	"github.com/tracecomp/tracecomp/internal/epoch"
	"github.com/tracecomp/tracecomp/internal/joint"
	"github.com/tracecomp/tracecomp/trace"
)

// addSideEdges adds the edges of traffic that is not messages, to a graph in which every call has a vertex:
//
//   - a collective edge from each source of a neighbourhood collective;
//   - a star of collective edges for each collective call on a window or file, and for the call that makes it;
//   - a message edge from a one-sided call to the call of its target that ends the epoch. A lock's
//     target makes no such call, so there it is the target's next fence, or its MPI_Win_free.
func (b *builder) addSideEdges() {
	if b.options.Shape != NoEdges {
		b.addNeighbourEdges()
	}
	if !slices.ContainsFunc(b.trace.Comms(), func(c trace.Comm) bool { return c.Object != trace.ObjectComm }) {
		return
	}
	b.settled = false // an epoch may end in a later segment
	groups := joint.Match(b.trace)
	for _, g := range groups {
		if b.options.Shape != NoEdges && b.concernsWindowOrFile(g) {
			for _, c := range g.Calls[1:] {
				b.addSideEdge(c, g.Calls[0], CollectiveEdge, 0)
			}
		}
	}
	ends := findEpochEnds(groups)
	for _, r := range b.trace.Ranks() {
		b.addOneSidedEdges(r, ends)
	}
}

func (b *builder) concernsWindowOrFile(g joint.Group) bool {
	first := g.Calls[0]
	f := first.Rank.Function(first.Event)
	return f.On != trace.ObjectComm || f.Class == trace.ClassLocal && first.Rank.Arguments(first.Event).Made != ""
}

// vertexOfCall returns the vertex of the call that an event belongs to.
func (b *builder) vertexOfCall(c joint.Call) int32 {
	rank, _ := b.RankIndex(c.Rank.Number())
	v, exact := b.ranks[rank].vertexFrom(c.Event)
	if !exact {
		v--
	}
	return v
}

func (b *builder) addSideEdge(from, to joint.Call, kind uint8, bytes int64) {
	b.putSideEdge(Edge{int(b.vertexOfCall(from)), int(b.vertexOfCall(to)), kind, bytes})
}

func (b *builder) putSideEdge(e Edge) {
	if b.sideEdges == nil {
		b.sideEdges = map[int32][]Edge{}
	}
	b.sideEdges[int32(e.To)] = append(b.sideEdges[int32(e.To)], e)
}

func (b *builder) addNeighbourEdges() {
	for i := range b.collectives.list {
		members := b.collectives.membersOf(i)
		var byRank map[int]int32
		for _, v := range members {
			r, event := b.Locate(int(v))
			_, sources := r.Neighbors(event)
			if len(sources) > 0 && byRank == nil {
				byRank = b.byRank(members)
			}
			previous := trace.NoPeer
			for source := range sources.All() {
				// In a periodic grid, one rank may be the neighbour on both sides.
				isRepeat := source.Rank == previous
				previous = source.Rank
				if from, present := byRank[source.Rank]; present && from != v && !isRepeat {
					b.putSideEdge(Edge{From: int(from), To: int(v), Kind: CollectiveEdge})
				}
			}
		}
	}
}

func (b *builder) byRank(vertices []int32) map[int]int32 {
	found := make(map[int]int32, len(vertices))
	for _, v := range vertices {
		found[b.rankOf(int(v)).events.Number()] = v
	}
	return found
}

// access is what one origin does to one target in a window.
type access struct{ window, origin, target int }

// epochEnds has the calls with which targets end epochs.
type epochEnds struct {
	// joint has each rank's collective calls, by window and rank. waits are filled when a target is first needed.
	joint  map[[2]int][]joint.Call
	waits  map[access][]joint.Call
	isRead map[int]bool
}

func findEpochEnds(groups []joint.Group) *epochEnds {
	e := &epochEnds{joint: map[[2]int][]joint.Call{}, waits: map[access][]joint.Call{}, isRead: map[int]bool{}}
	for _, g := range groups {
		for _, c := range g.Calls {
			key := [2]int{g.Comm, c.Rank.Number()}
			e.joint[key] = append(e.joint[key], c)
		}
	}
	return e
}

// waitsFor returns the calls that end a target's exposure to an origin, in order.
func (e *epochEnds) waitsFor(t *trace.Trace, a access, target *trace.Rank) []joint.Call {
	if e.isRead[a.target] {
		return e.waits[a]
	}
	e.isRead[a.target] = true
	exposed := map[int]trace.RankSet{}
	for i := range target.Len() {
		switch sort, window := target.Function(i).Epoch, target.Comm(i); {
		case sort == trace.EpochPost:
			exposed[window] = target.Arguments(i).Group
		case sort == trace.EpochWait && target.Status(i) != trace.Failed:
			for origin := range epoch.RanksIn(t, exposed[window]) {
				key := access{window, origin, a.target}
				e.waits[key] = append(e.waits[key], joint.Call{Rank: target, Event: i})
			}
			delete(exposed, window)
		}
	}
	return e.waits[a]
}

func (b *builder) addOneSidedEdges(r *trace.Rank, ends *epochEnds) {
	if r.Offset() > 0 { // the epochs before the selection are not counted
		return
	}
	jointCalls := map[int]int{}        // so far, by window
	started := map[int]trace.RankSet{} // the targets of the open MPI_Win_start, by window
	completed := map[access]int{}
	for i := range r.Len() {
		f, window := r.Function(i), r.Comm(i)
		switch {
		case f.On != trace.ObjectWindow || b.trace.Comms()[window].Object != trace.ObjectWindow:
		case f.Joint && !r.Continues(i):
			jointCalls[window]++
		case f.Epoch == trace.EpochStart:
			started[window] = r.Arguments(i).Group
		case f.Epoch == trace.EpochComplete:
			for target := range epoch.RanksIn(b.trace, started[window]) {
				completed[access{window, r.Number(), target}]++
			}
			delete(started, window)
		case f.Class == trace.ClassOneSided && b.trace.Rank(r.Peer(i)) != nil:
			a, target := access{window, r.Number(), r.Peer(i)}, b.trace.Rank(r.Peer(i))
			calls, n := ends.joint[[2]int{window, a.target}], jointCalls[window]
			if started[window].Contains(a.target) && target.Offset() == 0 {
				calls, n = ends.waitsFor(b.trace, a, target), completed[a]
			}
			if n < len(calls) {
				b.addSideEdge(joint.Call{Rank: r, Event: i}, calls[n], MessageEdge, r.Bytes(i))
			}
		}
	}
}
