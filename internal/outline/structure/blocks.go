package structure

const (
	mostBlockRounds = 6
	// A round is not worth its time if it leaves more than this share of the elements.
	mostUnmerged = 0.999
)

// blocks is a component's stretches with each basic block, and each loop of
// one basic block, as a single element. That hides the small inner loops, so
// that the elements which remain are passed about once in each pass of the
// loop around them.
type blocks struct {
	*flow
	words []word
	// size is the number of symbols in each block, and most its greatest count in one word.
	size, most []int
}

func newBlocks(words []word, f *flow) *blocks {
	b := &blocks{flow: f, words: words, size: make([]int, f.len())}
	for u := range b.size {
		b.size[u] = 1
	}
	for range mostBlockRounds {
		blockOf, n := b.chains()
		if float64(n) > mostUnmerged*float64(b.len()) || n <= 1 {
			break
		}
		b = b.merged(blockOf, n)
	}
	b.countMost()
	return b
}

// chains numbers the paths that are entered only at their start and left only
// at their end. It finds none in a graph that is one cycle.
func (b *blocks) chains() (chainOf []int32, n int) {
	arriving := make([]int, b.len())
	for _, a := range b.arcs {
		arriving[a.to]++
	}
	next, follows := make([]int32, b.len()), make([]bool, b.len())
	for u := range next {
		next[u] = -1
		if out := b.out(int32(u)); len(out) == 1 && !b.ends[u] && arriving[out[0].to] == 1 && !b.starts[out[0].to] {
			next[u], follows[out[0].to] = out[0].to, true
		}
	}
	chainOf = make([]int32, b.len())
	for head := range next {
		if follows[head] {
			continue
		}
		for u := int32(head); u >= 0; u = next[u] {
			chainOf[u] = int32(n)
		}
		n++
	}
	return chainOf, n
}

func (b *blocks) merged(blockOf []int32, n int) *blocks {
	m := &blocks{words: make([]word, len(b.words)), size: make([]int, n)}
	for u, block := range blockOf {
		m.size[block] += b.size[u]
	}
	for k, w := range b.words {
		short := w
		short.ids, short.at = nil, nil
		last := int32(-1)
		for i, u := range w.ids {
			if blockOf[u] != last {
				last = blockOf[u]
				short.ids = append(short.ids, last)
				short.at = append(short.at, int32(w.position(i)))
			}
		}
		m.words[k] = short
	}
	m.flow = newFlow(m.words, n)
	return m
}

func (b *blocks) countMost() {
	b.most = make([]int, b.len())
	count, seenIn := make([]int, b.len()), make([]int, b.len())
	for k, w := range b.words {
		for _, u := range w.ids {
			if seenIn[u] != k+1 {
				seenIn[u], count[u] = k+1, 0
			}
			count[u]++
			b.most[u] = max(b.most[u], count[u])
		}
	}
}

// only returns the same blocks in some of the words.
func (b *blocks) only(words []word) *blocks {
	part := &blocks{flow: newFlow(words, b.len()), words: words, size: b.size}
	part.countMost()
	return part
}

// orderless reports whether so many blocks follow each other that no order of them says much.
func (b *blocks) orderless() bool {
	n := b.len()
	return n >= 3 && len(b.arcs) >= min(3*n, n*(n-1))
}
