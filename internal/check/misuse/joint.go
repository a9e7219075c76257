package misuse

import (
	"fmt"
	"slices"

	"github.com/tracecomp/tracecomp/internal/check/diagnose"
	"github.com/tracecomp/tracecomp/internal/graph/joint"
	"github.com/tracecomp/tracecomp/trace"
)

var otherOrder = diagnose.Cause{Kind: diagnose.CollectiveMismatch, Name: "members call collectives in different orders"}

// checkJointCalls checks the calls that are collective without a vertex. After one mismatch on a
// communicator, its later calls no longer belong together, so only the first is reported.
func (f *finder) checkJointCalls() {
	if !f.hasAllCalls {
		return
	}
	reported, isDoubtful := none, joint.Doubts(f.trace, f.graph.JointGroups())
	for _, group := range f.graph.JointGroups() {
		if !isDoubtful(group) && group.Comm != reported && !f.checkGroup(group) {
			reported = group.Comm
		}
	}
	for _, object := range []trace.Object{trace.ObjectWindow, trace.ObjectFile} {
		for _, group := range joint.Unnamed(f.trace, object) {
			if !f.checkGroup(group) {
				break
			}
		}
	}
}

func callOfMember(c joint.Call) diagnose.Call { return diagnose.Call{Rank: c.Rank, Event: c.Event} }

// checkGroup reports whether the group is in order.
func (f *finder) checkGroup(group joint.Group) bool {
	members := make([]diagnose.Call, len(group.Calls))
	for i, c := range group.Calls {
		members[i] = callOfMember(c)
	}
	usual, allSame := usualOf(members, func(c diagnose.Call) string { return c.Function().Name })
	if !allSame {
		c := members[slices.IndexFunc(members, func(c diagnose.Call) bool { return c.Function() != usual.Function() })]
		f.Add(diagnose.OtherFunction, c, func() string { return diagnose.DescribeOtherFunction(f.trace, c, usual) }).SetAgainst(usual.Rank.Number())
		return false
	}
	return f.checkOrder(group) && f.checkPresence(group)
}

func (f *finder) checkOrder(group joint.Group) bool {
	byCount := func(a, b joint.Call) int { return a.Collectives - b.Collectives }
	early, late := slices.MinFunc(group.Calls, byCount), slices.MaxFunc(group.Calls, byCount)
	if early.Collectives == late.Collectives || f.hasUnmatchedCollectives {
		return true
	}
	c := callOfMember(early)
	f.Add(otherOrder, c, func() string {
		return fmt.Sprintf("rank %d called %s%s before a collective that rank %d called first", c.Rank.Number(), c.Function().Name, diagnose.On(f.trace, c), late.Rank.Number())
	}).SetAgainst(late.Rank.Number())
	return false
}

func (f *finder) checkPresence(group joint.Group) bool {
	made := callOfMember(group.Calls[0])
	comm := f.trace.Comms()[group.Comm]
	size := len(comm.Members) + len(comm.Remote)
	if group.Comm == 0 {
		size = len(f.trace.Ranks())
	}
	if len(group.Calls) >= size {
		return true
	}
	members := slices.Concat(comm.Members, comm.Remote)
	if group.Comm == 0 {
		members = f.graph.Run().Ranks
	}
	for _, number := range members {
		_, joined := slices.BinarySearchFunc(group.Calls, number, func(c joint.Call, number int) int { return c.Rank.Number() - number })
		if r := f.trace.Rank(number); !joined && r != nil && diagnose.IsWhole(f.trace, r) {
			p := f.Add(diagnose.Absent, diagnose.Call{Rank: r, Event: r.Len() - 1}, func() string { return diagnose.DescribeAbsence(f.trace, number, made) })
			p.SetAgainst(made.Rank.Number())
		}
	}
	return false
}
