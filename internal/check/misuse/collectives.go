package misuse

import (
	"fmt"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/tracecomp/tracecomp/internal/check/diagnose"
	"github.com/tracecomp/tracecomp/trace"
)

var (
	otherSize     = diagnose.Cause{Kind: diagnose.SizeMismatch, Name: "members disagree on the size"}
	otherType     = diagnose.Cause{Kind: diagnose.TypeMismatch, Name: "members disagree on the type"}
	otherOperator = diagnose.Cause{Kind: diagnose.CollectiveMismatch, Name: "members name different operators"}
)

// memberFinder compares the members of one collective after another.
type memberFinder struct {
	*finder
	blamed bool // some member of the current collective
}

func (f *memberFinder) blame(cause diagnose.Cause, c, other diagnose.Call, describe func() string) {
	f.blamed = true
	f.Add(cause, c, describe).SetAgainst(other.Rank.Number())
}

func operationOf(c diagnose.Call) *trace.Function  { return c.Rank.Operation(c.Event) }
func argumentsOf(c diagnose.Call) *trace.Arguments { return c.Rank.Arguments(c.Event) }

func (f *finder) checkCollectives() {
	if !f.pairsAreSure {
		return
	}
	var members []diagnose.Call
	// Lists of partners take long to compare, and a loop repeats them.
	seed, sound := maphash.MakeSeed(), map[uint64]bool{}
	for i := range f.graph.Collectives() {
		members = f.appendMembers(members[:0], i)
		hasLists := slices.ContainsFunc(members, listsPartners)
		var key uint64
		if hasLists {
			key = hashMembers(seed, members)
		}
		if len(members) == 0 || hasLists && sound[key] {
			continue
		}
		each := memberFinder{finder: f}
		each.checkMembers(members)
		if hasLists && !each.blamed {
			sound[key] = true
		}
	}
}

// appendMembers appends none if they differ in function or root. It leaves out those whose arguments MPI refused.
func (f *finder) appendMembers(members []diagnose.Call, collective int) []diagnose.Call {
	vertices := f.graph.AppendMembers(nil, collective)
	if len(vertices) == 0 {
		return members
	}
	if m, _ := f.graph.MembershipOf(vertices[0]); !m.Consistent {
		return members
	}
	first := operationOf(f.callOf(vertices[0]))
	for _, v := range vertices {
		c := f.callOf(v)
		if operationOf(c).Name != first.Name {
			return members[:0]
		}
		if class := argumentsOf(c).Error; !slices.Contains(refusals, class) {
			members = append(members, c)
		}
	}
	return members
}

// refusals are the classes of error after which a call's sizes mean nothing.
var refusals = []string{"count", "type"}

func listsPartners(c diagnose.Call) bool {
	return argumentsOf(c).To != nil || argumentsOf(c).From != nil
}

func hashMembers(seed maphash.Seed, members []diagnose.Call) uint64 {
	type member struct {
		rank      *trace.Rank
		function  *trace.Function
		arguments *trace.Arguments
		comm      int
		bytes     int64
	}
	var h maphash.Hash
	h.SetSeed(seed)
	for _, c := range members {
		maphash.WriteComparable(&h, member{c.Rank, c.Function(), argumentsOf(c), c.Rank.Comm(c.Event), c.Rank.Bytes(c.Event)})
	}
	return h.Sum64()
}

func (f *memberFinder) checkMembers(members []diagnose.Call) {
	first := members[0]
	comm := &f.trace.Comms()[first.Rank.Comm(first.Event)]
	if comm.Remote != nil {
		f.checkAcross(members, comm)
		return
	}
	f.checkShares(members)
	all := group{members, f.sizeOf(comm)}
	f.checkGroupAgainst(all, all)
}

// sizeOf returns the number of a communicator's members, or 0 if the trace does not say.
func (f *finder) sizeOf(comm *trace.Comm) int {
	switch comm.Name {
	case trace.World:
		return f.trace.WorldSize()
	case trace.Self:
		return 1
	}
	return len(comm.Members)
}

