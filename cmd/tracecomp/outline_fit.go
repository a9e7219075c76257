package main

import (
	"cmp"
	"slices"

	"github.com/tracecomp/tracecomp/compress"
)

const (
	// leastShare is the share of the run below which a part is not worth a line of a crowded page.
	leastShare = 0.005
	// inherited is the share of a loop's cost that makes even its cheap parts worth showing.
	inherited = 0.03
)

// entry is a part as the page shows it. Neighbours that are not shown share one line.
type entry struct {
	*compress.Part
	// heads are the loops and branches that hold only this part, and so share its line.
	heads  []*compress.Part
	parent *entry
	index  int
	body   []entry
	// An open entry has lines for its body.
	shown, open bool
	worth       float64
}

// expand makes the entries of the body.
func (e *entry) expand() {
	e.body = make([]entry, len(e.Body))
	for i := range e.Body {
		child := entry{Part: &e.Body[i], parent: e, index: i}
		for len(child.Body) == 1 {
			child.heads = append(child.heads, child.Part)
			child.Part = &child.Body[0]
		}
		e.body[i] = child
	}
}

// repeatsInOrder reports whether the innermost loop around the entry's body has a fixed order.
func (e *entry) repeatsInOrder() bool {
	for ; e != nil; e = e.parent {
		if e.Kind == compress.LoopPart {
			return !e.Unordered
		}
	}
	return false
}

// showAll opens everything, and returns the number of lines of the body.
func (e *entry) showAll() (lines int) {
	e.shown, e.open = true, len(e.Body) > 0
	e.expand()
	for i := range e.body {
		lines += 1 + e.body[i].showAll()
	}
	return lines
}

// linesToShow returns the number of lines that showing an entry adds.
func (e *entry) linesToShow() (lines int) {
	if !e.parent.open {
		lines++
	}
	for _, i := range []int{e.index - 1, e.index + 1} {
		if i >= 0 && i < len(e.parent.body) && !e.parent.body[i].shown {
			lines++
		}
	}
	return lines
}

// fit returns the outline's body with as much shown as room lines allow, the most costly parts first.
func fit(o *compress.Outlined, room int, cost func(first, end int) float64) *entry {
	whole := &compress.Part{Body: o.Parts(), End: o.Len()}
	if o.Len() <= room {
		if root := (&entry{Part: whole}); root.showAll() <= room {
			return root
		}
	}
	root := &entry{Part: whole, shown: true, open: true}
	var queue []*entry // the worthiest last
	offer := func(e *entry, least float64) {
		e.expand()
		for i := range slices.Backward(e.body) {
			child := &e.body[i]
			child.worth = max(cost(child.First, child.End), least)
			if child.worth >= leastShare {
				queue = append(queue, child)
			}
		}
		slices.SortStableFunc(queue, func(a, b *entry) int { return cmp.Compare(a.worth, b.worth) })
	}
	offer(root, 0)
	for lines := 1; len(queue) > 0; {
		e := queue[len(queue)-1]
		queue = queue[:len(queue)-1]
		if lines+e.linesToShow() > room {
			continue
		}
		lines += e.linesToShow()
		e.shown, e.parent.open = true, true
		if e.repeatsInOrder() {
			offer(e, inherited*e.worth)
		} else {
			offer(e, 0)
		}
	}
	return root
}
