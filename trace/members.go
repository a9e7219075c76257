package trace

import "slices"

// Members returns the world ranks that are in the communicator with an index in Comms.
// They are in the communicator's order, followed by an intercommunicator's other group.
//
// Where the trace does not define the communicator, they are the ranks whose stored events
// use it, in ascending order. Self, of which each rank has its own, is such a one.
func (t *Trace) Members(comm int) []int {
	if c := t.comms[comm]; c.Members != nil {
		return slices.Concat(c.Members, c.Remote)
	}
	if comm == 0 {
		world := make([]int, t.worldSize)
		for rank := range world {
			world[rank] = rank
		}
		return world
	}
	t.findingUsers.Do(t.findUsers)
	return slices.Clone(t.users[comm])
}

func (t *Trace) findUsers() {
	t.users = make([][]int, len(t.comms))
	for _, r := range t.ranks {
		for i := range r.Len() {
			if users := &t.users[r.Comm(i)]; len(*users) == 0 || (*users)[len(*users)-1] != r.number {
				*users = append(*users, r.number)
			}
		}
	}
}
