package hang

import (
	"slices"

	"github.com/tracecomp/tracecomp/trace"
)

// markDeadlocked finds the calls that nothing can release.
//
//  1. A rank can go on if it has a thread outside MPI, or if its end is unknown. One that has finished cannot.
//  2. A need is met once all its ranks can go on, or for a wildcard any of them.
//  3. A call is released once all its needs are met, or any of them if it chooses. Its rank can then go on.
//  4. When nothing changes any more, the calls that are left are deadlocked.
func (h *Hang) markDeadlocked() {
	needsOf := map[int][]*need{}
	for _, c := range h.Calls {
		c.Deadlocked, c.unmet = true, len(c.waits)
		if c.chooses {
			c.unmet = min(c.unmet, 1)
		}
		for _, w := range c.waits {
			w.register(needsOf)
		}
	}
	var going []int
	release := func(c *Call) {
		c.Deadlocked = false
		if !h.hasFinished(c.Rank.Number()) {
			going = append(going, c.Rank.Number())
		}
	}
	for number := range needsOf {
		if r := h.ranks[number]; (r == nil || !r.allBlocked) && !h.hasFinished(number) {
			going = append(going, number)
		}
	}
	for _, c := range h.Calls {
		if c.unmet == 0 || c.chooses && len(c.waits) < len(c.events) {
			release(c)
		}
	}
	for len(going) > 0 {
		number := going[0]
		going = going[1:]
		for _, n := range needsOf[number] {
			n.countRank(release)
		}
		delete(needsOf, number)
	}
}

// register lists a need under each of its ranks, once.
func (n *need) register(needsOf map[int][]*need) {
	if n.unmet > 0 {
		return
	}
	n.unmet = len(n.ranks)
	if n.any {
		n.unmet = 1
	}
	for _, number := range n.ranks {
		needsOf[number] = append(needsOf[number], n)
	}
}

// countRank says that one more of the need's ranks can go on.
func (n *need) countRank(release func(*Call)) {
	n.unmet--
	if n.unmet != 0 {
		return
	}
	for _, c := range n.calls {
		c.unmet--
		if c.unmet == 0 {
			release(c)
		}
	}
}

// step is a call in a cycle, with the wait that leads to the next call.
type step struct {
	*Call
	wait int
}

const (
	unseen = 0
	done   = -1
)

// cycleSearch is a depth-first search of the deadlocked calls.
type cycleSearch struct {
	*Hang
	place map[*Call]int // unseen, done, or one more than its place on the path
	// left has the calls of each stuck rank, without the first ones that are done.
	left map[int][]*Call
}

// cycles returns cycles of deadlocked calls. No two share a call.
func (h *Hang) cycles() (cycles [][]step) {
	s := &cycleSearch{Hang: h, place: map[*Call]int{}, left: map[int][]*Call{}}
	for number, r := range h.ranks {
		isFree := func(c *Call) bool { return !c.Deadlocked || c.Function().Class == trace.ClassFinalize }
		if r.allBlocked && !slices.ContainsFunc(r.calls, isFree) {
			s.left[number] = r.calls
		}
	}
	for _, c := range h.Calls {
		if s.left[c.Rank.Number()] != nil && s.place[c] == unseen {
			cycles = s.appendCycles(cycles, c)
		}
	}
	return cycles
}

func (s *cycleSearch) appendCycles(cycles [][]step, start *Call) [][]step {
	path := []step{{Call: start}}
	s.place[start] = 1
	for len(path) > 0 {
		next, from := s.successor(&path[len(path)-1]), len(path)-1
		if next != nil && s.place[next] == unseen {
			path = append(path, step{Call: next})
			s.place[next] = len(path)
			continue
		}
		if next != nil {
			from = s.place[next] - 1
			cycles = append(cycles, slices.Clone(path[from:]))
		}
		for _, c := range path[from:] {
			s.place[c.Call], c.InCycle = done, next != nil
		}
		path = path[:from]
	}
	return cycles
}

// successor returns a call that this one waits for and that is not done, or nil.
func (s *cycleSearch) successor(from *step) *Call {
	for ; from.wait < len(from.waits); from.wait++ {
		n := from.waits[from.wait].need
		for at := n.tried; at < len(n.ranks) && n.unmet > 0; at++ {
			if n.any && n.ranks[at] == from.Rank.Number() {
				continue
			}
			if next := s.callOf(n.ranks[at]); next != nil {
				return next
			}
			if at == n.tried {
				n.tried++
			}
		}
	}
	return nil
}

func (s *cycleSearch) callOf(number int) *Call {
	for len(s.left[number]) > 0 {
		if first := s.left[number][0]; s.place[first] != done {
			return first
		}
		s.left[number] = s.left[number][1:]
	}
	return nil
}
