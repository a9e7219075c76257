// Package skip finds where a run first went wrong, if its collectives do not match.
//
// MPI matches collectives by their order alone. A rank that skips one meets the wrong calls from then on,
// and the run may go on for long. Only the sites show that.
package skip

import (
	"context"
	"fmt"
	"slices"

	"github.com/tracecomp/tracecomp/internal/check/diagnose"
	"github.com/tracecomp/tracecomp/trace"
)

// Skipped is the cause of the problem that Find returns.
var Skipped = diagnose.Cause{Kind: diagnose.CollectiveMismatch, Name: "a member skips a collective"}

// place is what two ranks have in common if they make the same collective call of the program.
type place struct {
	function *trace.Function
	site     string
	root     int
}

// call is a rank's part in a collective.
type call struct {
	place    int32
	comm     int32
	position int
}

// comparison is the collectives that two ranks must make together.
type comparison struct {
	run    *trace.Trace
	ranks  [2]*trace.Rank
	calls  [2][]call
	places []place
	index  map[place]int32
	// positions has the indexes of each side's calls, by place.
	positions [2][][]int
}

// Find compares the collectives of two ranks that are at odds, and reports the first that one of them skipped.
// It fails only if ctx ends.
func Find(ctx context.Context, run *trace.Trace, a, b int) (diagnose.Problem, bool, error) {
	c := &comparison{run: run, ranks: [2]*trace.Rank{run.Rank(a), run.Rank(b)}, index: map[place]int32{}}
	if !run.HasSites() || a == b || slices.ContainsFunc(c.ranks[:], func(r *trace.Rank) bool { return r == nil || r.Offset() > 0 }) {
		return diagnose.Problem{}, false, nil
	}
	for side := range c.ranks {
		if err := c.read(ctx, side); err != nil {
			return diagnose.Problem{}, false, err
		}
	}
	at, skipper, found := c.findSkip()
	if !found {
		return diagnose.Problem{}, false, nil
	}
	return c.describe(at, skipper), true, nil
}

func (c *comparison) read(ctx context.Context, side int) error {
	isShared := map[int]bool{0: true}
	r := c.ranks[side]
	for i := range r.Len() {
		f, comm := r.Function(i), r.Comm(i)
		if r.Kind(i) != trace.Collective && !f.Joint {
			continue
		}
		if _, known := isShared[comm]; !known {
			members := slices.Concat(c.run.Comms()[comm].Members, c.run.Comms()[comm].Remote)
			isShared[comm] = slices.Contains(members, c.ranks[0].Number()) && slices.Contains(members, c.ranks[1].Number())
		}
		if isShared[comm] {
			c.calls[side] = append(c.calls[side], call{c.numberOf(place{f, r.Site(i), r.Peer(i)}), int32(comm), r.Position(i)})
		}
	}
	return ctx.Err()
}

func (c *comparison) numberOf(p place) int32 {
	number, known := c.index[p]
	if !known {
		number = int32(len(c.places))
		c.index[p], c.places = number, append(c.places, p)
	}
	return number
}

func (c *comparison) describe(at, skipper int) diagnose.Problem {
	rank, other := c.ranks[skipper].Number(), c.ranks[1-skipper].Number()
	own, skipped := c.calls[skipper][at], c.calls[1-skipper][at]
	message := fmt.Sprintf("rank %d skipped the %s that rank %d called, and went on to %s", rank, c.name(skipped), other, c.name(own))
	if later := min(len(c.calls[0]), len(c.calls[1])) - at - 1; later > 0 && own.comm == skipped.comm {
		message += "; from there on, its collectives met the wrong ones"
	}
	return diagnose.Problem{
		Cause: Skipped, Rank: rank, Event: own.position, Count: 1, Ranks: trace.RankRange(rank, rank),
		Site: c.places[own.place].site, Message: message, NamesSite: true,
	}
}

func (c *comparison) name(own call) string {
	p := c.places[own.place]
	if p.site == "" {
		return p.function.Name
	}
	return p.function.Name + " (" + diagnose.SiteText(c.run, p.site) + ")"
}
