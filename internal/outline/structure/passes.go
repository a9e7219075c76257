package structure

// side says on which sides of a cut a block has been seen.
type side uint8

const (
	left side = 1 << iota
	right
)

// mostPivots bounds the pivots of one loop. It needs several if its ranks have no block in common.
const mostPivots = 8

func mark(sides []side, ids []int32, s side) {
	for _, u := range ids {
		sides[u] |= s
	}
}

// bestCut returns the position that leaves the most blocks on their own side, and of those the most preferred.
func bestCut(ids []int32, sideOf func(int32) side, preference func(position int) int) int {
	best, bestScore, score := 0, 0, 0
	for i, u := range ids {
		switch sideOf(u) {
		case left:
			score++
		case right:
			score--
		}
		if score > bestScore || score == bestScore && preference(i+1) >= preference(best) {
			best, bestScore = i+1, score
		}
	}
	return best
}

// passStarts returns, for each word, the elements at which its second and later passes begin.
func (b *blocks) passStarts(pivot int32) [][]int {
	starts := make([][]int, len(b.words))
	rest, indexes := b, make([]int, len(b.words))
	for k := range indexes {
		indexes[k] = k
	}
	for range mostPivots {
		var lacking []word
		var lackingIndexes []int
		r := newRotation(rest, pivot)
		for k, w := range rest.words {
			found, has := r.passStarts(w)
			starts[indexes[k]] = found
			if !has {
				lacking, lackingIndexes = append(lacking, w), append(lackingIndexes, indexes[k])
			}
		}
		if len(lacking) == 0 {
			break
		}
		rest, indexes = b.only(lacking), lackingIndexes
		if pivot = rest.pivot(); pivot == noBlock {
			break
		}
	}
	return starts
}

// rotation finds where, in the gap between two pivots, one pass ends and the
// next begins. What a word has before its first pivot begins a pass, and what
// it has after its last ends one.
type rotation struct {
	pivot int32
	// sides holds for all words, and own for the one at hand, which comes first.
	sides, own []side
	// closes marks the blocks that are known to end a pass.
	closes []bool
}

func newRotation(b *blocks, pivot int32) *rotation {
	r := &rotation{pivot: pivot, sides: make([]side, b.len()), own: make([]side, b.len()), closes: b.ends}
	opened := true // whether every pass has something before the pivot
	for _, w := range b.words {
		if head, tail, has := r.ends(w); has {
			mark(r.sides, head, right)
			mark(r.sides, tail, left)
			opened = opened && len(head) > 0
		}
	}
	// A new block ends a pass if it comes before what begins one. If a gap
	// has nothing that begins a pass, its new blocks do so instead.
	for _, beginning := range []bool{true, false} {
		for _, w := range b.words {
			r.eachGap(w, func(_ int, gap []int32) { r.learn(gap, beginning, opened) })
		}
	}
	return r
}

func (r *rotation) learn(gap []int32, beginning, opened bool) {
	var seen side
	unknown := false
	for _, u := range gap {
		unknown = unknown || r.sides[u] == 0
		if r.sides[u] == right {
			seen = right
		}
	}
	if !unknown || (seen == right) != beginning {
		return
	}
	preference := r.preferLate(gap)
	if !beginning && opened {
		preference = func(i int) int { return -i }
	}
	cut := bestCut(gap, r.sideOf, preference)
	for i, u := range gap {
		if r.sides[u] == 0 && i < cut {
			r.sides[u] = left
		} else if r.sides[u] == 0 {
			r.sides[u] = right
		}
	}
}

// preferLate ranks the cuts of a gap: first those after a known end of a pass, and then the later ones.
func (r *rotation) preferLate(gap []int32) func(int) int {
	return func(i int) int {
		if i > 0 && r.closes[gap[i-1]] {
			return len(gap) + i
		}
		return i
	}
}

func (r *rotation) sideOf(u int32) side {
	if r.own[u] != 0 {
		return r.own[u]
	}
	return r.sides[u]
}

// ends returns what a word has before its first pivot and after its last.
func (r *rotation) ends(w word) (head, tail []int32, has bool) {
	first, last := 0, len(w.ids)-1
	for first <= last && w.ids[first] != r.pivot {
		first++
	}
	if first > last {
		return nil, nil, false
	}
	for w.ids[last] != r.pivot {
		last--
	}
	if w.openEnd {
		return w.ids[:first], nil, true
	}
	return w.ids[:first], w.ids[last+1:], true
}

func (r *rotation) eachGap(w word, visit func(start int, gap []int32)) {
	start := -1
	for i, u := range w.ids {
		if u != r.pivot {
			continue
		}
		if start >= 0 {
			visit(start, w.ids[start:i])
		}
		start = i + 1
	}
}

func (r *rotation) passStarts(w word) (starts []int, has bool) {
	head, tail, has := r.ends(w)
	mark(r.own, head, right)
	mark(r.own, tail, left)
	r.eachGap(w, func(start int, gap []int32) {
		starts = append(starts, start+bestCut(gap, r.sideOf, r.preferLate(gap)))
	})
	if has && w.openEnd {
		// The trace may end in a pass that has not yet reached its pivot.
		start := len(w.ids)
		for w.ids[start-1] != r.pivot {
			start--
		}
		if cut := start + bestCut(w.ids[start:], r.sideOf, r.preferLate(w.ids[start:])); cut < len(w.ids) {
			starts = append(starts, cut)
		}
	}
	for _, ids := range [][]int32{head, tail} {
		for _, u := range ids {
			r.own[u] = 0
		}
	}
	return starts, has
}
