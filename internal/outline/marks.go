package outline

import (
	"maps"
	"slices"

	"github.com/tracecomp/tracecomp/trace"
)

const (
	// mostClasses bounds the tags, and the communicators, that tell places apart.
	mostClasses = 48
	// fewestCounted is the least number of short-lived values that are taken for a counter.
	fewestCounted = 4
)

// usage is how the run uses one tag or communicator.
type usage struct {
	threads int
	// lasting means that some thread returns to it over a good part of its run.
	lasting bool

	// The thread that used it last, counted from 1, and where that first did.
	thread, first int
}

// classes maps each value of a mark to the one that stands for it. A value that is absent says nothing.
type classes map[int32]int32

func (c classes) of(value int32) int32 {
	if class, found := c[value]; found {
		return class
	}
	return other
}

// usesOf returns how the threads use the values of a mark.
func (c *calls) usesOf(mark func(*place) int32) map[int32]*usage {
	uses, byPlace := map[int32]*usage{}, make([]*usage, len(c.places))
	for i := range c.places {
		value := mark(&c.places[i])
		if uses[value] == nil {
			uses[value] = new(usage)
		}
		byPlace[i] = uses[value]
	}
	delete(uses, other)
	if len(uses) < 2 {
		return nil
	}
	for k := range c.threads {
		t, i := &c.threads[k], 0
		for _, p := range t.all {
			if p >= 0 {
				byPlace[p].add(k, i, t.length)
			}
			i++
		}
	}
	return uses
}

func (u *usage) add(thread, position, length int) {
	if u.thread != thread+1 {
		u.thread, u.first = thread+1, position
		u.threads++
	}
	u.lasting = u.lasting || 4*(position-u.first) >= length
}

// placeMarks returns the values that stand for places in the program. It leaves
// out counters, which each last a short while, and numbers of ranks.
func (c *calls) placeMarks(uses map[int32]*usage) classes {
	brief := 0
	for _, u := range uses {
		if !u.lasting {
			brief++
		}
	}
	counted := brief >= fewestCounted && 3*brief > 2*len(uses)
	kept := classes{}
	for value, u := range uses {
		private := u.threads <= 2 && 2*u.threads < len(c.threads)
		if (u.lasting || !counted) && !private {
			kept[value] = value
		}
	}
	return kept
}

func (c *calls) commClasses() classes {
	return c.placeMarks(c.usesOf(func(p *place) int32 { return p.comm })).orNoneIfMany()
}

// tagClasses joins tags that one function mostly takes in a row: they number the neighbours of one exchange.
func (c *calls) tagClasses() classes {
	kept := c.placeMarks(c.usesOf(func(p *place) int32 { return p.tag }))
	if len(kept) < 2 {
		return kept
	}
	root := func(tag int32) int32 {
		for kept[tag] != tag {
			tag = kept[tag]
		}
		return tag
	}
	for _, tags := range c.tagsInRows() {
		if kept.of(tags[0]) != other && kept.of(tags[1]) != other {
			a, b := root(tags[0]), root(tags[1])
			kept[max(a, b)] = min(a, b)
		}
	}
	for tag := range kept {
		kept[tag] = root(tag)
	}
	return kept.orNoneIfMany()
}

// tagsInRows returns the pairs of tags of which the second often follows the first in calls of one function.
func (c *calls) tagsInRows() (pairs [][2]int32) {
	// The first calls of each thread are evidence enough.
	const sample = 1 << 12
	type use struct {
		Function string
		Tag      int32
	}
	runs, follows := map[use]int{}, map[[2]use]int{}
	for k := range c.threads {
		t, last := c.threads[k].first(max(sample, c.threads[k].length/16)), use{}
		for _, label := range t.all {
			if label < 0 {
				continue
			}
			p := &c.places[label]
			this := use{p.function.Name, p.tag}
			if this != last && p.tag != other && p.function.Class != trace.ClassComplete {
				runs[this]++
				if this.Function == last.Function {
					follows[[2]use{last, this}]++
				}
			}
			last = this
		}
	}
	for uses, n := range follows {
		if 3*n >= max(runs[uses[0]], runs[uses[1]]) {
			pairs = append(pairs, [2]int32{uses[0].Tag, uses[1].Tag})
		}
	}
	return pairs
}

// orNoneIfMany drops the classes if there are too many to stand for places in a program.
func (c classes) orNoneIfMany() classes {
	if len(slices.Compact(slices.Sorted(maps.Values(c)))) > mostClasses {
		return nil
	}
	return c
}

const (
	sizeBits = 64
	// scalarBits bounds the sizes of messages that hold a few values, whose number is written in the program.
	scalarBits = 6
	// leastGap is the number of unused powers of two that must lie between two kinds of array.
	leastGap = 2
)

// sizeClasses maps each size to the one that stands for it.
type sizeClasses [sizeBits]int8

// sizeClasses keeps small sizes apart. The sizes of arrays depend on the input and the rank, so only a wide gap parts them.
func (c *calls) sizeClasses() *sizeClasses {
	var used [sizeBits]bool
	for i := range c.places {
		used[c.places[i].size] = true
	}
	classes, last := new(sizeClasses), 0
	for size := range classes {
		classes[size] = classes[last]
		if last <= scalarBits || size-last > leastGap {
			classes[size] = int8(size)
		}
		if used[size] {
			last = size
		}
	}
	return classes
}
