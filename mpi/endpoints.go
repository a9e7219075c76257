package mpi

import (
	"cmp"
	"fmt"

	"github.com/tracecomp/tracecomp/trace"
)

// Endpoints covers Reduce, Allreduce and ReduceScatter for ranks that share
// processes (see Config.RanksPerProcess). The ranks of a process reduce
// through a shared buffer, a chunk at a time and in rank order. Its first rank,
// the leader, then works with the other leaders by the default algorithm, and
// hands out the result through the same buffer. TraceInternals shows each step
// within a process as a collective of its ranks.
//
// Cost: e nγ for e ranks a process, and the default algorithm on p/e ranks.
// Only leaders send messages.
type Endpoints struct {
	// Chunk is the number of elements in the shared buffer. Zero means 4,096.
	Chunk int
}

func (a Endpoints) validate() error {
	if a.Chunk < 0 {
		return fmt.Errorf("a chunk of %d elements is negative", a.Chunk)
	}
	return nil
}

func reduceEndpoints[T any](c *Comm, values []T, op Op[T], root int, a Endpoints) {
	e := newEndpoint[T](c, a)
	e.reduce(values, op)
	rootPlace := e.places[root]
	if e.leaders != nil {
		reduceBinomial(e.leaders, values, op, rootPlace.process)
	}
	if rootPlace.process == e.process && rootPlace.position != 0 {
		wanted := values
		if c.rank != root {
			wanted = nil
		}
		e.handOut(fnScatterv, values, len(values), wanted, 0)
	}
}

func allreduceEndpoints[T any](c *Comm, values []T, op Op[T], a Endpoints) {
	e := newEndpoint[T](c, a)
	e.reduce(values, op)
	if e.leaders != nil {
		allreduceRecursiveDoubling(e.leaders, values, op)
	}
	e.handOut(fnBcast, values, len(values), values, 0)
}

func reduceScatterEndpoints[T any](c *Comm, values, result []T, b blocks, op Op[T], a Endpoints) {
	e := newEndpoint[T](c, a)
	e.reduce(values, op)
	var ours []T
	if e.leaders != nil {
		// After a Split, the ranks of a process need not be neighbours.
		byProcess, ends := make([]T, 0, len(values)), blocks{0}
		for _, ranks := range e.ranks {
			for _, rank := range ranks {
				byProcess = append(byProcess, block(values, b, rank)...)
			}
			ends = append(ends, len(byProcess))
		}
		reduceScatterRing(e.leaders, byProcess, ends, op)
		ours = block(byProcess, ends, e.process)
	}
	total, offset := 0, 0
	for _, rank := range e.ranks[e.process] {
		if rank == c.rank {
			offset = total
		}
		total += b[rank+1] - b[rank]
	}
	e.handOut(fnScatterv, ours, total, result, offset)
}

// processLayout says which ranks of a communicator share a process.
type processLayout struct {
	ranks       [][]int // of each process
	places      []place // of each rank
	groups      []*group
	leaderGroup *group
}

type place struct{ process, position int }

func (w *world) layOut(g *group) *processLayout {
	var (
		l       processLayout
		members [][]int
		leaders []int
		numbers = map[int32]int{}
	)
	for rank, member := range g.members {
		process, known := numbers[w.processOf[member]]
		if !known {
			process = len(l.ranks)
			numbers[w.processOf[member]] = process
			l.ranks, members, leaders = append(l.ranks, nil), append(members, nil), append(leaders, member)
		}
		l.places = append(l.places, place{process, len(l.ranks[process])})
		l.ranks[process], members[process] = append(l.ranks[process], rank), append(members[process], member)
	}
	for process := range members {
		l.groups = append(l.groups, w.group(fmt.Sprintf("%s.process%d", g.name, process), members[process]))
	}
	l.leaderGroup = w.group(g.name+".leaders", leaders)
	return &l
}

// endpoint is one rank's part in one collective.
type endpoint[T any] struct {
	*processLayout
	place
	local   *Comm
	leaders *Comm // nil unless the rank leads
	chunk   int
}

// sharedBuffer belongs to the rank of a process whose turn it is.
type sharedBuffer[T any] struct {
	chunk []T
	total int
}

func newEndpoint[T any](c *Comm, a Endpoints) *endpoint[T] {
	l := c.group.layout()
	e := &endpoint[T]{processLayout: l, place: l.places[c.rank], chunk: cmp.Or(a.Chunk, 4096)}
	e.local = &Comm{self: c.self, group: l.groups[e.process], rank: e.position}
	if e.position == 0 {
		e.leaders = &Comm{self: c.self, group: l.leaderGroup, rank: e.process}
	}
	return e
}

// reduce leaves the reduction of the process in its leader's values.
func (e *endpoint[T]) reduce(values []T, op Op[T]) {
	e.circulate(fnReduce, len(values), len(values), values,
		func(chunk []T, at int) { op.apply(chunk, chunk, values[at:]) },
		func(chunk []T, at int) { copy(values[at:], chunk) })
}

// handOut gives each rank the part of the leader's values that starts at its offset.
func (e *endpoint[T]) handOut(f function, values []T, total int, result []T, offset int) {
	if e.leaders != nil {
		copy(result, values[offset:])
	}
	e.circulate(f, total, len(result), values, func(chunk []T, at int) {
		if first := max(at, offset); first < min(at+len(chunk), offset+len(result)) {
			copy(result[first-offset:], chunk[first-at:])
		}
	}, func([]T, int) {})
}

// circulate loads the leader's values into the shared buffer, a chunk at a
// time. Each other rank then has a turn at it, and last the leader collects it.
func (e *endpoint[T]) circulate(f function, total, count int, values []T, turn, collect func(chunk []T, at int)) {
	if e.local.Size() == 1 {
		return
	}
	e.local.asOneEvent(f, trace.Collective, 0, count*sizeOf[T](), func(in *Comm) {
		length := min(e.chunk, total)
		if e.leaders != nil {
			in.group.shared = &sharedBuffer[T]{make([]T, length), total}
		}
		for at := 0; at == 0 || at < total; at += e.chunk {
			if e.leaders == nil {
				get[byte](in, nil, in.shifted(-1))
			}
			shared, ok := in.group.shared.(*sharedBuffer[T])
			if !ok || shared.total != total || len(shared.chunk) != length {
				in.self.misuse(f, "rank %d has another count, chunk or element type", in.group.members[0])
			}
			chunk := shared.chunk[:min(length, total-at)]
			if e.leaders == nil {
				turn(chunk, at)
				in.passTurn()
				continue
			}
			copy(chunk, values[at:])
			in.passTurn()
			get[byte](in, nil, in.shifted(-1))
			collect(chunk, at)
		}
	})
}

// passTurn wakes the next rank of the process.
func (c *Comm) passTurn() {
	call := c.self.enter(fnSend)
	r := c.newRequest(nil, c.shifted(1), address{c.group.context, c.rank, c.self.tag})
	c.self.transport.send(r, c.group.members[r.peer], signal)
	c.self.finishBlocking(call, r)
}
