package otf2

import (
	"strings"

	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/run/spool"
	"github.com/tracecomp/tracecomp/trace"
)

// sumShares adds up the members' shares of each collective in which some member needs that sum.
func (a *archive) sumShares() {
	g := graphdata.Of(a.g)
	a.shareSums = spool.NewColumn[uint64](g.Cache(), g.Collectives())
	defer a.shareSums.Trim()
	sums := a.shareSums.Fill(0)
	for c := range a.g.Collectives() {
		r, event := a.g.Locate(c.Members[0])
		sum := uint64(0)
		if f := r.Function(event); f.Rooted() || !f.HasEqualShares() {
			for _, member := range c.Members {
				sum += uint64(a.g.Bytes(member))
			}
		}
		sums.Add(sum)
	}
}

// totals returns the bytes that a member of a collective sends and receives. As Score-P does,
// it counts a block once for each member that gets it, the sender included.
// The rank's own share can always be worked out from the two, which package ingest relies on.
func (w *rankWriter) totals(i int) (sent, received uint64) {
	f, share, arguments := w.rank.Function(i), w.bytes(i), w.rank.Arguments(i)
	members, place := w.comms[w.rank.Comm(i)].partnersOf(w.rank.Number())
	isRoot := w.rank.Peer(i) == w.rank.Number()
	all := members * share
	if vertex, is := w.g.VertexAt(w.rank.Number(), i); is && (share == 0 || !f.HasEqualShares()) {
		id, known := w.g.CollectiveID(vertex)
		if index, isMatched := graphdata.Of(w.g).CollectiveIndex(id); known && isMatched {
			all = *w.shareSums.At(index)
		}
	}
	// The names lack their first letter, which is small in the non-blocking forms.
	is := func(name string) bool { return strings.Contains(f.Name, name) }
	switch {
	case f.Flow == trace.FlowFromRoot && isRoot:
		return all, share
	case f.Flow == trace.FlowFromRoot:
		return 0, share
	case f.Flow == trace.FlowToRoot && isRoot:
		return share, all
	case f.Flow == trace.FlowToRoot:
		return share, 0
	case members == 1:
	case is("xscan"):
		return (members - place - 1) * share, place * share
	case f.Flow == trace.FlowPrefix:
		return (members - place) * share, (place + 1) * share
	case f.Flow == trace.FlowAllToAll && (is("llreduce") || is("llgather")):
		return members * share, all
	case arguments.From != nil:
		for _, source := range arguments.From {
			received += uint64(source.Bytes) * uint64(1+source.More)
		}
		return share, received
	case f.Flow == trace.FlowSparse && len(arguments.To) > 0:
		return share, 0
	case f.UnevenResults && arguments.To != nil:
		return share, members * uint64(arguments.To.BytesOf(w.rank.Number()))
	case f.Flow == trace.FlowSparse, strings.HasSuffix(f.Name, "educe_scatter"):
		w.lost |= lostReceivedSizes
	}
	return share, share
}

// partnersOf returns how many ranks a member exchanges data with in a collective, and its place among them.
func (c *comm) partnersOf(member int) (count, place uint64) {
	if c.self {
		return 1, 0
	}
	s := c.seats[member]
	partners := len(c.groups[(int(s.group)+1)%len(c.groups)])
	return uint64(partners), uint64(min(int(s.rank), partners-1))
}
