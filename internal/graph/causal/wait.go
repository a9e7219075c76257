package causal

// Call names a call by one of its events. Rank is an index into the trace's Ranks.
type Call struct{ Rank, Event int }

// Wait is the entries that one return waits for: none, that of one call, or those of a collective's first members.
// One is made for each event. With a fifth field, Go would no longer keep it in registers.
type Wait struct {
	// Calls is how many there are. If the wait is Shared, Waiters counts the returns that wait for some of the group's members.
	Calls, Waiters int32
	// Group is set if the wait is Shared.
	Group int
	// Call is the call, unless Shared.
	Call Call
}

// Shared reports whether the calls are the first members of Group.
func (w Wait) Shared() bool { return w.Waiters > 0 }

// ForMembers returns the wait for the first members of a group.
func ForMembers(group, members, waiters int) Wait {
	return Wait{Calls: int32(members), Group: group, Waiters: int32(waiters)}
}

// For returns the wait for one call.
func For(call Call) Wait { return Wait{Calls: 1, Call: call} }

// Group is a collective's members, which have places from 0 to Size-1.
type Group struct {
	Size int
	// Sharers counts the members whose share is not empty. They have the first places.
	Sharers int
	// Root is the place of the root, or negative.
	Root int
	// Ordered means that the places follow the communicator's order. Otherwise that is unknown.
	Ordered bool
	// TwoSided means an intercommunicator, whose members need only those of the other side. The places do not tell the sides apart.
	TwoSided bool
}

// Awaited returns the places, from first up to but without end, of the members that one member waits for.
func (g Group) Awaited(t Target, place int) (first, end int) {
	switch {
	case t == Members:
		return 0, g.Size
	case t == Root && g.Root >= 0 && place < g.Sharers:
		return g.Root, g.Root + 1
	case t == Sharers && !g.TwoSided, t == SharersAtRoot && place == g.Root:
		return 0, g.Sharers
	case t == EarlierSharers && g.Ordered && place < g.Sharers:
		return 0, place
	}
	return 0, 0
}

// Awaiting is the reverse of Awaited: it returns the places of the members that wait for one member.
func (g Group) Awaiting(t Target, place int) (first, end int) {
	switch {
	case t == Members:
		return 0, g.Size
	case t == Root && place == g.Root:
		return 0, g.Sharers
	case place >= g.Sharers:
	case t == Sharers && !g.TwoSided:
		return 0, g.Size
	case t == SharersAtRoot && g.Root >= 0:
		return g.Root, g.Root + 1
	case t == EarlierSharers && g.Ordered:
		return place + 1, g.Sharers
	}
	return 0, 0
}
