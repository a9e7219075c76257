package structure

import (
	"cmp"
	"slices"
)

// component is a part of the program whose flow graph is strongly connected.
type component struct {
	node   *node
	parent *component
	// symbols are those of the flow graph's elements.
	flow    *flow
	symbols []int32
	// Its steps were made from firstStep up to but without endStep; steps counts those that remain.
	firstStep, endStep, steps int
	tangled                   bool
}

// surplus is the number of steps that making a tangle of the component would save.
func (c *component) surplus() int { return c.steps - len(c.symbols) }

func (c *component) withinTangle() bool {
	return c != nil && (c.tangled || c.parent.withinTangle())
}

// shrink makes tangles of components until at most limit steps remain. It
// starts where that saves the most steps for the fewest calls, so that the
// busy loops keep their detail longest.
func (in *inference) shrink(limit int) {
	steps := len(in.symbolOf)
	if steps <= limit {
		return
	}
	gain := map[*component]float64{}
	for _, c := range in.components {
		calls := 0
		for _, count := range c.flow.count {
			calls += count
		}
		gain[c] = float64(c.surplus()) / float64(calls)
	}
	slices.SortStableFunc(in.components, func(a, b *component) int { return cmp.Compare(gain[b], gain[a]) })
	for _, c := range in.components {
		saved := c.surplus()
		if steps <= limit || saved == 0 || c.withinTangle() {
			continue
		}
		in.mergeSteps(c)
		steps -= saved
		for outer := c; outer != nil; outer = outer.parent {
			outer.steps -= saved
		}
	}
}

// mergeSteps replaces a component's parts with a tangle.
func (in *inference) mergeSteps(c *component) {
	first := in.tangle(c)
	for u, symbol := range c.symbols {
		in.local[symbol] = first + int32(u)
	}
	for step := c.firstStep; step < c.endStep; step++ {
		in.mergedInto[step] = in.local[in.symbolOf[step]]
	}
	for _, symbol := range c.symbols {
		in.local[symbol] = 0
	}
}
