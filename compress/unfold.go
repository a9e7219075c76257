package compress

import (
	"iter"
	"slices"

	"github.com/tracecomp/tracecomp/trace"
)

// Pass is one pass of one rank through a folded node.
type Pass struct {
	// Node is the ID of the folded node.
	Node int
	// Peers are the node's as world ranks, which is how Graph.Peers lists them.
	Peers []int
}

// Unfold yields a pass for each of a rank's condensed nodes, in order. It
// works from the loops and the peers' spellings, and not from the graph that was folded.
func (f *Folded) Unfold(rank int) iter.Seq[Pass] {
	return func(yield func(Pass) bool) {
		t := f.source.source.Trace()
		index, found := slices.BinarySearchFunc(t.Ranks(), rank, func(r *trace.Rank, n int) int { return r.Number() - n })
		if !found || f.laneOf[index] < 0 {
			return
		}
		lane := f.laneOf[index]
		d := &f.details[lane]
		d.model.walk(0, len(d.model.leaves), 0, func(leaf int) bool {
			pass := Pass{Node: f.lanes[lane].First + leaf}
			for slot := d.model.firstSlot(leaf); slot < d.model.leaves[leaf].endSlot; slot++ {
				peer := d.peers[slot].Value
				switch d.peers[slot].Basis {
				case Relative:
					peer = (rank + peer + t.WorldSize()) % t.WorldSize()
				case Member:
					peer = f.members[f.roles[index][d.model.slotRoles[slot]]][peer]
				default:
				}
				pass.Peers = append(pass.Peers, peer)
			}
			return yield(pass)
		})
	}
}

// walk visits the passes of the leaves first to end, whose loops start at index loop or later.
func (p *program) walk(first, end, loop int, visit func(leaf int) bool) bool {
	for leaf := first; leaf < end; {
		for loop < len(p.loops) && p.loops[loop].First < leaf {
			loop++
		}
		if loop == len(p.loops) || p.loops[loop].First > leaf {
			if !visit(leaf) {
				return false
			}
			leaf++
			continue
		}
		for range p.loops[loop].Count {
			if !p.walk(leaf, p.loops[loop].End, loop+1, visit) {
				return false
			}
		}
		leaf = p.loops[loop].End
	}
	return true
}