// checkAcross is for an intercommunicator, on which each group receives what the other sends.
func (f *memberFinder) checkAcross(members []diagnose.Call, comm *trace.Comm) {
	local, remote := group{size: len(comm.Members)}, group{size: len(comm.Remote)}
	inRemote := trace.NewRankSet(comm.Remote...)
	for _, c := range members {
		switch a := argumentsOf(c); {
		case a.Type == "" && !a.Empty && !a.HasOtherBytes && !listsPartners(c):
			// Tracers that give only a size count it in different ways here.
		case inRemote.Contains(c.Rank.Number()):
			remote.members = append(remote.members, c)
		default:
			local.members = append(local.members, c)
		}
	}
	if operationOf(members[0]).HasOneSignature() {
		f.checkShares(slices.Concat(local.members, remote.members))
	} else {
		f.checkShares(local.members)
		f.checkShares(remote.members)
	}
	f.checkGroupAgainst(local, remote)
	f.checkGroupAgainst(remote, local)
}

// shareOf returns what a member gives to a collective or takes from a scatter, if the trace says.
func shareOf(c diagnose.Call) (share block, known bool) {
	a, bytes := argumentsOf(c), c.Rank.Bytes(c.Event)
	return block{bytes, a.Type}, bytes > 0 || a.Empty
}

// checkShares compares members whose shares must be alike.
func (f *memberFinder) checkShares(members []diagnose.Call) {
	if len(members) < 2 || operationOf(members[0]).Flow == trace.FlowSparse {
		return
	}
	function := operationOf(members[0])
	if function.HasEqualShares() {
		type size struct {
			bytes int64
			known bool
		}
		sizeOf := func(c diagnose.Call) size {
			share, known := shareOf(c)
			return size{share.bytes, known}
		}
		areTotals := func(a, b diagnose.Call) bool {
			return f.mayBeTotal(a, b, len(members)) || f.mayBeTotal(b, a, len(members))
		}
		compare(f, otherSize, members, sizeOf, areTotals, func(s size) string { return spellBytes(s.bytes) })
	}
	if !members[0].Rank.HasArguments() {
		return
	}
	compare(f, otherOperator, members, func(c diagnose.Call) string { return argumentsOf(c).Op }, nil, spellOperator)
	typesAgree := func(a, b diagnose.Call) bool {
		return trace.TypesAgree(typeOf(a), typeOf(b), min(a.Rank.Bytes(a.Event), b.Rank.Bytes(b.Event)))
	}
	compare(f, otherType, members, typeOf, typesAgree, spellType)
}

// mayBeTotal reports whether a member's size may count several blocks of another's. So it is
// for roots and scans in the files that the first release made from Score-P's traces.
func (f *finder) mayBeTotal(c, other diagnose.Call, members int) bool {
	if !f.trace.HasTimes() || typeOf(c) != "" || argumentsOf(c).Empty || argumentsOf(other).Empty {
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

// compare blames the members whose value is not the usual one, unless agree says that it serves. A zero value is unknown.
func compare[T comparable](f *memberFinder, cause diagnose.Cause, members []diagnose.Call,
	valueOf func(diagnose.Call) T, agree func(a, b diagnose.Call) bool, spell func(T) string,
) {
	var unknown T
	usual, allSame := usualOf(members, valueOf)
	for i := 0; i < len(members) && !allSame; i++ {
		c := members[i]
		if value := valueOf(c); value == unknown || value == valueOf(usual) || agree != nil && agree(c, usual) {
			continue
		}
		f.blame(cause, c, usual, func() string {
			return fmt.Sprintf("rank %d called %s%s with %s, and rank %d with %s%s", c.Rank.Number(), operationOf(c).Name, diagnose.On(f.trace, c),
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
