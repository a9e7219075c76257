package compress

import (
	"context"
	"encoding/binary"
	"slices"
	"sync"

	"github.com/tracecomp/tracecomp/internal/engine"
	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/outline/loops"
	"github.com/tracecomp/tracecomp/internal/run/intern"
	"github.com/tracecomp/tracecomp/internal/run/spool"
	"github.com/tracecomp/tracecomp/trace"
)

// program is one rank's nodes with their loops rolled up.
type program struct {
	*shape
	index, rank int
	nodes       int // the condensed ones
	// distances has each slot's peer as its distance ahead of the rank, round the world. One outside the world stands as it is.
	distances []int32
	roles     []int32 // the communicator that has each role
}

// shape is shared by the programs that differ only in which ranks their peers are.
type shape struct {
	leaves []leaf
	loops  []Loop
	// A slot is a vertex with a peer, in one pass of a leaf.
	slotRoles []int32
}

// moved returns a peer that is moved round the world, if it is in that.
func moved(peer, by, worldSize int) int {
	if peer < 0 || peer >= worldSize {
		return peer
	}
	return (peer + by) % worldSize
}

// shelf has one copy of each shape and each list of distances, so that alike ranks take the memory of one.
type shelf struct {
	mu        sync.Mutex
	shapes    map[string]*shape
	distances map[uint64][]int32
}

// share gives a program the shelf's copies. Key spells its shape.
func (s *shelf) share(p *program, key []byte) {
	hash := intern.Hash(p.distances)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.shapes[string(key)] == nil {
		s.shapes[string(key)] = p.shape
	}
	if !slices.Equal(s.distances[hash], p.distances) {
		s.distances[hash] = p.distances
	}
	p.shape, p.distances = s.shapes[string(key)], s.distances[hash]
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
	*alphabet
	symbols   []int32 // of the rank's nodes
	finder    loops.Finder[int32]
	roleOf    map[int]int32
	key       []byte // spells the shape
	worldSize int

	// lastTree has the loops of lastSymbols.
	lastSymbols []int32
	lastTree    []loops.Node
}

// rollRanks returns the program of each rank. Unless place is nil, it is told the leaf of each of a rank's condensed nodes.
func rollRanks(ctx context.Context, g *graphdata.Graph, place func(rank int, leafOf []int32)) ([]*program, error) {
	programs, alphabets := make([]*program, len(g.Run().Ranks)), make([]alphabet, len(g.Run().Ranks))
	shared := &shelf{shapes: map[string]*shape{}, distances: map[uint64][]int32{}}
	// A rank's symbols wait here, from the index of its first vertex on, until its last piece has come.
	earlier := spool.NewColumn[int32](g.Cache(), g.Len())
	defer earlier.Free()
	finish := func(r *roller, rank int) {
		var leafOf []int32
		if place != nil {
			leafOf = make([]int32, len(r.symbols))
		}
		r.alphabet, r.worldSize = &alphabets[rank], g.Run().WorldSize
		programs[rank] = r.roll(g.Run().Ranks[rank], leafOf)
		shared.share(programs[rank], r.key)
		if alphabets[rank] = (alphabet{}); place != nil {
			place(rank, leafOf)
		}
	}
	// A roller grows to the length of a rank, so there are only as many as work at one time.
	rollers := make(chan *roller, pool.Jobs(ctx))
	for range cap(rollers) {
		rollers <- new(roller)
	}
	err := engine.Walk(ctx, g, func(_ *struct{}, p engine.Piece) {
		r := <-rollers
		defer func() { rollers <- r }()
		first, _ := g.OnRank(p.Events.Number())
		own := &alphabets[p.Rank]
		next := first + own.nodes
		if p.End < p.Events.Len() {
			r.symbols = own.spell(r.symbols[:0], p)
			earlier.Put(next, r.symbols)
			return
		}
		r.symbols = own.spell(earlier.Append(r.symbols[:0], first, next), p)
		finish(r, p.Rank)
	}, earlier)
	for rank, r := range g.Trace().Ranks() {
		if r.Len() == 0 {
			finish(new(roller), rank)
		}
	}
	return programs, err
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
	p := &program{shape: new(shape), rank: rank, nodes: len(r.symbols), roles: []int32{0}}
	tree := r.findLoops()
	p.leaves, r.key = make([]leaf, 0, loops.Leaves(tree)), r.key[:0]
	r.flatten(p, tree, -1, leafOf)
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
			p.distances = append(p.distances, int32(moved(peer, r.worldSize-p.rank, r.worldSize)))
			p.slotRoles = append(p.slotRoles, role)
		}
		return int(role), min(peer, 0)
	})
	l.endSlot = int32(len(p.distances))
	p.leaves = append(p.leaves, l)
}
