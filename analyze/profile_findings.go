package analyze

import (
	"cmp"
	"context"
	"slices"
	"time"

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

// Each suspect slows the replay, so only the likeliest are tried.
const (
	workSuspects = 4
	callSuspects = 3
	// A gain below this part of the wall time is not worth a finding.
	leastGain = 0.01
)

// find replays the run on an ideal network, and without each suspect.
func (p *profiler) find(ctx context.Context) error {
	work, calls := p.listSuspects()
	trials := waits.Trials{
		FreeCalls: [][]bool{slices.Repeat([]bool{true}, len(p.siteOf))},
		LeaderOf:  func(phase int) int { return slices.Index(work, int(*p.blame.leaders.At(phase))) },
	}
	for _, site := range calls {
		trials.FreeCalls = append(trials.FreeCalls, p.placesAt(site))
	}
	for _, site := range work {
		trials.Suspects = append(trials.Suspects, p.placesAt(site))
	}
	outcome, err := p.run.Replay(ctx, trials)
	if err != nil {
		return err
	}
	p.Efficiency, p.Findings = efficiencyOf(p.PerRank, p.Wall, outcome.WithFreeCalls[0]), []Finding{}
	for i, site := range work {
		if uneven := p.chooseWay(site, outcome.ByPass[i], outcome.ByPhase[i]); p.isWorthwhile(p.gainOf(uneven.Dropped)) {
			p.Findings = append(p.Findings, p.workFinding(&uneven))
		}
	}
	for i, site := range calls {
		if gain := p.gainOf(outcome.WithFreeCalls[1+i]); p.isWorthwhile(gain) {
			p.Findings = append(p.Findings, p.callsFinding(site, gain))
		}
	}
	slices.SortStableFunc(p.Findings, func(a, b Finding) int { return cmp.Compare(b.Gain, a.Gain) })
	return nil
}

// listSuspects returns the sites whose work may be worth a finding, and those whose calls may.
func (p *profiler) listSuspects() (work, calls []int) {
	// A site also answers for the other work of the phases that it leads.
	// Ranks that end early wait in no call, so the work that outlasts them has no blame.
	beside, idle := p.blame.beside, p.idleAtTheEnd()
	work = p.leadingSites(workSuspects, func(site int) time.Duration {
		return p.Sites[site].workBlame + beside[site] + min(idle, p.Sites[site].workCritical)
	})
	inCalls := func(site int) time.Duration { return p.Sites[site].Critical - p.Sites[site].workCritical }
	calls = p.leadingSites(callSuspects, inCalls)
	// No change gains more than it takes off the critical path, or than the waiting that it saves.
	work = slices.DeleteFunc(work, func(site int) bool { return !p.isWorthwhile(p.Sites[site].workCritical + beside[site]) })
	return work, slices.DeleteFunc(calls, func(site int) bool { return !p.isWorthwhile(inCalls(site)) })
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

func (p *profiler) callsFinding(site int, gain time.Duration) Finding {
	s := &p.Sites[site]
	slow := s.leadingRanks(func(c *Costs) time.Duration { return c.Time - c.Wait })
	f := Finding{Kind: SlowCalls, Site: s.Site, Function: s.Function, Ranks: slow.String(), Blame: s.Blame - s.workBlame, Gain: gain}
	worst, rank := p.worstAt(site, func(t *tallyBlame) worstCall { return t.slowest })
	f.Example = Moment{rank, p.run.At(worst).Entry, p.run.At(worst).Exit}
	f.Text = p.describeCalls(&f, s)
	return f
}
