package analyze

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/profile/measured"
	"github.com/tracecomp/tracecomp/internal/profile/waits"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/trace"
)

// ErrNoTimes is returned by Profile for a trace without times, and for a graph file.
var ErrNoTimes = errors.New("a profile needs the start and end of each call, and this input has no such times")

// Performance says where a run loses its time. On each rank it covers the time from
// the return of MPI_Init to the entry of MPI_Finalize. Times are nanoseconds in JSON.
//
// Work is a rank's time outside MPI. It bears the site of the call that ends it.
type Performance struct {
	// Wall lasts from the first rank's start to the last rank's end.
	Wall       time.Duration `json:"wall_ns"`
	Efficiency Efficiency    `json:"efficiency"`
	// Passes is nil for a run without a loop. Setup is the time before the first pass.
	Passes *Passes       `json:"passes"`
	Setup  time.Duration `json:"setup_ns"`
	// Findings are what would be worth fixing, with the largest gain first.
	Findings []Finding `json:"findings"`
	// Remarks are sentences to bear in mind when reading the figures.
	Remarks []string `json:"remarks"`
	// Ranks says which rank each value in a list by rank belongs to. It has all
	// ranks of the world in order, unless that is huge and most of them left no events.
	Ranks []int `json:"ranks"`
	// Waits has a list by rank for each kind of wait, such as "late_sender".
	Waits        map[string][]time.Duration `json:"waits"`
	CriticalPath CriticalPath               `json:"critical_path"`
	// Blame charges each wait to what caused it, and so adds up to the waits.
	Blame Breakdown `json:"blame"`
	// Sites are ordered by their time in MPI, the most first.
	Sites []Site `json:"sites"`
	// PerRank has the ranks with events, in order.
	PerRank []RankTimes `json:"per_rank"`
	// MessageSizes counts the sends by powers of two, the smallest first.
	MessageSizes []SizeClass `json:"message_sizes"`
	Clocks       Clocks      `json:"clocks"`
	Sampled

	trace *trace.Trace
}

// Trace returns the trace that was profiled.
func (p *Performance) Trace() *trace.Trace { return p.trace }

// WithoutTrace returns the same figures with a nil Trace, so that the trace need not be held.
func (p Performance) WithoutTrace() *Performance {
	p.trace = nil
	return &p
}

// Efficiency is that of the POP centre. Each value lies between 0 and 1.
type Efficiency struct {
	// Parallel is LoadBalance times Communication.
	Parallel float64 `json:"parallel"`
	// LoadBalance is the ranks' mean work over the most that one has.
	LoadBalance float64 `json:"load_balance"`
	// Communication is that largest work over the wall time. It is Serialisation times Transfer.
	Communication float64 `json:"communication"`
	// Serialisation is what Communication would be if messages took no time.
	Serialisation float64 `json:"serialisation"`
	Transfer      float64 `json:"transfer"`
}

// CriticalPath is the chain of work and calls that decided when the run ended.
type CriticalPath struct {
	Length time.Duration `json:"length_ns"`
	Breakdown
}

// Breakdown splits a time by rank, and by site with the largest first.
type Breakdown struct {
	ByRank []time.Duration `json:"by_rank"`
	BySite []SiteTime      `json:"by_site"`
}

// SiteTime is one site's part of a Breakdown.
type SiteTime struct {
	Site     string `json:"site"`
	Function string `json:"function"`
	trace.Source
	// Ranks are those that have at least a quarter as much of the time as the rank with most, such as "3,7".
	Ranks string        `json:"ranks"`
	Time  time.Duration `json:"ns"`
	// Work is the part of Time that lies before the calls. The rest lies in them.
	Work time.Duration `json:"compute_ns"`
}

// Site is one function at one place in the program.
type Site struct {
	// Site is spelled as in the trace, and is empty if the trace has none.
	Site     string `json:"site"`
	Function string `json:"function"`
	trace.Source
	// Ranks are all that make the call.
	Ranks string `json:"ranks"`
	Costs
	// PerRank has those ranks in order. It is not in the JSON.
	PerRank []RankCosts `json:"-"`
}

// RankCosts is one rank's part of a Site.
type RankCosts struct {
	Rank int
	Costs
}

// Costs are the totals of some calls, and of the work before them.
type Costs struct {
	Calls int `json:"calls"`
	// Bytes is what the calls sent, received or gave to collectives.
	Bytes int64 `json:"bytes"`
	// Time is spent in the calls, and Wait is a part of it. Longest is the time of the longest call.
	Time    time.Duration `json:"time_ns"`
	Wait    time.Duration `json:"wait_ns"`
	Longest time.Duration `json:"longest_ns"`
	Work    time.Duration `json:"compute_ns"`
	// Blame is the waiting that the calls and the work caused, and Critical their time on the critical path.
	Blame    time.Duration `json:"blame_ns"`
	Critical time.Duration `json:"critical_ns"`

	// These are the parts of Blame and Critical that belong to the work.
	workBlame, workCritical time.Duration
}

