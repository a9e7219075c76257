package misuse

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/tracecomp/tracecomp/internal/check/diagnose"
	"github.com/tracecomp/tracecomp/internal/saturate"
	"github.com/tracecomp/tracecomp/trace"
)

var (
	otherSideSize = diagnose.Cause{Kind: diagnose.SizeMismatch, Name: "a block is sent and received with different sizes"}
	otherSideType = diagnose.Cause{Kind: diagnose.TypeMismatch, Name: "a block is sent and received with different types"}
	otherResults  = diagnose.Cause{Kind: diagnose.SizeMismatch, Name: "members divide the result differently"}
)

// block is the data that one rank has for another, or expects from it.
type block struct {
	bytes     int64
	signature string
}

func (b block) typeAgrees(other block) bool {
	return trace.TypesAgree(b.signature, other.signature, min(b.bytes, other.bytes))
}

// end is a member of a collective with its block for some partner.
type end struct {
	diagnose.Call
	block
}

// group is the members of a collective that the trace has, of so many in their communicator or their half of an
// intercommunicator. That size is 0 if it is not known.
type group struct {
	members []diagnose.Call
	size    int
}

// checkGroupAgainst compares the other side of each member of a group with what its partners give or take.
// The two are the same group, except on an intercommunicator.
func (f *memberFinder) checkGroupAgainst(own, partners group) {
	// Once the shares differ, the sides would only say so again.
	if len(own.members) == 0 || f.blamed {
		return
	}
	switch function := operationOf(own.members[0]); {
	case function.UnevenResults:
		f.checkResults(own.members)
	case function.HasEqualShares():
		f.checkEqualBlocks(own, partners)
	case function.Flow == trace.FlowSparse || function.Class == trace.ClassStart:
		f.checkPairs(own.members, partners.members)
	default:
		f.checkLists(own.members, partners.members)
	}
}

// checkBlock compares a member's other side with its partner's end.
func (f *memberFinder) checkBlock(own, partner end, hint string) {
	if own.block == partner.block {
		return
	}
	describe := func(ownPart, partnerPart string) string {
		form := "rank %[1]d's %[2]s expects %[3]s from rank %[4]d, which sends %[5]s"
		if operationOf(own.Call).Flow == trace.FlowFromRoot {
			form = "rank %[1]d's %[2]s sends %[3]s to rank %[4]d, which expects %[5]s"
		}
		text := fmt.Sprintf(form, own.Rank.Number(), operationOf(own.Call).Name+diagnose.On(f.trace, own.Call), ownPart, partner.Rank.Number(), partnerPart)
		if partner.Rank.Site(partner.Event) != own.Rank.Site(own.Event) {
			text += diagnose.Place(f.trace, partner.Call)
		}
		return text
	}
	if !own.typeAgrees(partner.block) {
		f.blame(otherSideType, own.Call, partner.Call, func() string { return describe(spellType(own.signature), spellType(partner.signature)) })
	}
	if own.bytes != partner.bytes {
		f.blame(otherSideSize, own.Call, partner.Call, func() string { return describe(spellBytes(own.bytes), spellBytes(partner.bytes)) + hint })
	}
}

// checkEqualBlocks is for partners whose shares are alike, so that one can stand for all.
func (f *memberFinder) checkEqualBlocks(own, partners group) {
	blocksInShare := int64(1)
	if strings.HasSuffix(operationOf(own.members[0]).Name, "lltoall") {
		blocksInShare = int64(own.size)
	}
	for _, c := range own.members {
		a := argumentsOf(c)
		if !a.HasOtherBytes || blocksInShare == 0 {
			continue
		}
		partner, found := typicalEnd(c, partners.members)
		if !found {
			return
		}
		partner.bytes /= blocksInShare
		hint := ""
		if all := int64(partners.size); all > 1 && a.OtherBytes/all == partner.bytes && a.OtherBytes%all == 0 {
			hint = "; the count should be that for one rank, and not the total"
		}
		f.checkBlock(end{c, block{a.OtherBytes, a.OtherType}}, partner, hint)
	}
}

// typicalEnd returns a partner whose share is known. That is the member itself only if there is no other.
func typicalEnd(member diagnose.Call, partners []diagnose.Call) (typical end, found bool) {
	for _, c := range partners {
		if share, known := shareOf(c); known {
			typical, found = end{c, share}, true
			if c != member {
				break
			}
		}
	}
	return typical, found
}

// checkLists is for a gatherv, allgatherv or scatterv, which lists its partners' shares.
func (f *memberFinder) checkLists(members, partners []diagnose.Call) {
	var sound *trace.Arguments // the members of an allgatherv usually have the same
	for _, c := range members {
		a := argumentsOf(c)
		list := a.From
		if operationOf(c).Flow == trace.FlowFromRoot {
			list = a.To
		}
		if list == nil || a == sound {
			continue
		}
		blocks := newBlocks(list, a.OtherType)
		for _, partner := range partners {
			if share, known := shareOf(partner); known {
				f.checkBlock(end{c, blocks.of(partner)}, end{partner, share}, "")
			}
		}
		if !f.blamed {
			sound = a
		}
	}
}

