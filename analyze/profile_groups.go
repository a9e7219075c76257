package analyze

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tracecomp/tracecomp/trace"
)

// group is the sites that one finding may be about.
type group struct {
	// Site has their totals, and the spelling of the one that leads them.
	Site
	// sites are indexes into those of the profile, and units into those of the profiler.
	sites, units []int
	// isSpread means that the sites are several places in the program.
	isSpread bool
}

// listUnits joins the sites that are one place in the program, whatever its callers.
func (p *profiler) listUnits() {
	type key struct {
		function string
		place    trace.Frame
	}
	index := map[key]int{}
	p.unitOfSite = make([]int, len(p.Sites))
	for site, s := range p.Sites {
		own := key{s.Function, trace.Frame{Function: s.Site}}
		if p.trace.HasStack(s.Site) {
			own.place = p.trace.OwnFrames(s.Site)[0].Place()
		}
		unit, known := index[own]
		if !known {
			unit, index[own], p.units = len(p.units), len(p.units), append(p.units, nil)
		}
		p.unitOfSite[site], p.units[unit] = unit, append(p.units[unit], site)
	}
	for _, site := range p.siteOf {
		p.unitOf = append(p.unitOf, p.unitOfSite[site])
	}
}

// candidate is some units with their cost, and the largest that one of them has.
type candidate struct {
	units         []int
	cost, largest time.Duration
}

// leadingGroups returns up to n groups with the largest cost. Each is a unit, or else units that are each too small to
// stand out. Those have one MPI function, and lie within one function of the program or anywhere.
func (p *profiler) leadingGroups(n int, costOf func(unit int) time.Duration, lead func(*Costs) time.Duration) (groups []*group) {
	const (
		// A cost is spread if no unit has one part in so many.
		spreadOver = 4
		// A function of the program stands for a wider group if it has this share of its cost.
		most = 0.8
	)
	var all []*candidate
	byFunction := map[string]map[trace.Frame]*candidate{}
	for unit, sites := range p.units {
		cost, s := costOf(unit), &p.Sites[sites[0]]
		if cost <= 0 {
			continue
		}
		all = append(all, &candidate{units: []int{unit}, cost: cost})
		if byFunction[s.Function] == nil {
			byFunction[s.Function] = map[trace.Frame]*candidate{}
		}
		for _, f := range append(p.commonCallers(sites), trace.Frame{}) {
			c := byFunction[s.Function][f.Scope()]
			if c == nil {
				c = new(candidate)
				byFunction[s.Function][f.Scope()], all = c, append(all, c)
			}
			if len(c.units) == 0 || c.units[len(c.units)-1] != unit {
				c.units, c.cost, c.largest = append(c.units, unit), c.cost+cost, max(c.largest, cost)
			}
		}
	}
	all = slices.DeleteFunc(all, func(c *candidate) bool { return spreadOver*c.largest > c.cost })
	slices.SortStableFunc(all, func(a, b *candidate) int { return cmp.Compare(b.cost, a.cost) })
	taken := make([]bool, len(p.units))
	isFree := func(c *candidate) bool {
		return !slices.ContainsFunc(c.units, func(unit int) bool { return taken[unit] })
	}
	for i := 0; i < len(all) && len(groups) < n; i++ {
		best := all[i]
		if !isFree(best) {
			continue
		}
		for _, c := range all[i+1:] {
			if c.cost.Seconds() < most*all[i].cost.Seconds() {
				break
			}
			if len(c.units) < len(best.units) && slices.Contains(best.units, c.units[0]) && isFree(c) {
				best = c
			}
		}
		var sites []int
		for _, unit := range best.units {
			taken[unit], sites = true, append(sites, p.units[unit]...)
		}
		g := p.groupOf(sites, func(site int) time.Duration { return lead(&p.Sites[site].Costs) })
		g.units, groups = best.units, append(groups, g)
	}
	return groups
}

// commonCallers returns the own frames that some sites share, from the innermost function that they are all within.
func (p *profiler) commonCallers(sites []int) []trace.Frame {
	common := slices.Clone(p.trace.OwnFrames(p.Sites[sites[0]].Site))
	for _, site := range sites[1:] {
		frames := p.trace.OwnFrames(p.Sites[site].Site)
		common = slices.DeleteFunc(common, func(f trace.Frame) bool {
			return !slices.ContainsFunc(frames, func(other trace.Frame) bool { return other.Scope() == f.Scope() })
		})
	}
	return common
}

// groupOf adds up some sites. The one with the largest cost leads them.
func (p *profiler) groupOf(sites []int, cost func(site int) time.Duration) *group {
	slices.SortStableFunc(sites, func(a, b int) int { return cmp.Compare(cost(b), cost(a)) })
	g := &group{Site: p.Sites[sites[0]], sites: sites}
	if len(sites) == 1 {
		return g
	}
	byRank := map[int]*RankCosts{}
	g.Costs, g.PerRank = Costs{}, nil
	for _, site := range sites {
		g.add(&p.Sites[site].Costs)
		for _, own := range p.Sites[site].PerRank {
			if byRank[own.Rank] == nil {
				byRank[own.Rank] = &RankCosts{Rank: own.Rank}
			}
			byRank[own.Rank].add(&own.Costs)
		}
	}
	for _, rank := range slices.Sorted(maps.Keys(byRank)) {
		g.PerRank = append(g.PerRank, *byRank[rank])
	}
	g.isSpread = slices.ContainsFunc(sites, func(site int) bool { return p.unitOfSite[site] != p.unitOfSite[sites[0]] })
	if g.Text, _, _ = strings.Cut(g.Text, " ← "); g.isSpread {
		g.Source = trace.Source{}
		if common := p.commonCallers(sites); len(common) > 0 {
			g.Source = trace.Source{Text: common[0].Scope().String(), In: common[0].Function, File: common[0].File}
		}
	}
	return g
}

// placesOf marks the places of a group. A site has two if polls there both fail and succeed.
func (p *profiler) placesOf(g *group) []bool {
	isOwn := make([]bool, len(p.Sites))
	for _, site := range g.sites {
		isOwn[site] = true
	}
	marks := make([]bool, len(p.siteOf))
	for place, site := range p.siteOf {
		marks[place] = isOwn[site]
	}
	return marks
}

// sumAt adds up one of the costs of a unit's sites.
func (p *profiler) sumAt(unit int, cost func(*Costs) time.Duration) (sum time.Duration) {
	for _, site := range p.units[unit] {
		sum += cost(&p.Sites[site].Costs)
	}
	return sum
}
