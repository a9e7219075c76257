package mpi

import (
	"reflect"
	"slices"

	"github.com/tracecomp/tracecomp/trace"
)

// Barrier returns once every rank has called it.
func (c *Comm) Barrier() { c.collective(fnBarrier, noRoot, 0, barrier) }

// Bcast copies the root's buffer into that of every other rank.
func Bcast[T any](c *Comm, buffer []T, root int) {
	c.checkRank(fnBcast, "root", root)
	c.collective(fnBcast, root, len(bytesOf(c, fnBcast, buffer)), func(in *Comm) { bcastBinomial(in, buffer, root) })
}

// Reduce combines every rank's data, element by element, into the root's
// result. Other ranks may pass a nil result. Here and in the other reductions,
// result may be data itself. The default algorithm is Binomial.
func Reduce[T any](c *Comm, data, result []T, op Op[T], root int) {
	c.checkRank(fnReduce, "root", root)
	if c.rank == root {
		c.checkLength(fnReduce, "result", len(result), len(data))
	}
	algorithm := algorithmFor(c, fnReduce, op)
	c.collective(fnReduce, root, len(bytesOf(c, fnReduce, data)), func(in *Comm) {
		if c.rank != root {
			result = make([]T, len(data))
		}
		copy(result, data)
		switch a := algorithm.(type) {
		case NTSL:
			reduceNTSL(in, result, op, root, a)
		case Endpoints:
			reduceEndpoints(c, result, op, root, a)
		default:
			reduceBinomial(in, result, op, root)
		}
	})
}

// Allreduce is a Reduce whose result every rank gets, with the same bits. The
// default algorithm is RecursiveDoubling.
func Allreduce[T any](c *Comm, data, result []T, op Op[T]) {
	c.checkLength(fnAllreduce, "result", len(result), len(data))
	algorithm := algorithmFor(c, fnAllreduce, op)
	c.collective(fnAllreduce, noRoot, len(bytesOf(c, fnAllreduce, data)), func(in *Comm) {
		copy(result, data)
		switch a := algorithm.(type) {
		case Binomial:
			reduceBinomial(in, result, op, 0)
			bcastBinomial(in, result, 0)
		case Ring:
			allreduceRing(in, result, op)
		case Endpoints:
			allreduceEndpoints(c, result, op, a)
		case Hybrid:
			allreduceHybrid(in, result, op, a)
		default:
			allreduceRecursiveDoubling(in, result, op)
		}
	})
}

// ReduceScatter is a Reduce whose result is cut into blocks, of which rank i
// gets the one of counts[i] elements. The default algorithm is Ring.
func ReduceScatter[T any](c *Comm, data, result []T, counts []int, op Op[T]) {
	b := c.blocksOf(fnReduceScatter, counts, len(data))
	c.checkLength(fnReduceScatter, "result", len(result), counts[c.rank])
	algorithm := algorithmFor(c, fnReduceScatter, op)
	c.collective(fnReduceScatter, noRoot, len(bytesOf(c, fnReduceScatter, data)), func(in *Comm) {
		values := slices.Clone(data)
		switch a := algorithm.(type) {
		case Binomial:
			reduceBinomial(in, values, op, 0)
			scatterLinear(in, values, result, b, 0)
		case Endpoints:
			reduceScatterEndpoints(c, values, result, b, op, a)
		default:
			reduceScatterRing(in, values, b, op)
			copy(result, block(values, b, c.rank))
		}
	})
}

// Scan gives rank i the reduction of the data of ranks 0 to i.
func Scan[T any](c *Comm, data, result []T, op Op[T]) {
	c.checkLength(fnScan, "result", len(result), len(data))
	algorithmFor(c, fnScan, op)
	c.collective(fnScan, noRoot, len(bytesOf(c, fnScan, data)), func(in *Comm) {
		copy(result, data)
		scanDoubling(in, result, op)
	})
}

// Gather puts every rank's data, all of one length, into the root's result in rank order.
func Gather[T any](c *Comm, data, result []T, root int) {
	gather(c, fnGather, data, result, c.evenCountsAt(root, len(data)), root)
}

// Gatherv is a Gather of counts[i] elements from rank i. Only the root needs result and counts.
func Gatherv[T any](c *Comm, data, result []T, counts []int, root int) {
	gather(c, fnGatherv, data, result, counts, root)
}

// Scatter cuts the root's data into equal blocks, and puts block i into the result of rank i.
func Scatter[T any](c *Comm, data, result []T, root int) {
	scatter(c, fnScatter, data, result, c.evenCountsAt(root, len(result)), root)
}

