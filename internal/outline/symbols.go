package outline

import (
	"context"
	"math"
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
	// limit is the number of steps that the program may have.
	limit int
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
	sequences []structure.Sequence
	// firstRank is indexed by sequence, and sequenceOf by thread.
	firstRank  []int
	sequenceOf []int32
	// examples are the threads that are the first with their sequences.
	examples []int32
	// copies holds the original of each symbol past those of the alphabet.
	copies []int32

	program *structure.Program
	parts   []structure.Part
}

// spelling is a sequence, with the first rank that has it.
type spelling struct {
	structure.Sequence
	Hash      uint64
	FirstRank int
}

// spellings is distinct sequences, in the order in which they first occur.
type spellings struct {
	list   []spelling
	byHash map[uint64]int32
}

// add returns the number of a sequence. It takes the memory of one that is new.
func (s *spellings) add(next *spelling) int32 {
	k, found := s.byHash[next.Hash]
	if found && sameCalls(&s.list[k].Sequence, &next.Sequence) {
		s.list[k].Ranks += next.Ranks
		return k
	}
	k = int32(len(s.list))
	s.byHash[next.Hash], s.list = k, append(s.list, *next)
	next.Sequence = structure.Sequence{}
	return k
}

// spell returns the distinct sequences of the threads.
func (c *calls) spell(ctx context.Context, a *alphabet) (*reading, error) {
	r := &reading{alphabet: a, sequenceOf: make([]int32, len(c.threads))}
	distinct := spellings{byHash: map[uint64]int32{}}
	// A batch at a time, so that only the distinct sequences take memory.
	batch := make([]spelling, min(len(c.threads), max(pool.Jobs(ctx), len(c.threads)/64)))
	for first := 0; first < len(c.threads); first += len(batch) {
		n := min(len(batch), len(c.threads)-first)
		err := pool.Each(ctx, n, func(i int) error {
			t := c.threads[first+i]
			batch[i].Hash, batch[i].FirstRank = c.spellThread(a, &t, &batch[i].Sequence), t.rank.Number()
			return nil
		})
		if err != nil {
			return nil, err
		}
		for i := range batch[:n] {
			k := distinct.add(&batch[i])
			if int(k) == len(r.examples) {
				r.examples = append(r.examples, int32(first+i))
			}
			r.sequenceOf[first+i] = k
		}
	}
	for _, s := range distinct.list {
		r.sequences, r.firstRank = append(r.sequences, s.Sequence), append(r.firstRank, s.FirstRank)
	}
	return r, nil
}

func sameCalls(a, b *structure.Sequence) bool {
	return slices.Equal(a.Symbols, b.Symbols) && slices.Equal(a.Counts, b.Counts)
}

// spellThread fills in a sequence, whose memory it reuses, and returns its hash.
func (c *calls) spellThread(a *alphabet, t *thread, s *structure.Sequence) (hash uint64) {
	symbols, counts := s.Symbols[:0], s.Counts[:0]
	hasPolls := t.rank.HasStatus(trace.Failed)
	a.runs(t, func(event int, place int32, begins bool) {
		symbol := a.symbolOf[place]
		if begins {
			symbols, counts = append(symbols, symbol), append(counts, 0)
		}
		calls := 1
		if hasPolls {
			calls = t.rank.Repeat(event)
		}
		last := len(counts) - 1
		counts[last] = int32(min(int(counts[last])+calls, math.MaxInt32))
		hash = (hash ^ uint64(symbol) ^ uint64(calls)<<32) * 0x100000001b3
	})
	*s = structure.Sequence{Symbols: symbols, Counts: counts, Ranks: 1}
	if len(symbols) > 0 {
		initializes := a.symbols[symbols[0]].function.Class == trace.ClassInit
		finalizes := a.symbols[symbols[len(symbols)-1]].function.Class == trace.ClassFinalize
		s.OpenStart = t.rank.Offset() > 0 && !initializes
		s.OpenEnd = !finalizes && (initializes || t.cut || c.trace.Partial())
	}
	return hash
}

// traits looks at the first calls of one thread of each sequence.
func (c *calls) traits(r *reading) []structure.Trait {
	type lastRun struct{ thread, peer int32 }
	traits, last := make([]structure.Trait, len(r.symbols)), make([]lastRun, len(r.symbols))
	for symbol, p := range r.symbols {
		traits[symbol].Global = p.function.Class == trace.ClassCollective
	}
	for _, k := range r.examples {
		t := c.threads[k].first(sampleCalls)
		r.runs(&t, func(event int, place int32, begins bool) {
			symbol := r.symbolOf[place]
			if !begins || traits[symbol].Global || r.symbols[symbol].function.Chooses {
				return
			}
			this := lastRun{k + 1, int32(t.rank.Peer(event))}
			if last[symbol].thread == this.thread && last[symbol].peer != this.peer {
				traits[symbol].Roving = true
			}
			last[symbol] = this
		})
	}
	return traits
}
