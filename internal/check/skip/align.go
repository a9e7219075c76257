package skip

import "sort"

// findSkip returns the first index at which one side has left out calls of the other.
// Ranks may part without that, as in the two arms of a branch. They then agree for longest as they stand.
func (c *comparison) findSkip() (at, skipper int, found bool) {
	for side, calls := range c.calls {
		c.positions[side] = make([][]int, len(c.places))
		for i, own := range calls {
			c.positions[side][own.place] = append(c.positions[side][own.place], i)
		}
	}
	for at := c.agreement(0, 0); at < min(len(c.calls[0]), len(c.calls[1])); {
		a, b := c.calls[0][at], c.calls[1][at]
		asTheyStand := c.agreement(at+1, at+1)
		ifSkipped := [2]int{c.agreementAfterSkip(0, at), c.agreementAfterSkip(1, at)}
		isLast := at+1 == min(len(c.calls[0]), len(c.calls[1]))
		clash := c.places[a.place].function != c.places[b.place].function
		switch {
		case ifSkipped[0] > max(asTheyStand, ifSkipped[1]):
			return at, 0, true
		case ifSkipped[1] > max(asTheyStand, ifSkipped[0]):
			return at, 1, true
		case clash && isLast:
			skipper, found = c.furtherOn(a, b)
			return at, skipper, found
		case clash && a.comm == b.comm:
			return 0, 0, false
		}
		at += 1 + asTheyStand
	}
	return 0, 0, false
}

// agreement counts the calls that fit each other, from an index on each side.
// Two places fit if they are the same, or if each side has its own for one function, as a root may.
func (c *comparison) agreement(i, j int) (count int) {
	for ; i+count < len(c.calls[0]) && j+count < len(c.calls[1]); count++ {
		a, b := c.calls[0][i+count].place, c.calls[1][j+count].place
		areOwn := c.positions[1][a] == nil && c.positions[0][b] == nil && c.places[a].function == c.places[b].function
		if a != b && !areOwn {
			break
		}
	}
	return count
}

// agreementAfterSkip sets one side's call against the next that the other makes at the same place.
func (c *comparison) agreementAfterSkip(side, at int) int {
	later := c.positions[1-side][c.calls[side][at].place]
	next := sort.SearchInts(later, at)
	if next == len(later) {
		return 0
	}
	if side == 0 {
		return c.agreement(at, later[next])
	}
	return c.agreement(later[next], at)
}

// furtherOn returns the side whose call comes later in the program. That shows if only one of them frees something.
func (c *comparison) furtherOn(a, b call) (side int, known bool) {
	aFrees, bFrees := c.places[a.place].function.Frees, c.places[b.place].function.Frees
	if bFrees {
		side = 1
	}
	return side, aFrees != bFrees
}
