package analyze

import (
	"cmp"
	"context"
	"math"
	"math/bits"
	"slices"
	"time"

	"github.com/tracecomp/tracecomp/internal/engine"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/profile/waits"
	"github.com/tracecomp/tracecomp/internal/saturate"
	"github.com/tracecomp/tracecomp/trace"
)

// siteTotals is one rank's costs at one site, with its blame not yet rounded.
type siteTotals struct {
	site int
	Costs
	blameBefore, blameIn float64
}

func (p *profiler) followPath() {
	p.path = make([]waits.Piece, len(p.run.Tallies))
	for piece := range p.run.CriticalPath {
		sum := &p.path[p.run.At(piece.Call).Tally]
		sum.Work += piece.Work
		sum.InCall += piece.InCall
	}
}

// addUp fills in all that is by rank or by site.
func (p *profiler) addUp() {
	p.listRanks()
	for rank, r := range p.trace.Ranks() {
		if r.Len() > 0 {
			p.addRank(rank, r.Number())
		}
	}
	p.CriticalPath.BySite = p.breakDown(func(c *Costs) (time.Duration, time.Duration) { return c.Critical, c.workCritical })
	p.Blame.BySite = p.breakDown(func(c *Costs) (time.Duration, time.Duration) { return c.Blame, c.workBlame })
}

func (p *profiler) listSites() {
	index := map[waits.Place]int{}
	p.Sites = []Site{}
	for _, place := range p.run.Places {
		place.Failed = false
		site, known := index[place]
		if !known {
			site = len(p.Sites)
			index[place] = site
			p.Sites = append(p.Sites, Site{Site: place.Site, Function: place.Function.Name, Source: p.trace.SourceOf(place.Site)})
		}
		p.siteOf = append(p.siteOf, site)
	}
}

// listRanks makes the lists by rank. It does not trust a huge world that a file merely claims.
func (p *profiler) listRanks() {
	const plausibleWorld = 1 << 16
	if size := p.trace.WorldSize(); size <= max(plausibleWorld, 2*len(p.trace.Ranks())) {
		for number := range size {
			p.Ranks = append(p.Ranks, number)
		}
	} else {
		p.Ranks = graphdata.Of(p.graph).Run().Ranks
	}
	p.Waits = map[string][]time.Duration{}
	for kind := waits.NoWait + 1; kind < waits.Kinds; kind++ {
		p.Waits[kind.String()] = make([]time.Duration, len(p.Ranks))
	}
	p.CriticalPath.ByRank, p.Blame.ByRank = make([]time.Duration, len(p.Ranks)), make([]time.Duration, len(p.Ranks))
}

// sitesOf returns the totals of the rank with an index.
func (p *profiler) sitesOf(rank int) (sites []siteTotals) {
	rows := map[int]int{} // by site
	for _, id := range p.run.TalliesOf(rank) {
		t, blame, path := &p.run.Tallies[id], &p.blame.byTally[id], &p.path[id]
		site := p.siteOf[t.Place]
		if _, known := rows[site]; !known {
			rows[site], sites = len(sites), append(sites, siteTotals{site: site})
		}
		s := &sites[rows[site]]
		s.add(&Costs{
			Calls: t.Calls, Bytes: t.Bytes, Time: t.Time, Wait: blame.wait, Longest: t.Longest, Work: t.Work,
			Critical: path.Work + path.InCall, workCritical: path.Work,
		})
		s.blameBefore += blame.before
		s.blameIn += blame.inCall
	}
	return sites
}

// timesOf returns the work and the time in MPI of the rank with an index.
func (p *profiler) timesOf(rank int) (work, inMPI time.Duration) {
	communicating := map[int32]bool{} // threads
	for _, id := range p.run.TalliesOf(rank) {
		t := &p.run.Tallies[id]
		inMPI += t.Time
		if p.run.Places[t.Place].Communicates() {
			communicating[t.Thread] = true
		}
	}
	start, end := p.run.RankSpan(rank)
	inMPI = min(inMPI/time.Duration(max(len(communicating), 1)), end-start)
	return end - start - inMPI, inMPI
}

func (p *profiler) addRank(rank, number int) {
	position, _ := slices.BinarySearch(p.Ranks, number)
	times, byKind := RankTimes{Rank: number}, p.run.WaitsOf(rank)
	times.Work, times.InMPI = p.timesOf(rank)
	for kind := waits.NoWait + 1; kind < waits.Kinds; kind++ {
		p.Waits[kind.String()][position] = byKind[kind]
		times.Wait += byKind[kind]
	}
	p.PerRank = append(p.PerRank, times)
	for _, s := range p.sitesOf(rank) {
		s.workBlame = p.round(s.blameBefore)
		s.Blame = s.workBlame + p.round(s.blameIn)
		site := &p.Sites[s.site]
		site.add(&s.Costs)
		site.PerRank = append(site.PerRank, RankCosts{number, s.Costs})
		p.Blame.ByRank[position] += s.Blame
		p.CriticalPath.ByRank[position] += s.Critical
		p.CriticalPath.Length += s.Critical
	}
}

