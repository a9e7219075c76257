// Package causal is the one model of who waits for whom.
//
// A call has two moments, its entry and its return. A rank's entries follow from its own
// program alone. A return may also wait for the entries of calls on other ranks. The table
// in this file says for which, and the Scheduler advances the ranks by it.
package causal

import (
	"slices"

	"github.com/tracecomp/tracecomp/trace"
)

// Target is the calls whose entry a return waits for.
type Target uint8

// The targets.
const (
	Nothing        Target = iota
	Send                  // the send that the receive met
	Post                  // the call that posted the receive that the send met, or that began it after a matched probe
	Peer                  // some call of the rank that the call names
	Members               // every member of the communicator
	Root                  // on a sharer, the collective's root; elsewhere nothing
	Sharers               // the members whose share is not empty
	SharersAtRoot         // on the root, the sharers; elsewhere nothing
	Sources               // the members from which the caller takes data, if the trace names them
	Holders               // the calls with which other ranks release the locks that conflict with the caller's
	Posts                 // the MPI_Win_post of each target in the caller's epoch
	Completes             // the MPI_Win_complete of each origin in the caller's epoch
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
	// A member whose result is empty needs nobody.
	{trace.Collective, trace.Function{UnevenResults: true}, rule{Sources, Sharers, Members}},
	{trace.Collective, trace.Function{Flow: trace.FlowAllToAll}, rule{Sharers, Sharers, Members}},
	{trace.Collective, trace.Function{Flow: trace.FlowBarrier}, rule{Members, Members, Members}},
	{trace.Collective, trace.Function{Flow: trace.FlowPrefix}, rule{EarlierSharers, EarlierSharers, Members}},
	// The arguments of any other collective decide who needs whom.
	{trace.Collective, trace.Function{}, rule{Sources, Members, Members}},
	{trace.Auto, trace.Function{HearsAll: true}, rule{Members, Members, Members}},
	{trace.Auto, trace.Function{Joint: true}, rule{Nothing, Nothing, Members}},
	{trace.Auto, trace.Function{Class: trace.ClassCommunicator}, rule{Nothing, Nothing, Members}},
	{trace.Auto, trace.Function{Class: trace.ClassFinalize}, rule{Nothing, Nothing, Members}},
	{trace.Auto, trace.Function{Epoch: trace.EpochLock}, rule{Nothing, Nothing, Holders}},
	{trace.Auto, trace.Function{Epoch: trace.EpochFlush}, rule{Nothing, Nothing, Holders}},
	{trace.Auto, trace.Function{Epoch: trace.EpochUnlock}, rule{Nothing, Nothing, Holders}},
	{trace.Auto, trace.Function{Epoch: trace.EpochStart}, rule{Nothing, Nothing, Posts}},
	{trace.Auto, trace.Function{Epoch: trace.EpochComplete}, rule{Nothing, Nothing, Posts}},
	{trace.Auto, trace.Function{Epoch: trace.EpochWait}, rule{Completes, Completes, Completes}},
	// A probe is not matched, so the trace does not say which send it saw.
	{trace.Auto, trace.Function{Class: trace.ClassProbe}, rule{Nothing, Nothing, Peer}},
	// An access may also wait for what the call that opened its epoch put off: Holders or Posts.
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

// The modes are the properties that the rows name, other than the class and the flow. No function has two that matter.
const (
	standard = iota
	synchronous
	buffered
	hearsAll
	joint
	uneven
	// epochs is followed by one for each trace.Epoch.
	epochs
	modes = epochs + int(trace.EpochWait) + 1
)

func modeOf(f *trace.Function) int {
	switch {
	case f.Synchronous:
		return synchronous
	case f.Buffered:
		return buffered
	case f.HearsAll:
		return hearsAll
	case f.Joint:
		return joint
	case f.UnevenResults:
		return uneven
	case f.Epoch != trace.EpochNone:
		return epochs + int(f.Epoch)
	}
	return standard
}

// compiled has the first fitting row's rule for every case, as TargetOf runs for every event.
var compiled = func() (all [trace.Other + 1][classes][flows][modes]rule) {
	for _, row := range slices.Backward(rules) {
		kinds, classes := fitting(int(row.kind), len(all)), fitting(int(row.like.Class), classes)
		flows, modes := fitting(int(row.like.Flow), flows), fitting(modeOf(&row.like), modes)
		for _, kind := range kinds {
			for _, class := range classes {
				for _, flow := range flows {
					for _, mode := range modes {
						all[kind][class][flow][mode] = row.rule
					}
				}
			}
		}
	}
	return all
}()

// fitting returns a row's value, or all values below count if the row leaves that open.
func fitting(wanted, count int) (values []int) {
	for value := range count {
		if wanted == 0 || value == wanted {
			values = append(values, value)
		}
	}
	return values
}
