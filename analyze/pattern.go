package analyze

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/saturate"
	"github.com/tracecomp/tracecomp/trace"
)

// PatternDifference is how what two runs communicated differs, whatever its order. A is the baseline.
// Each list has only what moved by more than the tolerance, and the largest move first.
type PatternDifference struct {
	// Identical means that the runs have as many ranks, and that nothing moved by more than the tolerance.
	Identical  bool    `json:"identical"`
	Tolerance  float64 `json:"tolerance"`
	WorldSizes [2]int  `json:"world_sizes"`
	// Messages and CollectiveCalls are the totals.
	Messages        Move `json:"messages"`
	CollectiveCalls Move `json:"collective_calls"`
	// Pairs are for messages, and OneSidedPairs for one-sided calls, from the caller to the target.
	Pairs         []PairMove `json:"pairs"`
	OneSidedPairs []PairMove `json:"one_sided_pairs"`
	// Collectives has the calls of all ranks, by function.
	Collectives []CallMove `json:"collectives"`
	// Sites has every site whose traffic moved at all, unless Identical. Sites change from build to build, so they decide nothing.
	Sites []CallMove `json:"sites"`
	// NotCompared names what the comparison leaves out.
	NotCompared []string `json:"not_compared"`
}

// Traffic is a number of messages or calls, and their bytes.
type Traffic struct {
	Count int64 `json:"count"`
	Bytes int64 `json:"bytes"`
}

// Move is some traffic in runs A and B.
type Move struct {
	A Traffic `json:"a"`
	B Traffic `json:"b"`
}

// PairMove is the traffic from one rank to another.
type PairMove struct {
	Source int `json:"source"`
	Dest   int `json:"destination"`
	Move
}

// CallMove is the traffic of a function, or of that function at one site.
type CallMove struct {
	Function string `json:"function"`
	Site     string `json:"site,omitempty"`
	// Source is the site as a person reads it, where that differs from Site.
	Source string `json:"source,omitempty"`
	Move
}

// exceeds reports whether a count or the bytes differ by more than a fraction of the baseline's.
func (m Move) exceeds(tolerance float64) bool {
	differ := func(a, b int64) bool { return a != b && math.Abs(float64(b-a)) > tolerance*float64(a) }
	return differ(m.A.Count, m.B.Count) || differ(m.A.Bytes, m.B.Bytes)
}

// compareMoves puts the larger move first.
func compareMoves(x, y Move) int {
	distance := func(a, b int64) int64 { return max(a-b, b-a) }
	return cmp.Or(
		cmp.Compare(distance(y.A.Bytes, y.B.Bytes), distance(x.A.Bytes, x.B.Bytes)),
		cmp.Compare(distance(y.A.Count, y.B.Count), distance(x.A.Count, x.B.Count)))
}

func (t *Traffic) add(other Traffic) {
	t.Count, t.Bytes = t.Count+other.Count, saturate.Add(t.Bytes, other.Bytes)
}

// tally is traffic by some key.
type tally[K comparable] map[K]Traffic

func (t tally[K]) add(key K, more Traffic) {
	sum := t[key]
	sum.add(more)
	t[key] = sum
}

func (t tally[K]) total() (sum Traffic) {
	for _, traffic := range t {
		sum.add(traffic)
	}
	return sum
}

// moves yields the keys whose traffic differs by more than the tolerance.
func moves[K comparable](a, b tally[K], tolerance float64, yield func(K, Move)) {
	for key := range a {
		if m := (Move{a[key], b[key]}); m.exceeds(tolerance) {
			yield(key, m)
		}
	}
	for key := range b {
		if _, isInA := a[key]; !isInA {
			yield(key, Move{B: b[key]})
		}
	}
}

// pattern is what one run communicated.
type pattern struct {
	pairs, oneSided tally[[2]int]
	collectives     tally[string]
	sites           tally[siteKey]
	spellings       map[siteKey]callSite
}

