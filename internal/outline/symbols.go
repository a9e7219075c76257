package outline

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/outline/structure"
	"github.com/tracecomp/tracecomp/trace"
)

// alphabet says which places are taken to be the same.
type alphabet struct {
	// symbolOf is indexed by place, and symbols holds a place for each symbol.
	symbolOf []int32
	symbols  []place
}

// newAlphabet takes places to be the same if they agree in function, site, and the marks that keep returns.
func (c *calls) newAlphabet(keep func(marks) marks) *alphabet {
	a := &alphabet{symbolOf: make([]int32, len(c.places)), symbols: make([]place, 0, len(c.places))}
	others := map[place]int32{}
	for i, p := range c.places {
		p.marks = keep(p.marks)
		symbol := int32(len(a.symbols))
		switch leader := c.leader[i]; {
		case int(leader) == i:
		case a.symbols[a.symbolOf[leader]] == p:
			symbol = a.symbolOf[leader]
		case others[p] > 0:
			symbol = others[p]
		default:
			others[p] = symbol
		}
		if int(symbol) == len(a.symbols) {
			a.symbols = append(a.symbols, p)
		}
		a.symbolOf[i] = symbol
	}
	return a
}

// runs follows a thread's calls, and visits each with its place and whether its symbol begins a run.
func (a *alphabet) runs(t *thread, visit func(event int, place int32, begins bool)) {
	symbol := int32(NoStep)
	for event, place := range t.all {
		if place >= 0 {
			begins := a.symbolOf[place] != symbol
			symbol = a.symbolOf[place]
			visit(event, place, begins)
		}
	}
}

// reading is the threads as sequences of one alphabet, and the program that they follow.
type reading struct {
	*alphabet
	calls     *calls
	sequences []structure.Sequence
	// sequenceOf is indexed by thread, and examples has the first thread of each sequence.
	sequenceOf, examples []int32
	// copies holds the original of each symbol past those of the alphabet.
	copies []int32

	program *structure.Program
	parts   []structure.Part
}

// walk finds the parts, unless they are known.
func (r *reading) walk(ctx context.Context) (err error) {
	if r.parts != nil {
		return nil
	}
	traits := r.calls.traits(r)
	for _, original := range r.copies {
		traits = append(traits, traits[original])
	}
	r.parts, err = r.program.Walk(ctx, traits)
	return err
}

// spell finds the distinct sequences of the threads. It holds none of them, since they can be read again.
func (c *calls) spell(ctx context.Context, a *alphabet) (*reading, error) {
	all, prints := make([]structure.Sequence, len(c.threads)), make([]fingerprint, len(c.threads))
	err := pool.Each(ctx, len(c.threads), func(k int) error {
		all[k], prints[k] = c.spellThread(a, &c.threads[k])
		return nil
	})
	if err != nil {
		return nil, err
	}
	r, known := &reading{alphabet: a, calls: c, sequenceOf: make([]int32, len(c.threads))}, map[fingerprint]int32{}
	for thread, s := range all {
		k, found := known[prints[thread]]
		if !found {
			k = int32(len(r.sequences))
			known[prints[thread]], r.sequences, r.examples = k, append(r.sequences, s), append(r.examples, int32(thread))
		}
		r.sequenceOf[thread] = k
		r.sequences[k].Ranks++
	}
	return r, nil
}

// fingerprint stands for a sequence. It is two unrelated hashes, which no two sequences share by chance.
type fingerprint struct {
	length int
	a, b   uint64
}

func (f *fingerprint) add(symbol int32, count int) {
	run := uint64(symbol) ^ uint64(count)<<32
	f.length++
	f.a = bits.RotateLeft64((f.a^run)*0x9e3779b97f4a7c15, 29)
	f.b = bits.RotateLeft64((f.b+run)*0xc2b2ae3d27d4eb4f, 37)
}

func (c *calls) spellThread(a *alphabet, t *thread) (s structure.Sequence, f fingerprint) {
	s.Runs = func(yield func(int32, int) bool) { a.countRuns(t, yield) }
	var first, last int32
	for symbol, count := range s.Runs {
		if f.length == 0 {
			first = symbol
		}
		f.add(symbol, count)
		last = symbol
	}
	if s.Length = f.length; s.Length > 0 {
		initializes := a.symbols[first].function.Class == trace.ClassInit
		finalizes := a.symbols[last].function.Class == trace.ClassFinalize
		s.OpenStart = t.rank.Offset() > 0 && !initializes
		s.OpenEnd = !finalizes && (initializes || t.cut || c.trace.Partial())
	}
	return s, f
}

// countRuns yields each run of one symbol with its number of calls.
func (a *alphabet) countRuns(t *thread, yield func(symbol int32, count int) bool) {
	symbol, count, hasPolls := int32(NoStep), 0, t.rank.HasStatus(trace.Failed)
	for event, place := range t.all {
		if place < 0 {
			continue
		}
		if next := a.symbolOf[place]; next != symbol {
			if count > 0 && !yield(symbol, count) {
				return
			}
			symbol, count = next, 0
		}
		if count++; hasPolls {
			count = min(count+t.rank.Repeat(event)-1, math.MaxInt32)
		}
	}
	if count > 0 {
		yield(symbol, count)
	}
}

// traits looks at the first calls of one thread of each sequence.
func (c *calls) traits(r *reading) []structure.Trait {
	type lastRun struct{ thread, peer int32 }
	traits, last := make([]structure.Trait, len(r.symbols)), make([]lastRun, len(r.symbols))
	for symbol, p := range r.symbols {
		traits[symbol].Global = p.function.Class == trace.ClassCollective
		traits[symbol].Steady = slices.Contains([]trace.Class{trace.ClassSend, trace.ClassRecv, trace.ClassSendrecv}, p.function.Class)
	}
	for _, k := range r.examples {
		t := c.threads[k].first(sampleCalls)
		r.runs(&t, func(event int, place int32, begins bool) {
			symbol := r.symbolOf[place]
			trait := &traits[symbol]
			if !begins && !trait.Steady || trait.Global || r.symbols[symbol].function.Chooses {
				return
			}
			this := lastRun{k + 1, int32(t.rank.Peer(event))}
			if last[symbol].thread == this.thread && last[symbol] != this {
				trait.Roving, trait.Steady = trait.Roving || begins, false
			}
			if begins {
				last[symbol] = this
			}
		})
	}
	return traits
}
