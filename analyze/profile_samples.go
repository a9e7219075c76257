package analyze

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/tracecomp/tracecomp/internal/profile/samples"
	"github.com/tracecomp/tracecomp/internal/profile/waits"
	"github.com/tracecomp/tracecomp/internal/text/words"
	"github.com/tracecomp/tracecomp/trace"
)

// Sampled is the part of a Performance that needs samples. It is empty without them.
type Sampled struct {
	// Functions are ordered by their time, the most first.
	Functions []FunctionCosts `json:"functions,omitempty"`
	// Threads has the ranks with samples, in order.
	Threads []ThreadUse `json:"threads,omitempty"`
	// Stacks has the time of each rank's sampled stacks. It is not in the JSON.
	Stacks []StackTime `json:"-"`
}

// Code is a function of the program, at the line that takes most of its time. Without symbols, only its module is known.
type Code struct {
	Function string `json:"function"`
	File     string `json:"file,omitempty"`
	Line     int    `json:"line,omitempty"`
	Module   string `json:"module,omitempty"`
	// Time is that in the function, and in the libraries that it calls, over all threads.
	Time time.Duration `json:"ns"`
}

// String returns words such as "chemistry (react.f90:88)".
func (c Code) String() string {
	return samples.Name(trace.Frame{Function: c.Function, File: c.File, Line: c.Line, Module: c.Module})
}

func codeAt(f trace.Frame, time time.Duration) Code {
	return Code{f.Function, f.File, f.Line, f.Module, time}
}

// FunctionCosts is a function's part of the work of all ranks.
type FunctionCosts struct {
	Code
	// Blame is the waiting that it causes, and Critical its time on the critical path.
	Blame    time.Duration `json:"blame_ns"`
	Critical time.Duration `json:"critical_ns"`
}

// ThreadUse says how busy a rank's threads are.
type ThreadUse struct {
	Rank    int `json:"rank"`
	Threads int `json:"threads"`
	// Utilisation is the share of the rank's time outside MPI in which a thread computes, as a mean over the threads.
	Utilisation float64 `json:"utilisation"`
}

// StackTime is the time that a rank's threads spent in a stack, which is a name for the trace's Frames.
type StackTime struct {
	Rank  int
	Stack string
	Time  time.Duration
}

// asleep stands for the work that no sample stands for.
var asleep = trace.Frame{Offset: 1}

// rankSamples has a rank's time in each function. That is the time of the thread with most, since the rank waits for that one.
type rankSamples struct {
	samples.Rank
	total  samples.Lines
	bySite map[int]samples.Lines
}

// addSamples fills in the profile's Sampled. The sites must be added up, and not yet sorted.
func (p *profiler) addSamples(ctx context.Context) error {
	if !p.trace.HasSamples() {
		return nil
	}
	ranks, err := samples.Attribute(ctx, p.trace, p.run, nil)
	if err != nil {
		return err
	}
	lines := samples.Lines{}
	p.sampled = map[int]*rankSamples{}
	for rank, r := range ranks {
		if r.Threads == 0 {
			continue
		}
		number, stacks, busy := p.trace.Ranks()[rank].Number(), map[string]time.Duration{}, time.Duration(0)
		for _, s := range r.Shares {
			lines[s.Code] += s.Time
			stacks[s.Stack] += s.Time
			if s.Tally != samples.InCall {
				busy += s.Time
			}
		}
		for _, stack := range slices.Sorted(maps.Keys(stacks)) {
			p.Stacks = append(p.Stacks, StackTime{number, stack, stacks[stack]})
		}
		work, _ := p.timesOf(rank)
		p.Threads = append(p.Threads, ThreadUse{number, r.Threads, min(1, busy.Seconds()/max(work, 1).Seconds()/float64(r.Threads))})
		p.sampled[number] = p.byFunction(r)
	}
	p.listFunctions(lines)
	return nil
}

