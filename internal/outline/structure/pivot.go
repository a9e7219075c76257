package structure

import (
	"cmp"
	"slices"
)

const (
	noBlock = -1
	// mostCandidates bounds the blocks that are tried as the pivot of an outer loop, and mostAlike those with one count.
	mostCandidates, mostAlike = 24, 4
)

// share is a fraction that counts are held against.
type share struct{ part, whole int }

func (s share) reachedBy(part, whole int) bool { return part*s.whole >= whole*s.part }
func (s share) passedBy(part, whole int) bool  { return part*s.whole > whole*s.part }

var (
	// sameLevel is how often a block of a loop's body is passed, for each pass. One of an outer loop has at most half.
	sameLevel = share{2, 3}
	// asARule allows for the first and last passes, and for ranks at the edge of a grid.
	asARule = share{3, 4}
	// byChance is how many ranks may seem to run an inner loop outside its outer one, as in a warm-up.
	byChance = share{1, 8}
)

// pivot returns a block that the outermost loop passes once each time round,
// or noBlock if nothing repeats.
func (b *blocks) pivot() int32 {
	helpers := b.helpers()
	inner := b.busiest(helpers)
	if inner == noBlock {
		return noBlock
	}
	var rarer []int32
	for u, count := range b.count {
		if b.most[u] > 1 && !sameLevel.passedBy(count, b.count[inner]) {
			rarer = append(rarer, int32(u))
		}
	}
	slices.SortStableFunc(rarer, func(u, v int32) int { return cmp.Compare(b.count[u], b.count[v]) })
	if len(rarer) == 0 {
		return inner
	}
	candidates := b.interleaved(rarer, inner)
	for _, u := range slices.Backward(candidates) {
		if b.sizeNear(u) > fewSteps && b.endsOnce(u) {
			return u
		}
	}
	for _, u := range candidates {
		if b.encloses(u, inner, helpers) {
			return u
		}
	}
	return inner
}

// helpers marks the blocks that so many others follow that they must serve many parts of a large program, as a stack that is cut short does.
func (b *blocks) helpers() []bool {
	const manySuccessors, fewAmong = 9, 10
	helpers := make([]bool, b.len())
	for u := range helpers {
		successors := len(b.out(int32(u)))
		helpers[u] = successors >= manySuccessors && fewAmong*successors < b.len()
	}
	return helpers
}

// busiest returns the repeated block that is passed most often in its usual
// surroundings. A helper that several parts of a pass call has a higher count
// than the pass, but each of its uses has other neighbours.
func (b *blocks) busiest(helpers []bool) int32 {
	before, after := make([]arc, b.len()), make([]arc, b.len())
	for _, a := range b.arcs {
		if a.count > before[a.to].count {
			before[a.to] = a
		}
		if a.count > after[a.from].count {
			after[a.from] = a
		}
	}
	usual := slices.Clone(b.count)
	for _, w := range b.words {
		for i := 1; i+1 < len(w.ids); i++ {
			if u := w.ids[i]; w.ids[i-1] != before[u].from && w.ids[i+1] != after[u].to {
				usual[u] -= w.weight
			}
		}
	}
	best := int32(noBlock)
	for u := range int32(b.len()) {
		// The usual neighbours on the two sides may belong to different uses.
		if ceiling := max(before[u].count, after[u].count); usual[u] >= 2*ceiling {
			usual[u] = ceiling
		}
		if b.most[u] < 2 || helpers[u] {
			continue
		}
		if best == noBlock || cmp.Or(usual[u]-usual[best], b.count[best]-b.count[u], b.size[u]-b.size[best]) > 0 {
			best = u
		}
	}
	return best
}

// interleaved returns the first few candidates that most words with inner have, and that mostly have inner between their occurrences.
func (b *blocks) interleaved(candidates []int32, inner int32) (kept []int32) {
	gaps, filled := make([]int, b.len()), make([]int, b.len())
	last := make([]int, b.len()) // positions count through all words, from 1
	having := make([]int, b.len())
	position := 0
	for _, w := range b.words {
		if !slices.Contains(w.ids, inner) {
			continue
		}
		start := position
		for _, u := range w.ids {
			position++
			if last[u] > start {
				gaps[u] += w.weight
				if last[inner] > last[u] {
					filled[u] += w.weight
				}
			} else {
				having[u] += w.weight
			}
			last[u] = position
		}
	}
	for _, u := range candidates {
		// Blocks with one count are mostly of one loop, so a few stand for all.
		isNew := len(kept) < mostAlike || b.count[kept[len(kept)-mostAlike]] != b.count[u]
		if isNew && len(kept) < mostCandidates && 2*having[u] > having[inner] && asARule.reachedBy(filled[u], gaps[u]) {
			kept = append(kept, u)
		}
	}
	return kept
}

// encloses reports whether outer belongs to a loop around that of inner, and
// not to a branch within it. The inner loop must then start afresh after each
// outer, and must not lie both before the first and after the last.
func (b *blocks) encloses(outer, inner int32, helpers []bool) bool {
	isCore := func(u int32) bool { return u != outer && !helpers[u] && sameLevel.passedBy(b.count[u], b.count[inner]) }
	var resumed, afresh, whole, straddled int
	for _, w := range b.words {
		first := slices.Index(w.ids, outer)
		if first < 0 || !slices.Contains(w.ids, inner) {
			continue
		}
		entry, last, waiting := w.ids[slices.IndexFunc(w.ids, isCore)], first, false
		for i, u := range w.ids {
			if u == outer {
				last, waiting = i, true
			} else if waiting && isCore(u) && !w.openStart {
				waiting = false
				resumed += w.weight
				if u == entry {
					afresh += w.weight
				}
			}
		}
		if !w.openStart && !w.openEnd {
			whole += w.weight
			if slices.Contains(w.ids[:first], inner) && slices.Contains(w.ids[last+1:], inner) {
				straddled += w.weight
			}
		}
	}
	if resumed+whole == 0 {
		return b.sizeNear(outer) > b.sizeNear(inner)
	}
	return asARule.reachedBy(afresh, resumed) && !byChance.passedBy(straddled, whole)
}

// endsOnce reports whether some block follows each u but the last of a word. Then u's loop ends only there, and so lies in no other.
func (b *blocks) endsOnce(u int32) bool {
	strays := make([]bool, b.len())
	for _, w := range b.words {
		passes, seen := 0, make([]int, b.len())
		for _, v := range w.ids {
			if v == u {
				passes++
			} else if seen[v]++; seen[v] != passes {
				strays[v] = true
			}
		}
		for v, count := range seen {
			if count != passes-1 || passes < 3 {
				strays[v] = true
			}
		}
	}
	return slices.Contains(strays, false)
}

// sizeNear returns the number of symbols that are passed about as often as u.
func (b *blocks) sizeNear(u int32) (size int) {
	for v, count := range b.count {
		if sameLevel.passedBy(count, b.count[u]) && sameLevel.passedBy(b.count[u], count) {
			size += b.size[v]
		}
	}
	return size
}
