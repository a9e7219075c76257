package tracetest

import (
	"slices"
	"strings"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/trace"
)

// The collectives, by whom a member needs. They are listed apart from the product's table, to check it.
var (
	fromRoot = []string{"MPI_Bcast", "MPI_Scatter", "MPI_Scatterv"}
	toRoot   = []string{"MPI_Reduce", "MPI_Gather", "MPI_Gatherv"}
	allToAll = []string{"MPI_Barrier", "MPI_Allreduce", "MPI_Allgather", "MPI_Allgatherv", "MPI_Alltoall", "MPI_Reduce_scatter", "MPI_Reduce_scatter_block"}
	scans    = []string{"MPI_Scan", "MPI_Exscan"}
	sparse   = []string{"MPI_Alltoallv", "MPI_Alltoallw", "MPI_Neighbor_allgather", "MPI_Neighbor_alltoallv"}
)

func isNonBlocking(function string) bool { return strings.HasPrefix(function, "MPI_I") }

func hasEdges(function string) bool {
	return function != "MPI_Barrier" && slices.Contains(slices.Concat(fromRoot, toRoot, allToAll), function)
}

func (r *Run) collective(root int, comm trace.Comm) {
	function := pick(r, pick(r, fromRoot, toRoot, allToAll, allToAll, scans, sparse)...)
	e := trace.Event{Function: function, Kind: trace.Collective, Peer: trace.NoPeer, Comm: comm.Name}
	if slices.Contains(fromRoot, function) || slices.Contains(toRoot, function) {
		e.Peer = root
	}
	if r.below(3) == 0 {
		e.Function = "MPI_I" + strings.ToLower(strings.TrimPrefix(function, "MPI_"))
	}
	var calls []graph.Call
	for _, rank := range comm.Members {
		calls = append(calls, r.next(rank))
	}
	var members []*Vertex
	for place, rank := range comm.Members {
		needs := neededBy(function, calls, place, slices.Index(comm.Members, root))
		if isNonBlocking(e.Function) {
			e.Request = r.request(rank)
			r.live[rank] = append(r.live[rank], &operation{Event: e, needs: needs})
		} else {
			r.Needs[calls[place]] = needs
		}
		members = append(members, r.vertex(rank, e))
	}
	slices.SortFunc(members, func(a, b *Vertex) int { return a.Rank - b.Rank })
	r.Collectives = append(r.Collectives, members)
}

// neededBy returns the members without which the one at a place cannot have its result.
func neededBy(function string, members []graph.Call, place, root int) []graph.Call {
	switch {
	case function == "MPI_Reduce_scatter": // the member's part of the result may be empty
		return nil
	case slices.Contains(fromRoot, function):
		return members[root : root+1]
	case slices.Contains(allToAll, function), slices.Contains(toRoot, function) && place == root:
		return members
	case slices.Contains(scans, function):
		return members[:place]
	}
	return nil
}