func (p *profiler) byFunction(r samples.Rank) *rankSamples {
	const allSites = -1
	type key struct {
		function     trace.Frame
		thread, site int
	}
	times := map[key]time.Duration{}
	add := func(function trace.Frame, thread int, tally int32, time time.Duration) {
		times[key{function, thread, allSites}] += time
		times[key{function, thread, p.siteOf[p.run.Tallies[tally].Place]}] += time
	}
	for _, s := range r.Shares {
		if s.Tally != samples.InCall {
			add(s.Code.Scope(), s.Thread, s.Tally, s.Time)
		}
	}
	// A main thread may sleep while it waits for the others. Then their code says more.
	for tally, time := range r.Asleep {
		if r.Threads == 1 {
			add(asleep, 0, tally, time)
		}
	}
	bySite := map[int]samples.Lines{}
	for k, time := range times {
		if bySite[k.site] == nil {
			bySite[k.site] = samples.Lines{}
		}
		bySite[k.site][k.function] = max(bySite[k.site][k.function], time)
	}
	return &rankSamples{r, bySite[allSites], bySite}
}

// usualTimes returns, for each function, the time that a part of the ranks stays within. It leaves some ranks out.
func (p *profiler) usualTimes(part float64, except trace.RankSet) samples.Lines {
	byFunction, ranks := map[trace.Frame][]time.Duration{}, 0
	for number, r := range p.sampled {
		if !except.Contains(number) {
			ranks++
			for function, time := range r.total {
				byFunction[function] = append(byFunction[function], time)
			}
		}
	}
	usual := samples.Lines{}
	for function, times := range byFunction {
		slices.Sort(times)
		if at := int(part*float64(ranks-1)) - (ranks - len(times)); at >= 0 { // the ranks without it come first
			usual[function] = times[at]
		}
	}
	return usual
}

// excess returns how much of a function's time at a site lies beyond the usual time. Other ranks may run it before another site.
func (r *rankSamples) excess(function trace.Frame, atSite time.Duration, usual samples.Lines) time.Duration {
	return min(atSite, max(0, r.total[function]-usual[function]))
}

// listFunctions shares out the critical time of each site's work by the functions' time, and its blame by their excess.
func (p *profiler) listFunctions(lines samples.Lines) {
	// Where no function has an excess, as when the ranks take turns, this leaves the blame to go by time.
	const quickRanks, timeWeight = 0.25, 100
	usual := p.usualTimes(quickRanks, trace.RankSet{})
	blame, critical := samples.Lines{}, samples.Lines{}
	for site := range p.Sites {
		for _, costs := range p.Sites[site].PerRank {
			r := p.sampled[costs.Rank]
			if r == nil {
				continue
			}
			weights := samples.Lines{}
			for function, time := range r.bySite[site] {
				weights[function] = r.excess(function, time, usual) + time/timeWeight
			}
			shareOut(costs.workBlame, weights, blame)
			shareOut(costs.workCritical, r.bySite[site], critical)
		}
	}
	order, times := lines.Functions()
	for _, f := range order {
		p.Functions = append(p.Functions, FunctionCosts{codeAt(f, times[f]), blame[f.Scope()], critical[f.Scope()]})
	}
}

func shareOut(cost time.Duration, weights, into samples.Lines) {
	var sum time.Duration
	for _, weight := range weights {
		sum += weight
	}
	for function, weight := range weights {
		into[function] += time.Duration(float64(cost) * float64(weight) / float64(max(sum, 1)))
	}
}

const (
	// With fewer samples a function could lead by chance, and with less than this part of a finding's gain it explains too little.
	fewestSamples, leastPartOfGain = 5, 4
	longestCode                    = 100
)

// cause is what the samples say of some ranks' extra work.
type cause struct {
	// code has as its time how much more of it each of the ranks has. It is nil if no function stands out.
	code     *Code
	isAsleep bool
}

