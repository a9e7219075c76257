package otf2

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tracecomp/tracecomp/internal/otf2spec"
	"github.com/tracecomp/tracecomp/trace"
)

// names numbers what events refer to. The regions are the functions, and then the sites.
type names struct {
	functions      []*trace.Function
	sites          []string
	functionRegion map[*trace.Function]uint32
	siteIndex      map[string]uint32
	comms          []*comm // as in the trace, but nil for a window or file
	definedComms   int
	// joinsSides means that some intercommunicator is written as an ordinary one.
	joinsSides bool
	// zero is the time of timestamp 0. It is below zero only if some time is.
	zero time.Duration
}

// comm is a communicator, with world ranks for its members.
type comm struct {
	id   uint32
	self bool
	// groups has a second for an intercommunicator.
	groups [][]int
	seats  map[int]seat
}

// seat is where a member is in a communicator.
type seat struct{ group, rank uint32 }

// findNames reads the ranks in order, so that the numbers do not depend on the number of jobs.
func findNames(ctx context.Context, t *trace.Trace) (*names, error) {
	n := &names{functionRegion: map[*trace.Function]uint32{}, siteIndex: map[string]uint32{}}
	// users has the ranks at either end of the messages of each communicator that the trace does not define.
	users := make([]map[int]bool, len(t.Comms()))
	// bystanders marks the intercommunicators with a collective in which the root's own group takes no part.
	bystanders := make([]bool, len(t.Comms()))
	for i, c := range t.Comms() {
		if i > 0 && c.Members == nil {
			users[i] = map[int]bool{}
		}
	}
	for _, r := range t.Ranks() {
		for i := range r.Len() {
			n.addCall(r, i)
			if r.Peer(i) == trace.NullPeer && r.Kind(i) == trace.Collective {
				bystanders[r.Comm(i)] = true
			}
			if ranks := users[r.Comm(i)]; ranks != nil {
				ranks[r.Number()] = true
				if peer := r.Peer(i); peer >= 0 && peer < t.WorldSize() {
					ranks[peer] = true
				}
			}
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	for i, c := range t.Comms() {
		switch {
		case c.Object != trace.ObjectComm:
			n.comms = append(n.comms, nil)
		case i == 0:
			n.addComm(c, t.Members(0))
		case c.Members == nil:
			n.addComm(c, slices.Sorted(maps.Keys(users[i])))
		case len(c.Remote) > 0 && bystanders[i]:
			n.addComm(c, c.Members, c.Remote)
		default:
			// OTF2's own Python module fails on any intercommunicator in version 3.0, and one group gives the same messages.
			n.addComm(c, t.Members(i))
			n.joinsSides = n.joinsSides || len(c.Remote) > 0
		}
	}
	return n, nil
}

func (n *names) addCall(r *trace.Rank, i int) {
	f, site := r.Function(i), r.Site(i)
	if _, known := n.functionRegion[f]; !known {
		n.functionRegion[f] = uint32(len(n.functions))
		n.functions = append(n.functions, f)
	}
	if _, known := n.siteIndex[site]; !known && site != "" {
		n.siteIndex[site] = uint32(len(n.sites))
		n.sites = append(n.sites, site)
	}
	start, _ := r.Times(i)
	n.zero = min(n.zero, start)
}

func (n *names) addComm(defined trace.Comm, groups ...[]int) {
	c := &comm{id: uint32(n.definedComms), self: defined.Name == trace.Self, groups: groups, seats: map[int]seat{}}
	for group, members := range groups {
		for rank, member := range members {
			c.seats[member] = seat{uint32(group), uint32(rank)}
		}
	}
	n.comms = append(n.comms, c)
	n.definedComms++
}

func (n *names) siteRegion(site string) uint32 { return uint32(len(n.functions)) + n.siteIndex[site] }

// rankOf returns the number by which events name a member.
func (c *comm) rankOf(member int) (rank uint32, known bool) {
	if c == nil {
		return 0, false
	}
	s, known := c.seats[member]
	if c.self {
		return 0, known
	}
	return s.rank, known
}

// rootFor returns the number by which a member names a collective's root.
func (c *comm) rootFor(member, root int) uint32 {
	rank, known := c.rankOf(root)
	switch inter := len(c.groups) > 1; {
	case inter && root == member:
		return otf2spec.RootIsMe
	case inter && (root == trace.NullPeer || known && c.seats[root].group == c.seats[member].group):
		return otf2spec.RootOnOurSide
	case !known:
		return otf2spec.Undefined
	}
	return rank
}

func isMPI(f *trace.Function) bool {
	return f.Class != trace.ClassUnknown || strings.HasPrefix(f.Name, "MPI_")
}
