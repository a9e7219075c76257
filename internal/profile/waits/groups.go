package waits

import (
	"cmp"
	"slices"

	"github.com/tracecomp/tracecomp/internal/graph/causal"
	"github.com/tracecomp/tracecomp/internal/graph/joint"
	"github.com/tracecomp/tracecomp/trace"
)

// groups is the members of all collectives in one list. A member's index there is its seat.
type groups struct {
	firstSeat []int32 // by group, with one more at the end

	// These have a value for each seat.
	members []Call
	// inCallOrder has the members of each barrier and all-to-all collective in the order of their calls.
	inCallOrder []Call
	groupAt     []int32
	latest      []Call // the member that is entered last, among its group's up to this seat
}

func (g *groups) membersOf(group int32) []Call {
	return g.members[g.firstSeat[group]:g.firstSeat[group+1]]
}

func (r *Run) seatMembers() {
	g := &r.groups
	for group := range r.graph.Collectives() {
		g.firstSeat = append(g.firstSeat, int32(len(g.members)))
		for _, v := range r.graph.AppendMembers(nil, group) {
			call := r.graph.CallOf(v)
			g.members = append(g.members, r.CallOf(call.Rank, call.Event))
			g.groupAt = append(g.groupAt, int32(group))
		}
	}
	r.seatJointCalls()
	g.firstSeat = append(g.firstSeat, int32(len(g.members)))
	g.latest = make([]Call, len(g.members))
	r.findLatest()
}

// seatJointCalls adds the collectives that have no vertices, such as MPI_Comm_split, and gives them their needs.
func (r *Run) seatJointCalls() {
	g := &r.groups
	for _, group := range joint.Match(r.graph.Trace()) {
		f := group.Calls[0].Rank.Function(group.Calls[0].Event)
		differs := func(c joint.Call) bool { return c.Rank.Function(c.Event) != f }
		if causal.TargetOf(trace.Local, f, causal.May) != causal.Members || slices.ContainsFunc(group.Calls, differs) {
			continue
		}
		first := int32(len(g.members))
		for _, member := range group.Calls {
			rank, _ := r.graph.RankIndex(member.Rank.Number())
			c := r.CallOf(rank, member.Event)
			g.members, g.groupAt = append(g.members, c), append(g.groupAt, int32(len(g.firstSeat)))
			if member.Rank.Event(member.Event).Request == trace.NoRequest {
				r.needsOf(c)[0] = need{on: first + int32(len(group.Calls)) - 1, kind: OtherCollective, shared: true}
			}
		}
		g.firstSeat = append(g.firstSeat, first)
	}
}

func (r *Run) findLatest() {
	g := &r.groups
	for seat, member := range g.members {
		g.latest[seat] = member
		if seat > 0 && g.groupAt[seat-1] == g.groupAt[seat] && r.entry[g.latest[seat-1]] >= r.entry[member] {
			g.latest[seat] = g.latest[seat-1]
		}
	}
}

// findMeetings finds none in a run with threads, because the others go on while one meets.
func (r *Run) findMeetings() {
	r.isMeeting = make([]bool, r.Calls())
	if len(r.Threads) != len(r.ranks) {
		return
	}
	staysOut := func(v int) bool {
		call, t := r.graph.CallOf(v), r.graph.Trace()
		needs := r.needsOf(r.CallOf(call.Rank, call.Event))
		return len(needs) != 1 || !needs[0].shared || !causal.IsMeeting(t, t.Ranks()[call.Rank], call.Event)
	}
	type meeting struct{ group, firstCall int32 }
	var found []meeting
	for group := range int32(r.graph.Collectives()) {
		members := r.groups.membersOf(group)
		if len(members) != len(r.Threads) || slices.ContainsFunc(r.graph.AppendMembers(nil, int(group)), staysOut) {
			continue
		}
		found = append(found, meeting{group, slices.Min(members)})
		for _, c := range members {
			r.isMeeting[c] = true
		}
	}
	slices.SortFunc(found, func(a, b meeting) int { return cmp.Compare(a.firstCall, b.firstCall) })
	for _, m := range found {
		r.meetings = append(r.meetings, m.group)
	}
}

// lastIn returns the member of a group that is entered last.
func (g *groups) lastIn(group int32) Call { return g.latest[g.firstSeat[group+1]-1] }

// sortLooseGroups seats the members by their entries where all of them may be needed, and only the times can tell.
// Those that a member can have waited for are then the first of its group.
func (r *Run) sortLooseGroups() {
	g := &r.groups
	g.inCallOrder = g.members
	isLoose := make([]bool, len(g.firstSeat)-1)
	for _, n := range r.needs {
		if n.shared && !n.certain {
			flow := r.Places[r.place[g.members[n.on]]].Function.Flow
			isLoose[g.groupAt[n.on]] = flow != trace.FlowPrefix
		}
	}
	if !slices.Contains(isLoose, true) {
		return
	}
	g.inCallOrder = slices.Clone(g.members)
	for group, loose := range isLoose {
		if loose {
			first, end := g.firstSeat[group], g.firstSeat[group+1]
			slices.Sort(g.inCallOrder[first:end])
			r.sortByEntry(g.members[first:end])
		}
	}
	r.findLatest()
}

func (r *Run) sortByEntry(calls []Call) {
	slices.SortFunc(calls, func(a, b Call) int { return cmp.Or(cmp.Compare(r.entry[a], r.entry[b]), cmp.Compare(a, b)) })
}
