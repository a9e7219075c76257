package waits

import (
	"context"
	"sync"
	"time"

	"github.com/tracecomp/tracecomp/internal/engine"
	"github.com/tracecomp/tracecomp/internal/graph/causal"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
)

// Timing is what comes of comparing the clocks of a run's ranks.
type Timing struct {
	Clocks Clocks
	// LateSenders has each rank's waits of that kind, on the corrected clocks.
	LateSenders []time.Duration

	clock clock
	// eagerLimit is the size of the largest send that ended before its receive was posted, or negative.
	eagerLimit int64
}

// Survey gives the Timing of a run that has clocks. If those agree and no calls overlap, it reads the run once. It fails only if ctx ends.
func Survey(ctx context.Context, g *graphdata.Graph) (*Timing, error) {
	k, err := newClock(ctx, g.Trace())
	if err != nil {
		return nil, err
	}
	first, err := examine(ctx, g, k, causal.Must)
	if err == nil && first.sum().Untidy {
		k, err = k.findShifts(ctx, g)
	}
	if err != nil {
		return nil, err
	}
	return settleClocks(ctx, g, k, causal.Must, first)
}

// evidence is what the times of some calls say, with the clocks set one way.
type evidence struct {
	// Backward counts the certain needs whose entry is after the return, and Seconds adds up by how much.
	Backward int
	Seconds  float64
	// EagerBelow is one more than the size of the largest send that ended before its receive was posted.
	EagerBelow  uint64
	LateSenders time.Duration
	// Untidy means that tidying moves the entry of a call that others may need, and the clock has no shifts.
	Untidy bool

	reader callReader
}

// examination has the evidence of each rank.
type examination struct {
	Ranks engine.ByRank[evidence]
	call  call
}

// examineArgs are those of newFinder. The ranges of ranks on one process share the finder.
type examineArgs struct {
	Clock clock
	Sends causal.Level
	// NeedsTidy means that the evidence is of no use once some call is untidy.
	NeedsTidy bool
	finder    *finder
}

var (
	examinePass = engine.NewPass("timing", (*examination).visit, func(all, later *examination) { all.Ranks.Merge(&later.Ranks) })
	// sharing guards the finder of any examineArgs.
	sharing sync.Mutex
)

func examine(ctx context.Context, g *graphdata.Graph, k clock, sends causal.Level) (examination, error) {
	return examinePass.Run(ctx, g, examineArgs{Clock: k, Sends: sends, NeedsTidy: k.Shifts == nil})
}

func (x *examination) visit(args *examineArgs, p engine.Piece) {
	sharing.Lock()
	if args.finder == nil {
		args.finder = newFinder(p.Graph, &args.Clock, args.Sends)
	}
	sharing.Unlock()
	if args.NeedsTidy && args.finder.untidy.Load() {
		return
	}
	own := x.Ranks.Of(p.Rank)
	own.reader.read(&args.Clock, p, &x.call, func() { own.add(args.finder, &x.call) })
}

func (e *evidence) add(f *finder, c *call) {
	if c.isShifted() && f.Shifts == nil && c.isActive() && isMPI(c.function) {
		e.Untidy = true
		f.untidy.Store(true)
	}
	// A send can tell something new only if it is larger than those that are known to be eager.
	f.findNeeds(c, e.EagerBelow)
	hasLateSender := false
	for i := range c.needs {
		n := &c.needs[i]
		switch late := n.last.entry - c.exit; {
		case n.certain && late > 0 && n.last.Rank != c.rank:
			e.Backward++
			e.Seconds += late.Seconds()
		case !n.certain && late >= 0 && n.kind == LateReceiver:
			e.EagerBelow = max(e.EagerBelow, uint64(c.sentBytes(n))+1)
		}
		hasLateSender = hasLateSender || n.kind == LateSender && n.last.entry > c.entry
	}
	if !hasLateSender {
		return
	}
	f.settleNeeds(c, -1) // beside a late sender, no receiver counts
	if cause := c.chooseCause(); cause != nil && cause.kind == LateSender {
		e.LateSenders += min(cause.last.entry, c.exit) - c.entry
	}
}

// sum returns the evidence of all ranks.
func (x *examination) sum() (all evidence) {
	for _, e := range x.Ranks.All {
		all.Backward += e.Backward
		all.Seconds += e.Seconds
		all.EagerBelow = max(all.EagerBelow, e.EagerBelow)
		all.Untidy = all.Untidy || e.Untidy
	}
	return all
}

// findShifts returns the clock with its shifts.
func (k *clock) findShifts(ctx context.Context, g *graphdata.Graph) (clock, error) {
	shifted, readers := k.withShifts(g), make([]callReader, len(k.Ranks))
	return shifted, engine.Walk(ctx, g, func(c *call, p engine.Piece) {
		readers[p.Rank].read(k, p, c, func() {
			if c.isShifted() {
				shifted.noteShifts(c)
			}
		})
	}, shifted.Shifts)
}
