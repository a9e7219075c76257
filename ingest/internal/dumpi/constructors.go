package dumpi

import (
	"cmp"
	"maps"
	"slices"
)

// construct works out the communicators of a construction, from the members that have reached it.
func (r *rebuilder) construct(m *construction) {
	m.settled = true
	slices.SortFunc(m.steps, func(a, b *step) int {
		return cmp.Or(a.parent.result.side-b.parent.result.side, a.parent.result.rank-b.parent.result.rank)
	})
	first, parent := m.steps[0], m.parent
	switch first.role {
	case dup:
		r.defineAndBind(&comm{sides: parent.sides, dims: parent.dims, assumption: parent.assumption}, m.steps)
	case split:
		r.split(m)
	case create:
		r.create(m)
	case cart:
		r.takeFirst(m, product(first.numbers), first.numbers)
	case graph:
		r.takeFirst(m, first.arg[argSize], nil)
	case cartSub:
		r.cartSub(m)
	case merge:
		r.merge(m)
	default:
		if r.joinIntercomm(m) {
			return
		}
	}
	r.giveUpRest(m)
}

// giveUpRest gives an unknown communicator to each step of a construction that got none.
func (r *rebuilder) giveUpRest(m *construction) {
	for _, s := range m.steps {
		if !s.settled {
			r.giveUp(s)
		}
	}
	m.steps, m.groups = nil, nil
}

// groupByKey sorts steps into classes, in the order of the classes' keys. A negative key means none.
func groupByKey(steps []*step, key func(*step) int) [][]*step {
	byKey := map[int][]*step{}
	for _, s := range steps {
		if k := key(s); k >= 0 && s.arg[argNewComm] > selfHandle {
			byKey[k] = append(byKey[k], s)
		}
	}
	var classes [][]*step
	for _, k := range slices.Sorted(maps.Keys(byKey)) {
		classes = append(classes, byKey[k])
	}
	return classes
}

func (r *rebuilder) split(m *construction) {
	var absent []int
	if len(m.steps) < len(m.parent.sides[0])+len(m.parent.sides[1]) {
		absent = filter(slices.Concat(m.parent.sides[:]...), ranksOf(m.steps), false)
	}
	for _, steps := range groupByKey(m.steps, func(s *step) int { return s.arg[argColor] }) {
		slices.SortStableFunc(steps, func(a, b *step) int { return cmp.Compare(a.arg[argKey], b.arg[argKey]) })
		c := &comm{assumption: m.parent.assumption}
		for _, s := range steps {
			side := &c.sides[s.parent.result.side]
			*side = append(*side, s.process.rank)
		}
		if size := steps[0].size; len(absent) > 0 && size != len(steps) {
			c.assumption = "not every rank's part in that call is recorded, so the members are a guess"
			if missing := size - len(steps); missing > 0 && missing <= len(absent) && c.sides[1] == nil {
				c.sides[0], absent = renumber(append(c.sides[0], absent[:missing]...), steps), absent[missing:]
			}
		}
		if c.sides[0] != nil && (c.sides[1] == nil) == (m.parent.sides[1] == nil) {
			r.defineAndBind(c, steps)
		}
	}
}

func ranksOf(steps []*step) []int {
	ranks := make([]int, len(steps))
	for i, s := range steps {
		ranks[i] = s.process.rank
	}
	return ranks
}

// renumber moves members to the places that MPI_Comm_rank later told them. The others keep their order.
func renumber(members []int, steps []*step) []int {
	told := map[int]int{}
	for _, s := range steps {
		if s.rank >= 0 && s.rank < len(members) && s.arg[argNewComm] > selfHandle {
			told[s.rank] = s.process.rank
		}
	}
	others := filter(members, slices.Collect(maps.Values(told)), false)
	if len(others)+len(told) != len(members) {
		return members
	}
	ordered := make([]int, len(members))
	for place := range ordered {
		member, ok := told[place]
		if !ok {
			member, others = others[0], others[1:]
		}
		ordered[place] = member
	}
	return ordered
}

func (r *rebuilder) create(m *construction) {
	inter := m.parent.sides[1] != nil
	// The groups of one call are disjoint, so their first members tell them apart.
	for _, steps := range groupByKey(m.steps, func(s *step) int {
		switch group := m.groups[s]; {
		case len(group) == 0:
			return -1
		case inter:
			return 0
		default:
			return group[0]
		}
	}) {
		c := &comm{assumption: m.parent.assumption}
		for _, s := range steps {
			c.sides[s.parent.result.side] = m.groups[s]
		}
		if c.sides[0] != nil && (c.sides[1] != nil) == inter {
			r.defineAndBind(c, steps)
		}
	}
}

// takeFirst makes a topology, whose members the library may have reordered.
func (r *rebuilder) takeFirst(m *construction, size int, dims []int) {
	if members := m.parent.sides[0]; size > 0 && size <= len(members) {
		r.defineAndBind(&comm{sides: [2][]int{renumber(members[:size], m.steps)}, dims: dims, assumption: m.parent.assumption}, m.steps)
	}
}

