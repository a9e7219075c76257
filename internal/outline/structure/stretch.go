package structure

import (
	"slices"

	"github.com/tracecomp/tracecomp/internal/run/intern"
)

// stretch is a part of a sequence, and where to write the step of each element.
type stretch struct {
	symbols, steps []int32
	// weight is the number of equal stretches that it stands for.
	weight             int
	openStart, openEnd bool
}

func (s stretch) slice(from, to int) stretch {
	return stretch{s.symbols[from:to], s.steps[from:to], s.weight, s.openStart && from == 0, s.openEnd && to == len(s.symbols)}
}

// stretches is a set of stretches, of which equal ones are worked on only once.
type stretches struct {
	distinct []stretch
	byHash   map[uint64]int
	last     int
	copies   []stretchCopy
}

type stretchCopy struct {
	original int
	steps    []int32
}

func (set *stretches) add(s stretch) {
	if len(s.symbols) == 0 || set.join(set.last, s) {
		return
	}
	hash := intern.Hash(s.symbols)
	if i, found := set.byHash[hash]; found && set.join(i, s) {
		return
	}
	if set.byHash == nil {
		set.byHash = map[uint64]int{}
	}
	set.last = len(set.distinct)
	set.byHash[hash] = set.last
	set.distinct = append(set.distinct, s)
}

// join counts s as a copy of stretch i, if it is one.
func (set *stretches) join(i int, s stretch) bool {
	if i >= len(set.distinct) {
		return false
	}
	d := &set.distinct[i]
	if !slices.Equal(d.symbols, s.symbols) {
		return false
	}
	d.weight += s.weight
	d.openStart, d.openEnd = d.openStart && s.openStart, d.openEnd && s.openEnd
	set.last = i
	set.copies = append(set.copies, stretchCopy{i, s.steps})
	return true
}

// copySteps gives each copy the steps of its original.
func (set *stretches) copySteps() {
	for _, c := range set.copies {
		copy(c.steps, set.distinct[c.original].steps)
	}
}
