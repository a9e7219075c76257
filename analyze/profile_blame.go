package analyze

import (
	"context"
	"time"

	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/profile/waits"
	"github.com/tracecomp/tracecomp/internal/run/spool"
)

// blameTotals adds up the blame of a run's calls.
type blameTotals struct {
	run     *waits.Run
	unitOf  []int
	byTally []tallyBlame
	// direct has the waits of each tally's calls for which the work at a unit is chiefly to blame.
	direct map[unitAnd]time.Duration

	// A unit leads the phases in which the work at one of its places has the most blame. Leaders has it by phase, or -1.
	leaders *spool.Column[int32]
	// beside has, by unit, the blame of other places' work in the phases that it leads. BesideOnRank has that of other units.
	beside       []time.Duration
	besideOnRank map[unitAnd]float64

	// These are for the phase at hand: the tallies whose work has blame, and a sum for each place.
	blamed  []int32
	byPlace []float64
}

// unitAnd is the index of a unit, and that of a tally or a rank.
type unitAnd struct{ unit, index int32 }

// tallyBlame is what blame adds to a waits.Tally.
type tallyBlame struct {
	wait           time.Duration
	before, inCall float64
	inPhase        float64 // the part of before that is in the phase at hand
	// These are the calls with the most blame before them, the most work before them, and the most time beyond their waiting.
	mostBlamed, mostWork, slowest worstCall
}

// worstCall is the first of the calls with the largest cost.
type worstCall struct {
	call waits.Call
	cost float64
}

// take is given a thread's calls from last to first.
func (w *worstCall) take(c waits.Call, cost float64) {
	if cost >= w.cost {
		w.call, w.cost = c, cost
	}
}

func (p *profiler) addUpBlame(ctx context.Context) error {
	b := &blameTotals{
		run: p.run, unitOf: p.unitOf, byTally: make([]tallyBlame, len(p.run.Tallies)), direct: map[unitAnd]time.Duration{},
		leaders: spool.NewColumn[int32](graphdata.Of(p.graph).Cache(), p.run.Phases()),
		beside:  make([]time.Duration, len(p.units)), besideOnRank: map[unitAnd]float64{}, byPlace: make([]float64, len(p.run.Places)),
	}
	p.blame = b
	*b.leaders.Edit(p.run.Phases() - 1) = -1 // it may have no calls
	return p.run.Blame(ctx, waits.BlameVisitor{Call: b.addCall, EndPhase: b.endPhase})
}

func (b *blameTotals) addCall(_ int, c waits.Call, x *waits.Record, blame *waits.Blame) {
	t := &b.byTally[x.Tally]
	t.wait += x.Wait
	t.inCall += blame.InCall
	if blame.Before > 0 {
		if t.inPhase == 0 {
			b.blamed = append(b.blamed, x.Tally)
		}
		t.before += blame.Before
		t.inPhase += blame.Before
	}
	t.mostBlamed.take(c, blame.Before)
	t.mostWork.take(c, float64(b.run.Work(c)))
	t.slowest.take(c, float64(x.Exit-x.Entry-x.Wait))
	if place, isWork := blame.Chief.Place(); isWork {
		b.direct[unitAnd{int32(b.unitOf[place]), x.Tally}] += x.Wait
	}
}

func (b *blameTotals) endPhase(phase int) {
	tallies, all := b.run.Tallies, 0.0
	for _, id := range b.blamed {
		b.byPlace[tallies[id].Place] += b.byTally[id].inPhase
		all += b.byTally[id].inPhase
	}
	leader, most := int32(-1), 0.0
	for _, id := range b.blamed {
		place := tallies[id].Place
		if unit := int32(b.unitOf[place]); b.byPlace[place] > most || b.byPlace[place] == most && unit < leader {
			leader, most = unit, b.byPlace[place]
		}
	}
	for _, id := range b.blamed {
		t := &tallies[id]
		if b.unitOf[t.Place] != int(leader) {
			b.besideOnRank[unitAnd{leader, int32(b.run.Threads[t.Thread].Rank)}] += b.byTally[id].inPhase
		}
		b.byPlace[t.Place], b.byTally[id].inPhase = 0, 0
	}
	if leader >= 0 {
		b.beside[leader] += time.Duration(all - most)
	}
	*b.leaders.Edit(phase), b.blamed = leader, b.blamed[:0]
	if phase%spool.PageLength == 0 {
		b.leaders.Trim()
	}
}

// talliesAt yields the indexes of a group's tallies, each after that of its rank.
func (p *profiler) talliesAt(g *group) func(yield func(rank int, id int32) bool) {
	places := p.placesOf(g)
	return func(yield func(int, int32) bool) {
		for rank := range p.trace.Ranks() {
			for _, id := range p.run.TalliesOf(rank) {
				if places[p.run.Tallies[id].Place] && !yield(rank, id) {
					return
				}
			}
		}
	}
}

// worstAt returns the worst call by one measure, at the site that leads a group.
func (p *profiler) worstAt(g *group, measure func(*tallyBlame) worstCall) waits.Call {
	worst := worstCall{cost: -1}
	for _, id := range p.talliesAt(&group{sites: g.sites[:1]}) {
		if own := measure(&p.blame.byTally[id]); own.cost > worst.cost || own.cost == worst.cost && own.call < worst.call {
			worst = own
		}
	}
	return worst.call
}
