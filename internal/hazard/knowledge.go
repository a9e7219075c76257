package hazard

import (
	"context"
	"slices"

	"github.com/tracecomp/tracecomp/internal/causal"
	"github.com/tracecomp/tracecomp/internal/graphdata"
	"github.com/tracecomp/tracecomp/trace"
)

// clock is a vector clock. For each inbox, it has one more than the last wildcard receive there that is known to have returned.
// Nothing changes a clock, so calls share it. Nil is all zeros.
type clock []int32

// join returns what two clocks know together.
func join(a, b clock) clock {
	if a == nil {
		return b
	}
	if b == nil || &a[0] == &b[0] {
		return a
	}
	aKnowsAll, bKnowsAll := true, true
	for i := range a {
		aKnowsAll, bKnowsAll = aKnowsAll && a[i] >= b[i], bKnowsAll && b[i] >= a[i]
	}
	switch {
	case aKnowsAll:
		return a
	case bKnowsAll:
		return b
	}
	both := slices.Clone(a)
	for i := range both {
		both[i] = max(a[i], b[i])
	}
	return both
}

// knowledge passes clocks along the waits that every MPI library has.
type knowledge struct {
	graph   *graphdata.Graph
	indexOf map[int]int // of an inbox, by its rank's number
	threads []clock
	// entries has the clocks at the entries that a return may still wait for.
	entries map[causal.Call]clock
	// prefixes has, for each collective under way, what its first one, two and more members knew.
	prefixes map[int]*prefixes
	// keepsPosts means that some sends wait for their receives.
	keepsPosts bool
	knows      []int32
}

type prefixes struct {
	clocks []clock
	served int
}

// findKnowledge returns, for each send to one of the inboxes, that inbox's part of the sender's clock.
func findKnowledge(ctx context.Context, g *graphdata.Graph, inboxes []*inbox) ([]int32, error) {
	threads := g.Threads(g.WaitOf)
	k := &knowledge{
		graph: g, indexOf: map[int]int{}, threads: make([]clock, threads.Threads()),
		entries: map[causal.Call]clock{}, prefixes: map[int]*prefixes{}, knows: make([]int32, g.Len()),
	}
	k.keepsPosts = slices.ContainsFunc(g.Trace().Functions(), func(f trace.Function) bool { return f.Synchronous })
	for i, in := range inboxes {
		k.indexOf[in.rank.Number()] = i
	}
	return k.knows, causal.Replay(ctx, threads, causal.Visitor{Enter: k.enter, Return: k.leave})
}

func (k *knowledge) enter(thread int, steps []causal.Step) {
	now := k.threads[thread]
	for i := 0; i < len(steps) && now != nil; i++ {
		call := steps[i].Call
		r := k.graph.Trace().Ranks()[call.Rank]
		switch r.Kind(call.Event) {
		case trace.Send:
			v, isVertex := k.graph.VertexFrom(call.Rank, call.Event)
			if inbox, isSearched := k.indexOf[r.Peer(call.Event)]; isSearched && isVertex {
				k.knows[v] = now[inbox]
			}
			k.entries[call] = now
		case trace.Collective:
			k.entries[call] = now
		case trace.Post, trace.Recv:
			if k.keepsPosts && k.takesSynchronousSend(call) {
				k.entries[call] = now
			}
		default:
		}
	}
}

// takesSynchronousSend reports whether a call posts the receive that such a send waits for.
func (k *knowledge) takesSynchronousSend(post causal.Call) bool {
	r, end := k.graph.Trace().Ranks()[post.Rank], post.Event
	if r.Kind(end) == trace.Post {
		end, _ = r.Completion(end)
	}
	v, isVertex := k.graph.VertexFrom(post.Rank, end)
	if !isVertex || r.Origin(end) != post.Event {
		return false
	}
	send, matched := k.graph.Partner(v)
	return matched && k.graph.Function(send).Synchronous
}

func (k *knowledge) leave(thread int, steps []causal.Step) {
	now, r := k.threads[thread], k.graph.Trace().Ranks()[steps[0].Call.Rank]
	lastWildcard := -1
	for _, s := range steps {
		now = join(now, k.awaited(s.Wait))
		if r.Kind(s.Call.Event) == trace.Recv && takesAnySource(r, s.Call.Event) {
			lastWildcard = s.Call.Event
		}
	}
	if inbox, isSearched := k.indexOf[r.Number()]; isSearched && lastWildcard >= 0 {
		next := make(clock, len(k.indexOf))
		copy(next, now)
		next[inbox] = int32(lastWildcard + 1)
		now = next
	}
	k.threads[thread] = now
}

// awaited returns what the calls of a wait knew at their entries.
func (k *knowledge) awaited(w causal.Wait) clock {
	if w.Calls == 0 {
		return nil
	}
	if !w.Shared() {
		known := k.entries[w.Call]
		// Only a root is waited for by several calls.
		if known != nil && k.graph.Trace().Ranks()[w.Call.Rank].Kind(w.Call.Event) != trace.Collective {
			delete(k.entries, w.Call)
		}
		return known
	}
	group := int(w.Group)
	p := k.prefixes[group]
	if p == nil {
		p = &prefixes{clocks: []clock{nil}}
		k.prefixes[group] = p
	}
	for n := len(p.clocks) - 1; n < int(w.Calls); n++ {
		member := k.graph.Member(group, n)
		p.clocks = append(p.clocks, join(p.clocks[n], k.entries[member]))
		delete(k.entries, member)
	}
	p.served++
	if p.served == int(w.Waiters) {
		delete(k.prefixes, group)
	}
	return p.clocks[w.Calls]
}
