package mpi_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/tracecomp/tracecomp/mpi"
	"github.com/tracecomp/tracecomp/trace"
)

// blockOf is the block that passes between two ranks. Some are empty unless all are even.
func blockOf(from, to int, even bool) []int {
	if even {
		return []int{from, to}
	}
	return slices.Repeat([]int{100*from + to}, (from+2*to)%3)
}

func joinBlocks(ranks int, block func(rank int) []int) (all, counts []int) {
	for rank := range ranks {
		all, counts = append(all, block(rank)...), append(counts, len(block(rank)))
	}
	return all, counts
}

func moveData(c *mpi.Comm, root int, even bool) error {
	me, size := c.Rank(), c.Size()
	toRoot, counts := joinBlocks(size, func(from int) []int { return blockOf(from, root, even) })
	out, outCounts := joinBlocks(size, func(to int) []int { return blockOf(me, to, even) })
	in, inCounts := joinBlocks(size, func(from int) []int { return blockOf(from, me, even) })
	own := blockOf(me, root, even)
	gathered, everywhere, scattered, exchanged := make([]int, len(toRoot)), make([]int, len(toRoot)), make([]int, len(own)), make([]int, len(in))
	if even {
		mpi.Gather(c, own, gathered, root)
		mpi.Scatter(c, gathered, scattered, root)
		mpi.Allgather(c, own, everywhere)
		mpi.Alltoall(c, out, exchanged)
	} else {
		mpi.Gatherv(c, own, gathered, counts, root)
		mpi.Scatterv(c, gathered, scattered, counts, root)
		mpi.Allgatherv(c, own, everywhere, counts)
		mpi.Alltoallv(c, out, outCounts, exchanged, inCounts)
	}
	mpi.Bcast(c, gathered, root)
	return errors.Join(expectAll("the gather and bcast", gathered, toRoot), expectAll("the scatter", scattered, own),
		expectAll("the allgather", everywhere, toRoot), expectAll("the alltoall", exchanged, in))
}

func TestAlgorithmsThatMoveData(t *testing.T) {
	for _, tracing := range []mpi.Tracing{mpi.TraceCalls, mpi.TraceInternals} {
		for _, ranks := range awkwardSizes {
			checkTrace(t, mustRun(t, mpi.Config{Ranks: ranks, Tracing: tracing, Matches: true}, func(c *mpi.Comm) (err error) {
				for root := range ranks {
					err = errors.Join(err, moveData(c, root, true), moveData(c, root, false))
				}
				c.Barrier()
				want, got := affine{1, 0}, make([]affine, 1)
				for rank := range c.Rank() + 1 {
					want = compose(want, affine{3, uint32(rank)})
				}
				mpi.Scan(c, []affine{{3, uint32(c.Rank())}}, got, mpi.NewOp(compose, false))
				return errors.Join(err, expect("the scan", got[0], want))
			}))
		}
	}
}

func TestAlgorithmsSparseExchange(t *testing.T) {
	for _, ranks := range awkwardSizes {
		// Some ranks send nothing, and others to themselves or twice to one rank.
		destinations := func(rank int) []int {
			return []int{0, rank, (rank + 2) % ranks, 0, rank / 2}[:(rank+5)%6]
		}
		payload := func(from, index, round int) []byte {
			return slices.Repeat([]byte{byte(from), byte(index)}, []int{0, 3, 40000}[(from+index+round)%3])
		}
		for _, options := range []mpi.SparseOptions{{}, {Probe: true}, {MaxSends: 2}, {Probe: true, MaxSends: 1}} {
			result := mustRun(t, mpi.Config{Ranks: ranks, Matches: true}, func(c *mpi.Comm) (err error) {
				table := mpi.NewSparseTable(c, destinations(c.Rank()))
				for round := range 2 {
					var payloads [][]byte
					for index := range destinations(c.Rank()) {
						payloads = append(payloads, payload(c.Rank(), index, round))
					}
					var got, want []string
					for _, parcel := range mpi.SparseExchange(table, payloads, options) {
						got = append(got, fmt.Sprint(parcel.Source, string(parcel.Data)))
					}
					for from := range ranks {
						for index, to := range destinations(from) {
							if to == c.Rank() {
								want = append(want, fmt.Sprint(from, string(payload(from, index, round))))
							}
						}
					}
					err = errors.Join(err, expectAll("the list of parcels", got, want))
				}
				return err
			})
			checkTrace(t, result)
			if result.Trace != nil && options.MaxSends > 0 {
				if err := expect("the most sends in flight", mostSendsInFlight(result.Trace.Rank(0)), options.MaxSends); err != nil {
					t.Error(err)
				}
			}
		}
	}
}

func mostSendsInFlight(r *trace.Rank) (most int) {
	inFlight := 0
	for i, e := range r.Events() {
		if e.Kind == trace.Send {
			inFlight++
		} else if r.Kind(r.Origin(i)) == trace.Send {
			inFlight--
		}
		most = max(most, inFlight)
	}
	return most
}

func TestSplitAndDupKeepMessagesApart(t *testing.T) {
	checkTrace(t, mustRun(t, mpi.Config{Ranks: 5, Matches: true}, func(world *mpi.Comm) error {
		c := world.Split([]int{-1, 7, 3, 7, 3}[world.Rank()], -world.Rank())
		if c == nil {
			return expect("the rank left out", world.Rank(), 0)
		}
		dup, other := c.Dup(), 1-c.Rank()
		sends := []*mpi.Request{mpi.Isend(c, []int{world.Rank()}, other, 0), mpi.Isend(dup, []int{-1}, other, 0)}
		got := make([]int, 2)
		mpi.Recv(dup, got[:1], mpi.AnySource, mpi.AnyTag)
		mpi.Recv(c, got[1:], other, 0)
		c.Waitall(sends...)
		return errors.Join(expect("the new rank", c.Rank(), []int{0, 1, 1, 0, 0}[world.Rank()]),
			expectAll("the data", got, []int{-1, []int{0, 3, 4, 1, 2}[world.Rank()]}))
	}))
}
