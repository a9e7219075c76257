package otf2

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"sync/atomic"

	"github.com/tracecomp/tracecomp/internal/otf2spec"
	"github.com/tracecomp/tracecomp/trace"
)

// group is one side of a communicator.
type group struct {
	members []int // world ranks
	// self means each process on its own, and global that events name world ranks.
	self, global bool
	likeWorld    bool
}

// comm is an MPI communicator.
type comm struct {
	name  string // empty for the world
	sides []*group
	used  atomic.Bool
}

// resolveComms returns the communicators whose groups are of MPI ranks.
func (d *definitions) resolveComms() (map[uint32]*comm, error) {
	groups := map[uint32]*group{}
	for _, id := range slices.Sorted(maps.Keys(d.groups)) {
		def := d.groups[id]
		g := &group{members: make([]int, len(def.members)), self: def.self, global: def.global, likeWorld: len(def.members) == len(d.mainLocations)}
		for i, member := range def.members {
			if member >= uint64(len(d.mainLocations)) {
				return nil, fmt.Errorf("group %d has the member %d, but the run has %d ranks", id, member, len(d.mainLocations))
			}
			g.members[i], g.likeWorld = int(member), g.likeWorld && int(member) == i
		}
		groups[id] = g
	}
	comms := map[uint32]*comm{}
	for id, def := range d.comms {
		c := &comm{name: strconv.FormatUint(uint64(id), 10)}
		for _, g := range def.groups {
			c.sides = append(c.sides, groups[g])
		}
		if !slices.Contains(c.sides, nil) {
			comms[id] = c
		}
	}
	d.namePredefined(comms, "MPI_COMM_WORLD", "", func(g *group) bool { return g.likeWorld && !g.self })
	d.namePredefined(comms, "MPI_COMM_SELF", trace.Self, func(g *group) bool { return g.self })
	return comms, nil
}

// namePredefined tells a predefined communicator from its duplicates. The predefined one
// has no parent, or it has its standard name, unless the program renamed it.
func (d *definitions) namePredefined(comms map[uint32]*comm, official, name string, fits func(*group) bool) {
	var best *comm
	bestScore := 0
	for _, id := range slices.Sorted(maps.Keys(comms)) {
		score := 0
		if d.comms[id].parent == otf2spec.Undefined {
			score += 2
		}
		if d.strings[d.comms[id].name] == official {
			score++
		}
		if c := comms[id]; len(c.sides) == 1 && fits(c.sides[0]) && score > bestScore {
			best, bestScore = c, score
		}
	}
	if best != nil {
		best.name = name
	}
}

// view is a communicator as one rank sees it.
type view struct {
	name    string
	peers   []int // the world rank of each rank that events name
	members []int
	// likeWorld means that it has the world's members in the world's order.
	likeWorld bool
}

func (a *archive) viewOf(c *comm, rank int) *view {
	v, peers := &view{name: c.name}, c.sides[0]
	if len(c.sides) == 2 && (peers.self && !slices.Contains(c.sides[1].members, rank) || slices.Contains(peers.members, rank)) {
		peers = c.sides[1]
	}
	switch {
	case peers.self && len(c.sides) == 2: // the definitions do not say who is on the other side
		return nil
	case peers.self:
		// All ranks share one definition, but each has a communicator of its own.
		v.peers, v.members = []int{rank}, []int{rank}
		if c.name != trace.Self {
			v.name = fmt.Sprintf("%s-%d", c.name, rank)
		}
		return v
	case peers.global:
		v.peers = a.everyone
	default:
		v.peers = peers.members
	}
	v.members = peers.members
	v.likeWorld = peers.likeWorld && len(c.sides) == 1
	c.used.Store(true)
	return v
}

// defineComms states the members of the communicators that events use.
func (a *archive) defineComms(b *trace.Builder) error {
	for _, c := range a.comms {
		if !c.used.Load() || slices.ContainsFunc(c.sides, func(g *group) bool { return len(g.members) == 0 }) {
			continue
		}
		defined := trace.Comm{Name: c.name, Members: c.sides[0].members}
		if len(c.sides) == 2 {
			defined.Remote = c.sides[1].members
		}
		if err := b.DefineComm(defined); err != nil {
			return err
		}
	}
	return nil
}