// findCause looks at the work before some sites, or else at all work.
func (p *profiler) findCause(late trace.RankSet, sites []int, anySite bool, gain time.Duration) cause {
	usual, excess, total, ranks := p.usualTimes(0.5, late), samples.Lines{}, samples.Lines{}, time.Duration(0)
	lines, counts := samples.Lines{}, map[trace.Frame]int{}
	for number, r := range p.sampled {
		if !late.Contains(number) {
			continue
		}
		ranks++
		times := samples.Lines{}
		for _, site := range sites {
			for function, time := range r.bySite[site] {
				times[function] += time
			}
		}
		if anySite {
			times = r.total
		}
		for function, time := range times {
			excess[function] += r.excess(function, time, usual)
			total[function] += r.total[function] - usual[function]
		}
		for _, s := range r.Shares {
			lines[s.Code] += s.Time
			counts[s.Code.Scope()] += s.Count
		}
	}
	order, _ := excess.Functions()
	if len(order) == 0 || int(ranks) == len(p.sampled) || excess[order[0]] < gain/leastPartOfGain {
		return cause{}
	}
	function := order[0]
	if function == asleep || counts[function] < fewestSamples {
		return cause{isAsleep: function == asleep}
	}
	return cause{code: new(codeAt(lines.Hottest(function), total[function]/ranks))}
}

// describe says what some ranks do longer than the others.
func (c cause) describe(late trace.RankSet) string {
	switch {
	case c.isAsleep:
		return subject(late, "spend") + " longer than the others asleep or in input and output"
	case c.code == nil:
		return subject(late, "work") + " longer than the others"
	}
	time := words.Duration(c.code.Time)
	if late.Len() > 1 {
		time += " each"
	}
	return subject(late, "spend") + " " + time + " more in " + words.ShortenSite(c.code.String(), longestCode) + " than the others"
}

// nameRise gives the finding of an episode the function whose time on its ranks rises most in some passes, against others.
// Those passes take longer by gainEach. It returns a sentence with a space before it, or nothing.
func (p *profiler) nameRise(ctx context.Context, f *Finding, own, other span, gainEach time.Duration) (string, error) {
	if p.sampled == nil || !f.Example.IsWork {
		return "", nil
	}
	late, _ := trace.ParseRankSet(f.Ranks) // it is the text of one
	rises, lines, counts := samples.Lines{}, samples.Lines{}, map[trace.Frame]int{}
	for i, s := range []span{own, other} {
		ranks, err := samples.Attribute(ctx, p.trace, p.run, func(main waits.Thread) waits.Thread { return p.callsIn(s, main) })
		if err != nil {
			return "", err
		}
		for rank, r := range ranks {
			for _, share := range r.Shares {
				switch each := share.Time / time.Duration(p.passesIn(s)*max(late.Len(), 1)); {
				case share.Tally == samples.InCall || !late.Contains(p.trace.Ranks()[rank].Number()):
				case i == 0:
					rises[share.Code.Scope()] += each
					lines[share.Code] += each
					counts[share.Code.Scope()] += share.Count
				default:
					rises[share.Code.Scope()] -= each
				}
			}
		}
	}
	order, _ := rises.Functions()
	passes := time.Duration(p.passesIn(own))
	if len(order) == 0 || counts[order[0]] < fewestSamples || rises[order[0]] < gainEach/leastPartOfGain {
		return "", nil
	}
	f.Code = new(codeAt(lines.Hottest(order[0]), rises[order[0]]*passes))
	return " The time in " + words.ShortenSite(f.Code.String(), longestCode) + " rises most, by " + words.Duration(rises[order[0]]) + " a pass.", nil
}

// callsIn returns a thread's calls from the first to the last that lies in some passes.
func (p *profiler) callsIn(s span, thread waits.Thread) (part waits.Thread) {
	p.passes.callsOf(int(p.run.Tallies[p.run.At(thread.First).Tally].Thread), func(c *passCall) bool {
		if c.pass > p.Passes.Before(s.first) && c.pass <= p.Passes.Before(s.end) {
			if part.End == 0 {
				part.First = c.call
			}
			part.End = c.call + 1
		}
		return c.pass <= p.Passes.Before(s.end)
	})
	return part
}

// Utilisation returns the mean over the ranks that have several threads, and the most threads that one has.
func (s *Sampled) Utilisation() (mean float64, threads int) {
	threaded := slices.DeleteFunc(slices.Clone(s.Threads), func(t ThreadUse) bool { return t.Threads == 1 })
	for _, t := range threaded {
		mean, threads = mean+t.Utilisation/float64(len(threaded)), max(threads, t.Threads)
	}
	return mean, cmp.Or(threads, 1)
}
