package analyze

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/words"
	"github.com/tracecomp/tracecomp/trace"
)

// blockedCall is a call that never returned.
type blockedCall struct {
	rank   *trace.Rank
	events []int
	needs  []*need
}

func blockedCalls(r *trace.Rank) []*blockedCall {
	var calls []*blockedCall
	for i := 0; i < r.Len() && r.HasStatus(trace.Blocked); i++ {
		if r.Status(i) != trace.Blocked {
			continue
		}
		at := slices.IndexFunc(calls[max(0, len(calls)-maxThreads):], func(c *blockedCall) bool { return r.Thread(c.events[0]) == r.Thread(i) })
		if at < 0 {
			calls = append(calls, &blockedCall{rank: r, events: []int{i}})
		} else {
			// A thread hangs in one call, however many rows that has.
			c := calls[max(0, len(calls)-maxThreads)+at]
			c.events = append(c.events, i)
		}
	}
	return calls
}

// maxThreads bounds the search for a thread's call; beyond it, a call may be listed twice.
const maxThreads = 256

// explainHang reports the deadlocks among the blocked calls, and then all of them by function and site.
func explainHang(g *graph.Graph, calls []*blockedCall) []problem {
	if len(calls) == 0 {
		return nil
	}
	slices.SortFunc(calls, func(a, b *blockedCall) int { return cmp.Or(a.rank.Number()-b.rank.Number(), a.events[0]-b.events[0]) })
	h := newHang(g, calls)
	problems := h.deadlocks()
	type place struct{ function, site string }
	groups, order := map[place][]*blockedCall{}, []place{}
	for _, c := range calls {
		key := place{c.rank.Function(c.events[0]).Name, c.rank.Site(c.events[0])}
		if groups[key] == nil {
			order = append(order, key)
		}
		groups[key] = append(groups[key], c)
	}
	for _, key := range order {
		problems = append(problems, h.describeBlocked(key.function, groups[key]))
	}
	return problems
}

func (h *hang) describeBlocked(function string, calls []*blockedCall) problem {
	var ranks []int
	awaited, seen, anySource := map[int]bool{}, map[*need]bool{}, false
	for _, c := range calls {
		ranks = append(ranks, c.rank.Number())
		for _, n := range c.needs {
			anySource = anySource || n.any
			if !seen[n] && !n.any {
				seen[n] = true
				for _, rank := range n.ranks {
					awaited[rank] = true
				}
			}
		}
	}
	set, others := trace.NewRankSet(ranks...), trace.NewRankSet(slices.Collect(maps.Keys(awaited))...)
	p := problemAt(graph.Blocked, "blocked in "+function, calls[0].rank, calls[0].events[0], set)
	p.Count, p.WaitsFor = len(calls), others.String()
	p.Message = fmt.Sprintf("%s never returned from %s", words.Ranks(set), function)
	switch {
	case others.Len() > 0:
		p.Message += ", waiting for " + words.Ranks(others) + h.whereAre(others)
	case anySource:
		p.Message += ", waiting for a message from any rank, which none sent"
	}
	return p
}

// whereAre says what became of ranks that others wait for.
func (h *hang) whereAre(ranks trace.RankSet) string {
	const mostStates = 4
	byState, order := map[rankState][]int{}, []rankState{}
	for number := range ranks.All() {
		state := h.stateOf(number)
		if byState[state] == nil {
			order = append(order, state)
		}
		byState[state] = append(byState[state], number)
	}
	// Ranks that are not blocked themselves are the likely cause, and so come first.
	isBlocked := func(state rankState) bool { return state.blocked }
	isFree := func(state rankState) bool { return !state.blocked }
	order = slices.Concat(slices.DeleteFunc(slices.Clone(order), isBlocked), slices.DeleteFunc(order, isFree))
	var parts []string
	for _, state := range order[:min(len(order), mostStates)] {
		parts = append(parts, words.Ranks(trace.NewRankSet(byState[state]...))+": "+state.text)
	}
	return " (" + strings.Join(parts, "; ") + ")"
}

// rankState is what became of a rank.
type rankState struct {
	blocked bool
	text    string
}

func (h *hang) stateOf(number int) rankState {
	r := h.graph.Trace().Rank(number)
	switch {
	case r == nil:
		return rankState{text: "no events"}
	case r.Len() == 0:
		return rankState{text: "not selected"}
	case len(h.callsOf[number]) > 0:
		return rankState{blocked: true, text: "blocked in " + r.Function(h.callsOf[number][0].events[0]).Name}
	case hasFinished(r):
		return rankState{text: "finished"}
	}
	return rankState{text: "outside MPI since " + r.Function(r.Len()-1).Name}
}

func hasFinished(r *trace.Rank) bool {
	return r != nil && r.Len() > 0 && r.Function(r.Len()-1).Class == trace.ClassFinalize
}
