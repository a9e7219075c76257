package misuse

import (
	"context"
	"fmt"
	"slices"

	"github.com/tracecomp/tracecomp/internal/check/diagnose"
	"github.com/tracecomp/tracecomp/internal/graph/causal"
	"github.com/tracecomp/tracecomp/internal/run/stream"
	"github.com/tracecomp/tracecomp/trace"
)

var earlySend = diagnose.Cause{Kind: diagnose.EarlySend, Name: "its receive is posted later"}

// checkReadySends finds those whose receive cannot have been posted in time, whatever the clocks say. In a correct run
// each could wait for its post and lose nothing. So it replays the run with those waits, and looks for cycles.
func (f *finder) checkReadySends(ctx context.Context) error {
	if !f.pairsAreSure || !slices.ContainsFunc(f.trace.Functions(), func(f trace.Function) bool { return f.Ready || f.Class == trace.ClassStart }) {
		return nil
	}
	if !slices.ContainsFunc(f.trace.Ranks(), sendsReady) {
		return nil
	}
	waitOf := func(call causal.Call) causal.Wait {
		if post, isReady := f.postOfReadySend(call); isReady {
			return causal.For(post)
		}
		return f.graph.WaitOf(call)
	}
	const mostCycles = 1000 // more would say nothing new
	cycles := 0
	return causal.Replay(ctx, f.graph.WaitingCalls(waitOf), causal.Visitor{Cycle: func(cycle []causal.Call) (int, bool) {
		var sends []int
		for i, call := range cycle {
			if _, isReady := f.postOfReadySend(call); isReady {
				sends = append(sends, i)
			}
		}
		cycles++
		if len(sends) == 0 {
			return 0, cycles < mostCycles
		}
		post, _ := f.postOfReadySend(cycle[sends[0]])
		f.reportEarly(cycle[sends[0]], post, len(sends))
		return sends[0], cycles < mostCycles
	}})
}

func sendsReady(r *trace.Rank) bool {
	for i, e := range stream.Rows(r, 0, r.Len()) {
		if e.Kind() == trace.Send && r.Operation(i).Ready {
			return true
		}
	}
	return false
}

// postOfReadySend returns the post of a call's receive, if the call is such a send and the trace shows that.
func (f *finder) postOfReadySend(call causal.Call) (post causal.Call, known bool) {
	v, isVertex := f.graph.VertexFrom(call.Rank, call.Event)
	if !isVertex || f.graph.Kind(v) != trace.Send || !operationOf(f.callAt(call)).Ready {
		return post, false
	}
	if receive, matched := f.graph.Partner(v); matched {
		post, known = f.graph.PostOf(receive)
	}
	return post, known && f.callAt(post).Function().Class != trace.ClassComplete
}

func (f *finder) callAt(c causal.Call) diagnose.Call {
	return diagnose.Call{Rank: f.trace.Ranks()[c.Rank], Event: c.Event}
}

// reportEarly blames one of the ready sends of a cycle. If there are several, any of them may be the early one.
func (f *finder) reportEarly(send, post causal.Call, sends int) {
	sender, receiver := f.callAt(send), f.callAt(post)
	f.Add(earlySend, sender, func() string {
		text := fmt.Sprintf("rank %d's %s needs its receive to be posted already, but rank %d calls %s only after ",
			sender.Rank.Number(), operationOf(sender).Name, receiver.Rank.Number(), diagnose.Name(f.trace, receiver))
		if sends > 1 {
			return text + fmt.Sprintf("another ready send; at least one of %d such sends comes too early", sends)
		}
		return text + "that send"
	})
}
