// Package causal is the one model of who waits for whom.
//
// A call has two moments, its entry and its return. A rank's entries follow from its own
// program alone. A return may also wait for the entries of calls on other ranks. The table
// in this file says for which, and the Scheduler advances the ranks by it.
package causal

import "github.com/tracecomp/tracecomp/trace"

// Target is the calls whose entry a return waits for.
type Target uint8

// The targets.
const (
	Nothing        Target = iota
	Send                  // the send that the receive met
	Post                  // the call that posted the receive that the send met
	Peer                  // some call of the rank that the call names
	Members               // every member of the communicator
	Root                  // on a sharer, the collective's root; elsewhere nothing
	Sharers               // the members whose share is not empty
	SharersAtRoot         // on the root, the sharers; elsewhere nothing
	EarlierSharers        // the sharers before the caller, in the communicator's order
)

// Level says how certain a wait is. Each level includes the one before it.
type Level uint8

// The levels.
const (
	// Must is what the return waits for in every MPI library. It orders the calls of a run.
	Must Level = iota
	// Data is what the call's result can depend on. A difference between two runs spreads along it.
	Data
	// May is what the MPI standard lets the return wait for. A call that hangs waits for this.
	May
)

// rule is an operation's Target at each Level.
type rule [May + 1]Target

// rules is the table. The first row that fits counts. A row fits the event that starts an
// operation if the kinds agree, and the event's function has every property that the row names.
//
// A rule holds for the return of the call that ends the operation. For a blocking
// operation that is its own call, and otherwise the wait or test that completes it.
var rules = []struct {
	kind trace.Kind // Auto fits any
	like trace.Function
	rule rule
}{
	{trace.Recv, trace.Function{}, rule{Send, Send, Send}},
	{trace.Post, trace.Function{}, rule{Send, Send, Send}},
	{trace.Send, trace.Function{Synchronous: true}, rule{Post, Post, Post}},
	{trace.Send, trace.Function{Buffered: true}, rule{Nothing, Nothing, Nothing}},
	{trace.Send, trace.Function{}, rule{Nothing, Nothing, Post}},
	{trace.Collective, trace.Function{Flow: trace.FlowFromRoot}, rule{Root, Root, Members}},
	{trace.Collective, trace.Function{Flow: trace.FlowToRoot}, rule{SharersAtRoot, SharersAtRoot, Members}},
	// A member whose result is empty needs nobody, and a trace does not say which those are.
	{trace.Collective, trace.Function{UnevenResults: true}, rule{Nothing, Sharers, Members}},
	{trace.Collective, trace.Function{Flow: trace.FlowAllToAll}, rule{Sharers, Sharers, Members}},
	{trace.Collective, trace.Function{Flow: trace.FlowBarrier}, rule{Members, Members, Members}},
	{trace.Collective, trace.Function{Flow: trace.FlowPrefix}, rule{EarlierSharers, EarlierSharers, Members}},
	// The arguments of any other collective decide who needs whom, and a trace does not hold them.
	{trace.Collective, trace.Function{}, rule{Nothing, Members, Members}},
	{trace.Auto, trace.Function{Joint: true}, rule{Nothing, Nothing, Members}},
	{trace.Auto, trace.Function{Class: trace.ClassCommunicator}, rule{Nothing, Nothing, Members}},
	{trace.Auto, trace.Function{Class: trace.ClassFinalize}, rule{Nothing, Nothing, Members}},
	// A probe is not matched, so the trace does not say which send it saw.
	{trace.Auto, trace.Function{Class: trace.ClassProbe}, rule{Nothing, Nothing, Peer}},
	{trace.Auto, trace.Function{Class: trace.ClassOneSided}, rule{Nothing, Nothing, Peer}},
	// The other classes are local, or end an operation that has its own row.
	{trace.Auto, trace.Function{}, rule{Nothing, Nothing, Nothing}},
}

// TargetOf returns what an operation waits for. It takes the kind and the function of the event that starts it.
func TargetOf(kind trace.Kind, f *trace.Function, level Level) Target {
	return compiled[kind][f.Class][f.Flow][modeOf(f)][level]
}

const (
	classes = 32
	flows   = 8
)

// The modes: those of a send, of a call that is collective without a vertex, and of a collective with uneven results.
const (
	standard = iota
	synchronous
	buffered
	joint
	uneven
	modes
)

func modeOf(f *trace.Function) int {
	switch {
	case f.Synchronous:
		return synchronous
	case f.Buffered:
		return buffered
	case f.Joint:
		return joint
	case f.UnevenResults:
		return uneven
	}
	return standard
}

// compiled has the first fitting row's rule for every case, as TargetOf runs for every event.
var compiled = func() (all [trace.Other + 1][classes][flows][modes]rule) {
	for kind := range trace.Other + 1 {
		for class := range trace.Class(classes) {
			for flow := range trace.Flow(flows) {
				for mode := range modes {
					all[kind][class][flow][mode] = findRule(kind, class, flow, mode)
				}
			}
		}
	}
	return all
}()

func findRule(kind trace.Kind, class trace.Class, flow trace.Flow, mode int) rule {
	for i := range rules {
		row := &rules[i]
		if fits(row.kind, kind) && fits(row.like.Class, class) && fits(row.like.Flow, flow) && fits(modeOf(&row.like), mode) {
			return row.rule
		}
	}
	return rule{}
}

// fits reports whether a row's value is the actual one, or is left open.
func fits[T comparable](wanted, actual T) bool {
	var open T
	return wanted == open || wanted == actual
}
