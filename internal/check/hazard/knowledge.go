package hazard

import (
	"context"
	"slices"

	"github.com/tracecomp/tracecomp/internal/graph/causal"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/run/spool"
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
	// takenBy has the receive of each call that a synchronous send waits for.
	takenBy map[causal.Call]int
	knows   *spool.Column[int32]
	entered int
}

type prefixes struct {
	clocks []clock
	served int
}

// findKnowledge returns, for each send to one of the inboxes, that inbox's part of the sender's clock.
func findKnowledge(ctx context.Context, g *graphdata.Graph, inboxes []*inbox) (*spool.Column[int32], error) {
	threads := g.Threads(g.WaitOf)
	k := &knowledge{
		graph: g, indexOf: map[int]int{}, threads: make([]clock, threads.Threads()),
		entries: map[causal.Call]clock{}, prefixes: map[int]*prefixes{}, knows: spool.NewColumn[int32](g.Cache(), g.Len()),
	}
	k.takenBy = findSynchronousReceives(g)
	for i, in := range inboxes {
		k.indexOf[in.rank.Number()] = i
	}
	defer k.knows.Trim()
	return k.knows, causal.Replay(ctx, threads, causal.Visitor{Enter: k.enter, Return: k.leave})
}

func findSynchronousReceives(g *graphdata.Graph) map[causal.Call]int {
	if !slices.ContainsFunc(g.Trace().Functions(), func(f trace.Function) bool { return f.Synchronous }) {
		return nil
	}
	receives := map[causal.Call]int{}
	for v := range g.Len() {
		if receive, matched := g.Partner(v); matched && g.Kind(v) == trace.Send && g.Function(v).Synchronous {
			if post, known := g.PostOf(receive); known {
				receives[post] = receive
			}
		}
	}
	return receives
}

func (k *knowledge) enter(thread int, steps []causal.Step) {
	if k.entered++; k.entered%(len(k.threads)*spool.PageLength) == 0 {
		k.knows.Trim()
	}
	now := k.threads[thread]
	for _, step := range steps {
		call := step.Call
		r := k.graph.Trace().Ranks()[call.Rank]
		if receive, isAwaited := k.takenBy[call]; isAwaited {
			// A synchronous send that returns shows that its receive has chosen.
			k.entries[call] = k.withReceive(now, r, k.graph.Event(receive))
		}
		if now == nil {
			continue
		}
		switch kind, f := r.Kind(call.Event), r.Function(call.Event); {
		case kind == trace.Send:
			v, isVertex := k.graph.VertexFrom(call.Rank, call.Event)
			if inbox, isSearched := k.indexOf[r.Peer(call.Event)]; isSearched && isVertex {
				*k.knows.Edit(v) = now[inbox]
			}
			k.entries[call] = now
		case kind == trace.Collective, f.HearsAll, f.Epoch == trace.EpochComplete:
			k.entries[call] = now
		}
	}
}

// withReceive returns a clock that also knows of a receive, if that is from any source.
func (k *knowledge) withReceive(now clock, r *trace.Rank, event int) clock {
	inbox, isSearched := k.indexOf[r.Number()]
	if !isSearched || !takesAnySource(r, event) {
		return now
	}
	next := make(clock, len(k.indexOf))
	copy(next, now)
	next[inbox] = max(next[inbox], int32(event+1))
	return next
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
	if lastWildcard >= 0 {
		now = k.withReceive(now, r, lastWildcard)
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
	group := w.Group
	p := k.prefixes[group]
	if p == nil {
		p = &prefixes{clocks: []clock{nil}}
		k.prefixes[group] = p
	}
	for n := len(p.clocks) - 1; n < int(w.Calls); n++ {
		member := k.graph.Member(group, n)
		p.clocks = append(p.clocks, join(p.clocks[n], k.entries[member]))
		// Any other entry may be in several groups.
		if f := k.graph.Trace().Ranks()[member.Rank].Function(member.Event); k.graph.IsCollective(group) && f.Flow != trace.FlowSparse {
			delete(k.entries, member)
		}
	}
	p.served++
	if p.served == int(w.Waiters) {
		delete(k.prefixes, group)
	}
	return p.clocks[w.Calls]
}
