package analyze

import (
	"cmp"
	"context"
	"math"
	"math/bits"
	"slices"
	"time"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/profile/waits"
	"github.com/tracecomp/tracecomp/internal/saturate"
	"github.com/tracecomp/tracecomp/trace"
)

// rankTotals is what one rank adds to the profile.
type rankTotals struct {
	times RankTimes
	waits [waits.Kinds]time.Duration
	sites []siteTotals
}

// siteTotals is one rank's costs at one site, with its blame not yet rounded.
type siteTotals struct {
	site int
	Costs
	blameBefore, blameIn float64
}

func (p *profiler) followPath() {
	p.path = make([]map[int]waits.Piece, len(p.trace.Ranks()))
	for piece := range p.run.CriticalPath {
		rank, place := p.run.RankOf(piece.Call), p.run.PlaceOf(piece.Call)
		if p.path[rank] == nil {
			p.path[rank] = map[int]waits.Piece{}
		}
		sum := p.path[rank][place]
		p.path[rank][place] = waits.Piece{Work: sum.Work + piece.Work, InCall: sum.InCall + piece.InCall}
	}
}

// addUp fills in all that is by rank or by site.
func (p *profiler) addUp(ctx context.Context) error {
	p.listSites()
	totals := make([]rankTotals, len(p.trace.Ranks()))
	err := pool.EachWith(ctx, len(totals), func(rows *[]int32, rank int) error {
		if *rows == nil {
			*rows = make([]int32, len(p.Sites))
		}
		totals[rank] = p.addUpRank(rank, *rows)
		return nil
	})
	if err != nil {
		return err
	}
	p.listRanks()
	for rank, r := range p.trace.Ranks() {
		if r.Len() > 0 {
			p.addRank(r.Number(), &totals[rank])
		}
	}
	p.CriticalPath.BySite = p.breakDown(func(c *Costs) (time.Duration, time.Duration) { return c.Critical, c.workCritical })
	p.Blame.BySite = p.breakDown(func(c *Costs) (time.Duration, time.Duration) { return c.Blame, c.workBlame })
	return nil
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
			p.Sites = append(p.Sites, Site{Site: place.Site, Function: place.Function.Name})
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

// addUpRank uses rows, which is all zeros, for each site's index in the result plus one.
func (p *profiler) addUpRank(rank int, rows []int32) (t rankTotals) {
	run, events := p.run, p.trace.Ranks()[rank]
	at := func(place int) *siteTotals {
		site := p.siteOf[place]
		if rows[site] == 0 {
			t.sites = append(t.sites, siteTotals{site: site})
			rows[site] = int32(len(t.sites))
		}
		return &t.sites[rows[site]-1]
	}
	var communicating time.Duration // threads
	for _, thread := range run.ThreadsOf(rank) {
		communicates := false
		for c := thread.First; c < thread.End; c++ {
			s := at(run.PlaceOf(c))
			entry, exit := run.Times(c)
			waited := run.Waited(c)
			s.Calls++
			s.Time += exit - entry
			s.Wait += waited
			s.Longest = max(s.Longest, exit-entry)
			s.Work += run.Work(c)
			s.blameBefore += p.blame.Before[c]
			s.blameIn += p.blame.InCall[c]
			run.AddWait(&t.waits, c)
			t.times.InMPI += exit - entry
			communicates = communicates || run.Places[run.PlaceOf(c)].Communicates()
		}
		if communicates {
			communicating++
		}
	}
	start, end := run.RankSpan(rank)
	t.times.InMPI = min(t.times.InMPI/max(communicating, 1), end-start)
	t.times.Work = end - start - t.times.InMPI
	for place, piece := range p.path[rank] {
		s := at(place)
		s.Critical += piece.Work + piece.InCall
		s.workCritical += piece.Work
	}
	first, last := p.graph.OnRank(events.Number())
	for v := first; v < last; v++ {
		if kind := p.graph.Kind(v); kind == trace.Send || kind == trace.Recv || kind == trace.Collective {
			s := at(run.PlaceOf(run.CallOf(rank, p.graph.EventIndex(v))))
			s.Bytes = saturate.Add(s.Bytes, p.graph.Bytes(v))
		}
	}
	if events.HasStatus(trace.Failed) || events.HasArguments() {
		for i := range events.Len() {
			s := at(run.PlaceOf(run.CallOf(rank, i)))
			s.Calls += events.Repeat(i) - 1
			if f := events.Function(i); f.Reads || f.Writes {
				s.Bytes = saturate.Add(s.Bytes, events.Bytes(i))
			}
		}
	}
	for _, s := range t.sites {
		rows[s.site] = 0
	}
	return t
}

func (p *profiler) addRank(number int, t *rankTotals) {
	position, _ := slices.BinarySearch(p.Ranks, number)
	t.times.Rank = number
	for kind := waits.NoWait + 1; kind < waits.Kinds; kind++ {
		p.Waits[kind.String()][position] = t.waits[kind]
		t.times.Wait += t.waits[kind]
	}
	p.PerRank = append(p.PerRank, t.times)
	for _, s := range t.sites {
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
			times = append(times, SiteTime{s.Site, s.Function, ranks.String(), all, work})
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

func countSizes(g *graph.Graph) []SizeClass {
	var classes [65]SizeClass // the first is for empty messages
	for v := range g.Len() {
		if g.Kind(v) != trace.Send {
			continue
		}
		size, class := g.Bytes(v), 0
		if size > 0 {
			class = 1 + bits.Len64(uint64(size-1))
		}
		classes[class].Messages++
		classes[class].Bytes = saturate.Add(classes[class].Bytes, size)
	}
	for class := 1; class < len(classes); class++ {
		classes[class].UpTo = int64(min(uint64(1)<<(class-1), math.MaxInt64))
	}
	return slices.DeleteFunc(classes[:], func(c SizeClass) bool { return c.Messages == 0 })
}
