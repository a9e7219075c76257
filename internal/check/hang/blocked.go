package hang

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tracecomp/tracecomp/internal/check/diagnose"
	"github.com/tracecomp/tracecomp/internal/text/words"
	"github.com/tracecomp/tracecomp/trace"
)

func describePeer(peer int) string {
	if peer < 0 {
		return "any rank"
	}
	return fmt.Sprintf("rank %d", peer)
}

// describeWait returns words such as "rank 1 waits in MPI_Recv for a message from rank 0 with tag 8".
func (h *Hang) describeWait(c *Call, w wait) string {
	return fmt.Sprintf("rank %d %s in %s for %s", c.Rank.Number(), diagnose.Verb(c.Call), diagnose.Name(h.trace, c.Call), h.describeAwaited(c, w))
}

func (h *Hang) describeAwaited(c *Call, w wait) string {
	r, event := w.start.Rank, w.start.Event
	on := diagnose.On(h.trace, w.start)
	switch {
	case r.Kind(event) == trace.Send:
		return fmt.Sprintf("rank %d to receive %s%s", r.Peer(event), diagnose.Tag(r.Tag(event)), on)
	case isMessage(w.start):
		return fmt.Sprintf("a message from %s with %s%s", describePeer(r.Peer(event)), diagnose.Tag(r.Tag(event)), on)
	}
	if w.text == "" {
		w.text = words.Ranks(trace.NewRankSet(w.ranks...))
	}
	if w.purpose != "" {
		return w.text + w.purpose + on
	}
	if w.start.Function() != c.Function() {
		return w.text + " to join its " + w.start.Function().Name + on
	}
	return w.text + on
}

// Awaited says what a call waits for, such as "a message from rank 0 with tag 8". It is empty if that is unknown.
func (h *Hang) Awaited(c *Call) string {
	switch {
	case c.canReturn():
		return "nothing, as the other end has begun"
	case len(c.waits) == 0:
		return ""
	case len(c.waits) > 1:
		return h.describeAwaited(c, c.waits[0]) + ", and " + words.Count(len(c.waits)-1, "more request")
	}
	return h.describeAwaited(c, c.waits[0])
}

// AwaitedRank returns the first other rank that a call waits for, or -1.
func (c *Call) AwaitedRank() int {
	if c.canReturn() || len(c.waits) == 0 {
		return -1
	}
	for _, rank := range c.waits[0].ranks {
		if rank != c.Rank.Number() {
			return rank
		}
	}
	return -1
}

// Blocked returns a problem for the calls of each function and site. Those that wait for a rank outside MPI come first.
func (h *Hang) Blocked() []diagnose.Problem {
	const mostSites = 16 // of one function; more are taken as one
	type place struct {
		function *trace.Function
		site     string
	}
	sitesOf := map[*trace.Function]map[string]bool{}
	for _, c := range h.Calls {
		if sitesOf[c.Function()] == nil {
			sitesOf[c.Function()] = map[string]bool{}
		}
		sitesOf[c.Function()][c.Rank.Site(c.Event)] = true
	}
	groups, order := map[place][]*Call{}, []place{}
	for _, c := range h.Calls {
		key := place{function: c.Function()}
		if len(sitesOf[key.function]) <= mostSites {
			key.site = c.Rank.Site(c.Event)
		}
		if groups[key] == nil {
			order = append(order, key)
		}
		groups[key] = append(groups[key], c)
	}
	var first, rest []diagnose.Problem
	for _, key := range order {
		p := h.describeBlocked(groups[key])
		if key.function.Class != trace.ClassFinalize && h.hasFreeRank(p.WaitsFor) {
			first = append(first, p)
		} else {
			rest = append(rest, p)
		}
	}
	return append(first, rest...)
}

func (h *Hang) hasFreeRank(ranks trace.RankSet) bool {
	for number := range ranks.All() {
		if h.ranks[number] == nil {
			return true
		}
	}
	return false
}

func (h *Hang) describeBlocked(calls []*Call) diagnose.Problem {
	var ranks []int
	awaited, seen, anySource := map[int]bool{}, map[*need]bool{}, false
	for _, c := range calls {
		ranks = append(ranks, c.Rank.Number())
		for _, w := range c.waits {
			anySource = anySource || w.any
			if !seen[w.need] && !w.any {
				seen[w.need] = true
				for _, number := range w.ranks {
					awaited[number] = true
				}
			}
		}
	}
	first := calls[0]
	p := diagnose.NewProblem(diagnose.Cause{Kind: diagnose.Blocked, Name: "blocked in " + first.Function().Name}, first.Call, "")
	p.Count, p.Ranks, p.WaitsFor = len(calls), trace.NewRankSet(ranks...), trace.NewRankSet(slices.Collect(maps.Keys(awaited))...)
	p.Message = fmt.Sprintf("%s never returned from %s", words.Ranks(p.Ranks), first.Function().Name)
	switch {
	case p.WaitsFor.Len() > 0:
		p.Message += ", waiting for " + words.Ranks(p.WaitsFor) + h.whereAre(p.WaitsFor)
	case anySource:
		p.Message += ", waiting for a message from any rank, which none sent"
	}
	return p
}

// whereAre says what became of ranks that others wait for.
func (h *Hang) whereAre(ranks trace.RankSet) string {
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

func (h *Hang) stateOf(number int) rankState {
	r := h.trace.Rank(number)
	switch {
	case r == nil:
		return rankState{text: "no events"}
	case endIsUnknown(r):
		return rankState{text: "not selected"}
	case diagnose.HasFinished(r):
		return rankState{text: "finished"}
	case h.ranks[number] != nil:
		return rankState{blocked: true, text: "blocked in " + h.ranks[number].calls[0].Function().Name}
	}
	return rankState{text: "outside MPI since " + r.Function(r.Len()-1).Name}
}

// DescribeWaiting says who waits for which rank that is not blocked. It is empty if no call does.
func (h *Hang) DescribeWaiting() string {
	seen, text := map[*need]bool{}, ""
	for _, c := range h.Calls {
		for _, w := range c.waits {
			if seen[w.need] {
				continue
			}
			seen[w.need] = true
			i := slices.IndexFunc(w.ranks, h.isOutside)
			if i < 0 {
				continue
			}
			text = h.describeWait(c, w) + ", and " + h.describeOutside(w.ranks[i]) + h.explain(w)
			if c.Function().Class != trace.ClassFinalize {
				return text
			}
		}
	}
	return text
}

func (h *Hang) isOutside(number int) bool {
	return (h.ranks[number] == nil || !h.ranks[number].allBlocked) && !h.hasFinished(number)
}

func (h *Hang) describeOutside(number int) string {
	r := h.trace.Rank(number)
	switch {
	case endIsUnknown(r):
		return fmt.Sprintf("the trace does not show where rank %d is", number)
	case h.ranks[number] != nil:
		return fmt.Sprintf("rank %d has a thread outside MPI", number)
	}
	last := diagnose.Call{Rank: r, Event: r.Len() - 1}
	return fmt.Sprintf("rank %d has been outside MPI since its %s: it is slow, stuck in its own code, or has crashed", number, diagnose.Name(h.trace, last))
}
