package compress

import (
	"encoding/binary"
	"slices"

	"github.com/tracecomp/tracecomp/internal/loops"
	"github.com/tracecomp/tracecomp/trace"
)

// program is one rank's nodes with their loops rolled up.
type program struct {
	index, rank int
	leaves      []leaf
	loops       []Loop
	// A slot is a vertex with a peer, in one pass of a leaf.
	peers, slotRoles []int32
	roles            []int32 // the communicator that has each role
	// shape is equal for programs that differ only in which ranks their peers are.
	shape string
}

type leaf struct {
	sample  int32 // the first condensed node that it stands for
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
	c        *Graph
	rank     *trace.Rank
	first    int
	finder   loops.Finder[int32]
	symbols  []int32
	symbolOf map[string]int32
	roleOf   map[int]int32
	key      []byte
}

// roll finds a rank's program, and writes the leaf of each of its nodes into leafOf.
func (r *roller) roll(c *Graph, rank *trace.Rank, leafOf []int32) *program {
	first, end := c.OnRank(rank.Number())
	r.c, r.rank, r.first, r.symbols = c, rank, first, slices.Grow(r.symbols[:0], end-first)
	r.symbolOf, r.roleOf = map[string]int32{}, map[int]int32{0: 0}
	p := &program{rank: rank.Number(), roles: []int32{0}}
	for id := first; id < end; id++ {
		r.symbols = append(r.symbols, r.symbol(id))
	}
	tree := r.finder.Find(r.symbols)
	p.leaves, r.key = make([]leaf, 0, loops.Leaves(tree)), r.key[:0]
	r.flatten(p, tree, -1, leafOf[first:end])
	p.shape = string(r.key)
	return p
}

func (r *roller) symbol(id int) int32 {
	r.key = r.key[:0]
	r.describe(id, func(comm, peer int) (int, int) { return comm, peer })
	symbol, known := r.symbolOf[string(r.key)]
	if !known {
		symbol = int32(len(r.symbolOf))
		r.symbolOf[string(r.key)] = symbol
	}
	return symbol
}

// describe appends a node's function to the key, and each vertex's kind with what spell makes of its communicator and peer.
func (r *roller) describe(id int, spell func(comm, peer int) (int, int)) {
	g := r.c.source
	name := r.rank.Function(g.EventIndex(int(r.c.nodes[id].first))).Name
	r.key = append(binary.AppendUvarint(r.key, uint64(len(name))), name...)
	for v := range r.c.Vertices(id) {
		comm, peer := spell(r.rank.Comm(g.EventIndex(v)), g.Peer(v))
		r.key = append(r.key, byte(g.Kind(v)))
		r.key = binary.AppendUvarint(binary.AppendUvarint(r.key, uint64(comm)), uint64(peer-trace.NoPeer))
	}
	r.key = append(r.key, byte(trace.Auto))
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
			leafOf[n.At] = int32(len(p.leaves))
			r.addLeaf(p, r.first+n.At, parent)
			length++
			continue
		}
		loop := len(p.loops)
		p.loops = append(p.loops, Loop{First: len(p.leaves), Count: n.Count, Parent: parent})
		r.key = binary.AppendUvarint(append(r.key, loopMark), uint64(n.Count))
		period := r.flatten(p, n.Body, loop, leafOf)
		p.loops[loop].End, r.key = len(p.leaves), append(r.key, endMark)
		for at := n.At + period; at < n.At+period*n.Count; at++ {
			leafOf[at] = leafOf[at-period]
		}
		length += period * n.Count
	}
	return length
}

func (r *roller) addLeaf(p *program, id, loop int) {
	l := leaf{sample: int32(id), loop: int32(loop), role: -1}
	r.key = append(r.key, leafMark)
	r.describe(id, func(comm, peer int) (int, int) {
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
