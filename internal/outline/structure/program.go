package structure

import "iter"

// Sequence is what some ranks did.
type Sequence struct {
	// Runs yields each run of one symbol, with its length.
	Runs iter.Seq2[int32, int]
	// Length is the number of runs, and Ranks that of the ranks that did just this.
	Length, Ranks int
	// An end is open if the trace was cut there, and not where the program starts or ends.
	OpenStart, OpenEnd bool
}

// Program is the steps and loops of a set of sequences.
type Program struct {
	// Symbols is the symbol of each step. Steps are numbered in the order of the program's text.
	Symbols []int32
	// IsRandom means that a large part has so little order that no search for more is worth its time.
	IsRandom bool

	// A program from a call tree has one step for each symbol. Any other has the step of each run of each sequence.
	stepOfSymbol []int32
	stepOfRun    [][]int32

	sequences []Sequence
	body      []*node
}

// StepOf returns the step of a sequence's run, which has a symbol.
func (p *Program) StepOf(sequence, run int, symbol int32) int32 {
	if p.stepOfRun != nil {
		return p.stepOfRun[sequence][run]
	}
	return p.stepOfSymbol[symbol]
}

// node is a step or a loop. While a program is found, it may also be a row of those.
type node struct {
	body      []*node
	step      int32
	loop      bool
	orderless bool
	// wholePass means that each call of a step begins a pass of the loop around it.
	wholePass bool
	// holder is the node of the call tree whose children a loop repeats, and caller the outermost that may hold it too.
	holder, caller int32
	// ownCall means that a loop is entered by a call that also does other things, and so is surely not a part of an outer one.
	ownCall bool
}

func (n *node) isStep() bool { return n.body == nil }

// number leaves only steps and loops in a body, and numbers the steps in its order. It returns each step's new number.
func (p *Program) number(body []*node, symbolOf []int32) (final []int32) {
	final = make([]int32, len(symbolOf))
	var flatten func(into, body []*node) []*node
	flatten = func(into, body []*node) []*node {
		for _, n := range body {
			switch {
			case n.isStep():
				final[n.step] = int32(len(p.Symbols))
				p.Symbols = append(p.Symbols, symbolOf[n.step])
				n.step = final[n.step]
				into = append(into, n)
			case n.loop:
				n.body = flatten(nil, n.body)
				into = append(into, n)
			default:
				into = flatten(into, n.body)
			}
		}
		return into
	}
	p.body = flatten(make([]*node, 0, len(body)), body)
	return final
}
