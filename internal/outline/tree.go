package outline

import (
	"context"
	"slices"

	"github.com/tracecomp/tracecomp/internal/outline/structure"
	"github.com/tracecomp/tracecomp/trace"
)

// callTree has the stacks of a run. Below a function come the places in it, below each of those
// the functions that it calls, and so on down to the MPI functions.
type callTree struct {
	structure.Tree
	alphabet
	// frames has each node's function or place. That of an MPI function has only a name.
	frames []trace.Frame
	index  map[treeEdge]int32
	// recursive holds the calls that occur twice in one stack.
	recursive map[call]bool
}

type treeEdge struct {
	parent int32
	child  trace.Frame
}

// call is a place in the program, and the function that it calls.
type call struct{ place, callee trace.Frame }

// callTree returns nil unless nearly all sites have whole stacks.
func (c *calls) callTree() *callTree {
	stacks := c.wholeStacks()
	if stacks == nil {
		return nil
	}
	t := &callTree{frames: make([]trace.Frame, 1), index: map[treeEdge]int32{}, recursive: recursiveCalls(stacks)}
	t.Parent, t.Line, t.symbolOf = []int32{0}, []int32{0}, make([]int32, len(c.places))
	siteNode, symbolOf := make([]int32, len(c.places)), map[int32]int32{}
	for i, p := range c.places {
		if int(c.leader[i]) == i {
			siteNode[i] = t.add(stacks[i])
		}
		leaf := t.child(siteNode[c.leader[i]], trace.Frame{Function: p.function.Name})
		symbol, known := symbolOf[leaf]
		if !known {
			symbol = int32(len(t.Leaf))
			symbolOf[leaf], t.Leaf, t.symbols = symbol, append(t.Leaf, leaf), append(t.symbols, p)
		}
		t.symbolOf[i] = symbol
	}
	t.index = nil
	return t
}

func recursiveCalls(stacks [][]trace.Frame) map[call]bool {
	recursive, lastIn := map[call]bool{}, map[call]int{}
	for k, frames := range stacks {
		for i := 1; i < len(frames); i++ {
			c := call{frames[i].Place(), frames[i-1].Scope()}
			if lastIn[c] == k+1 {
				recursive[c] = true
			}
			lastIn[c] = k + 1
		}
	}
	return recursive
}

// add returns the node of a stack's innermost frame. A recursive call leads back to the node that its function already has.
func (t *callTree) add(frames []trace.Frame) (n int32) {
	for _, f := range slices.Backward(frames) {
		function := int32(0)
		if t.recursive[call{t.frames[n], f.Scope()}] {
			for function = t.Parent[n]; function != 0 && t.frames[function] != f.Scope(); {
				function = t.Parent[t.Parent[function]]
			}
		}
		if function == 0 {
			function = t.child(n, f.Scope())
		}
		n = t.child(function, f.Place())
		t.Line[n] = int32(f.Line)
	}
	return n
}

func (t *callTree) child(parent int32, f trace.Frame) int32 {
	n, known := t.index[treeEdge{parent, f}]
	if !known {
		n = int32(len(t.Parent))
		t.index[treeEdge{parent, f}] = n
		t.Parent, t.Line, t.frames = append(t.Parent, parent), append(t.Line, 0), append(t.frames, f)
	}
	return n
}

func (c *calls) readTree(ctx context.Context, t *callTree) (*reading, error) {
	r, err := c.spell(ctx, &t.alphabet)
	if err != nil {
		return nil, err
	}
	r.program, err = structure.FromTree(ctx, t.Tree, r.sequences)
	return r, err
}

// placesOf returns a step's path through the call tree, innermost first.
func (p *Program) placesOf(step int) (places []trace.Frame) {
	t := p.tree
	for n := t.Parent[t.Leaf[p.program.Symbols[step]]]; n != 0; n = t.Parent[t.Parent[n]] {
		places = append(places, t.frames[n])
	}
	return places
}

// Holder returns the function that holds a loop, at the loop's first call. If the loop is all that this function does,
// no stack can show whether it is there or around the call of it. Then the outermost such call follows.
// Without whole stacks, it returns nothing.
func (p *Program) Holder(loop *structure.Part) (frames []trace.Frame) {
	t := p.tree
	if t == nil {
		return nil
	}
	// places has those of the loop's first step, innermost first. The holder and the caller are counted in it.
	var places []trace.Frame
	holder, caller := 0, 0
	for n := t.Parent[t.Leaf[p.program.Symbols[loop.First]]]; n != 0; n = t.Parent[t.Parent[n]] {
		function := t.Parent[n]
		// The places of a function without a name look like several callees of one place.
		if loop.Holder == n || loop.Holder == function || loop.Holder == t.Parent[function] {
			if holder = len(places); loop.Holder == n && holder > 0 && places[holder-1].Function == "" {
				holder--
			}
		}
		if loop.Caller == n || loop.Caller == function || loop.Caller == 0 {
			caller = len(places)
		}
		places = append(places, t.frames[n])
	}
	// A function without a name says less than the frame that names the step.
	_, site := p.Place(loop.First)
	if own := p.calls.trace.OwnFrames(site); len(own) > 0 && holder < len(places) && places[holder].Function == "" {
		holder = max(holder, slices.Index(places, own[0].Place()))
	}
	if holder >= len(places) {
		return nil
	}
	isNamedThere := func(f trace.Frame) bool {
		return f.Function != "" && f.Function != "main" && f.Module == places[holder].Module
	}
	if places[holder].Function == "" {
		holder += max(0, slices.IndexFunc(places[holder:], isNamedThere))
	}
	frames = []trace.Frame{places[holder]}
	if caller > holder && places[caller].Function != "" {
		frames = append(frames, places[caller])
	}
	return frames
}
