package analyze

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/tracecomp/tracecomp/internal/profile/waits"
	"github.com/tracecomp/tracecomp/trace"
)

// Finding is something that makes the run longer. It is at one site, or at several of which that one has the largest part.
type Finding struct {
	Kind FindingKind `json:"kind"`
	// Text says it all in sentences.
	Text     string `json:"text"`
	Site     string `json:"site"`
	Function string `json:"function"`
	// Sites counts them, and Source is the innermost place or function of the program that holds them all.
	Sites int `json:"sites"`
	trace.Source
	// Passes are those of a SlowStretch or a GrowingImbalance, such as "121-140".
	Passes string `json:"passes,omitempty"`
	// Pass is the passes that show it best, as the flag --pass takes them. It is empty if the worst case lies outside the main loop.
	Pass string `json:"pass,omitempty"`
	// InSetup means that it lies mostly before the main loop, so that a longer run would not repeat it.
	InSetup bool `json:"in_setup"`
	// Ranks are those that mainly cause it, such as "3,7".
	Ranks string `json:"ranks"`
	// Blame is the waiting that it causes on all ranks.
	Blame time.Duration `json:"blame_ns"`
	// Gain is how much shorter a replay is without it. Gains do not add up, as one delay can hide another.
	Gain time.Duration `json:"gain_ns"`
	// BalancedGain is the gain if the work is not dropped, but spread evenly over the ranks. It is zero for a finding about calls.
	BalancedGain time.Duration `json:"balanced_gain_ns"`
	// Code is the function that makes the ranks late, if samples show one. Its time is how much more of it each of them has.
	Code *Code `json:"code,omitempty"`
	// Example is the worst case of it.
	Example Moment `json:"example"`

	sites      []int
	isOnePlace bool
}

// Moment is a stretch of one rank's time, on the corrected clock.
type Moment struct {
	Rank  int           `json:"rank"`
	Start time.Duration `json:"start_ns"`
	End   time.Duration `json:"end_ns"`
	// IsWork means that a call ends the stretch. Otherwise the stretch is that call.
	IsWork bool `json:"-"`
	call   waits.Call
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
	// SlowStretch is some passes that take far longer than those around them. Its gain is that excess, and needs no replay.
	SlowStretch FindingKind = "slow_stretch"
	// GrowingImbalance is work that grows more uneven from pass to pass. Its gain is that growth, and needs no replay.
	GrowingImbalance FindingKind = "growing_imbalance"
	// NeedlessBarrier is barriers that the next collective makes redundant. The replay leaves them out.
	NeedlessBarrier FindingKind = "needless_barrier"
	// SmallCollectives are rows of tiny collectives. The replay keeps the first of each row.
	SmallCollectives FindingKind = "small_collectives"
)

// Each suspect slows the replay, so only the likeliest are tried.
const (
	workSuspects = 4
	callSuspects = 3
	// A gain below this part of the wall time is not worth a finding.
	leastGain = 0.01
)

func workBeforeCalls(c *Costs) time.Duration { return c.Work }
func timeInCalls(c *Costs) time.Duration     { return c.Time }
func criticalInCalls(c *Costs) time.Duration { return c.Critical - c.workCritical }

// find replays the run on an ideal network, and without each suspect.
func (p *profiler) find(ctx context.Context) error {
	work, calls := p.listSuspects()
	trials := waits.Trials{FreeCalls: [][]bool{slices.Repeat([]bool{true}, len(p.siteOf))}, Spare: p.spare}
	trials.LeaderOf = func(phase int) int {
		leader := int(*p.blame.leaders.At(phase))
		return slices.IndexFunc(work, func(g *group) bool { return len(g.units) == 1 && g.units[0] == leader })
	}
	for _, g := range calls {
		trials.FreeCalls = append(trials.FreeCalls, p.placesOf(g))
	}
	for _, g := range work {
		trials.Suspects = append(trials.Suspects, p.placesOf(g))
	}
	outcome, err := p.run.Replay(ctx, trials)
	if err != nil {
		return err
	}
	p.Efficiency, p.Findings = efficiencyOf(p.PerRank, p.Wall, outcome.WithFreeCalls[0]), []Finding{}
	episodes, err := p.findEpisodes(ctx)
	if err != nil {
		return err
	}
	// A finding that says what to do, or when it happens, comes first. It takes the place of a plainer one on the same sites.
	for _, f := range episodes {
		p.addFinding(f)
	}
	for reason, wall := range outcome.WithoutSpare {
		if gain := p.gainOf(wall); p.isWorthwhile(gain) {
			p.addFinding(p.spareFinding(waits.Spare(reason), gain))
		}
	}
	for i, g := range work {
		if uneven := p.chooseWay(g, outcome.ByPass[i], outcome.ByPhase[i]); p.isWorthwhile(p.gainOf(uneven.Dropped)) {
			p.addFinding(p.workFinding(&uneven))
		}
	}
	for i, g := range calls {
		if gain := p.gainOf(outcome.WithFreeCalls[1+i]); p.isWorthwhile(gain) {
			p.addFinding(p.callsFinding(g, gain))
		}
	}
	slices.SortStableFunc(p.Findings, func(a, b Finding) int { return cmp.Compare(b.Gain, a.Gain) })
	return nil
}

