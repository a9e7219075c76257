package collective

import (
	"context"
	"slices"

	"github.com/tracecomp/tracecomp/mpi"
	"github.com/tracecomp/tracecomp/trace"
)

// mostCountedRanks is the limit for a collective in which each rank has a count for every other.
const mostCountedRanks = 2048

// Plan returns the collective's messages, or nil if package mpi has none for it. The other arguments are as in mpi.Config and Comm.Using.
func (s *Shape) Plan(ctx context.Context, ranksPerProcess []int, algorithm mpi.Algorithm) *mpi.Schedule {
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
	if _, isRing := algorithm.(mpi.Ring); largest > largestShare || isRing && len(s.members) > mostCountedRanks {
		return nil
	}
	call := s.callOf(int(element), int(largest/element))
	if call == nil {
		return nil
	}
	config := mpi.Config{Ranks: len(s.Ranks), RanksPerProcess: ranksPerProcess}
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
func (s *Shape) callOf(element, count int) func(c *mpi.Comm) {
	data, op := blanks(count), mpi.NewOp(func(a, _ mpi.Blank) mpi.Blank { return a }, true)
	shares := make([]int, len(s.members))
	for i, m := range s.members {
		shares[i] = int(m.bytes) / element
	}
	own := func(c *mpi.Comm) []mpi.Blank { return blanks(shares[c.Rank()]) }
	all := blanksFor(shares)

	switch name := BlockingForm(s.Function); {
	case name == "MPI_Barrier":
		return (*mpi.Comm).Barrier
	case name == "MPI_Bcast":
		return func(c *mpi.Comm) { mpi.Bcast(c, data, s.Root) }
	case name == "MPI_Reduce":
		return func(c *mpi.Comm) { mpi.Reduce(c, data, data, op, s.Root) }
	case name == "MPI_Allreduce":
		return func(c *mpi.Comm) { mpi.Allreduce(c, data, data, op) }
	case s.Function.Flow == trace.FlowPrefix:
		return func(c *mpi.Comm) { mpi.Scan(c, data, data, op) }
	case s.Function.Flow == trace.FlowToRoot:
		return func(c *mpi.Comm) { mpi.Gatherv(c, own(c), all, shares, s.Root) }
	case s.Function.Flow == trace.FlowFromRoot:
		return func(c *mpi.Comm) { mpi.Scatterv(c, all, own(c), shares, s.Root) }
	case s.Function.Neighbors:
		return s.neighborsCall(element)
	case len(s.members) > mostCountedRanks:
	case name == "MPI_Allgather" || name == "MPI_Allgatherv":
		return func(c *mpi.Comm) { mpi.Allgatherv(c, own(c), all, shares) }
	case name == "MPI_Reduce_scatter":
		counts := s.countsOf(0, element)
		return func(c *mpi.Comm) { mpi.ReduceScatter(c, blanksFor(counts), blanks(counts[c.Rank()]), counts, op) }
	case name == "MPI_Alltoall" || s.Function.Flow == trace.FlowSparse:
		return func(c *mpi.Comm) {
			counts := s.countsOf(c.Rank(), element) // a message has the size that its sender gives
			mpi.Alltoallv(c, blanksFor(counts), counts, blanksFor(counts), counts)
		}
	}
	return nil
}

// countsOf returns a member's blocks. Where the trace has only their total, they are equal.
func (s *Shape) countsOf(position, element int) []int {
	m, counts := s.members[position], make([]int, len(s.members))
	if m.to == nil {
		total := int(m.bytes) / element
		for i := range counts {
			counts[i] = total*(i+1)/len(counts) - total*i/len(counts)
		}
	}
	for block := range m.to.All(trace.MaxRanks) {
		if to, isMember := s.Position[block.Rank]; isMember {
			counts[to] = int(block.Bytes) / element
		}
	}
	return counts
}

// neighborsCall sends each block straight to its neighbour. It returns nil if the trace does not name those.
func (s *Shape) neighborsCall(element int) func(c *mpi.Comm) {
	if slices.ContainsFunc(s.members, func(m member) bool { return m.to == nil }) {
		return nil
	}
	sources := make([][]int, len(s.members))
	for from, m := range s.members {
		for block := range m.to.All(trace.MaxRanks) {
			sources[s.Position[block.Rank]] = append(sources[s.Position[block.Rank]], from)
		}
	}
	return func(c *mpi.Comm) {
		var requests []*mpi.Request
		for _, from := range sources[c.Rank()] {
			requests = append(requests, mpi.Irecv(c, blanks(0), from, 0))
		}
		for block := range s.members[c.Rank()].to.All(trace.MaxRanks) {
			requests = append(requests, mpi.Isend(c, blanks(int(block.Bytes)/element), s.Position[block.Rank], 0))
		}
		c.Waitall(requests...)
	}
}