// product is zero if a factor is not positive or the result is beyond any run.
func product(factors []int) int {
	result := 1
	for _, f := range factors {
		if f <= 0 || result > maxMemberships {
			return 0
		}
		result *= f
	}
	return result
}

func (r *rebuilder) cartSub(m *construction) {
	remain, dims := m.steps[0].numbers, m.parent.dims
	if len(remain) != len(dims) {
		return
	}
	var kept []int
	for d, size := range dims {
		if remain[d] != 0 {
			kept = append(kept, size)
		}
	}
	// A slice of the grid is the ranks that agree in the dimensions that are dropped.
	slice := func(rank int) (index int) {
		for d, size := range slices.Backward(dims) {
			if remain[d] == 0 {
				index = index*size + rank%size
			}
			rank /= size
		}
		return index
	}
	members := map[int][]int{}
	for rank, member := range m.parent.sides[0] {
		members[slice(rank)] = append(members[slice(rank)], member)
	}
	for _, steps := range groupByKey(m.steps, func(s *step) int { return slice(s.parent.result.rank) }) {
		r.defineAndBind(&comm{sides: [2][]int{members[slice(steps[0].parent.result.rank)]}, dims: kept, assumption: m.parent.assumption}, steps)
	}
}

func (r *rebuilder) merge(m *construction) {
	low, high := m.parent.sides[0], m.parent.sides[1]
	var wantsHigh [2]bool
	for _, s := range m.steps {
		wantsHigh[s.parent.result.side] = s.arg[argKey] != 0
	}
	if wantsHigh[0] && !wantsHigh[1] {
		low, high = high, low
	}
	r.defineAndBind(&comm{sides: [2][]int{renumber(slices.Concat(low, high), m.steps)}, assumption: m.parent.assumption}, m.steps)
}

// intercommKey identifies one side's MPI_Intercomm_create by the leaders' world ranks.
type intercommKey struct{ leader, remote, tag int }

// joinIntercomm joins two groups' constructions into an intercommunicator. It reports whether m waits for the other.
func (r *rebuilder) joinIntercomm(m *construction) bool {
	at := slices.IndexFunc(m.steps, func(s *step) bool { return s.parent.result.rank == s.arg[argRoot] })
	if at < 0 || m.steps[at].peer == nil {
		return false
	}
	leader := m.steps[at]
	peers, remote := leader.peer.result.peers(), leader.arg[argDest]
	if remote < 0 || remote >= len(peers) {
		return false
	}
	ours := intercommKey{leader.process.rank, peers[remote], leader.arg[argTag]}
	theirs := intercommKey{ours.remote, ours.leader, ours.tag}
	if len(r.halves[theirs]) == 0 {
		r.halves[ours] = append(r.halves[ours], m)
		return true
	}
	other := r.halves[theirs][0]
	r.halves[theirs] = r.halves[theirs][1:]
	sides := [2][]int{m.parent.sides[0], other.parent.sides[0]}
	if sides[1][0] < sides[0][0] {
		sides[0], sides[1] = sides[1], sides[0]
	}
	r.defineAndBind(&comm{sides: sides, assumption: cmp.Or(m.parent.assumption, other.parent.assumption)}, slices.Concat(m.steps, other.steps))
	r.giveUpRest(other)
	return false
}

// abandonIntercomms gives up the intercommunicators whose other side never came. It reports whether there were any.
func (r *rebuilder) abandonIntercomms() bool {
	for _, m := range r.constructions {
		r.giveUpRest(m)
	}
	clear(r.halves)
	r.constructions = nil
	return len(r.ready) > 0
}

// guessKey identifies, across ranks, a communicator that no recorded call made: by their order and their assumed members.
type guessKey struct{ ordinal, first, size int }

// guess finds members for a communicator that a call of MPI 3 made. The usual one is
// MPI_Comm_split_type, which gathers a host's ranks; the next is a duplicate of the world.
func (r *rebuilder) guess(s *step, ordinal int) {
	for _, candidate := range []struct {
		members    []int
		assumption string
	}{
		{r.hosts[s.process.host], "it is taken to hold the ranks of one host"},
		{r.everyone, "it is taken to hold all ranks"},
		{[]int{s.process.rank}, ""},
	} {
		members := candidate.members
		rank, _ := slices.BinarySearch(members, s.process.rank)
		if s.size >= 0 && s.size != len(members) || s.rank >= 0 && s.rank != rank || s.size < 0 && len(members) == 1 {
			continue
		}
		key := guessKey{ordinal, members[0], len(members)}
		if r.guessed[key] == nil {
			r.guessed[key] = r.define(&comm{sides: [2][]int{members}, origin: s.origin(), assumption: candidate.assumption})
		}
		r.settle(s, binding{comm: r.guessed[key], rank: rank})
		return
	}
	r.giveUp(s)
}
