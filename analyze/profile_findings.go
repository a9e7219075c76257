package analyze

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/profile/waits"
)

// Finding is something that makes the run longer. It is at one site, or is uneven work of which that site has the largest part.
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
	// UnevenWork is work that takes longer on some ranks. The replay cuts it to the median or the mean, whichever is less.
	UnevenWork FindingKind = "uneven_work"
	// ExclusiveWork is work that a few ranks do while the others wait. Its replay is that of UnevenWork.
	ExclusiveWork FindingKind = "exclusive_work"
	// SlowCalls take long even once all that they need has begun. In the replay they only wait.
	SlowCalls FindingKind = "slow_calls"
)

// Each suspect costs a replay, so only the likeliest are tried.
const (
	workSuspects = 4
	callSuspects = 3
	// A gain below this part of the wall time is not worth a finding.
	leastGain = 0.01
)

// suspect is a site, whose work or whose calls may be worth a finding.
type suspect struct {
	site   int
	isWork bool
}

// find replays the run without each suspect.
func (p *profiler) find(ctx context.Context) error {
	p.culprits = p.run.Culprits(p.blame)
	suspects := p.listSuspects()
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
	for _, f := range findings {
		if p.isWorthwhile(f.Gain) {
			p.Findings = append(p.Findings, f)
		}
	}
	return err
}

func (p *profiler) listSuspects() (suspects []suspect) {
	// A site also answers for the other work of the phases in which it has the most blame.
	beside := make([]time.Duration, len(p.Sites))
	for _, c := range p.culprits {
		if c.Place >= 0 {
			beside[p.siteOf[c.Place]] += time.Duration(c.Rest)
		}
	}
	// Ranks that end early wait in no call, so the work that outlasts them has no blame.
	idle := p.idleAtTheEnd()
	cost := func(site int) time.Duration {
		return p.Sites[site].workBlame + beside[site] + min(idle, p.Sites[site].workCritical)
	}
	// No change gains more than it takes off the critical path, or than the waiting that it saves.
	for _, site := range p.leadingSites(workSuspects, cost) {
		if p.isWorthwhile(p.Sites[site].workCritical + beside[site]) {
			suspects = append(suspects, suspect{site, true})
		}
	}
	inCalls := func(site int) time.Duration { return p.Sites[site].Critical - p.Sites[site].workCritical }
	for _, site := range p.leadingSites(callSuspects, inCalls) {
		if p.isWorthwhile(inCalls(site)) {
			suspects = append(suspects, suspect{site, false})
		}
	}
	return suspects
}

// idleAtTheEnd returns how long before the last rank the first one ends.
func (p *profiler) idleAtTheEnd() (idle time.Duration) {
	_, last := p.run.Span()
	for rank, r := range p.trace.Ranks() {
		if _, end := p.run.RankSpan(rank); r.Len() > 0 && !p.trace.Partial() {
			idle = max(idle, last-end)
		}
	}
	return idle
}

func (p *profiler) isWorthwhile(gain time.Duration) bool {
	return gain > 0 && gain.Seconds() >= leastGain*p.Wall.Seconds()
}

// leadingSites returns up to n sites with the largest cost.
func (p *profiler) leadingSites(n int, costOf func(site int) time.Duration) (sites []int) {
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

func (p *profiler) gainOf(wall time.Duration) time.Duration { return max(0, p.Wall-wall) }

func (p *profiler) tryCalls(ctx context.Context, shifts *waits.Shifts, site int) (f Finding, err error) {
	s := &p.Sites[site]
	slow := s.leadingRanks(func(c *Costs) time.Duration { return c.Time - c.Wait })
	f = Finding{Kind: SlowCalls, Site: s.Site, Function: s.Function, Ranks: slow.String(), Blame: s.Blame - s.workBlame}
	places := p.placesAt(site)
	wall, err := p.replay.WallWithFreeCalls(ctx, shifts, places)
	f.Gain = p.gainOf(wall)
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
