package outline

import (
	"context"

	"github.com/tracecomp/tracecomp/internal/structure"
)

// The number of steps that an outline may always have, with sites and without.
const (
	stepsWithSites    = 40
	stepsWithoutSites = 60
)

// bestReading finds the program in each alphabet that is worth trying.
func (c *calls) bestReading(ctx context.Context, centre int) (*reading, error) {
	plain := newAlphabet(c.places, func(marks) marks { return marks{} })
	if namesCalls(plain.symbols) {
		return c.read(ctx, plain, max(stepsWithSites, len(plain.symbols)*3/2), centre)
	}
	tags, comms := c.tagClasses(), c.commClasses()
	tagged := newAlphabet(c.places, func(m marks) marks { return marks{tag: tags.of(m.tag), comm: comms.of(m.comm)} })
	return c.read(ctx, tagged, max(stepsWithoutSites, 3*len(tagged.symbols)), centre)
}

// namesCalls reports whether nearly every site stands for one call, and not for a region with many.
func namesCalls(places []place) bool {
	sites := make(map[string]struct{}, len(places))
	for _, p := range places {
		if p.site != "" {
			sites[p.site] = struct{}{}
		}
	}
	return 4*len(sites) >= 3*len(places)
}

func (c *calls) read(ctx context.Context, a *alphabet, limit, centre int) (*reading, error) {
	r, err := c.spell(ctx, a)
	if err != nil {
		return nil, err
	}
	c.assignJobs(r, centre)
	r.program, err = structure.Infer(ctx, r.sequences, len(a.symbols), limit)
	if err != nil {
		return nil, err
	}
	r.parts, err = r.program.Walk(ctx, c.traits(r))
	return r, err
}
