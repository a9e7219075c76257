package waits

import (
	"context"
	"slices"
	"time"

	"github.com/tracecomp/tracecomp/internal/run/spool"
)

// Trials says in which ways to replay a run.
type Trials struct {
	// FreeCalls has, for each of some trials, a mark for the places whose calls take no time beyond their waiting.
	FreeCalls [][]bool
	// Spare, unless it is nil, adds a trial for each reason, without the calls that are spare for it.
	Spare *SpareCalls
	// Suspects has the same for each piece of work that may be uneven: it marks the places at which that ends. There may be up to 16.
	Suspects [][]bool
	// LeaderOf returns the index of the suspect that has the most blame in a phase, or a negative number.
	LeaderOf func(phase int) int
}

// Outcome is what the trials show.
type Outcome struct {
	// WithFreeCalls has the wall time of each of those.
	WithFreeCalls []time.Duration
	// WithoutSpare has it for each reason.
	WithoutSpare []time.Duration
	// ByPass has each suspect's, compared pass by pass. ByPhase differs in that the phases which it leads are compared by all their work.
	// That is nil for a suspect that leads none.
	ByPass, ByPhase []*Imbalance
}

// Replay makes all trials in one sweep. It fails only if ctx ends.
func (r *Run) Replay(ctx context.Context, trials Trials) (Outcome, error) {
	b, err := r.balance(ctx, trials)
	if err != nil {
		return Outcome{}, err
	}
	defer b.free()
	p := &replay{sweep: r.newSweep(), width: 1 + len(trials.FreeCalls), leaderOf: trials.LeaderOf}
	if p.spares, p.firstSpare = trials.Spare, p.width; p.spares != nil {
		p.width += int(Spares)
	}
	byPlace := make([][]int, len(r.Places))
	for i, places := range trials.FreeCalls {
		for place, isFree := range places {
			if isFree {
				byPlace[place] = append(byPlace[place], 1+i)
			}
		}
	}
	for _, t := range r.Tallies {
		p.freeIn = append(p.freeIn, byPlace[t.Place])
	}
	var out Outcome
	var imbalances []*Imbalance // by remedy
	try := func(s *suspect, sums *unevenness, wholePhases *spool.Column[change]) *Imbalance {
		p.remedies = append(p.remedies, remedy{p.width, s.changes.Column, wholePhases, s.index})
		p.width += 2
		imbalances = append(imbalances, sums.imbalance())
		return imbalances[len(imbalances)-1]
	}
	out.ByPhase = make([]*Imbalance, len(b.suspects))
	for i, s := range b.suspects {
		out.ByPass = append(out.ByPass, try(s, &s.byPass, nil))
		if s.leads {
			out.ByPhase[i] = try(s, &s.byPhase, b.wholePhases.Column)
		}
	}
	walls, err := p.play(ctx)
	if err != nil {
		return Outcome{}, err
	}
	for i, r := range p.remedies {
		imbalances[i].Spread, imbalances[i].Dropped = walls[r.trial], walls[r.trial+1]
	}
	out.WithFreeCalls = slices.Clone(walls[1:][:len(trials.FreeCalls)])
	if p.spares != nil {
		out.WithoutSpare = slices.Clone(walls[p.firstSpare:][:Spares])
	}
	return out, nil
}
