package distributed

import (
	"context"
	"slices"
	"sort"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/share"
	"github.com/tracecomp/tracecomp/mpi"
	"github.com/tracecomp/tracecomp/trace"
)

// member is one rank's part in a collective, with its node in its own share.
type member struct{ Rank, Comm, Function, Peer, Node int32 }

// matchCollectives numbers the collectives, and has each matched by the process that its number picks. It returns the mismatches found here.
func (p *process) matchCollectives(ctx context.Context) ([]graph.Problem, error) {
	p.numberCollectives()
	g, outgoing := p.graph, make([][]member, p.Processes)
	for v := range g.Len() {
		if id, isMember := g.CollectiveID(v); isMember {
			r, event := g.Locate(v)
			function, _ := slices.BinarySearch(p.functions, r.Function(event).Name)
			m := member{int32(r.Number()), p.indexOf[r.Comm(event)], int32(function), int32(g.Peer(v)), int32(p.condensed.NodeOf(v))}
			outgoing[id%p.Processes] = append(outgoing[id%p.Processes], m)
		}
	}
	members := slices.Concat(exchange(newRoutes(p, outgoing), outgoing)...)
	home, err := p.graphOf(ctx, members)
	if err != nil {
		return nil, err
	}
	edges := make([][]share.Edge, p.Processes)
	for e := range home.Edges() {
		if from, to := members[e.From], members[e.To]; e.Kind == graph.CollectiveEdge && e.From != e.To {
			owner := p.owner(int(to.Rank))
			edges[owner] = append(edges[owner], share.Edge{From: p.firstNodes[p.owner(int(from.Rank))] + int(from.Node) - p.firstNodes[owner], To: int(to.Node)})
		}
	}
	mismatches := slices.DeleteFunc(slices.Clone(home.Problems()), func(problem graph.Problem) bool { return problem.Kind != graph.CollectiveMismatch })
	p.collectiveEdges = slices.Concat(exchange(newRoutes(p, edges), edges)...)
	slices.SortFunc(p.collectiveEdges, func(a, b share.Edge) int { return a.To - b.To })
	return mismatches, nil
}

func (p *process) CollectiveEdgesInto(node int) []share.Edge {
	edges := p.collectiveEdges
	firstInto := func(node int) int { return sort.Search(len(edges), func(i int) bool { return edges[i].To >= node }) }
	return edges[firstInto(node):firstInto(node+1)]
}

// numberCollectives counts as one process does: by communicator and in order, and those on Self rank by rank.
func (p *process) numberCollectives() {
	var comms []int32 // of each of the share's collectives
	counts := make([]int, len(p.comms))
	for c := range p.graph.Collectives() {
		r, event := p.graph.Locate(c.Members[0])
		comms = append(comms, p.indexOf[r.Comm(event)])
		counts[comms[c.ID]]++
	}
	self := slices.IndexFunc(p.comms, func(c trace.Comm) bool { return c.Name == trace.Self })
	selfOffsets := p.offsets(counts[self])
	mpi.Allreduce(p.comm, counts, counts, mpi.Max[int]())
	counts[self] = selfOffsets[p.Processes]
	next := make([]int, len(p.comms))
	for comm := range len(next) - 1 {
		next[comm+1] = next[comm] + counts[comm]
	}
	next[self] += selfOffsets[p.Process]
	p.CollectiveIDs = make([]int, len(comms))
	for id, comm := range comms {
		p.CollectiveIDs[id] = next[comm]
		next[comm]++
	}
}

// graphOf returns the graph of a run that has only these members, which are by rank and become its vertices.
// It has every rank, so that one that is absent from a collective shows.
func (p *process) graphOf(ctx context.Context, members []member) (*graph.Graph, error) {
	b := trace.NewBuilder()
	for _, c := range p.comms {
		if err := b.DefineComm(c); err != nil {
			return nil, err
		}
	}
	for _, rank := range p.ranks {
		r := b.Rank(rank)
		err := r.Append(trace.Event{Function: "MPI_Comm_rank"})
		for ; err == nil && len(members) > 0 && int(members[0].Rank) == rank; members = members[1:] {
			m := members[0]
			err = r.Append(trace.Event{Function: p.functions[m.Function], Kind: trace.Collective, Peer: int(m.Peer), Comm: p.comms[m.Comm].Name})
		}
		if r.Close(); err != nil {
			return nil, err
		}
	}
	t, err := b.Finish()
	if err != nil {
		return nil, err
	}
	return graph.Build(ctx, t, graph.CollectiveEdges(p.Shape))
}