// RankTimes is how one rank spent its time. With threads, InMPI is the mean of those that communicate.
type RankTimes struct {
	Rank  int           `json:"rank"`
	Work  time.Duration `json:"useful_ns"`
	InMPI time.Duration `json:"mpi_ns"`
	// Wait is the sum over the rank's threads.
	Wait time.Duration `json:"wait_ns"`
}

// SizeClass is the messages of at most UpTo bytes, and more than half of that.
type SizeClass struct {
	UpTo     int64 `json:"up_to_bytes"`
	Messages int   `json:"messages"`
	Bytes    int64 `json:"bytes"`
}

// Clocks says whether the ranks' clocks disagreed.
type Clocks struct {
	// Backward counts the messages and collective calls that seem to end before they start.
	Backward int `json:"backward"`
	// Corrected means that each rank's offset and drift were estimated and removed. Remaining of those cases are then left.
	Corrected bool `json:"corrected"`
	Remaining int  `json:"remaining"`
	// Offset and Drift are the largest that were removed, against the first rank's clock.
	Offset time.Duration `json:"max_offset_ns"`
	Drift  float64       `json:"max_drift_ppm"`
}

// Profile finds where a run loses its time, who causes that, and what fixing it would gain.
// It takes linear time. It fails only with ErrNoTimes, or if ctx ends.
func Profile(ctx context.Context, g *graph.Graph) (*Performance, error) {
	if !waits.HasClocks(g.Trace()) {
		return nil, ErrNoTimes
	}
	found, _, err := measured.Find(ctx, graphdata.Of(g))
	if err != nil {
		return nil, err
	}
	return profileOf(ctx, g, found)
}

// ProfileOf is Profile for a run that has been outlined. It saves finding the loops and the waits again.
func ProfileOf(ctx context.Context, o *compress.Outlined) (*Performance, error) {
	if store.Of(o).Waits == nil {
		return nil, ErrNoTimes
	}
	return profileOf(ctx, o.Execution(), store.Of(o))
}

func profileOf(ctx context.Context, g *graph.Graph, found *measured.Run) (*Performance, error) {
	run := found.Waits
	start, end := run.Span()
	p := &profiler{Performance: &Performance{Wall: end - start, Clocks: clocksOf(run.Clocks), trace: g.Trace()}, graph: g, run: run}
	p.listSites()
	p.listUnits()
	// A long phase is one job's work, so the rest goes beside the blame.
	err := pool.All(ctx, func() error { return p.addUpBlame(ctx) }, func() (err error) {
		p.followPath()
		if p.MessageSizes, err = countSizes(ctx, graphdata.Of(g)); err != nil {
			return err
		}
		if err := p.followPasses(ctx, found); err != nil {
			return err
		}
		return p.findSpareCalls(ctx)
	})
	if err != nil {
		return nil, err
	}
	p.addUp()
	if err := p.addSamples(ctx); err != nil {
		return nil, err
	}
	if err := p.find(ctx); err != nil {
		return nil, err
	}
	p.sortSites()
	p.Remarks = p.remarks()
	return p.Performance, nil
}

// profiler is a Performance while it is worked out.
type profiler struct {
	*Performance
	graph *graph.Graph
	run   *waits.Run
	blame *blameTotals
	// path has the pieces of the critical path, added up by tally.
	path []waits.Piece
	// siteOf has each place's index in Sites, until those are sorted.
	siteOf []int
	// units has the sites of each place in the program, whatever its callers. UnitOf and unitOfSite are indexes into that.
	units              [][]int
	unitOf, unitOfSite []int
	// passes is nil without a main loop. Setup has, by tally, the work and the time in calls before that.
	passes  *passWalk
	setup   []Costs
	spare   *waits.SpareCalls
	carry   float64              // what rounding has dropped of the blame
	sampled map[int]*rankSamples // by rank
}

func clocksOf(found waits.Clocks) Clocks {
	c := Clocks{Backward: found.Backward, Corrected: found.Corrections != nil, Remaining: found.Remaining}
	for _, correction := range found.Corrections {
		c.Offset, c.Drift = max(c.Offset, correction.Offset.Abs()), max(c.Drift, 1e6*math.Abs(correction.Drift))
	}
	return c
}

// efficiencyOf takes the wall time of a replay in which messages take no time.
func efficiencyOf(ranks []RankTimes, wall, idealWall time.Duration) Efficiency {
	var mean, most float64
	for _, r := range ranks {
		mean += float64(r.Work) / float64(len(ranks))
		most = max(most, float64(r.Work))
	}
	ratio := func(part, whole float64) float64 {
		if whole == 0 {
			return 1
		}
		return min(part/whole, 1)
	}
	ideal := min(max(float64(idealWall), most), float64(wall))
	e := Efficiency{LoadBalance: ratio(mean, most), Serialisation: ratio(most, ideal), Transfer: ratio(ideal, float64(wall))}
	e.Communication = e.Serialisation * e.Transfer
	e.Parallel = e.LoadBalance * e.Communication
	return e
}
