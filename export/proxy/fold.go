package proxy

import (
	"encoding/binary"
	"slices"

	"github.com/tracecomp/tracecomp/internal/outline/loops"
)

// item is a call of a wrapper, or else a loop. Its arguments and its number of passes are no part of it.
type item struct {
	wrapper *wrapper
	site    string // it only tells calls apart
	body    *body
}

// body is some items in a row.
type body struct {
	items []int32
	// statements has one for each item. It is nil for a body that is so long and irregular that its order is a series.
	statements []*statement
	// uses counts the statements that loop over it, and the ranks that run it.
	uses int
	name string // of its function, once it has one
}

// statement is an item at one place in the code.
type statement struct {
	item
	// series has one for each parameter of a call, and then one for its work. A loop has one for its passes.
	series []series
}

// code is what the ranks share.
type code struct {
	wrapper *wrapper // of the call at hand
	items   []item
	numbers map[item]int32
	bodies  map[string]*body
	// The irregular bodies share one switch, with a case for each item. Order is its series.
	cases  []*statement
	caseOf map[int32]int32
	order  series
}

func newCode() *code {
	return &code{numbers: map[item]int32{}, bodies: map[string]*body{}, caseOf: map[int32]int32{}}
}

func (c *code) itemOf(it item) int32 {
	number, known := c.numbers[it]
	if !known {
		number = int32(len(c.items))
		c.items, c.numbers[it] = append(c.items, it), number
	}
	return number
}

// instance is an item that begins at one of a rank's calls.
type instance struct{ item, call int32 }

// folder finds the loops of one rank, and notes the passes of each.
type folder struct {
	*code
	passes map[instance]int32
	key    []byte
}

func (c *code) fold(symbols []int32) (*body, map[instance]int32) {
	f, calls := &folder{code: c, passes: map[instance]int32{}}, make([]instance, len(symbols))
	for i, symbol := range symbols {
		calls[i] = instance{symbol, int32(i)}
	}
	main := f.bodyOf(f.fold(f.foldInnermost(calls)))
	f.use(main)
	return main, f.passes
}

func itemsOf(sequence []instance) []int32 {
	items := make([]int32, len(sequence))
	for i := range sequence {
		items[i] = sequence[i].item
	}
	return items
}

// foldInnermost takes the shortest loops first. Exact loops would cut across a solver's iterations wherever two counts happen to agree.
func (f *folder) foldInnermost(sequence []instance) []instance {
	const longestPeriod, mostRounds = 64, 100
	for period, rounds := 1, 0; period <= longestPeriod && rounds < mostRounds; period++ {
		if folded := f.foldPeriod(sequence, period); len(folded) < len(sequence) {
			sequence, period, rounds = folded, 0, rounds+1
		}
	}
	return sequence
}

// foldPeriod folds the loops of one period. Where such a body occurs alone, that becomes a loop of one pass.
func (f *folder) foldPeriod(sequence []instance, period int) (folded []instance) {
	items := itemsOf(sequence)
	passesAt := func(i int) (passes int) {
		for i+(passes+1)*period <= len(items) && (passes == 0 || slices.Equal(items[i:][:period], items[i+passes*period:][:period])) {
			passes++
		}
		return passes
	}
	// A body is known by its first item, so that only one of its rotations counts.
	bodies, isTaken := map[int32]*body{}, map[int32]bool{}
	for i := 0; i < len(items); i++ {
		if passes := passesAt(i); passes > 1 && !isTaken[items[i]] {
			bodies[items[i]] = f.bodyOf(sequence[i:][:period])
			for _, item := range items[i:][:period] {
				isTaken[item] = true
			}
			i += passes*period - 1
		}
	}
	if len(bodies) == 0 {
		return sequence
	}
	for i := 0; i < len(items); {
		x, b := sequence[i], bodies[items[i]]
		if b != nil && slices.Equal(b.items, items[i:min(i+period, len(items))]) {
			passes := passesAt(i)
			x.item = f.itemOf(item{body: b})
			f.passes[x], i = int32(passes), i+passes*period-1
		}
		folded, i = append(folded, x), i+1
	}
	return folded
}

// fold makes items of loops until none is left. Passes that differ only in the counts of inner loops are alike in the next round.
func (f *folder) fold(sequence []instance) []instance {
	for len(sequence) > 1 {
		nodes := loops.Find(itemsOf(sequence))
		if len(nodes) == len(sequence) {
			break
		}
		sequence = f.apply(nodes, sequence)
	}
	return sequence
}

// apply folds a sequence as some nodes say, which may have been found in an earlier pass.
func (f *folder) apply(nodes []loops.Node, sequence []instance) []instance {
	folded := make([]instance, len(nodes))
	for i, n := range nodes {
		first, end := n.At-nodes[0].At, len(sequence)
		if i+1 < len(nodes) {
			end = nodes[i+1].At - nodes[0].At
		}
		if folded[i] = sequence[first]; n.Body == nil {
			continue
		}
		var last []instance
		for pass := range slices.Chunk(sequence[first:end], (end-first)/n.Count) {
			if last = f.apply(n.Body, pass); len(last) < len(pass) {
				last = f.fold(last)
			}
		}
		folded[i].item = f.itemOf(item{body: f.bodyOf(last)})
		f.passes[folded[i]] = int32(n.Count)
	}
	return folded
}

func (f *folder) bodyOf(sequence []instance) *body {
	f.key = f.key[:0]
	for _, x := range sequence {
		f.key = binary.AppendUvarint(f.key, uint64(x.item))
	}
	b := f.bodies[string(f.key)]
	if b == nil {
		b = &body{items: itemsOf(sequence)}
		f.bodies[string(f.key)] = b
	}
	return b
}

// use gives a body its statements, when it is first used.
func (c *code) use(b *body) {
	// Ranks share the cases of irregular bodies. That saves code if a body repeats its items, or is too long to read anyway.
	const longBody, endlessBody = 150, 300
	if b.uses++; b.uses > 1 {
		return
	}
	isIrregular := len(b.items) > endlessBody || len(b.items) > longBody && 2*len(slices.Compact(slices.Sorted(slices.Values(b.items)))) < len(b.items)
	for _, number := range b.items {
		if !isIrregular {
			b.statements = append(b.statements, c.newStatement(number))
		} else if _, known := c.caseOf[number]; !known {
			index := len(c.cases)
			c.caseOf[number], c.cases = int32(index), append(c.cases, nil)
			s := c.newStatement(number) // that may add cases
			c.cases[index] = s
		}
	}
}

func (c *code) newStatement(number int32) *statement {
	s := &statement{item: c.items[number], series: make([]series, 1)}
	if s.body != nil {
		c.use(s.body)
	} else {
		s.series = make([]series, len(s.wrapper.parameters)+1)
	}
	return s
}
