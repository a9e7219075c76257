// Package match pairs sends with receives as MPI did, and numbers the collectives.
//
// It reads all ranks side by side, in rounds, and keeps only the operations whose
// other end has not come yet. A round has three steps:
//
//  1. Each rank that is due reads some events, and sorts its sends by destination.
//  2. Each destination is told which ranks have sends for it.
//  3. Each destination matches those sends and its own receives, channel by channel.
//
// Steps 1 and 3 are parallel. The result does not depend on the size of a round.
package match

import (
	"context"
	"slices"

	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/run/stream"
)

// Source gives the operations of one rank, as a stream.Resolver does.
type Source interface {
	Next(limit int) (ops stream.Ops, more bool)
}

// Rank is one rank of the run. The matcher names a rank by its index in the list that it was given.
type Rank struct {
	Number int
	Source Source
	// Events is how many the rank has, if that is known. Each rank then reads the same share of its own.
	Events int
}

// Sink is told what became of each operation. Its methods are called from several
// goroutines, but never for one operation at once. An operation is valid during the call.
type Sink interface {
	// Pair says that a send met a receive. Either may stand for several.
	Pair(source, dest int, send, receive *stream.Op)
	// Loose says that a send or receive met nothing, or else one of several ends that the trace does not tell apart.
	Loose(rank int, op *stream.Op, uncertain bool)
	// Pending names a receive that was posted and never ended. It may also be paired.
	Pending(rank int, post *stream.Op)
	// Join says that a collective call is the rank's n-th stored one on its communicator, from 0.
	Join(rank int, op *stream.Op, n int)
	// EndRound is called between two rounds, when no other method runs.
	EndRound()
}

// Result is what is known only at the end of the run.
type Result struct {
	// Tallies has, for each rank, the communicators that it uses and its collectives on them.
	Tallies []map[int32]Tally
	// MostWaiting is the largest number of operations that waited for their other end after a round.
	MostWaiting int
}

// matcher is the state of one match.
type matcher struct {
	ranks []rankState
	// numbers has those of the ranks, apart from all that changes.
	numbers []int32
	sink    Sink
	// round is the events that all ranks together read in a round, and events those of the run.
	round, events int
}

type rankState struct {
	Rank
	pace
	inbox   inbox
	tallies map[int32]Tally

	// The rest is what this round has read.
	ops      stream.Ops
	sorted   []stream.Op // its sends, by destination, so that the core which matches them reads them in order
	outgoing []parcel    // by destination
	incoming []parcel    // by source
}

// parcel is a round's sends from one rank to another: a stretch of the sender's sorted.
type parcel struct{ other, first, end int32 }

// Match matches the operations of some ranks, which are in ascending order.
// A round has at most about largestRound events, unless that is 0. It fails only if ctx ends.
func Match(ctx context.Context, ranks []Rank, sink Sink, largestRound int) (Result, error) {
	m := &matcher{ranks: make([]rankState, len(ranks)), sink: sink, round: roundEvents(len(ranks), largestRound)}
	for i, r := range ranks {
		m.ranks[i].Rank = r
		m.numbers, m.events = append(m.numbers, int32(r.Number)), m.events+r.Events
	}
	var result Result
	var due, busy []int
	for {
		due = m.appendDue(due[:0])
		if len(due) == 0 {
			break
		}
		err := inChunks(ctx, due, func(parcelOf *[]int32, rank int) { m.read(rank, m.turnOf(rank, len(due)), parcelOf) })
		if err != nil {
			return Result{}, err
		}
		busy = m.route(due, busy[:0])
		if err := inChunks(ctx, busy, func(_ *struct{}, rank int) { m.deliver(rank) }); err != nil {
			return Result{}, err
		}
		result.MostWaiting = max(result.MostWaiting, m.endRound(due))
		sink.EndRound()
	}
	err := pool.Each(ctx, len(m.ranks), func(rank int) error {
		m.finish(rank)
		return nil
	})
	for i := range m.ranks {
		result.Tallies = append(result.Tallies, m.ranks[i].tallies)
	}
	return result, err
}