// round rounds blame to nanoseconds. It carries what it drops on to the next, so that the sum stays that of the waits.
func (p *profiler) round(blame float64) time.Duration {
	if blame == 0 {
		return 0
	}
	rounded := max(math.Round(blame+p.carry), 0)
	p.carry += blame - rounded
	return time.Duration(rounded)
}

func (c *Costs) add(other *Costs) {
	c.Calls += other.Calls
	c.Bytes = saturate.Add(c.Bytes, other.Bytes)
	c.Time += other.Time
	c.Wait += other.Wait
	c.Longest = max(c.Longest, other.Longest)
	c.Work += other.Work
	c.Blame += other.Blame
	c.Critical += other.Critical
	c.workBlame += other.workBlame
	c.workCritical += other.workCritical
}

// breakDown lists the sites by one of their costs, of which part also returns how much belongs to the work.
func (p *profiler) breakDown(part func(*Costs) (all, work time.Duration)) []SiteTime {
	times := []SiteTime{}
	for i := range p.Sites {
		s := &p.Sites[i]
		if all, work := part(&s.Costs); all > 0 {
			ranks := s.leadingRanks(func(c *Costs) time.Duration { all, _ := part(c); return all })
			times = append(times, SiteTime{s.Site, s.Function, s.Source, ranks.String(), all, work})
		}
	}
	slices.SortStableFunc(times, func(a, b SiteTime) int { return cmp.Compare(b.Time, a.Time) })
	return times
}

func (s *Site) leadingRanks(cost func(*Costs) time.Duration) trace.RankSet {
	costs := map[int]time.Duration{}
	for i := range s.PerRank {
		costs[s.PerRank[i].Rank] = cost(&s.PerRank[i].Costs)
	}
	return leadingRanks(costs)
}

// leadingRanks returns those whose cost is at least a quarter of the largest.
func leadingRanks(costs map[int]time.Duration) trace.RankSet {
	var most time.Duration
	for _, cost := range costs {
		most = max(most, cost)
	}
	var ranks []int
	for rank, cost := range costs {
		if cost > 0 && cost >= most/4 {
			ranks = append(ranks, rank)
		}
	}
	return trace.NewRankSet(ranks...)
}

// sortSites also names each site's ranks, and drops MPI_Init, which takes no time here.
func (p *profiler) sortSites() {
	for i := range p.Sites {
		ranks := make([]int, len(p.Sites[i].PerRank))
		for j, r := range p.Sites[i].PerRank {
			ranks[j] = r.Rank
		}
		p.Sites[i].Ranks = trace.NewRankSet(ranks...).String()
	}
	p.Sites = slices.DeleteFunc(p.Sites, func(s Site) bool {
		return s.Blame+s.Work == 0 && trace.Lookup(s.Function).Class == trace.ClassInit
	})
	slices.SortStableFunc(p.Sites, func(a, b Site) int { return cmp.Or(cmp.Compare(b.Time, a.Time), cmp.Compare(b.Work, a.Work)) })
}

// sizeClasses has one for each power of two. The first is for empty messages.
type sizeClasses [65]SizeClass

var sizesPass = engine.NewPass("message sizes", (*sizeClasses).visit, (*sizeClasses).merge)

func (s *sizeClasses) visit(_ *struct{}, p engine.Piece) {
	for v, x := range p.Vertices() {
		if x.Kind != trace.Send {
			continue
		}
		size, class := p.Graph.BytesOf(v, x), &s[0]
		if size > 0 {
			class = &s[1+bits.Len64(uint64(size-1))]
		}
		class.Messages, class.Bytes = class.Messages+1, saturate.Add(class.Bytes, size)
	}
}

func (s *sizeClasses) merge(later *sizeClasses) {
	for i, more := range later {
		s[i].Messages, s[i].Bytes = s[i].Messages+more.Messages, saturate.Add(s[i].Bytes, more.Bytes)
	}
}

func countSizes(ctx context.Context, g *graphdata.Graph) ([]SizeClass, error) {
	classes, err := sizesPass.Run(ctx, g, struct{}{})
	for class := 1; class < len(classes); class++ {
		classes[class].UpTo = int64(min(uint64(1)<<(class-1), math.MaxInt64))
	}
	return slices.DeleteFunc(classes[:], func(c SizeClass) bool { return c.Messages == 0 }), err
}
