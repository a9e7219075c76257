package analyze

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/tracecomp/tracecomp/internal/pool"
	"github.com/tracecomp/tracecomp/internal/waits"
	"github.com/tracecomp/tracecomp/trace"
)

// Finding is something at one site that makes the run longer.
type Finding struct {
	Kind FindingKind `json:"kind"`
	// Text says it all in sentences.
	Text     string `json:"text"`
	Site     string `json:"site"`
	Function string `json:"function"`
	// Ranks are those that mainly cause it, such as "3,7".
	Ranks string `json:"ranks"`
	// Blame is the waiting that it causes on all ranks.
	Blame time.Duration `json:"blame_ns"`
	// Gain is how much shorter a replay is without it. Gains do not add up, as one delay can hide another.
	Gain time.Duration `json:"gain_ns"`
	// BalancedGain is the gain if the work is not dropped, but spread evenly over the ranks. It is zero for SlowCalls.
	BalancedGain time.Duration `json:"balanced_gain_ns"`
	// Example is the worst case of it.
	Example Moment `json:"example"`
}

// Moment is a stretch of one rank's time, on the corrected clock.
type Moment struct {
	Rank  int           `json:"rank"`
	Start time.Duration `json:"start_ns"`
	End   time.Duration `json:"end_ns"`
}

// FindingKind says what a Finding is about, and so what its replay leaves out.
type FindingKind string

// The kinds of finding.
const (
	// UnevenWork is work that takes longer on some ranks. The replay cuts it to the median rank's in each pass.
	UnevenWork FindingKind = "uneven_work"
	// ExclusiveWork is work that a few ranks do while others wait. The replay leaves it out.
	ExclusiveWork FindingKind = "exclusive_work"
	// SlowCalls take long even once all that they need has begun. In the replay they only wait.
	SlowCalls FindingKind = "slow_calls"
)

// Each suspect costs a replay, so only the likeliest are tried.
const (
	workSuspects = 4
	callSuspects = 3
	// A gain below this part of the wall time is not worth a finding, unless there is no other.
	leastGain = 0.01
)

// suspect is a site, whose work or whose calls may be worth a finding.
type suspect struct {
	site   int
	isWork bool
}

// find replays the run without each suspect.
func (p *profiler) find(ctx context.Context) error {
	var suspects []suspect
	for _, site := range p.leadingSites(workSuspects, func(c *Costs) time.Duration { return c.workBlame }) {
		// No change gains more than it takes off the critical path.
		if len(suspects) == 0 || p.isWorthwhile(p.Sites[site].workCritical) {
			suspects = append(suspects, suspect{site, true})
		}
	}
	for _, site := range p.leadingSites(callSuspects, func(c *Costs) time.Duration { return c.Critical - c.workCritical }) {
		if s := &p.Sites[site]; len(suspects) == 0 || p.isWorthwhile(s.Critical-s.workCritical) {
			suspects = append(suspects, suspect{site, false})
		}
	}
	findings := make([]Finding, len(suspects))
	err := pool.EachWith(ctx, len(suspects), func(shifts *waits.Shifts, i int) (err error) {
		if suspects[i].isWork {
			findings[i], err = p.tryWork(ctx, shifts, suspects[i].site)
		} else {
			findings[i], err = p.tryCalls(ctx, shifts, suspects[i].site)
		}
		return err
	})
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Compare(b.Gain, a.Gain) })
	p.Findings = []Finding{}
	for i, f := range findings {
		if f.Gain > 0 && (i == 0 || p.isWorthwhile(f.Gain)) {
			p.Findings = append(p.Findings, f)
		}
	}
	return err
}

func (p *profiler) isWorthwhile(gain time.Duration) bool {
	return gain.Seconds() >= leastGain*p.Wall.Seconds()
}

// leadingSites returns up to n sites with the largest cost.
func (p *profiler) leadingSites(n int, cost func(*Costs) time.Duration) (sites []int) {
	costOf := func(site int) time.Duration { return cost(&p.Sites[site].Costs) }
	for site := range p.Sites {
		if costOf(site) > 0 {
			sites = append(sites, site)
		}
	}
	slices.SortStableFunc(sites, func(a, b int) int { return cmp.Compare(costOf(b), costOf(a)) })
	return sites[:min(n, len(sites))]
}

// placesAt marks the places of a site. It has two if polls there both fail and succeed.
func (p *profiler) placesAt(site int) []bool {
	marks := make([]bool, len(p.siteOf))
	for place, own := range p.siteOf {
		marks[place] = own == site
	}
	return marks
}

func (p *profiler) gainOf(ctx context.Context, shifts *waits.Shifts, change waits.Change) (time.Duration, error) {
	wall, err := p.replay.Wall(ctx, shifts, change)
	return max(0, p.Wall-wall), err
}

func (p *profiler) tryWork(ctx context.Context, shifts *waits.Shifts, site int) (f Finding, err error) {
	s, places := &p.Sites[site], p.placesAt(site)
	imbalance := p.run.ImbalanceAt(places)
	late := s.leadingRanks(func(c *Costs) time.Duration { return c.workBlame })
	f = Finding{Kind: UnevenWork, Site: s.Site, Function: s.Function, Ranks: late.String(), Blame: s.workBlame}
	if imbalance.Exclusive {
		f.Kind = ExclusiveWork
	}
	f.Gain, err = p.gainOf(ctx, shifts, imbalance.Removed)
	if err != nil || f.Gain == 0 {
		return f, err
	}
	f.BalancedGain, err = p.gainOf(ctx, shifts, imbalance.Spread)
	worst := p.worstCall(places, func(c waits.Call) float64 { return p.blame.Before[c] })
	entry, _ := p.run.Times(worst)
	f.Example = Moment{p.rankNumber(worst), entry - p.run.Work(worst), entry}
	f.Text = p.describeWork(&f, late, p.victimsOf(places))
	return f, err
}

func (p *profiler) tryCalls(ctx context.Context, shifts *waits.Shifts, site int) (f Finding, err error) {
	s := &p.Sites[site]
	slow := s.leadingRanks(func(c *Costs) time.Duration { return c.Time - c.Wait })
	f = Finding{Kind: SlowCalls, Site: s.Site, Function: s.Function, Ranks: slow.String(), Blame: s.Blame - s.workBlame}
	places := p.placesAt(site)
	f.Gain, err = p.gainOf(ctx, shifts, waits.Change{Free: places})
	f.Text = p.describeCalls(&f, s)
	worst := p.worstCall(places, func(c waits.Call) float64 {
		entry, exit := p.run.Times(c)
		return float64(exit - entry - p.run.Waited(c))
	})
	f.Example.Rank = p.rankNumber(worst)
	f.Example.Start, f.Example.End = p.run.Times(worst)
	return f, err
}

func (p *profiler) rankNumber(c waits.Call) int { return p.trace.Ranks()[p.run.RankOf(c)].Number() }

func (p *profiler) worstCall(places []bool, cost func(waits.Call) float64) (worst waits.Call) {
	most := -1.0
	for c := range waits.Call(p.run.Calls()) {
		if places[p.run.PlaceOf(c)] && cost(c) > most {
			worst, most = c, cost(c)
		}
	}
	return worst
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