// Scatterv is a Scatter of counts[i] elements to rank i. Only the root needs data and counts.
func Scatterv[T any](c *Comm, data, result []T, counts []int, root int) {
	scatter(c, fnScatterv, data, result, counts, root)
}

// Allgather is a Gather whose result every rank gets.
func Allgather[T any](c *Comm, data, result []T) {
	allgather(c, fnAllgather, data, result, slices.Repeat([]int{len(data)}, c.Size()))
}

// Allgatherv is a Gatherv whose result every rank gets.
func Allgatherv[T any](c *Comm, data, result []T, counts []int) {
	allgather(c, fnAllgatherv, data, result, counts)
}

// Alltoall sends block i of data to rank i, and puts the block from rank i at
// place i of result. All blocks are of one length, and the buffers must not overlap.
func Alltoall[T any](c *Comm, data, result []T) {
	counts := slices.Repeat([]int{len(data) / c.Size()}, c.Size())
	alltoall(c, fnAlltoall, data, counts, result, counts)
}

// Alltoallv is an Alltoall whose blocks have the given lengths.
func Alltoallv[T any](c *Comm, data []T, dataCounts []int, result []T, resultCounts []int) {
	alltoall(c, fnAlltoallv, data, dataCounts, result, resultCounts)
}

func gather[T any](c *Comm, f function, data, result []T, counts []int, root int) {
	b := c.blocksAtRoot(f, counts, len(result), len(data), root)
	c.collective(f, root, len(bytesOf(c, f, data)), func(in *Comm) { gatherLinear(in, data, result, b, root) })
}

func scatter[T any](c *Comm, f function, data, result []T, counts []int, root int) {
	b := c.blocksAtRoot(f, counts, len(data), len(result), root)
	c.collective(f, root, len(bytesOf(c, f, result)), func(in *Comm) { scatterLinear(in, data, result, b, root) })
}

func allgather[T any](c *Comm, f function, data, result []T, counts []int) {
	b := c.blocksAtRoot(f, counts, len(result), len(data), c.rank)
	c.collective(f, noRoot, len(bytesOf(c, f, data)), func(in *Comm) { allgatherBruck(in, data, result, b) })
}

func alltoall[T any](c *Comm, f function, data []T, dataCounts []int, result []T, resultCounts []int) {
	out, back := c.blocksOf(f, dataCounts, len(data)), c.blocksOf(f, resultCounts, len(result))
	c.checkLength(f, "the rank's own block", resultCounts[c.rank], dataCounts[c.rank])
	c.collective(f, noRoot, len(bytesOf(c, f, data)), func(in *Comm) { alltoallPairwise(in, data, out, result, back) })
}

// algorithmFor checks a reduction's operation and algorithm, and returns the one to follow.
func algorithmFor[T any](c *Comm, f function, op Op[T]) Algorithm {
	if op.apply == nil {
		c.self.misuse(f, "the operation is the zero Op")
	}
	if c.algorithm != nil {
		if reflect.TypeOf(c.algorithm).Kind() == reflect.Pointer {
			c.self.misuse(f, "give the algorithm %T as a value, not as a pointer", c.algorithm)
		}
		if err := c.algorithm.validate(); err != nil {
			c.self.misuse(f, "%w", err)
		}
	}
	algorithm := c.algorithm
	if op.ordered && f == fnAllreduce {
		algorithm = RecursiveDoubling{}
	} else if op.ordered {
		algorithm = Binomial{}
	}
	c.noteAlgorithm(f, algorithm)
	return algorithm
}

func (c *Comm) noteAlgorithm(f function, algorithm Algorithm) {
	if c.self.number == 0 && algorithm != nil {
		c.self.world.algorithms[f] = algorithm
	}
}

const noRoot = trace.NoPeer

// collective runs the body of a collective on the internal communicator, and traces it as the run asks.
func (c *Comm) collective(f function, root, bytes int, body func(in *Comm)) {
	self := c.self
	if self.world.config.Tracing != TraceInternals {
		c.asOneEvent(f, trace.Collective, root, bytes, body)
		return
	}
	self.latest, self.tag = f, int(f)
	self.depth++
	body(c.internal())
	self.depth--
}

func (c *Comm) asOneEvent(f function, kind trace.Kind, root, bytes int, body func(in *Comm)) {
	self := c.self
	if self.collective != nil {
		body(c.internal())
		return
	}
	self.outermost = *self.enter(f)
	call := &self.outermost
	call.kind, call.group, call.peer, call.bytes = kind, c.group.index, c.group.worldRank(root), bytes
	if self.depth == 0 {
		self.tag = int(f)
	}
	self.collective = call
	self.depth++
	body(c.internal())
	self.depth--
	self.collective = nil
	self.record(call)
}
