package structure

import "cmp"

// placing is where a block that no word has twice lies in the words that have it. All is weighted.
type placing struct {
	// inside counts the words in which the pivot recurs on both sides of the
	// block, and skipped those in which the loop mostly goes straight past it.
	inside, skipped int
	// apart counts the words that have the block and never enter the loop.
	apart int
	// before and after add up the elements on each side.
	before, after int
}

// anchor returns a block that no word has twice and that lies outside the
// pivot's loop, or noBlock. It prefers the one that most words have, and then
// the one that cuts off most.
func (b *blocks) anchor(pivot int32) int32 {
	placings, words := make([]placing, b.len()), 0
	for _, w := range b.words {
		words += w.weight
		b.place(w, pivot, placings)
	}
	reach := func(u int32) int { return min(placings[u].before, placings[u].after) }
	best := int32(noBlock)
	for u := range int32(b.len()) {
		p, count := placings[u], b.count[u]
		if p.apart > 0 {
			p.skipped = 0
		}
		if b.most[u] != 1 || 2*(p.inside+p.skipped) > count {
			continue
		}
		// What few words have is a branch, if the loop is more than a chance repeat.
		if pivot != noBlock && 2*count < words && b.count[pivot] >= 3*words {
			continue
		}
		if best == noBlock || cmp.Or(count-b.count[best], reach(u)-reach(best)) > 0 {
			best = u
		}
	}
	return best
}

func (b *blocks) place(w word, pivot int32, placings []placing) {
	pivots, passed := 0, 0
	for _, u := range w.ids {
		if u == pivot {
			pivots++
		}
	}
	for i := 0; i < len(w.ids); {
		if b.most[w.ids[i]] != 1 {
			if w.ids[i] == pivot {
				passed++
			}
			i++
			continue
		}
		end := i
		for end < len(w.ids) && b.most[w.ids[end]] == 1 {
			end++
		}
		skipped := i > 0 && end < len(w.ids) && b.skips(w.ids[i-1], w.ids[end], pivot, w.weight)
		for ; i < end; i++ {
			p := &placings[w.ids[i]]
			p.before += i * w.weight
			p.after += (len(w.ids) - 1 - i) * w.weight
			switch {
			case min(passed, pivots-passed) > 1:
				p.inside += w.weight
			case skipped:
				p.skipped += w.weight
			case pivots == 0 && !w.openStart && !w.openEnd:
				p.apart += w.weight
			}
		}
	}
}

// skips reports whether the pivot's loop usually goes from u straight to v, other than from one pass to the next.
func (b *blocks) skips(u, v, pivot int32, weight int) bool {
	count := b.between(u, v)
	if count < 2*weight || 2*count < b.count[pivot] {
		return false
	}
	return count > b.count[pivot] || !b.ends[u] && !b.starts[v]
}

// cutAt returns, for each word, the elements that the anchor takes up. In a word
// that lacks it, that is the empty range which best parts what the other words
// have before it from what they have after it.
func (b *blocks) cutAt(anchor int32) [][2]int {
	cuts := make([][2]int, len(b.words))
	sides := make([]side, b.len())
	var before, after, having int
	for k, w := range b.words {
		for i, u := range w.ids {
			if u == anchor {
				cuts[k] = [2]int{i, i + 1}
				mark(sides, w.ids[:i], left)
				mark(sides, w.ids[i+1:], right)
				before, after, having = before+i, after+len(w.ids)-1-i, having+1
			}
		}
	}
	for k, w := range b.words {
		if cuts[k][1] > 0 {
			continue
		}
		near := before / having
		if after < before {
			near = len(w.ids) - after/having
		}
		cut := bestCut(w.ids, func(u int32) side { return sides[u] }, func(i int) int { return -max(i-near, near-i) })
		cuts[k] = [2]int{cut, cut}
	}
	return cuts
}
