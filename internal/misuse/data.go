package misuse

import (
	"fmt"
	"strings"

	"github.com/tracecomp/tracecomp/internal/diagnose"
	"github.com/tracecomp/tracecomp/internal/hang"
	"github.com/tracecomp/tracecomp/internal/words"
	"github.com/tracecomp/tracecomp/trace"
)

var (
	tooLarge         = diagnose.Cause{Kind: diagnose.SizeMismatch, Name: "the message is larger than its receive"}
	otherMessageType = diagnose.Cause{Kind: diagnose.TypeMismatch, Name: "the two ends have different types"}
	otherSize        = diagnose.Cause{Kind: diagnose.SizeMismatch, Name: "members disagree on the size"}
	otherType        = diagnose.Cause{Kind: diagnose.TypeMismatch, Name: "members disagree on the type"}
	otherOperator    = diagnose.Cause{Kind: diagnose.CollectiveMismatch, Name: "members name different operators"}
)

const truncateError = "truncate"

func (f *finder) callOf(v int) diagnose.Call {
	r, event := f.graph.Locate(v)
	return diagnose.Call{Rank: r, Event: event}
}

func (f *finder) checkReceives(r *trace.Rank) {
	first, end := f.graph.OnRank(r.Number())
	for v := first; v < end && f.pairsAreSure; v++ {
		if f.graph.Kind(v) != trace.Recv {
			continue
		}
		// The graph has the sender's size, so most messages need no look at the other rank.
		receive := diagnose.Call{Rank: r, Event: f.graph.Event(v)}
		mayDiffer := r.HasArguments() || f.graph.Bytes(v) > r.Bytes(receive.Event)
		if send, matched := f.graph.Partner(v); matched && mayDiffer {
			f.checkMessage(f.callOf(send), receive)
		}
	}
}

func (f *finder) checkUnderWay(pairs []hang.Pair) {
	for i := 0; i < len(pairs) && f.pairsAreSure; i++ {
		f.checkMessage(pairs[i].Send, pairs[i].Receive)
	}
}

// roomOf returns the bytes that a receive could take, or 0 if the trace does not say.
func roomOf(receive diagnose.Call) int64 {
	r := receive.Rank
	if capacity := r.Capacity(receive.Event); capacity > 0 {
		return capacity
	}
	return r.Bytes(receive.Event)
}

// typeOf returns an event's type signature, which a completion may leave to its post.
func typeOf(c diagnose.Call) string {
	own := c.Rank.Arguments(c.Event).Type
	if origin := c.Rank.Origin(c.Event); own == "" && origin >= 0 {
		return c.Rank.Arguments(origin).Type
	}
	return own
}

func (f *finder) checkMessage(send, receive diagnose.Call) {
	r, size, room := receive.Rank, send.Rank.Bytes(send.Event), roomOf(receive)
	sent, received := typeOf(send), typeOf(receive)
	describe := func(own, other string) string {
		return fmt.Sprintf("rank %d receives %s in %s, and rank %d sent %s%s",
			r.Number(), own, receive.Function().Name, send.Rank.Number(), other, diagnose.Place(f.trace, send))
	}
	isTooLarge := room > 0 && size > room || r.Arguments(receive.Event).Error == truncateError
	if !trace.TypesAgree(sent, received, size) {
		f.Add(otherMessageType, receive, func() string { return describe(spellType(received), spellType(sent)) })
	}
	if isTooLarge {
		p := f.Add(tooLarge, receive, func() string { return describe("at most "+words.Count(room, "byte"), words.Count(size, "byte")) })
		p.Fatal = p.Fatal || neverEnds(receive)
	}
}

// neverEnds reports whether a rank is blocked in a receive, or in the wait for it.
func neverEnds(receive diagnose.Call) bool {
	r, event := receive.Rank, receive.Event
	if r.Kind(event) == trace.Post {
		event, _ = r.Completion(event)
	}
	return r.Status(event) == trace.Blocked
}

// spellType returns a signature with MPI's names, such as "MPI_INT" or "MPI_INT and MPI_DOUBLE".
func spellType(signature string) string {
	var names []string
	for item := range strings.SplitSeq(signature, "+") {
		name, _, _ := strings.Cut(item, ":")
		names = append(names, "MPI_"+strings.ToUpper(name))
	}
	return words.Shorten(strings.Join(names, " and "), 80)
}

