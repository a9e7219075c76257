package outline

import (
	"slices"

	"github.com/tracecomp/tracecomp/trace"
)

// mostCutStacks is the share of a run's sites, as one in so many, whose stacks may lack their outer frames.
const mostCutStacks = 10

// outermost are the functions in which a program starts.
var outermost = []string{"main", "MAIN__", "<module>"}

// wholeStacks returns the stack of each place that is the first with its site. It returns nil if too many are cut or missing.
func (c *calls) wholeStacks() [][]trace.Frame {
	var sites []int
	for i := range c.places {
		if int(c.leader[i]) == i && c.trace.HasStack(c.siteOf(&c.places[i])) {
			sites = append(sites, i)
		}
	}
	all := c.sites()
	if mostCutStacks*(all-len(sites)) > all || len(sites) == 0 {
		return nil
	}
	stacks := make([][]trace.Frame, len(c.places))
	for _, i := range sites {
		stacks[i] = c.trace.Stack(c.siteOf(&c.places[i]))
	}
	isCut, cut := findCut(stacks), all-len(sites)
	rejoin(stacks, sites, isCut)
	for _, i := range sites {
		if isCut(stacks[i]) {
			cut++
		}
	}
	if mostCutStacks*cut > all {
		return nil
	}
	// Places are numbered as they first occur, so the one before is mostly the call before.
	for k, i := range sites {
		if k > 0 && isCut(stacks[i]) {
			stacks[i] = graft(stacks[i], stacks[sites[k-1]])
		}
	}
	return stacks
}

// rejoin completes the stacks that end early in code without tables, if a whole stack shows what lies beyond their last frame.
// That happens where an interpreter compiles a loop after some passes.
func rejoin(stacks [][]trace.Frame, sites []int, isCut func([]trace.Frame) bool) {
	// A link is a stack's last frame, and perhaps its first frame and its length too.
	type link struct {
		last, first trace.Frame
		length      int
	}
	linksOf := func(frames []trace.Frame) [2]link {
		last := frames[len(frames)-1].Place()
		return [2]link{{last, frames[0].Place(), len(frames)}, {last: last}}
	}
	deepest, ends := deepestOf(stacks), map[trace.Frame]bool{}
	endsEarly := func(frames []trace.Frame) bool { return isCut(frames) && depthOf(frames) < deepest }
	for _, i := range sites {
		if endsEarly(stacks[i]) {
			ends[stacks[i][len(stacks[i])-1].Place()] = true
		}
	}
	beyond := map[link][]trace.Frame{}
	for _, i := range sites {
		frames := stacks[i]
		if endsEarly(frames) {
			links := linksOf(frames)
			if outer := beyond[links[0]]; outer != nil {
				stacks[i] = slices.Concat(frames, outer)
			} else {
				stacks[i] = slices.Concat(frames, beyond[links[1]])
			}
			continue
		}
		for at := 0; len(ends) > 0 && at+1 < len(frames) && !isCut(frames); at++ {
			if ends[frames[at].Place()] {
				for _, l := range linksOf(frames[:at+1]) {
					beyond[l] = frames[at+1:]
				}
			}
		}
	}
}

func deepestOf(stacks [][]trace.Frame) (deepest int) {
	for _, frames := range stacks {
		deepest = max(deepest, depthOf(frames))
	}
	return deepest
}

// findCut returns a test for the stacks that lack their outer frames. Where no root is marked, it goes by the tracer's greatest depth.
func findCut(stacks [][]trace.Frame) func([]trace.Frame) bool {
	hasRoot := func(frames []trace.Frame) bool { return len(frames) > 0 && frames[len(frames)-1].Root }
	if slices.ContainsFunc(stacks, hasRoot) {
		return func(frames []trace.Frame) bool { return !hasRoot(frames) }
	}
	deepest, roots := deepestOf(stacks), map[trace.Frame]bool{}
	for _, frames := range stacks {
		if len(frames) > 0 && depthOf(frames) < deepest {
			roots[frames[len(frames)-1].Scope()] = true
		}
	}
	return func(frames []trace.Frame) bool {
		root := frames[len(frames)-1]
		return depthOf(frames) == deepest && !roots[root.Scope()] && !slices.Contains(outermost, root.Function)
	}
}

// depthOf counts a stack's frames as a tracer does. Functions that were inlined share an address.
func depthOf(frames []trace.Frame) (depth int) {
	for i, f := range frames {
		if i == 0 || f.Offset == 0 || f.Offset != frames[i-1].Offset || f.Place() == frames[i-1].Place() {
			depth++
		}
	}
	return depth
}

// graft gives a cut stack the outer frames of a neighbour: those beyond the function that both have, or else all but its innermost.
func graft(cut, neighbour []trace.Frame) []trace.Frame {
	root := cut[len(cut)-1].Scope()
	at := slices.IndexFunc(neighbour, func(f trace.Frame) bool { return f.Scope() == root })
	return slices.Concat(cut, neighbour[max(at, 0)+1:])
}
