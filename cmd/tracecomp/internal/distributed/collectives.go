package distributed

import (
	"context"
	"slices"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/mpi"
	"github.com/tracecomp/tracecomp/trace"
)

// member is one rank's part in a collective, with its vertex and its node in its own partition.
type member struct{ Rank, Comm, Function, Peer, Vertex, Node int32 }

// matchCollectives has each collective matched by the process that its ID picks.
// It returns the edges that end in this partition, and the mismatches found by this process.
func (p *process) matchCollectives(ctx context.Context, ids []int) ([]graphdata.RemoteEdge, []graph.Problem, error) {
	g, outgoing := p.draft, make([][]member, p.processes)
	for v := range g.Len() {
		if draftID, isMember := g.CollectiveID(v); isMember {
			r, event := g.Locate(v)
			function, _ := slices.BinarySearch(p.functions, r.Function(event).Name)
			m := member{int32(r.Number()), p.indexOf[r.Comm(event)], int32(function), int32(g.Peer(v)), int32(v), int32(p.condensed.NodeOf(v))}
			home := ids[draftID] % p.processes
			outgoing[home] = append(outgoing[home], m)
		}
	}
	members := slices.Concat(exchange(newRoutes(p, outgoing), outgoing)...)
	matched, err := p.graphOf(ctx, members)
	if err != nil {
		return nil, nil, err
	}
	edges := make([][]graphdata.RemoteEdge, p.processes)
	for e := range matched.Edges() {
		if from, to := members[e.From], members[e.To]; e.Kind == graph.CollectiveEdge && e.From != e.To {
			owner := p.owner(int(to.Rank))
			edges[owner] = append(edges[owner], p.remoteEdge(p.owner(int(from.Rank)), from.Node, owner, to.Vertex))
		}
	}
	mismatches := slices.DeleteFunc(matched.Problems(), func(problem graph.Problem) bool { return problem.Kind != graph.CollectiveMismatch })
	return slices.Concat(exchange(newRoutes(p, edges), edges)...), mismatches, nil
}

// numberCollectives returns the ID in the whole run of each of the draft's collectives.
// It counts as one process does: by communicator and in order, and those on Self rank by rank.
func (p *process) numberCollectives() []int {
	var comms []int32 // of each of the partition's collectives
	counts := make([]int, len(p.comms))
	for c := range p.draft.Collectives() {
		r, event := p.draft.Locate(c.Members[0])
		comms = append(comms, p.indexOf[r.Comm(event)])
		counts[comms[c.ID]]++
	}
	self := slices.IndexFunc(p.comms, func(c trace.Comm) bool { return c.Name == trace.Self })
	selfOffsets := p.offsets(counts[self])
	mpi.Allreduce(p.comm, counts, counts, mpi.Max[int]())
	counts[self] = selfOffsets[p.processes]
	next := make([]int, len(p.comms))
	for comm := range len(next) - 1 {
		next[comm+1] = next[comm] + counts[comm]
	}
	next[self] += selfOffsets[p.index]
	ids := make([]int, len(comms))
	for id, comm := range comms {
		ids[id] = next[comm]
		next[comm]++
	}
	return ids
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
	for _, rank := range p.run.Ranks {
		r := b.Rank(rank)
		err := r.Append(trace.Event{Function: "MPI_Comm_rank"})
		for ; err == nil && len(members) > 0 && int(members[0].Rank) == rank; members = members[1:] {
			m := members[0]
			err = r.Append(trace.Event{Function: p.functions[m.Function], Kind: trace.Collective, Peer: int(m.Peer), Comm: p.comms[m.Comm].Name})
		}
		r.Close()
		if err != nil {
			return nil, err
		}
	}
	t, err := b.Finish()
	if err != nil {
		return nil, err
	}
	return graph.Build(ctx, t, graph.CollectiveEdges(p.Shape))
}
