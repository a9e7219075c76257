package joint

import (
	"slices"
	"time"

	"github.com/tracecomp/tracecomp/trace"
)

// Doubts returns a test for those of Match's groups that not every member of a communicator must join.
// A tracer that does not record what a call made may not record its communicator either, which then reads as the world.
func Doubts(t *trace.Trace, groups []Group) func(Group) bool {
	isPartial := func(g Group) bool {
		return !g.Calls[0].Rank.Function(g.Calls[0].Event).Joint || t.Comms()[g.Comm].Name == trace.Self
	}
	namesWhatItMade := func(c Call) bool { return c.Rank.Arguments(c.Event).Made != "" }
	namesComms := slices.ContainsFunc(groups, func(g Group) bool { return !isPartial(g) && slices.ContainsFunc(g.Calls, namesWhatItMade) })
	return func(g Group) bool { return isPartial(g) || g.Comm == 0 && !namesComms }
}

// Unnamed matches the calls on windows or on files in a trace that names none. It returns nothing
// unless all ranks made each of them at one moment, which shows that they belong to the world.
func Unnamed(t *trace.Trace, object trace.Object) []Group {
	isNamed := slices.ContainsFunc(t.Comms(), func(c trace.Comm) bool { return c.Object == object })
	isUsed := slices.ContainsFunc(t.Functions(), func(f trace.Function) bool { return f.Joint && f.On == object })
	if isNamed || !isUsed || t.Partial() {
		return nil
	}
	var makers, groups []Group
	for _, r := range t.Ranks() {
		made, joined := 0, 0
		for i := range r.Len() {
			switch f := r.Function(i); {
			case r.Comm(i) != 0 && f.Makes && f.Product() == object:
				return nil
			case f.Makes && f.Product() == object:
				makers = addCall(makers, made, Call{Rank: r, Event: i})
				made++
			case f.Joint && f.On == object && !r.Continues(i):
				groups = addCall(groups, joined, Call{Rank: r, Event: i})
				joined++
			}
		}
	}
	if len(makers) == 0 || slices.ContainsFunc(makers, func(g Group) bool { return len(g.Calls) < t.WorldSize() || !overlap(g.Calls) }) {
		return nil
	}
	return groups
}

func addCall(groups []Group, n int, c Call) []Group {
	if n == len(groups) {
		groups = append(groups, Group{})
	}
	groups[n].Calls = append(groups[n].Calls, c)
	return groups
}

// overlap reports whether all calls were entered before any returned.
func overlap(calls []Call) bool {
	var lastEntry, firstReturn time.Duration
	for i, c := range calls {
		start, end := c.Rank.Times(c.Event)
		if i == 0 {
			lastEntry, firstReturn = start, end
		}
		lastEntry, firstReturn = max(lastEntry, start), min(firstReturn, end)
	}
	return lastEntry <= firstReturn
}
