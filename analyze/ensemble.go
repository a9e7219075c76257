package analyze

import (
	"context"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/align"
	"github.com/tracecomp/tracecomp/internal/engine/pool"
)

// Ensemble compares many runs. Of each distinct one it keeps only the
// compressed sequences that Diff aligns. The zero value is ready; it is not safe for concurrent use.
type Ensemble struct {
	runs      []*signature
	known     map[digest]*signature
	withGraph bool
}

// Grouping is how the runs of an Ensemble differ. Runs are numbered from 0 as they were added.
type Grouping struct {
	Identical bool `json:"identical"`
	// Groups are the runs that are identical, the largest group first.
	Groups []Group `json:"groups"`
	// Sites add up every run's differences from the first group, the most first.
	Sites []SiteShare `json:"sites"`
}

// Group is identical runs.
type Group struct {
	Runs []int `json:"runs"`
	// Distance is from the first group, as in Difference.
	Distance float64 `json:"distance"`
}

// Add takes in a run, and keeps no reference to its graph.
func (e *Ensemble) Add(ctx context.Context, g *graph.Graph) error {
	numbers := rankNumbers(g.Trace())
	packed := make([]*packedRank, len(numbers))
	err := pool.EachWith(ctx, len(numbers), func(t *tokenizer, i int) error {
		packed[i] = pack(g, numbers[i], t.appendTokens(nil, g, numbers[i]))
		return nil
	})
	if err != nil {
		return err
	}
	s := &signature{g.Trace().WorldSize(), g.Len(), map[int]*packedRank{}}
	for i, rank := range numbers {
		if packed[i] != nil {
			s.ranks[rank] = packed[i]
		}
	}
	if e.known == nil {
		e.known = map[digest]*signature{}
	}
	key := s.digest(func([]uint64) {})
	if e.known[key] == nil {
		e.known[key] = s
	}
	e.runs, e.withGraph = append(e.runs, e.known[key]), e.withGraph || g.Trace().IsGraph()
	return nil
}

func (e *Ensemble) groups() (groups []Group) {
	groupOf, digests := map[digest]int{}, map[*signature]digest{}
	for run, s := range e.runs {
		if _, known := digests[s]; !known {
			digests[s] = s.digest(func(tokens []uint64) { level(tokens, e.withGraph) })
		}
		if _, known := groupOf[digests[s]]; !known {
			groupOf[digests[s]], groups = len(groups), append(groups, Group{})
		}
		g := &groups[groupOf[digests[s]]]
		g.Runs = append(g.Runs, run)
	}
	slices.SortStableFunc(groups, func(a, b Group) int { return len(b.Runs) - len(a.Runs) })
	return groups
}

// Group groups the identical runs, and compares each group with the largest. It fails only if ctx ends.
func (e *Ensemble) Group(ctx context.Context) (*Grouping, error) {
	groups := e.groups()
	var sites siteTally
	for i := 1; i < len(groups); i++ {
		var err error
		count := func(own map[callSite]int) { sites.add(own, len(groups[i].Runs)) }
		if groups[i].Distance, err = e.distance(ctx, groups[0], groups[i], count); err != nil {
			return nil, err
		}
	}
	return &Grouping{Identical: len(groups) <= 1, Groups: groups, Sites: sites.ranked()}, nil
}

// Distances returns the distance between every two runs. It fails only if ctx ends.
func (e *Ensemble) Distances(ctx context.Context) ([][]float64, error) {
	matrix := make([][]float64, len(e.runs))
	for i := range matrix {
		matrix[i] = make([]float64, len(e.runs))
	}
	groups := e.groups()
	for i, a := range groups {
		for _, b := range groups[:i] {
			distance, err := e.distance(ctx, a, b, nil)
			if err != nil {
				return nil, err
			}
			for _, x := range a.Runs {
				for _, y := range b.Runs {
					matrix[x][y], matrix[y][x] = distance, distance
				}
			}
		}
	}
	return matrix, nil
}

// distance also tells count, if there is one, the sites of each rank's differences.
func (e *Ensemble) distance(ctx context.Context, a, b Group, count func(map[callSite]int)) (float64, error) {
	pair := [2]*signature{e.runs[a.Runs[0]], e.runs[b.Runs[0]]}
	ranks := ranksOfEither(slices.Collect(maps.Keys(pair[0].ranks)), slices.Collect(maps.Keys(pair[1].ranks)))
	var alone atomic.Int64
	err := pool.EachWith(ctx, len(ranks), func(aligner *align.Aligner, i int) error {
		var tokens [2][]uint64
		for side, s := range pair {
			if p := s.ranks[ranks[i]]; p != nil {
				tokens[side] = p.tokens.words()
				level(tokens[side], e.withGraph)
			}
		}
		inA, inB := aligner.Common(tokens[0], tokens[1])
		for side, common := range [2][]bool{inA, inB} {
			alone.Add(int64(pair[side].ranks[ranks[i]].countAlone(common, count)))
		}
		return nil
	})
	return fraction(int(alone.Load()), pair[0].vertices+pair[1].vertices), err
}
