package analyze

import (
	"slices"

	"github.com/tracecomp/tracecomp/trace"
)

// deadlocks returns cycles of blocked calls that nothing else could release. No two share a call.
func (h *hang) deadlocks() []problem {
	s := &cycleSearch{hang: h, stuck: map[int]bool{}, unsatisfiable: map[*need]bool{}, place: map[*blockedCall]int{}, tried: map[*need]int{}}
	for number, calls := range h.callsOf {
		s.stuck[number] = countThreads(calls[0].rank) <= len(calls)
	}
	var problems []problem
	for _, start := range h.calls {
		if s.place[start] != unseen {
			continue
		}
		for _, cycle := range s.from(start) {
			problems = append(problems, describeCycle("deadlock", cycle))
		}
	}
	return problems
}

func countThreads(r *trace.Rank) int {
	threads := map[int]bool{r.Thread(0): true}
	for i := 0; i < r.Len() && r.Threaded(); i++ {
		threads[r.Thread(i)] = true
	}
	return len(threads)
}

const (
	unseen   = 0
	finished = -1
)

// cycleSearch is a depth-first search of who waits for whom.
type cycleSearch struct {
	*hang
	stuck         map[int]bool // every thread of the rank is blocked
	unsatisfiable map[*need]bool
	place         map[*blockedCall]int // unseen, finished, or one more than its place on the path
	tried         map[*need]int        // how many of a need's ranks lead nowhere
}

func (s *cycleSearch) from(start *blockedCall) (cycles [][]eventRef) {
	path := []*blockedCall{start}
	s.place[start] = 1
	needs := map[*blockedCall][]*need{start: s.binding(start)}
	for len(path) > 0 {
		call := path[len(path)-1]
		next := s.successor(call, needs)
		from := len(path) - 1
		if next != nil && s.place[next] == unseen {
			path, needs[next] = append(path, next), s.binding(next)
			s.place[next] = len(path)
			continue
		}
		if next != nil {
			from = s.place[next] - 1
			var cycle []eventRef
			for _, c := range path[from:] {
				cycle = append(cycle, eventRef{c.rank, c.events[0]})
			}
			cycles = append(cycles, cycle)
		}
		for _, c := range path[from:] {
			s.place[c] = finished
		}
		path = path[:from]
	}
	return cycles
}

// successor returns an unfinished call that this one waits for, or nil.
func (s *cycleSearch) successor(call *blockedCall, needs map[*blockedCall][]*need) *blockedCall {
	for ; len(needs[call]) > 0; needs[call] = needs[call][1:] {
		n := needs[call][0]
		for at := s.tried[n]; at < len(n.ranks); at++ {
			rank := n.ranks[at]
			if n.any && rank == call.rank.Number() {
				continue
			}
			if i := slices.IndexFunc(s.callsOf[rank], func(c *blockedCall) bool { return s.place[c] != finished }); i >= 0 && s.stuck[rank] {
				return s.callsOf[rank][i]
			}
			if at == s.tried[n] {
				s.tried[n]++
			}
		}
	}
	return nil
}

// binding returns the needs that hold a call for good. One that any of several
// ranks could meet does so only if none of them is still running.
func (s *cycleSearch) binding(call *blockedCall) []*need {
	f := call.rank.Function(call.events[0])
	if f.Class == trace.ClassFinalize {
		return nil
	}
	if f.Chooses && (len(call.needs) < len(call.events) || slices.ContainsFunc(call.needs, func(n *need) bool { return !s.isUnsatisfiable(n) })) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(call.needs), func(n *need) bool { return n.any && !s.isUnsatisfiable(n) })
}

func (s *cycleSearch) isUnsatisfiable(n *need) bool {
	unsatisfiable, known := s.unsatisfiable[n]
	if !known {
		unsatisfiable = !slices.ContainsFunc(n.ranks, func(rank int) bool { return !s.stuck[rank] && !hasFinished(s.graph.Trace().Rank(rank)) })
		s.unsatisfiable[n] = unsatisfiable
	}
	return unsatisfiable
}