// DiffPattern compares the messages and bytes of each pair of ranks, and the calls and bytes of each collective.
// The tolerance is a fraction of A's values. It fails only if ctx ends.
func DiffPattern(ctx context.Context, a, b *graph.Graph, tolerance float64) (*PatternDifference, error) {
	d := &PatternDifference{
		Tolerance: tolerance, WorldSizes: [2]int{a.Trace().WorldSize(), b.Trace().WorldSize()}, NotCompared: []string{"order", "tags", "times"},
	}
	withBytes := graphdata.Of(a).Run().Bytes && graphdata.Of(b).Run().Bytes
	if !withBytes {
		d.NotCompared = append(d.NotCompared, "sizes")
	}
	var p [2]*pattern
	for i, g := range []*graph.Graph{a, b} {
		var err error
		if p[i], err = patternOf(ctx, g, withBytes); err != nil {
			return nil, err
		}
	}
	// An older trace may have the calls without their targets.
	if hidesTargets(a.Trace(), p[0]) || hidesTargets(b.Trace(), p[1]) {
		d.NotCompared = append(d.NotCompared, "one-sided calls")
		p[0].oneSided, p[1].oneSided = nil, nil
	}
	d.Messages, d.CollectiveCalls = Move{p[0].pairs.total(), p[1].pairs.total()}, Move{p[0].collectives.total(), p[1].collectives.total()}
	d.Pairs, d.OneSidedPairs = pairMoves(p[0].pairs, p[1].pairs, tolerance), pairMoves(p[0].oneSided, p[1].oneSided, tolerance)
	d.Collectives, d.Sites = []CallMove{}, []CallMove{}
	moves(p[0].collectives, p[1].collectives, tolerance, func(function string, m Move) {
		d.Collectives = append(d.Collectives, CallMove{Function: function, Move: m})
	})
	d.Identical = d.WorldSizes[0] == d.WorldSizes[1] && len(d.Pairs)+len(d.OneSidedPairs)+len(d.Collectives) == 0
	if !d.Identical && a.Trace().HasSites() && b.Trace().HasSites() {
		moves(p[0].sites, p[1].sites, 0, func(key siteKey, m Move) {
			site := cmp.Or(p[0].spellings[key], p[1].spellings[key])
			d.Sites = append(d.Sites, CallMove{site.function, site.site, site.ownSource(), m})
		})
	}
	for _, list := range [][]CallMove{d.Collectives, d.Sites} {
		slices.SortFunc(list, func(x, y CallMove) int {
			return cmp.Or(compareMoves(x.Move, y.Move), cmp.Compare(x.Function, y.Function), cmp.Compare(x.Site, y.Site))
		})
	}
	return d, nil
}

func hidesTargets(t *trace.Trace, p *pattern) bool {
	return len(p.oneSided) == 0 && slices.ContainsFunc(t.Functions(), func(f trace.Function) bool { return f.Class == trace.ClassOneSided })
}

func pairMoves(a, b tally[[2]int], tolerance float64) []PairMove {
	list := []PairMove{}
	moves(a, b, tolerance, func(pair [2]int, m Move) { list = append(list, PairMove{pair[0], pair[1], m}) })
	slices.SortFunc(list, func(x, y PairMove) int { return cmp.Or(compareMoves(x.Move, y.Move), x.Source-y.Source, x.Dest-y.Dest) })
	return list
}

func patternOf(ctx context.Context, g *graph.Graph, withBytes bool) (*pattern, error) {
	t := g.Trace()
	p := &pattern{tally[[2]int]{}, tally[[2]int]{}, tally[string]{}, tally[siteKey]{}, map[siteKey]callSite{}}
	bySpelling := tally[rawSite]{}
	var mu sync.Mutex
	err := pool.Each(ctx, len(t.Ranks()), func(i int) error {
		own := trafficOf(g, t.Ranks()[i])
		mu.Lock()
		defer mu.Unlock()
		for flow, traffic := range own {
			if !withBytes {
				traffic.Bytes = 0
			}
			bySpelling.add(flow.rawSite, traffic)
			switch pair := [2]int{t.Ranks()[i].Number(), flow.dest}; flow.kind {
			case trace.Collective:
				p.collectives.add(flow.function.Name, traffic)
			case trace.Send:
				p.pairs.add(pair, traffic)
			default:
				p.oneSided.add(pair, traffic)
			}
		}
		return nil
	})
	for raw, traffic := range bySpelling {
		site := raw.spell(t)
		p.sites.add(site.key(), traffic)
		keepFirstSpelling(p.spellings, site)
	}
	return p, err
}

// flow is one rank's traffic from one site to one destination.
type flow struct {
	rawSite
	kind trace.Kind
	dest int
}

func trafficOf(g *graph.Graph, r *trace.Rank) tally[flow] {
	own := tally[flow]{}
	add := func(event int, kind trace.Kind, dest int, bytes int64) {
		own.add(flow{rawSite{r.Site(event), r.Function(event)}, kind, dest}, Traffic{1, bytes})
	}
	first, end := g.OnRank(r.Number())
	for v := first; v < end; v++ {
		switch kind := g.Kind(v); {
		case kind == trace.Send && g.Peer(v) >= 0:
			add(g.EventIndex(v), kind, g.Peer(v), g.Bytes(v))
		case kind == trace.Collective:
			add(g.EventIndex(v), kind, trace.NoPeer, g.Bytes(v))
		}
	}
	for i := range r.Len() {
		if r.Function(i).Class == trace.ClassOneSided && r.Peer(i) >= 0 {
			add(i, trace.Local, r.Peer(i), r.Bytes(i))
		}
	}
	return own
}
