package analyze

import (
	"context"
	"slices"
	"time"

	"github.com/tracecomp/tracecomp/internal/profile/waits"
	"github.com/tracecomp/tracecomp/trace"
)

// unevenWork is an imbalance, with what the ranks would gain by sharing it.
type unevenWork struct {
	waits.Imbalance
	suspect      waits.Suspect
	balancedGain time.Duration
	// late are the ranks that mainly cause it, and blame is the waiting that it causes.
	late  trace.RankSet
	blame time.Duration
	// isLast means that it is the end of the run that waits for it, and no call.
	isLast bool
}

func (p *profiler) tryWork(ctx context.Context, shifts *waits.Shifts, site int) (f Finding, err error) {
	s, places := &p.Sites[site], p.placesAt(site)
	work, err := p.findBalance(ctx, shifts, places)
	if err != nil {
		return f, err
	}
	dropped, err := p.replay.Balance(ctx, shifts, work.suspect, waits.Drop)
	if err != nil {
		return f, err
	}
	gain := p.gainOf(dropped.Wall)
	p.findLate(&work, gain)
	f = Finding{
		Kind: UnevenWork, Site: s.Site, Function: s.Function, Ranks: work.late.String(), Blame: work.blame,
		Gain: gain, BalancedGain: min(work.balancedGain, p.mostBalancedGain()),
	}
	if work.Exclusive && 2*work.late.Len() <= len(p.PerRank) {
		f.Kind = ExclusiveWork
	}
	worst := p.worstCall(places, func(c waits.Call) float64 {
		if work.isLast {
			return float64(p.run.Work(c))
		}
		return p.blame.Before[c]
	})
	entry, _ := p.run.Times(worst)
	f.Example = Moment{p.rankNumber(worst), entry - p.run.Work(worst), entry}
	f.Text = p.describeWork(&f, &work, s, p.victimsOf(places))
	return f, nil
}

// findBalance spreads the work before some places. If that gains clearly more, it spreads all work of the phases in which those have most blame.
func (p *profiler) findBalance(ctx context.Context, shifts *waits.Shifts, places []bool) (unevenWork, error) {
	spread := func(whole func(phase int) bool) (work unevenWork, err error) {
		work.suspect = waits.Suspect{Places: places, IsWhole: whole}
		work.Imbalance, err = p.replay.Balance(ctx, shifts, work.suspect, waits.Spread)
		work.balancedGain = p.gainOf(work.Wall)
		return work, err
	}
	isOwn := func(c waits.Culprit) bool { return c.Place >= 0 && places[c.Place] }
	narrow, err := spread(func(int) bool { return false })
	if err != nil || !slices.ContainsFunc(p.culprits, isOwn) || !p.isWorthwhile(p.mostBalancedGain()-narrow.balancedGain) {
		return narrow, err
	}
	wide, err := spread(func(phase int) bool { return isOwn(p.culprits[phase]) })
	if p.isWorthwhile(wide.balancedGain - narrow.balancedGain) {
		return wide, err
	}
	return narrow, err
}

// mostBalancedGain is what the load balance and the serialisation lose. A replay that gains more has hidden messages behind the moved work.
func (p *profiler) mostBalancedGain() time.Duration {
	return time.Duration(float64(p.Wall) * (1 - p.Efficiency.LoadBalance*p.Efficiency.Serialisation))
}

// findLate goes by blame, unless there is too little of that to explain the gain.
func (p *profiler) findLate(work *unevenWork, gain time.Duration) {
	for _, blame := range work.Blame {
		work.blame += time.Duration(blame)
	}
	work.isLast = work.blame < gain/4 && p.idleAtTheEnd() >= gain/2
	byRank := map[int]time.Duration{}
	for i, r := range p.trace.Ranks() {
		byRank[r.Number()] = time.Duration(work.Blame[i])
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

func (p *profiler) victimsOf(places []bool) (v victims) {
	byRank, byFunction := map[int]time.Duration{}, map[string]time.Duration{}
	byPlace := make([]time.Duration, len(places))
	for _, thread := range p.run.Threads {
		var sum time.Duration
		for c := thread.First; c < thread.End; c++ {
			if place, isWork := p.blame.Chief[c].Place(); isWork && places[place] {
				sum += p.run.Waited(c)
				byPlace[p.run.PlaceOf(c)] += p.run.Waited(c)
			}
		}
		byRank[p.trace.Ranks()[thread.Rank].Number()] += sum
		v.wait += sum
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
