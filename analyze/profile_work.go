package analyze

import (
	"slices"
	"time"

	"github.com/tracecomp/tracecomp/internal/profile/waits"
	"github.com/tracecomp/tracecomp/trace"
)

// unevenWork is the imbalance of the work at a group of sites.
type unevenWork struct {
	*waits.Imbalance
	group *group
	// byPhase means that it takes in all work of the phases that the group leads.
	byPhase bool
	// late are the ranks that mainly cause it, and blame is the waiting that it causes.
	late  trace.RankSet
	blame time.Duration
	// isLast means that it is the end of the run that waits for it, and no call.
	isLast bool
	cause  cause
}

// chooseWay compares the work pass by pass, unless spreading whole phases gains clearly more.
func (p *profiler) chooseWay(g *group, byPass, byPhase *waits.Imbalance) unevenWork {
	if byPhase != nil && p.isWorthwhile(min(p.gainOf(byPhase.Spread), p.mostBalancedGain())-p.gainOf(byPass.Spread)) {
		return unevenWork{Imbalance: byPhase, group: g, byPhase: true}
	}
	return unevenWork{Imbalance: byPass, group: g}
}

func (p *profiler) workFinding(work *unevenWork) Finding {
	gain := p.gainOf(work.Dropped)
	p.findLate(work, gain)
	f := newFinding(UnevenWork, work.group)
	f.Ranks, f.Blame, f.InSetup = work.late.String(), work.blame, p.isInSetup(work.group, workBeforeCalls)
	f.Gain, f.BalancedGain = gain, min(p.gainOf(work.Spread), p.mostBalancedGain())
	if work.Exclusive && 2*work.late.Len() <= len(p.PerRank) {
		f.Kind = ExclusiveWork
	}
	worst := p.worstAt(work.group, func(t *tallyBlame) worstCall {
		if work.isLast {
			return t.mostWork
		}
		return t.mostBlamed
	})
	f.Example = p.momentOf(worst, true)
	work.cause = p.findCause(work.late, work.group.sites, work.byPhase, gain)
	f.Code, f.Text = work.cause.code, p.describeWork(&f, work, &work.group.Site, p.victimsOf(work.group))
	return f
}

// mostBalancedGain is what the load balance and the serialisation lose. A replay that gains more has hidden messages behind the moved work.
func (p *profiler) mostBalancedGain() time.Duration {
	return time.Duration(float64(p.Wall) * (1 - p.Efficiency.LoadBalance*p.Efficiency.Serialisation))
}

// findLate goes by blame, unless there is too little of that to explain the gain.
func (p *profiler) findLate(work *unevenWork, gain time.Duration) {
	blames := make([]float64, len(p.trace.Ranks()))
	for rank, id := range p.talliesAt(work.group) {
		blames[rank] += p.blame.byTally[id].before
	}
	for rank := range blames {
		if work.byPhase {
			blames[rank] += p.blame.besideOnRank[unitAnd{int32(work.group.units[0]), int32(rank)}]
		}
		work.blame += time.Duration(blames[rank])
	}
	work.isLast = work.blame < gain/4 && p.idleAtTheEnd() >= gain/2
	byRank := map[int]time.Duration{}
	for i, r := range p.trace.Ranks() {
		byRank[r.Number()] = time.Duration(blames[i])
		if work.isLast {
			byRank[r.Number()] = work.Excess[i]
		}
	}
	work.late = leadingRanks(byRank)
}

// victims is who waits directly for some work, and the function in which they wait most.
type victims struct {
	ranks    trace.RankSet
	function string
	wait     time.Duration
}

func (p *profiler) victimsOf(g *group) (v victims) {
	byRank, byFunction := map[int]time.Duration{}, map[string]time.Duration{}
	byPlace := make([]time.Duration, len(p.run.Places))
	for key, wait := range p.blame.direct {
		if t := &p.run.Tallies[key.index]; slices.Contains(g.units, int(key.unit)) {
			byRank[p.trace.Ranks()[p.run.Threads[t.Thread].Rank].Number()] += wait
			byPlace[t.Place] += wait
			v.wait += wait
		}
	}
	for place, wait := range byPlace {
		name := p.run.Places[place].Function.Name
		byFunction[name] += wait
		if byFunction[name] > byFunction[v.function] {
			v.function = name
		}
	}
	v.ranks = leadingRanks(byRank)
	return v
}
