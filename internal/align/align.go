// Package align finds what two long sequences have in common, in near-linear time.
//
// The result is a longest common subsequence between each two synchronisation points,
// provided that few of the elements that occur in both sequences were inserted or removed.
// Otherwise it is an approximation: stretches that both sequences have serve as anchors,
// and the rest is aligned piece by piece.
package align

import "slices"

// SyncPoint is the bit that marks an element, such as a collective, as a synchronisation point.
// If two sequences have the same synchronisation points, nothing is matched across one.
const SyncPoint = 1 << 63

const (
	// exactEdits bounds the search for the best alignment.
	exactEdits = 1024
	// pieceEdits bounds it for each piece after that has failed.
	pieceEdits = 48
	// stepsPerElement bounds the exact search on periodic input, which matches on many diagonals at once.
	stepsPerElement = 64
)

// Aligner keeps working memory from one pair of sequences to the next. The zero value is ready.
type Aligner struct {
	sides    [2]side
	symbolOf map[uint64]int32
	usedBy   []uint8
	reach    []int32
	path     []match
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
	l.path = l.path[:0]
	spans := l.betweenSyncPoints([2][]uint64{a, b})
	for _, s := range spans {
		l.align(s, exactEdits*exactEdits/len(spans))
	}
	x, y := &l.sides[0], &l.sides[1]
	for _, m := range l.path {
		x.common[x.place[m.x]], y.common[y.place[m.y]] = true, true
	}
	return x.common, y.common
}

// betweenSyncPoints matches the synchronisation points if both sides have the same ones, and returns what lies between them.
func (l *Aligner) betweenSyncPoints(whole [2][]uint64) (spans []span) {
	var syncPoints [2][]int
	for which, s := range l.sides {
		for i, place := range s.place {
			if whole[which][place]&SyncPoint != 0 {
				syncPoints[which] = append(syncPoints[which], i)
			}
		}
	}
	a, b := l.sides[0].symbols, l.sides[1].symbols
	rest := span{0, 0, len(a), len(b)}
	if slices.EqualFunc(syncPoints[0], syncPoints[1], func(x, y int) bool { return a[x] == b[y] }) {
		for i, x := range syncPoints[0] {
			y := syncPoints[1][i]
			spans, l.path = append(spans, span{rest.x, rest.y, x, y}), append(l.path, match{int32(x), int32(y)})
			rest.x, rest.y = x+1, y+1
		}
	}
	return append(spans, rest)
}

// align adds a span's matches to the path. The exact search gets some spare steps beside those for its elements.
func (l *Aligner) align(s span, spare int) {
	if _, exact := l.search(s, exactEdits, spare, true); exact {
		return
	}
	// Anchors find the way past a long insertion, but can mislead among loops. So both ways are tried.
	start := len(l.path)
	l.inPieces(s, nil)
	if anchors := findAnchors(l.sides[0].symbols[s.x:s.endX], l.sides[1].symbols[s.y:s.endY]); len(anchors) > 0 {
		middle := len(l.path)
		l.inPieces(s, anchors)
		if len(l.path)-middle > middle-start {
			l.path = slices.Delete(l.path, start, middle)
		} else {
			l.path = l.path[:middle]
		}
	}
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

// inPieces aligns a span through some anchors, which count from its start.
func (l *Aligner) inPieces(s span, anchors []point) {
	x, y := s.x, s.y
	for _, anchor := range append(anchors, point{s.endX - s.x, s.endY - s.y}) {
		for rest, done := (span{x, y, s.x + anchor.x, s.y + anchor.y}), false; !done; {
			rest, done = l.search(rest, pieceEdits, pieceEdits*pieceEdits, false)
		}
		x, y = s.x+anchor.x, s.y+anchor.y
	}
}