// checkResults is for MPI_Reduce_scatter, whose members must all give the same counts.
func (f *memberFinder) checkResults(members []diagnose.Call) {
	usual, allSame := usualOf(members, argumentsOf)
	if allSame || argumentsOf(usual).To == nil {
		return
	}
	expected := newBlocks(argumentsOf(usual).To, "")
	for _, c := range members {
		if a := argumentsOf(c); a.To == nil || a == argumentsOf(usual) {
			continue
		}
		own := newBlocks(argumentsOf(c).To, "")
		if i := slices.IndexFunc(members, func(m diagnose.Call) bool { return own.of(m) != expected.of(m) }); i >= 0 {
			f.blame(otherResults, c, usual, func() string {
				return fmt.Sprintf("rank %d's %s%s gives rank %d %s of the result, and rank %d's gives it %s%s",
					c.Rank.Number(), operationOf(c).Name, diagnose.On(f.trace, c), members[i].Rank.Number(), spellBytes(own.of(members[i]).bytes),
					usual.Rank.Number(), spellBytes(expected.of(members[i]).bytes), diagnose.Place(f.trace, usual))
			})
		}
	}
}

// lister is a member with the list of one of its sides.
type lister struct {
	diagnose.Call
	blocks
}

// checkPairs is for collectives in which both ends list their partners. It takes time for the listed pairs alone.
func (f *memberFinder) checkPairs(members, partners []diagnose.Call) {
	receivers := listersOf(members, func(a *trace.Arguments) (trace.Partners, string) { return a.From, a.OtherType })
	senders := listersOf(partners, func(a *trace.Arguments) (trace.Partners, string) { return a.To, a.Type })
	for _, receiver := range receivers {
		for _, p := range receiver.list {
			for _, sender := range listersIn(senders, p) {
				f.checkBlock(end{receiver.Call, receiver.blockOf(p)}, end{sender.Call, sender.of(receiver.Call)}, "")
			}
		}
	}
	for _, sender := range senders {
		for _, p := range sender.list {
			for _, receiver := range listersIn(receivers, p) {
				if receiver.of(sender.Call).bytes == 0 {
					f.checkBlock(end{Call: receiver.Call}, end{sender.Call, sender.blockOf(p)}, "")
				}
			}
		}
	}
}

// listersOf returns the members that have a list, by rank.
func listersOf(members []diagnose.Call, side func(*trace.Arguments) (trace.Partners, string)) (listers []lister) {
	for _, c := range members {
		if list, signature := side(argumentsOf(c)); list != nil {
			listers = append(listers, lister{c, newBlocks(list, signature)})
		}
	}
	slices.SortFunc(listers, func(a, b lister) int { return a.Rank.Number() - b.Rank.Number() })
	return listers
}

// listersIn returns those whose ranks a Partner stands for.
func listersIn(listers []lister, p trace.Partner) []lister {
	from := func(rank int) int {
		return sort.Search(len(listers), func(i int) bool { return listers[i].Rank.Number() >= rank })
	}
	return listers[from(p.Rank):from(p.Rank+p.More+1)]
}

// blocks is a list of partners in ascending order, without empty blocks.
type blocks struct {
	list trace.Partners
	// signature is that of the blocks which have none of their own.
	signature string
}

// newBlocks adds up the blocks of a rank that is a neighbour more than once, since libraries pair those in different orders.
func newBlocks(list trace.Partners, signature string) blocks {
	sorted := slices.DeleteFunc(slices.Clone(list), func(p trace.Partner) bool { return p.Bytes == 0 })
	slices.SortFunc(sorted, func(a, b trace.Partner) int { return a.Rank - b.Rank })
	b := blocks{list: sorted[:0], signature: signature}
	for _, p := range sorted {
		n := len(b.list)
		if n == 0 || b.list[n-1].Rank != p.Rank || b.list[n-1].More != p.More {
			b.list = append(b.list, p)
			continue
		}
		last := &b.list[n-1]
		last.Bytes = saturate.Add(last.Bytes, p.Bytes)
		if last.Type != p.Type {
			last.Type = "packed" // which agrees with any
		}
	}
	return b
}

func (b blocks) blockOf(p trace.Partner) block { return block{p.Bytes, cmp.Or(p.Type, b.signature)} }

// of returns the block of a member, which is empty if that is not listed.
func (b blocks) of(member diagnose.Call) block {
	rank := member.Rank.Number()
	i := sort.Search(len(b.list), func(i int) bool { return b.list[i].Rank+b.list[i].More >= rank })
	if i == len(b.list) || b.list[i].Rank > rank {
		return block{}
	}
	return b.blockOf(b.list[i])
}
