package dumpi

import "slices"

const emptyGroup = 2

// groups holds a rank's groups by handle, as world ranks. An unknown group is nil.
type groups map[int][]int

// apply replays a call that makes a group.
func (g groups) apply(s *step) {
	first, second := g[s.arg[argGroup]], g[s.arg[argOther]]
	var made []int
	switch {
	case s.role == epochGroup:
		s.numbers = first
		return
	case s.role == commGroup:
		made = s.parent.result.own()
	case s.role == remoteGroup:
		made = s.parent.result.peers()
	case first == nil:
	case s.role == include:
		made = pick(first, s)
	case s.role == exclude:
		if left := pick(first, s); left != nil {
			made = filter(first, left, false)
		}
	case second == nil:
	case s.role == union:
		made = append(slices.Clone(first), filter(second, first, false)...)
	default:
		made = filter(first, second, s.role == intersection)
	}
	if s.arg[argNewGroup] > emptyGroup {
		g[s.arg[argNewGroup]] = made
	}
}

// pick returns the members that a step lists, or nil if they are not all in the group.
func pick(group []int, s *step) []int {
	picked := []int{}
	add := func(i int) bool {
		if i < 0 || i >= len(group) || len(picked) == len(group) {
			return false
		}
		picked = append(picked, group[i])
		return true
	}
	if !s.ranges {
		for _, i := range s.numbers {
			if !add(i) {
				return nil
			}
		}
		return picked
	}
	// Each range is a list of its own, so its length comes first.
	for r := range slices.Chunk(s.numbers, 4) {
		if len(r) < 4 || r[0] != 3 || r[3] == 0 {
			return nil
		}
		for i, last, stride := r[1], r[2], r[3]; stride > 0 && i <= last || stride < 0 && i >= last; i += stride {
			if !add(i) {
				return nil
			}
		}
	}
	return picked
}

// filter returns the members of a group that are in another, or those that are not.
func filter(group, other []int, inside bool) []int {
	sorted := slices.Sorted(slices.Values(other))
	kept := []int{}
	for _, member := range group {
		if _, found := slices.BinarySearch(sorted, member); found == inside {
			kept = append(kept, member)
		}
	}
	return kept
}
