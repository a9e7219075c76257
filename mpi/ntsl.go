package mpi

import (
	"cmp"
	"fmt"
	"slices"
)

// NTSL is a pipelined Reduce. Segments travel down a chain, from the rank
// before the root through ever lower ranks and round to the root. What is left
// over after the whole segments goes from each rank straight to the root. A
// buffer of at most one segment takes the chain whole.
//
// Cost: (p-2+k) (α + sβ + sγ), in k (p-1) messages, for k segments of s
// bytes. A remainder of r bytes adds α + (p-1) (rβ + rγ), in p-1 messages.
type NTSL struct {
	// SegmentBytes is rounded down to whole elements, but at least one. Zero means 8,192.
	SegmentBytes int
}

func (a NTSL) validate() error {
	if a.SegmentBytes < 0 {
		return fmt.Errorf("a segment of %d bytes is negative", a.SegmentBytes)
	}
	return nil
}

func reduceNTSL[T any](c *Comm, values []T, op Op[T], root int, a NTSL) {
	if c.Size() == 1 {
		return
	}
	segment := max(1, cmp.Or(a.SegmentBytes, 8192)/cmp.Or(sizeOf[T](), c.self.world.blankBytes, 1))
	starts, ends := c.shifted(1) == root, c.rank == root
	if len(values) <= segment {
		if !starts {
			getAndCombine(c, values, op, c.shifted(1))
		}
		if !ends {
			put(c, values, c.shifted(-1))
		}
		return
	}
	whole := len(values) - len(values)%segment
	pipeline(c, values[:whole], op, segment, starts, ends)
	switch remainder := values[whole:]; {
	case len(remainder) == 0:
	case !ends:
		put(c, remainder, root)
	default:
		for distance := 1; distance < c.Size(); distance++ {
			getAndCombine(c, remainder, op, c.shifted(distance))
		}
	}
}

func getAndCombine[T any](c *Comm, values []T, op Op[T], from int) {
	incoming := make([]T, len(values))
	get(c, incoming, from)
	op.apply(values, values, incoming)
}

// pipeline needs no tag for each segment, since messages do not overtake.
func pipeline[T any](c *Comm, values []T, op Op[T], segment int, starts, ends bool) {
	var (
		incoming        []T
		receives, sends []*Request
	)
	if !starts {
		incoming = make([]T, len(values))
		for part := range slices.Chunk(incoming, segment) {
			receives = append(receives, Irecv(c, part, c.shifted(1), c.self.tag))
		}
	}
	for at := 0; at < len(values); at += segment {
		part := values[at : at+segment]
		if !starts {
			checkFilled(c, part, c.Wait(receives[at/segment]))
			op.apply(part, part, incoming[at:at+segment])
		}
		if !ends {
			sends = append(sends, Isend(c, part, c.shifted(-1), c.self.tag))
		}
	}
	if !ends {
		c.Waitall(sends...)
	}
}
