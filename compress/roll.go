package compress

import (
	"context"
	"encoding/binary"
	"slices"

	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/outline/loops"
	"github.com/tracecomp/tracecomp/trace"
)

// program is one rank's nodes with their loops rolled up.
type program struct {
	index, rank int
	leaves      []leaf
	nodes       int // the condensed ones
	loops       []Loop
	// A slot is a vertex with a peer, in one pass of a leaf.
	peers, slotRoles []int32
	roles            []int32 // the communicator that has each role
	// shape is equal for programs that differ only in which ranks their peers are.
	shape string
}

type leaf struct {
	sample  int32 // the level of the first condensed node that it stands for
	loop    int32
	endSlot int32
	role    int32
}

func (p *program) firstSlot(leaf int) int32 {
	if leaf == 0 {
		return 0
	}
	return p.leaves[leaf-1].endSlot
}

// roller keeps the working memory of one rank for the next.
type roller struct {
	alphabet
	symbols []int32 // of the rank's nodes
	finder  loops.Finder[int32]
	roleOf  map[int]int32
	key     []byte

	// lastTree has the loops of lastSymbols.
	lastSymbols []int32
	lastTree    []loops.Node
}

// rollRanks returns the program of each rank. Unless place is nil, it is told the leaf of each of a rank's condensed nodes.
func rollRanks(ctx context.Context, g *graphdata.Graph, place func(rank int, leafOf []int32)) ([]*program, error) {
	programs := make([]*program, len(g.Run().Ranks))
	return programs, pool.EachWith(ctx, len(programs), func(r *roller, rank int) error {
		r.keys = r.keys[:0]
		r.symbols = r.spell(r.symbols[:0], g, rank)
		if place == nil {
			programs[rank] = r.roll(g.Run().Ranks[rank], nil)
			return nil
		}
		leafOf := make([]int32, len(r.symbols))
		programs[rank] = r.roll(g.Run().Ranks[rank], leafOf)
		place(rank, leafOf)
		return nil
	})
}

// findLoops searches only if the rank before had other symbols. Those of a regular program's ranks are equal.
func (r *roller) findLoops() []loops.Node {
	if !slices.Equal(r.symbols, r.lastSymbols) {
		r.lastSymbols, r.lastTree = append(r.lastSymbols[:0], r.symbols...), r.finder.Find(r.symbols)
	}
	return r.lastTree
}

// roll finds the program of the symbols. Unless leafOf is nil, it writes the leaf of each into that.
func (r *roller) roll(rank int, leafOf []int32) *program {
	r.roleOf = map[int]int32{0: 0}
	p := &program{rank: rank, nodes: len(r.symbols), roles: []int32{0}}
	tree := r.findLoops()
	p.leaves, r.key = make([]leaf, 0, loops.Leaves(tree)), r.key[:0]
	r.flatten(p, tree, -1, leafOf)
	p.shape = string(r.key)
	return p
}

// The parts of a shape.
const (
	leafMark = iota
	loopMark
	endMark
)

// flatten adds nodes to the program and to its shape. It returns how many symbols they stand for.
func (r *roller) flatten(p *program, nodes []loops.Node, parent int, leafOf []int32) (length int) {
	for _, n := range nodes {
		if n.Body == nil {
			if leafOf != nil {
				leafOf[n.At] = int32(len(p.leaves))
			}
			r.addLeaf(p, n.At, parent)
			length++
			continue
		}
		loop := len(p.loops)
		p.loops = append(p.loops, Loop{First: len(p.leaves), Count: n.Count, Parent: parent})
		r.key = binary.AppendUvarint(append(r.key, loopMark), uint64(n.Count))
		period := r.flatten(p, n.Body, loop, leafOf)
		p.loops[loop].End, r.key = len(p.leaves), append(r.key, endMark)
		for at := n.At + period; leafOf != nil && at < n.At+period*n.Count; at++ {
			leafOf[at] = leafOf[at-period]
		}
		length += period * n.Count
	}
	return length
}

func (r *roller) addLeaf(p *program, at, loop int) {
	l := leaf{sample: int32(at), loop: int32(loop), role: -1}
	r.key = r.respell(append(r.key, leafMark), r.symbols[at], func(comm, peer int) (int, int) {
		role, known := r.roleOf[comm]
		if !known {
			role = int32(len(p.roles))
			r.roleOf[comm], p.roles = role, append(p.roles, int32(comm))
		}
		if l.role < 0 {
			l.role = role
		}
		if peer != trace.NoPeer {
			p.peers, p.slotRoles = append(p.peers, int32(peer)), append(p.slotRoles, role)
		}
		return int(role), min(peer, 0)
	})
	l.endSlot = int32(len(p.peers))
	p.leaves = append(p.leaves, l)
}
