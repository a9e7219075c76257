package mpi

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/tracecomp/tracecomp/trace"
)

// Comm is one rank's handle on a communicator.
type Comm struct {
	self      *rank
	group     *group
	rank      int
	algorithm Algorithm
	children  *int // communicators made from this one, which names the next
	inner     *Comm
}

func newComm(self *rank, g *group, rank int) *Comm {
	return &Comm{self: self, group: g, rank: rank, children: new(int)}
}

// Rank returns the caller's rank in the communicator.
func (c *Comm) Rank() int { return c.rank }

// Size returns the number of ranks in the communicator.
func (c *Comm) Size() int { return len(c.group.members) }

// Now returns the time since the run began, on this rank's clock.
func (c *Comm) Now() time.Duration { return c.self.transport.now() }

// Compute stands for work that takes some time. On a Cluster it sleeps.
func (c *Comm) Compute(d time.Duration) {
	if c.self.world.failed.Load() {
		c.self.abandon()
	}
	c.self.transport.compute(max(d, 0))
}

// Using returns a handle on the same communicator whose collectives follow an
// algorithm, where it covers them. All members must use the same one in a
// call. With nil, they follow the defaults.
func (c *Comm) Using(algorithm Algorithm) *Comm {
	handle := *c
	handle.algorithm = algorithm
	return &handle
}

// Dup returns a communicator with the same ranks, whose messages are its own. It is collective.
func (c *Comm) Dup() *Comm {
	c.asOneEvent(fnDup, trace.Local, noRoot, 0, barrier)
	*c.children++
	return c.child(fmt.Sprintf("%s.%d", c.group.name, *c.children), c.group.members, c.rank)
}

// Split returns a communicator of the ranks that give the same color, ordered
// by key and then by rank. For a negative color it returns nil. It is collective.
func (c *Comm) Split(color, key int) *Comm {
	type choice struct{ color, key, rank int }
	choices := make([]choice, c.Size())
	c.asOneEvent(fnSplit, trace.Local, noRoot, 0, func(in *Comm) {
		allgatherBruck(in, []choice{{color, key, c.rank}}, choices, evenBlocks(c.Size(), 1))
	})
	*c.children++
	if color < 0 {
		return nil
	}
	choices = slices.DeleteFunc(choices, func(other choice) bool { return other.color != color })
	slices.SortStableFunc(choices, func(a, b choice) int { return cmp.Compare(a.key, b.key) })
	members := make([]int, len(choices))
	for i, chosen := range choices {
		members[i] = c.group.members[chosen.rank]
	}
	return c.child(fmt.Sprintf("%s.%d-%d", c.group.name, *c.children, color), members, slices.Index(members, c.self.number))
}

func (c *Comm) child(name string, members []int, rank int) *Comm {
	return newComm(c.self, c.self.world.group(name, members), rank).Using(c.algorithm)
}

// internal returns the communicator that carries the messages of c's collectives.
func (c *Comm) internal() *Comm {
	if c.inner == nil {
		c.inner = &Comm{self: c.self, group: c.group.inner, rank: c.rank}
	}
	return c.inner
}

// worldRank translates a peer for the trace, whose values for no rank are those of this package.
func (g *group) worldRank(peer int) int {
	if peer < 0 {
		return peer
	}
	return g.members[peer]
}

func (c *Comm) checkRank(f function, what string, rank int) {
	if rank < 0 || rank >= c.Size() {
		c.self.misuse(f, "%s %d is not a rank of a communicator of %d", what, rank, c.Size())
	}
}
