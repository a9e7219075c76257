package outline

import (
	"context"
	"math"

	"github.com/tracecomp/tracecomp/internal/outline/structure"
)

const (
	// Finer marks may make this many symbols, or else half as many again as the coarser ones have.
	mostMarkedSymbols = 60
	// Alphabets are compared on the first calls of a few threads, so that the choice takes a bounded time.
	sampleThreads = 16
	sampleCalls   = 1 << 14
	// stepCost is the disorder, in bits a call, that a further step must remove to be worth reading.
	stepCost = 0.006
)

// method is one way to read a run.
type method struct {
	*alphabet
	insist bool
}

// bestReading finds the program by the method that shows most order.
func (c *calls) bestReading(ctx context.Context, centre int) (*reading, error) {
	sizes := c.sizeClasses()
	alphabets := []*alphabet{c.newAlphabet(func(marks) marks { return marks{} })}
	if !c.namesCalls(alphabets[0]) {
		alphabets = c.markedAlphabets(sizes)
	}
	var only *reading
	if len(alphabets) == 1 {
		r, err := c.read(ctx, method{alphabet: alphabets[0]}, centre)
		if err != nil || r.program.IsRandom {
			return r, err
		}
		if err := r.walk(ctx); err != nil || !structure.HasOrderless(r.parts) {
			return r, err
		}
		only = r
	}
	best, err := c.sample().bestMethod(ctx, alphabets, sizes, centre)
	if err != nil || only != nil && !best.insist {
		return only, err
	}
	return c.read(ctx, best, centre)
}

func (c *calls) bestMethod(ctx context.Context, alphabets []*alphabet, sizes *sizeClasses, centre int) (best method, err error) {
	least := math.Inf(1)
	for _, a := range alphabets {
		for _, m := range []method{{a, false}, {a, true}} {
			r, err := c.read(ctx, m, centre)
			if err == nil {
				err = r.walk(ctx)
			}
			if err != nil {
				return best, err
			}
			if cost := c.descriptionLength(r, sizes); cost < least {
				best, least = m, cost
			}
			if !structure.HasOrderless(r.parts) {
				break
			}
		}
	}
	return best, nil
}

// markedAlphabets tells places apart by tags and communicators, and then also by sizes, by sides, and by both.
func (c *calls) markedAlphabets(sizes *sizeClasses) (alphabets []*alphabet) {
	tags, comms := c.tagClasses(), c.commClasses()
	for _, by := range []struct{ size, side bool }{{}, {size: true}, {side: true}, {size: true, side: true}} {
		a := c.newAlphabet(func(m marks) marks {
			kept := marks{tag: tags.of(m.tag), comm: comms.of(m.comm)}
			if by.size {
				kept.size = sizes[m.size]
			}
			if by.side {
				kept.side = m.side
			}
			return kept
		})
		if len(alphabets) == 0 || refines(a, alphabets[0]) {
			alphabets = append(alphabets, a)
		}
	}
	return alphabets
}

// refines reports whether an alphabet tells more places apart than a coarser one, and not too many.
func refines(fine, coarse *alphabet) bool {
	return len(fine.symbols) > len(coarse.symbols) && len(fine.symbols) <= max(mostMarkedSymbols, len(coarse.symbols)*3/2)
}

// namesCalls reports whether nearly every site stands for one call, and not for a region with many.
func (c *calls) namesCalls(plain *alphabet) bool { return 4*c.sites() >= 3*len(plain.symbols) }

func (c *calls) sites() (sites int) {
	for i, leader := range c.leader {
		if int(leader) == i && c.siteOf(&c.places[i]) != "" {
			sites++
		}
	}
	return sites
}

// sample returns the first calls of threads that are spread over the run.
func (c *calls) sample() *calls {
	sample := &calls{trace: c.trace, placeSet: c.placeSet}
	for _, k := range spread(len(c.threads), sampleThreads) {
		sample.threads = append(sample.threads, c.threads[k].first(sampleCalls))
	}
	return sample
}

// spread returns up to n of the numbers below all, at even distances.
func spread(all, n int) (numbers []int) {
	n = min(n, all)
	for i := range n {
		numbers = append(numbers, i*(all-1)/max(n-1, 1))
	}
	return numbers
}

func (c *calls) read(ctx context.Context, m method, centre int) (*reading, error) {
	r, err := c.spell(ctx, m.alphabet)
	if err != nil {
		return nil, err
	}
	r.separateJobs(c.assignJobs(r, centre))
	r.program, err = structure.Infer(ctx, r.sequences, len(r.symbols)+len(r.copies), m.insist)
	return r, err
}

// descriptionLength is the entropy of a reading's branches and sizes, in bits a call, plus a cost for each step.
func (c *calls) descriptionLength(r *reading, sizes *sizeClasses) float64 {
	type sizedStep struct {
		Step int32
		Size int8
	}
	runs, calls := map[sizedStep]int{}, 0
	for k := range c.threads {
		t, run := &c.threads[k], 0
		r.runs(t, func(_ int, place int32, begins bool) {
			calls++
			if !begins {
				return // the neighbours of one exchange may well get different sizes
			}
			runs[sizedStep{r.program.StepOf(int(r.sequenceOf[k]), run, r.symbolOf[place]), sizes[c.places[place].size]}]++
			run++
		})
	}
	bySize := make([]map[int8]int, len(r.program.Symbols))
	for s, n := range runs {
		if bySize[s.Step] == nil {
			bySize[s.Step] = map[int8]int{}
		}
		bySize[s.Step][s.Size] = n
	}
	bits := structure.Disorder(r.parts)
	for _, counts := range bySize {
		bits += entropy(counts)
	}
	return bits/float64(max(calls, 1)) + stepCost*float64(len(bySize))
}

// entropy returns the bits that it takes to say which size each call has.
func entropy(counts map[int8]int) (bits float64) {
	all := 0
	for _, n := range counts {
		all += n
	}
	for size := range int8(sizeBits) {
		if n := counts[size]; n > 0 {
			bits += float64(n) * math.Log2(float64(all)/float64(n))
		}
	}
	return bits
}
