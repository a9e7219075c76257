package predict

import (
	"context"
	"slices"

	"github.com/tracecomp/tracecomp/mpi"
	"github.com/tracecomp/tracecomp/trace"
)

// shape is all that the messages of a collective depend on.
type shape struct {
	function *trace.Function
	*order
	root    int
	members []member
}

type member struct {
	bytes int64
	to    trace.Partners
}

// mostCountedRanks is the limit for a collective in which each rank has a count for every other.
const mostCountedRanks = 2048

// plan returns the messages of package mpi for the collective, or nil.
func (s *shape) plan(ctx context.Context, config mpi.Config, algorithm mpi.Algorithm) *mpi.Schedule {
	const largestShare = 1 << 40
	// Algorithms divide a buffer by its elements, which are most often of 8 bytes.
	largest, element := int64(0), int64(8)
	if _, isHybrid := algorithm.(mpi.Hybrid); isHybrid {
		element = 4
	}
	for _, m := range s.members {
		largest = max(largest, m.bytes)
		for m.bytes%element != 0 || slices.ContainsFunc(m.to, func(p trace.Partner) bool { return p.Bytes%element != 0 }) {
			element /= 2
		}
	}
	call := s.callOf(int(element), int(largest/element))
	if call == nil || largest > largestShare {
		return nil
	}
	schedule, _ := mpi.Plan(ctx, config, int(element), func(c *mpi.Comm) error { // the caller has a way without a schedule
		call(c.Using(algorithm))
		return nil
	})
	return schedule
}

func blanks(count int) []mpi.Blank { return make([]mpi.Blank, count) }

func blanksFor(counts []int) []mpi.Blank {
	total := 0
	for _, count := range counts {
		total += count
	}
	return blanks(total)
}

// callOf returns each member's call of the collective, or nil. Count is the elements of the largest share.
func (s *shape) callOf(element, count int) func(c *mpi.Comm) {
	data, op := blanks(count), mpi.NewOp(func(a, _ mpi.Blank) mpi.Blank { return a }, true)
	shares := make([]int, len(s.members))
	for i, m := range s.members {
		shares[i] = int(max(m.bytes, 0)) / element
	}
	own := func(c *mpi.Comm) []mpi.Blank { return blanks(shares[c.Rank()]) }
	all := blanksFor(shares)

	switch name := BlockingForm(s.function); {
	case name == "MPI_Barrier":
		return (*mpi.Comm).Barrier
	case name == "MPI_Bcast":
		return func(c *mpi.Comm) { mpi.Bcast(c, data, s.root) }
	case name == "MPI_Reduce":
		return func(c *mpi.Comm) { mpi.Reduce(c, data, data, op, s.root) }
	case name == "MPI_Allreduce":
		return func(c *mpi.Comm) { mpi.Allreduce(c, data, data, op) }
	case s.function.Flow == trace.FlowPrefix:
		return func(c *mpi.Comm) { mpi.Scan(c, data, data, op) }
	case s.function.Flow == trace.FlowToRoot:
		return func(c *mpi.Comm) { mpi.Gatherv(c, own(c), all, shares, s.root) }
	case s.function.Flow == trace.FlowFromRoot:
		return func(c *mpi.Comm) { mpi.Scatterv(c, all, own(c), shares, s.root) }
	case s.function.Neighbors:
		return s.neighborsCall(element)
	case len(s.members) > mostCountedRanks:
	case name == "MPI_Allgather" || name == "MPI_Allgatherv":
		return func(c *mpi.Comm) { mpi.Allgatherv(c, own(c), all, shares) }
	case name == "MPI_Reduce_scatter":
		counts := s.countsOf(0, element)
		return func(c *mpi.Comm) { mpi.ReduceScatter(c, blanksFor(counts), blanks(counts[c.Rank()]), counts, op) }
	case name == "MPI_Alltoall" || s.function.Flow == trace.FlowSparse:
		return func(c *mpi.Comm) {
			counts := s.countsOf(c.Rank(), element) // a message has the size that its sender gives
			mpi.Alltoallv(c, blanksFor(counts), counts, blanksFor(counts), counts)
		}
	}
	return nil
}

// countsOf returns a member's blocks. Where the trace has only their total, they are equal.
func (s *shape) countsOf(position, element int) []int {
	m, counts := s.members[position], make([]int, len(s.members))
	if m.to == nil {
		total := int(max(m.bytes, 0)) / element
		for i := range counts {
			counts[i] = total*(i+1)/len(counts) - total*i/len(counts)
		}
	}
	for block := range m.to.All(trace.MaxRanks) {
		if to, isMember := s.position[block.Rank]; isMember {
			counts[to] = int(block.Bytes) / element
		}
	}
	return counts
}

// neighborsCall sends each block straight to its neighbour. It returns nil if the trace does not name those.
func (s *shape) neighborsCall(element int) func(c *mpi.Comm) {
	if slices.ContainsFunc(s.members, func(m member) bool { return m.to == nil }) {
		return nil
	}
	sources := make([][]int, len(s.members))
	for from, m := range s.members {
		for block := range m.to.All(trace.MaxRanks) {
			sources[s.position[block.Rank]] = append(sources[s.position[block.Rank]], from)
		}
	}
	return func(c *mpi.Comm) {
		var requests []*mpi.Request
		for _, from := range sources[c.Rank()] {
			requests = append(requests, mpi.Irecv(c, blanks(0), from, 0))
		}
		for block := range s.members[c.Rank()].to.All(trace.MaxRanks) {
			requests = append(requests, mpi.Isend(c, blanks(int(block.Bytes)/element), s.position[block.Rank], 0))
		}
		c.Waitall(requests...)
	}
}
