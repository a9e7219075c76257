package analyze

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/align"
	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/trace"
)

// Difference is where and how much two runs, A and B, differ.
type Difference struct {
	Identical bool `json:"identical"`
	// Origins are the first differences that no other difference precedes causally, by rank.
	Origins []Origin `json:"origins"`
	// Ranks has the first difference of each rank that differs.
	Ranks []RankDifference `json:"ranks"`
	// Distance is the share of both runs' vertices that have no counterpart, from 0 to 1.
	Distance float64 `json:"distance"`
	// Sites are where those vertices were called, the most first.
	Sites []SiteShare `json:"sites"`
	// WorldSizes are the numbers of ranks of A and B.
	WorldSizes [2]int `json:"world_sizes"`
	// NotCompared names what the comparison leaves out.
	NotCompared []string `json:"not_compared"`

	runs    [2]*graph.Graph
	differs []bool // by A's vertex: it has no counterpart, or B has more just before it
}

// RankDifference is the first vertex at which a rank differs.
type RankDifference struct {
	Rank int `json:"rank"`
	// Event counts the rank's vertices from 0.
	Event int `json:"event"`
	// A and B are what each run did there, or nil if the rank had ended or is absent.
	A *Step `json:"a"`
	B *Step `json:"b"`
	// Distance is the rank's own.
	Distance float64 `json:"distance"`

	index int // Event, counted within the selection
}

// Step is what a run did at a vertex.
type Step struct {
	Function string
	Kind     trace.Kind
	// Peer is as in graph.Vertex. JSON has null for one that is not a rank.
	Peer int
	Site string
	// Vertex is the ID in that run's graph.
	Vertex int
	// Source is the site as a person reads it, where that differs from Site.
	Source string
	// Callers are the frames beyond the site's own.
	Callers []string
}

// String returns words such as "MPI_Recv from 3".
func (s *Step) String() string {
	switch {
	case s == nil:
		return "nothing"
	case s.Peer < 0:
		return s.Function
	case s.Kind == trace.Send:
		return fmt.Sprintf("%s to %d", s.Function, s.Peer)
	case s.Kind == trace.Collective:
		return fmt.Sprintf("%s with root %d", s.Function, s.Peer)
	}
	return fmt.Sprintf("%s from %d", s.Function, s.Peer)
}

// MarshalJSON returns the function, kind, peer and site.
func (s *Step) MarshalJSON() ([]byte, error) {
	fields := struct {
		Function string   `json:"function"`
		Kind     string   `json:"kind"`
		Peer     *int     `json:"peer"`
		Site     string   `json:"site,omitempty"`
		Source   string   `json:"source,omitempty"`
		Callers  []string `json:"callers,omitempty"`
	}{Function: s.Function, Kind: s.Kind.String(), Site: s.Site, Source: s.Source, Callers: s.Callers}
	if s.Peer >= 0 {
		fields.Peer = &s.Peer
	}
	return json.Marshal(fields)
}

// Diff aligns each rank's sequence of functions and peers in two runs, and
// ignores times, tags and sizes. If either run is a graph file, it also ignores
// what that cannot hold. It takes near-linear time, and fails only if ctx ends.
func Diff(ctx context.Context, a, b *graph.Graph) (*Difference, error) {
	d := &Difference{
		Ranks: []RankDifference{}, WorldSizes: [2]int{a.Trace().WorldSize(), b.Trace().WorldSize()},
		runs: [2]*graph.Graph{a, b}, differs: make([]bool, a.Len()), NotCompared: []string{"sizes", "tags", "communicators", "times"},
	}
	if a.Trace().IsGraph() || b.Trace().IsGraph() {
		d.NotCompared = append(d.NotCompared, "roots", "the peers of unmatched messages")
	}
	ranks := ranksOfEither(rankNumbers(a.Trace()), rankNumbers(b.Trace()))
	found := make([]*RankDifference, len(ranks))
	var sites siteTally
	err := pool.EachWith(ctx, len(ranks), func(c *rankComparer, i int) error {
		found[i] = c.compare(d, ranks[i], &sites)
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, first := range found {
		if first != nil {
			d.Ranks = append(d.Ranks, *first)
		}
	}
	d.Identical = len(d.Ranks) == 0 && d.WorldSizes[0] == d.WorldSizes[1]
	d.Distance, d.Sites = fraction(sites.total, a.Len()+b.Len()), sites.ranked()
	if d.Origins, err = d.findOrigins(ctx); err != nil {
		return nil, err
	}
	return d, nil
}

// rankComparer keeps the working memory of one rank for the next.
type rankComparer struct {
	tokenizers [2]tokenizer
	tokens     [2][]uint64
	aligner    align.Aligner
}

func (c *rankComparer) compare(d *Difference, rank int, sites *siteTally) *RankDifference {
	for i, g := range d.runs {
		c.tokens[i] = c.tokenizers[i].appendTokens(c.tokens[i][:0], g, rank)
		level(c.tokens[i], d.runs[0].Trace().IsGraph() || d.runs[1].Trace().IsGraph())
	}
	a, b := c.tokens[0], c.tokens[1]
	if slices.Equal(a, b) {
		return nil
	}
	first := &RankDifference{Rank: rank}
	for first.index < min(len(a), len(b)) && a[first.index] == b[first.index] {
		first.index++
	}
	inA, inB := c.aligner.Common(a, b)
	own, alone := map[callSite]int{}, 0
	for i, common := range [2][]bool{inA, inB} {
		start, _ := d.runs[i].OnRank(rank)
		counts := map[rawSite]int{}
		for j := range common {
			if !common[j] {
				counts[rawSiteOf(d.runs[i], start+j)]++
				alone++
			}
		}
		for site, n := range counts {
			own[site.spell(d.runs[i].Trace())] += n
		}
	}
	sites.add(own, 1)
	first.Distance = fraction(alone, len(a)+len(b))
	first.B, first.A = first.stepOf(d.runs[1]), first.stepOf(d.runs[0])
	start, end := d.runs[0].OnRank(rank)
	markDiffering(d.differs[start:end], inA, inB)
	return first
}

// stepOf returns what a run did at the difference, and counts Event as that run does.
func (r *RankDifference) stepOf(g *graph.Graph) *Step {
	start, end := g.OnRank(r.Rank)
	if start+r.index >= end {
		return nil
	}
	v := g.Vertex(start + r.index)
	r.Event = g.Position(v.ID)
	site := rawSiteOf(g, v.ID).spell(g.Trace())
	return &Step{
		Function: v.Function, Kind: v.Kind, Peer: v.Peer, Site: site.site, Vertex: v.ID,
		Source: site.ownSource(), Callers: g.Trace().Callers(site.site),
	}
}

// markDiffering marks A's vertices without a counterpart, and those before which B has more than A's own make up for.
func markDiffering(differs, inA, inB []bool) {
	j, surplus := 0, 0
	for i, common := range inA {
		if differs[i] = !common; !common {
			surplus++
			continue
		}
		for ; !inB[j]; j++ {
			differs[i], surplus = surplus == 0, max(surplus-1, 0)
		}
		j++
	}
	if len(inB)-j > surplus && len(inA) > 0 {
		differs[len(inA)-1] = true
	}
}

func fraction(part, whole int) float64 { return float64(part) / float64(max(whole, 1)) }