func (f *finder) checkCollectives() {
	if !f.pairsAreSure {
		return
	}
	var members []diagnose.Call
	for i := range f.graph.Collectives() {
		vertices := f.graph.Members(i)
		if len(vertices) < 2 {
			continue
		}
		if m, _ := f.graph.MembershipOf(int(vertices[0])); !m.Consistent {
			continue
		}
		members = members[:0]
		for _, v := range vertices {
			members = append(members, f.callOf(int(v)))
		}
		f.checkMembers(members)
	}
}

func (f *finder) checkMembers(members []diagnose.Call) {
	first := members[0]
	function := first.Function()
	// The two groups of an intercommunicator send different data, and so may each pair in a sparse collective.
	if f.trace.Comms()[first.Rank.Comm(first.Event)].Remote != nil || function.Flow == trace.FlowSparse {
		return
	}
	if function.HasEqualShares() {
		size := func(c diagnose.Call) int64 { return c.Rank.Bytes(c.Event) }
		areTotals := func(a, b diagnose.Call) bool {
			return f.mayBeTotal(a, b, len(members)) || f.mayBeTotal(b, a, len(members))
		}
		compare(f, otherSize, members, size, areTotals, func(bytes int64) string { return words.Count(bytes, "byte") })
	}
	if !first.Rank.HasArguments() {
		return
	}
	operator := func(c diagnose.Call) string { return c.Rank.Arguments(c.Event).Op }
	compare(f, otherOperator, members, operator, nil, spellOperator)
	typesAgree := func(a, b diagnose.Call) bool {
		return trace.TypesAgree(typeOf(a), typeOf(b), min(a.Rank.Bytes(a.Event), b.Rank.Bytes(b.Event)))
	}
	compare(f, otherType, members, typeOf, typesAgree, spellType)
}

// mayBeTotal reports whether a member's size may count several blocks of another's. So it is
// for roots and scans in the files that the first release made from Score-P's traces.
func (f *finder) mayBeTotal(c, other diagnose.Call, members int) bool {
	if !f.trace.HasTimes() || typeOf(c) != "" {
		return false
	}
	total, block := c.Rank.Bytes(c.Event), other.Rank.Bytes(other.Event)
	isRoot := c.Rank.Peer(c.Event) == c.Rank.Number()
	return c.Function().Flow == trace.FlowPrefix || isRoot && (total == block*int64(members) || total == block*int64(members-1))
}

func spellOperator(op string) string {
	if op == "user" {
		return "an operator of its own"
	}
	return "MPI_" + strings.ToUpper(op)
}

// compare reports the members whose value is not the usual one, unless agree says that it serves. A zero value is unknown.
func compare[T comparable](f *finder, cause diagnose.Cause, members []diagnose.Call,
	valueOf func(diagnose.Call) T, agree func(a, b diagnose.Call) bool, spell func(T) string,
) {
	var unknown T
	usual, allSame := usualOf(members, valueOf)
	for i := 0; i < len(members) && !allSame; i++ {
		c := members[i]
		if value := valueOf(c); value == unknown || value == valueOf(usual) || agree != nil && agree(c, usual) {
			continue
		}
		f.Add(cause, c, func() string {
			return fmt.Sprintf("rank %d called %s%s with %s, and rank %d with %s%s", c.Rank.Number(), c.Function().Name, diagnose.On(f.trace, c),
				spell(valueOf(c)), usual.Rank.Number(), spell(valueOf(usual)), diagnose.Place(f.trace, usual))
		})
	}
}

// usualOf returns a member with the value that most have, if most have one. It passes over zero values.
func usualOf[T comparable](members []diagnose.Call, valueOf func(diagnose.Call) T) (usual diagnose.Call, allSame bool) {
	var unknown, leader T
	lead, allSame := 0, true
	for _, c := range members {
		switch value := valueOf(c); {
		case value == unknown:
		case lead == 0:
			usual, leader, lead = c, value, 1
		case value == leader:
			lead++
		default:
			lead, allSame = lead-1, false
		}
	}
	return usual, allSame
}
