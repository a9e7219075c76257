// Package align finds what two long sequences have in common, in near-linear time.
//
// The result is a longest common subsequence if at most ExactEdits elements
// that occur in both are inserted or removed. Past that it is a good one:
// stretches that both sequences have serve as anchors, and the rest is
// aligned piece by piece.
package align

import "slices"

const (
	// ExactEdits bounds the search for the best alignment.
	ExactEdits = 1024
	// pieceEdits bounds it for each piece after that has failed.
	pieceEdits = 48
	// stepsPerElement bounds the exact search on periodic input, which matches on many diagonals at once.
	stepsPerElement = 64
)

// Aligner keeps working memory from one pair of sequences to the next. The zero value is ready.
type Aligner struct {
	sides       [2]side
	symbolOf    map[uint64]int32
	usedBy      []uint8
	reach       []int32
	path, other []match
}

// match is the places of equal symbols on the two sides.
type match struct{ x, y int32 }

// side is one sequence, without the elements that the other lacks.
type side struct {
	symbols []int32
	place   []int32 // in the whole sequence
	common  []bool  // by place
}

// Common reports for each element whether it has a counterpart in the other
// sequence. Swapping the arguments swaps the results, which are valid until the next call.
func (l *Aligner) Common(a, b []uint64) (inA, inB []bool) {
	if slices.Compare(a, b) > 0 {
		inB, inA = l.Common(b, a)
		return inA, inB
	}
	shorter := min(len(a), len(b))
	head, tail := 0, 0
	for head < shorter && a[head] == b[head] {
		head++
	}
	for head+tail < shorter && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	l.symbolOf, l.usedBy = map[uint64]int32{}, l.usedBy[:0]
	for i, whole := range [2][]uint64{a, b} {
		l.number(i, whole, head, len(whole)-tail)
	}
	for i := range l.sides {
		l.keepShared(&l.sides[i], head)
	}
	all := span{0, 0, len(l.sides[0].symbols), len(l.sides[1].symbols)}
	l.path = l.path[:0]
	if _, exact := l.search(all, ExactEdits, true); !exact {
		// Anchors find the way past a long insertion, but can mislead among loops. So both are tried.
		l.inPieces(all, nil)
		if anchors := findAnchors(l.sides[0].symbols, l.sides[1].symbols); len(anchors) > 0 {
			l.path, l.other = l.other[:0], l.path
			if l.inPieces(all, anchors); len(l.other) > len(l.path) {
				l.path, l.other = l.other, l.path
			}
		}
	}
	x, y := &l.sides[0], &l.sides[1]
	for _, m := range l.path {
		x.common[x.place[m.x]], y.common[y.place[m.y]] = true, true
	}
	return x.common, y.common
}

// number gives small symbols to the elements from one place to another, and marks the others as common.
func (l *Aligner) number(which int, whole []uint64, from, to int) {
	s := &l.sides[which]
	s.symbols, s.common = slices.Grow(s.symbols[:0], to-from), slices.Grow(s.common[:0], len(whole))[:len(whole)]
	for i := range s.common {
		s.common[i] = i < from || i >= to
	}
	for _, element := range whole[from:to] {
		symbol, known := l.symbolOf[element]
		if !known {
			symbol = int32(len(l.usedBy))
			l.symbolOf[element], l.usedBy = symbol, append(l.usedBy, 0)
		}
		l.usedBy[symbol] |= 1 << which
		s.symbols = append(s.symbols, symbol)
	}
}

func (l *Aligner) keepShared(s *side, offset int) {
	const both = 0b11
	all := s.symbols
	s.symbols, s.place = all[:0], slices.Grow(s.place[:0], len(all))
	for i, symbol := range all {
		if l.usedBy[symbol] == both {
			s.symbols, s.place = append(s.symbols, symbol), append(s.place, int32(offset+i))
		}
	}
}

// span is the symbols from x to endX of one side, and from y to endY of the other.
type span struct{ x, y, endX, endY int }

func (l *Aligner) inPieces(all span, anchors []point) {
	x, y := 0, 0
	for _, anchor := range append(anchors, point{all.endX, all.endY}) {
		for rest, done := (span{x, y, anchor.x, anchor.y}), false; !done; {
			rest, done = l.search(rest, pieceEdits, false)
		}
		x, y = anchor.x, anchor.y
	}
}
