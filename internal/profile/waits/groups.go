package waits

import (
	"cmp"
	"slices"
	"sort"
	"sync"
	"time"

	"github.com/tracecomp/tracecomp/internal/graph/causal"
	"github.com/tracecomp/tracecomp/trace"
)

// group is the members of a collective.
type group struct {
	id       int // as a causal.Wait names it
	function *trace.Function
	members  []member // by place
	// awaited counts the members that a need can be for.
	awaited int

	// These are worked out when they are first asked for.
	sorting, timing, meeting, resuming sync.Once
	resumed                            *group
	sorted                             []member
	shortest                           moment
	isMeeting                          bool
}

type member struct {
	moment
	// latest is the index of the member that is entered last, among those up to this one.
	latest int
}

func findLatest(members []member) {
	latest := 0
	for i := range members {
		if members[i].entry > members[latest].entry {
			latest = i
		}
		members[i].latest = latest
	}
}

// lastOf returns the one of a group's first members that is entered last.
func lastOf(members []member) moment { return members[members[len(members)-1].latest].moment }

// groupCache has the groups that were asked for of late, so that each is read once and not by every member.
type groupCache struct {
	mu           sync.Mutex
	newer, older map[int]*group
	members      int // in newer
}

func (s *groupCache) get(f *finder, id int, read func() *group) *group {
	s.mu.Lock()
	defer s.mu.Unlock()
	if g := cmp.Or(s.newer[id], s.older[id]); g != nil {
		return g
	}
	// With its fixed parts, a group takes as much memory as so many more members.
	const overhead = 6
	if room := f.graph.Cache().PieceEvents(); s.newer == nil || room > 0 && s.members > room {
		s.newer, s.older, s.members = map[int]*group{}, s.newer, 0
	}
	g := read()
	s.newer[id] = g
	s.members += len(g.members) + overhead
	return g
}

// groupOf returns the collective with an index.
func (f *finder) groupOf(id int) *group {
	return f.groups.get(f, id, func() *group {
		m, _ := f.graph.MembershipOf(f.graph.MemberAt(id, 0))
		g := f.newGroup(id, m.Size)
		if g.function.Rooted() {
			g.awaited = m.Sharers
		}
		return g
	})
}

func (f *finder) newGroup(id, size int) *group {
	g := &group{id: id, members: make([]member, size), awaited: size}
	// As for partners, two short loops are faster than one.
	for place := range g.members {
		g.members[place].Call = f.graph.Member(id, place)
	}
	for place := range g.members {
		f.time(&g.members[place].moment)
	}
	findLatest(g.members)
	g.function = f.ranks[g.members[0].Rank].Function(g.members[0].Event)
	return g
}

// inOrder returns the members so that those which one of them can have waited for come first.
// That is by place in a scan, and otherwise by entry.
func (g *group) inOrder() []member {
	if g.function.Flow == trace.FlowPrefix {
		return g.members
	}
	g.sorting.Do(func() {
		g.sorted = slices.Clone(g.members)
		slices.SortFunc(g.sorted[:g.awaited], func(a, b member) int { return compareMoments(a.moment, b.moment) })
		findLatest(g.sorted)
	})
	return g.sorted
}

func compareMoments(a, b moment) int {
	if a.entry != b.entry {
		return cmp.Compare(a.entry, b.entry)
	}
	return cmp.Or(a.Rank-b.Rank, a.Event-b.Event)
}

// enteredBy returns the need for those of a group's first members that were all entered by some time.
func (g *group) enteredBy(members int, t time.Duration, kind Kind) need {
	all := g.inOrder()
	early := sort.Search(members, func(i int) bool { return all[all[i].latest].entry > t })
	if early == 0 {
		return need{}
	}
	return need{last: lastOf(all[:early]), group: g, members: int32(early), kind: kind}
}

// shortestOf returns a group's shortest call. Whatever the clocks say, that is likely its last member.
func (f *finder) shortestOf(g *group) moment {
	g.timing.Do(func() {
		least := forever
		for _, m := range g.members {
			if start, end := f.ranks[m.Rank].Times(m.Event); end-start < least {
				g.shortest, least = m.moment, end-start
			}
		}
	})
	return g.shortest
}

// isMeeting is for a run in which each rank has one thread. Otherwise the other threads go on while one meets.
func (w *recorder) isMeeting(g *group) bool {
	g.meeting.Do(func() {
		staysOut := func(m member) bool {
			events, c := w.finder.ranks[m.Rank], w.CallOf(m.Rank, m.Event)
			sharesCall := m.Event > 0 && w.CallOf(m.Rank, m.Event-1) == c || m.Event+1 < events.Len() && w.CallOf(m.Rank, m.Event+1) == c
			return sharesCall || !causal.IsMeeting(w.graph.Trace(), events, m.Event)
		}
		g.isMeeting = w.graph.IsCollective(g.id) && len(g.members) == len(w.ranks) && !slices.ContainsFunc(g.members, staysOut)
	})
	return g.isMeeting
}
