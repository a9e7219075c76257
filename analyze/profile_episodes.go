package analyze

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/text/words"
	"github.com/tracecomp/tracecomp/trace"
)

const (
	// A stretch must cost this share of the wall time, and an imbalance must grow by this share of a pass.
	leastStretch = 0.05
	leastGrowth  = 0.1
)

// findEpisodes returns the findings that are about some passes, and not about all.
func (p *profiler) findEpisodes(ctx context.Context) (found []Finding, err error) {
	if p.Passes == nil {
		return nil, nil
	}
	walls := p.Passes.each(p.Passes.Wall)
	stretches, usual := slowStretches(walls)
	for i, s := range stretches {
		if f, err := p.stretchFinding(ctx, s, usual[i]); err != nil {
			return nil, err
		} else if f.Gain.Seconds() >= leastStretch*p.Wall.Seconds() {
			found = append(found, f)
		}
	}
	imbalance := p.Passes.each(p.Passes.imbalance)
	if g, grows := growthOf(imbalance); grows && g.to-g.from >= leastGrowth*median(walls) {
		f, err := p.growthFinding(ctx, g, imbalance)
		return append(found, f), err
	}
	return found, nil
}

// rise is how much more some passes cost than others, for each pass.
type rise struct {
	// work is by the rank's number. The others are by site.
	work           map[int]time.Duration
	before, inCall []time.Duration
	// longest has, by site, the calls with the most work before them and with the most time in them.
	longest [][2]worstCall
}

// riseIn compares the passes of one span with those of another that lie outside it.
func (p *profiler) riseIn(ctx context.Context, own, other span) (*rise, error) {
	type sums struct {
		work, time [2]time.Duration
		longest    [2]worstCall
	}
	byTally := make([]sums, len(p.run.Tallies))
	err := pool.Each(ctx, len(p.run.Threads), func(thread int) error {
		p.passes.callsOf(thread, func(c *passCall) bool {
			if c.pass == 0 {
				return true
			}
			s, bin := &byTally[c.Tally], p.Passes.binOf(c.pass)
			if own.first <= bin && bin < own.end {
				s.work[0], s.time[0] = s.work[0]+c.work, s.time[0]+c.Exit-c.Entry-c.Wait
				s.longest[0].take(c.call, float64(c.work))
				s.longest[1].take(c.call, float64(c.Exit-c.Entry-c.Wait))
			} else if other.first <= bin && bin < other.end {
				s.work[1], s.time[1] = s.work[1]+c.work, s.time[1]+c.Exit-c.Entry-c.Wait
			}
			return bin < max(own.end, other.end)
		})
		return nil
	})
	passes, others := time.Duration(p.passesIn(own)), time.Duration(p.passesIn(other))
	if other.first <= own.first && own.end <= other.end {
		others -= passes
	}
	r := &rise{work: map[int]time.Duration{}, before: make([]time.Duration, len(p.Sites)), inCall: make([]time.Duration, len(p.Sites))}
	r.longest = make([][2]worstCall, len(p.Sites))
	for rank, events := range p.trace.Ranks() {
		for _, id := range p.run.TalliesOf(rank) {
			s, site := &byTally[id], p.siteOf[p.run.Tallies[id].Place]
			work := s.work[0]/passes - s.work[1]/others
			r.work[events.Number()] += work
			r.before[site] += max(0, work)
			r.inCall[site] += s.time[0]/passes - s.time[1]/others
			for i, c := range s.longest {
				if c.cost > r.longest[site][i].cost {
					r.longest[site][i] = c
				}
			}
		}
	}
	return r, err
}

func (p *profiler) passesIn(s span) int { return p.Passes.Before(s.end) - p.Passes.Before(s.first) }

// episodeFinding is at the site whose work rises most, or whose calls do if those rise more and may count.
func (p *profiler) episodeFinding(kind FindingKind, s span, r *rise, callsCount bool) (f Finding, isWork bool) {
	site, longest := slices.Index(r.before, slices.Max(r.before)), 0
	if isWork = !callsCount || slices.Max(r.before) >= slices.Max(r.inCall); !isWork {
		site, longest = slices.Index(r.inCall, slices.Max(r.inCall)), 1
	}
	f = newFinding(kind, &group{Site: p.Sites[site], sites: []int{site}})
	f.Passes = fmt.Sprintf("%d-%d", p.Passes.Before(s.first)+1, p.Passes.Before(s.end))
	f.Ranks = leadingRanks(r.work).String()
	if !isWork {
		f.Ranks = p.Sites[site].leadingRanks(func(c *Costs) time.Duration { return c.Time - c.Wait }).String()
	}
	f.Example = p.momentOf(r.longest[site][longest].call, isWork)
	return f, isWork
}