func newFinding(kind FindingKind, g *group) Finding {
	return Finding{Kind: kind, Site: g.Site.Site, Function: g.Function, Sites: len(g.sites), Source: g.Source, sites: g.sites, isOnePlace: !g.isSpread}
}

// addFinding says where in the run a finding lies. It leaves out one that an earlier finding mostly explains.
func (p *profiler) addFinding(f Finding) {
	isPlain := f.Kind == UnevenWork || f.Kind == ExclusiveWork || f.Kind == SlowCalls
	if isPlain && slices.ContainsFunc(p.Findings, func(earlier Finding) bool {
		return earlier.Example.IsWork == f.Example.IsWork && 2*earlier.Gain >= f.Gain && earlier.covers(&f)
	}) {
		return
	}
	if f.Pass == "" && p.passes != nil && !f.InSetup {
		if pass := p.passes.passOf(f.Example.call); pass > 0 {
			f.Pass = fmt.Sprintf("%d:%d", pass, pass)
		}
	}
	// The passes of a window are not those that the flag counts.
	if p.beginsLate() {
		f.Pass = ""
	}
	switch {
	case f.InSetup:
		f.Text += " This lies mostly in the set-up, which a longer run would not repeat."
	case f.Passes != "" && f.Pass != "":
		f.Text += " See --pass " + f.Pass + "."
	case f.Pass != "":
		f.Text += " The worst case is in --pass " + f.Pass + "."
	}
	p.Findings = append(p.Findings, f)
}

// covers reports whether a finding has the site that leads another, or most of its sites.
func (f *Finding) covers(other *Finding) bool {
	own := map[int]bool{}
	for _, site := range f.sites {
		own[site] = true
	}
	rest := slices.DeleteFunc(slices.Clone(other.sites), func(site int) bool { return own[site] })
	return own[other.sites[0]] || 2*len(rest) < len(other.sites)
}

// listSuspects returns the groups whose work may be worth a finding, and those whose calls may.
func (p *profiler) listSuspects() (work, calls []*group) {
	// A unit also answers for the other work of the phases that it leads.
	// Ranks that end early wait in no call, so the work that outlasts them has no blame.
	beside, idle := p.blame.beside, p.idleAtTheEnd()
	blame := func(c *Costs) time.Duration { return c.workBlame + min(idle, c.workCritical) }
	work = p.leadingGroups(workSuspects, func(unit int) time.Duration { return p.sumAt(unit, blame) + beside[unit] }, blame)
	calls = p.leadingGroups(callSuspects, func(unit int) time.Duration { return p.sumAt(unit, criticalInCalls) }, criticalInCalls)
	// No change gains more than it takes off the critical path, or than the waiting that it saves.
	work = slices.DeleteFunc(work, func(g *group) bool { return !p.isWorthwhile(g.workCritical + beside[g.units[0]]) })
	return work, slices.DeleteFunc(calls, func(g *group) bool { return !p.isWorthwhile(criticalInCalls(&g.Costs)) })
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

func (p *profiler) gainOf(wall time.Duration) time.Duration { return max(0, p.Wall-wall) }

func (p *profiler) callsFinding(g *group, gain time.Duration) Finding {
	f := newFinding(SlowCalls, g)
	f.Ranks = g.leadingRanks(func(c *Costs) time.Duration { return c.Time - c.Wait }).String()
	f.Blame, f.Gain, f.InSetup = g.Blame-g.workBlame, gain, p.isInSetup(g, timeInCalls)
	f.Example = p.momentOf(p.worstAt(g, func(t *tallyBlame) worstCall { return t.slowest }), false)
	f.Text = p.describeCalls(&f, &g.Site)
	return f
}

// momentOf returns a call, or the work before it.
func (p *profiler) momentOf(c waits.Call, isWork bool) Moment {
	x := p.run.At(c)
	rank := p.trace.Ranks()[p.run.Threads[p.run.Tallies[x.Tally].Thread].Rank].Number()
	if isWork {
		return Moment{rank, x.Entry - p.run.Work(c), x.Entry, true, c}
	}
	return Moment{rank, x.Entry, x.Exit, false, c}
}