// inChunks runs a task for each rank in parallel. Neighbours go to one goroutine, as they share cache lines.
func inChunks[S any](ctx context.Context, ranks []int, task func(scratch *S, rank int)) error {
	chunks := min(len(ranks), 4*pool.Jobs(ctx))
	return pool.EachWith(ctx, chunks, func(scratch *S, chunk int) error {
		for _, rank := range ranks[chunk*len(ranks)/chunks : (chunk+1)*len(ranks)/chunks] {
			task(scratch, rank)
		}
		return nil
	})
}

// read is step 1. parcelOf is scratch memory: by destination, its index in outgoing, plus one.
func (m *matcher) read(rank, limit int, parcelOf *[]int32) {
	r := &m.ranks[rank]
	var more bool
	r.ops, more = r.Source.Next(limit)
	r.ended = !more
	m.countCollectives(rank)
	if *parcelOf == nil {
		*parcelOf = make([]int32, len(m.ranks))
	}
	sends, index, outgoing := r.ops.Sends, *parcelOf, r.outgoing[:0]
	for i := range sends {
		dest := m.indexOf(sends[i].Peer)
		if dest == none || sends[i].Count == 0 {
			m.sink.Loose(rank, &sends[i], false)
			continue
		}
		if index[dest] == 0 {
			outgoing = append(outgoing, parcel{other: int32(dest)})
			index[dest] = int32(len(outgoing))
		}
		outgoing[index[dest]-1].end++
	}
	var count int32
	for i, p := range outgoing {
		outgoing[i].first, outgoing[i].end, count = count, count, count+p.end
	}
	r.sorted, r.outgoing = slices.Grow(r.sorted[:0], int(count))[:count], outgoing
	for i := range sends {
		if dest := m.indexOf(sends[i].Peer); dest != none && sends[i].Count > 0 {
			p := &outgoing[index[dest]-1]
			r.sorted[p.end] = sends[i]
			p.end++
		}
	}
	for _, p := range outgoing {
		index[p.other] = 0
	}
}

// indexOf returns the index of the rank with a number, or none.
func (m *matcher) indexOf(number int32) int {
	if uint(number) < uint(len(m.numbers)) && m.numbers[number] == number {
		return int(number)
	}
	return m.search(number)
}

func (m *matcher) search(number int32) int {
	if i, found := slices.BinarySearch(m.numbers, number); found {
		return i
	}
	return none
}

// route is step 2. It appends the ranks that have something to match.
func (m *matcher) route(due, busy []int) []int {
	for _, source := range due {
		for _, p := range m.ranks[source].outgoing {
			dest := &m.ranks[p.other]
			dest.incoming = append(dest.incoming, parcel{int32(source), p.first, p.end})
		}
	}
	for i := range m.ranks {
		if r := &m.ranks[i]; len(r.incoming) > 0 || len(r.ops.Receives) > 0 {
			busy = append(busy, i)
		}
	}
	return busy
}

// deliver is step 3.
func (m *matcher) deliver(dest int) {
	r := &m.ranks[dest]
	for _, p := range r.incoming {
		sends, number := m.ranks[p.other].sorted[p.first:p.end], m.numbers[p.other]
		for i := range sends {
			m.addSend(int(p.other), number, dest, &sends[i])
		}
	}
	r.incoming = r.incoming[:0]
	for i := range r.ops.Receives {
		m.addReceive(dest, &r.ops.Receives[i])
	}
	r.inbox.dropIdleChannels()
}

// endRound lets go of what the round read, and returns the number of operations that wait.
func (m *matcher) endRound(due []int) (waiting int) {
	for _, rank := range due {
		r := &m.ranks[rank]
		r.ops = stream.Ops{}
		if r.ended {
			r.Source, r.sorted, r.outgoing = nil, nil, nil
		}
	}
	for i := range m.ranks {
		in := &m.ranks[i].inbox
		waiting += in.sends + in.receives + len(in.deferred)
	}
	return waiting
}