func (p *profiler) passFlag(s span) string {
	return fmt.Sprintf("%d:%d", p.Passes.Before(s.first)+1, p.Passes.Before(s.end))
}

// waitBeyond returns the waiting of some passes beyond that of as many usual ones.
func (p *profiler) waitBeyond(s span, usual float64) (wait time.Duration) {
	for _, own := range p.Passes.Wait[s.first:s.end] {
		wait += own
	}
	return max(0, wait-time.Duration(usual*float64(p.passesIn(s))))
}

func (p *profiler) stretchFinding(ctx context.Context, s span, usual float64) (Finding, error) {
	var all time.Duration
	for _, wall := range p.Passes.Wall[s.first:s.end] {
		all += wall
	}
	r, err := p.riseIn(ctx, s, span{0, len(p.Passes.Wall)})
	if err != nil {
		return Finding{}, err
	}
	f, isWork := p.episodeFinding(SlowStretch, s, r, true)
	f.Pass, f.Gain = p.passFlag(s), all-time.Duration(usual*float64(p.passesIn(s)))
	f.Blame = p.waitBeyond(s, median(around(p.Passes.each(p.Passes.Wait), s)))
	cause := p.callText(&f) + " takes longer there"
	if late, _ := trace.ParseRankSet(f.Ranks); isWork && late.Len() == len(p.PerRank) && late.Len() > 1 {
		cause = "All ranks work longer there, most of all before " + p.callText(&f)
	} else if isWork {
		cause = subject(late, "work") + " longer there, most of all before " + p.callText(&f)
	}
	others := span{0, s.first}
	if s.first < len(p.Passes.Wall)-s.end {
		others = span{s.end, len(p.Passes.Wall)}
	}
	code, err := p.nameRise(ctx, &f, s, others, f.Gain/time.Duration(p.passesIn(s)))
	f.Text = fmt.Sprintf("Passes %s take %s each, where those around them take %s. %s.%s At the usual pace the run would be %s shorter.",
		f.Passes, words.Duration(all/time.Duration(p.passesIn(s))), words.Duration(time.Duration(usual)), cause, code, p.gainText(f.Gain))
	return f, err
}

func (p *profiler) growthFinding(ctx context.Context, g growth, imbalance []float64) (Finding, error) {
	r, err := p.riseIn(ctx, g.late, g.early)
	if err != nil {
		return Finding{}, err
	}
	// What all ranks gain in work is no imbalance.
	rises := slices.Sorted(maps.Values(r.work))
	for rank := range r.work {
		r.work[rank] -= rises[(len(rises)-1)/2]
	}
	s := span{g.onset, len(imbalance)}
	f, _ := p.episodeFinding(GrowingImbalance, s, r, false)
	for bin := s.first; bin < s.end; bin++ {
		f.Gain += time.Duration((imbalance[bin] - g.from) * float64(p.passesIn(span{bin, bin + 1})))
	}
	f.Gain = max(0, min(f.Gain, p.mostBalancedGain()))
	f.Pass, f.BalancedGain = p.passFlag(g.late), f.Gain
	f.Blame = p.waitBeyond(s, median(p.Passes.each(p.Passes.Wait)[g.early.first:g.early.end]))
	late, _ := trace.ParseRankSet(f.Ranks)
	f.Text = fmt.Sprintf("The ranks drift apart over passes %s. %s ever longer before %s: the most work in a pass is %s above the mean at first, and %s in the end.",
		f.Passes, subject(late, "work"), p.callText(&f), words.Duration(time.Duration(g.from)), words.Duration(time.Duration(g.to)))
	code, err := p.nameRise(ctx, &f, g.late, g.early, time.Duration(g.to-g.from))
	f.Text += code + " Spreading the growth evenly would make the run " + p.gainText(f.Gain) + " shorter."
	return f, err
}
