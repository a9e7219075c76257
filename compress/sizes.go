package compress

import (
	"context"

	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/partition"
	"github.com/tracecomp/tracecomp/internal/run/spool"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/trace"
)

// Sizes says how far a run compresses.
type Sizes struct {
	Vertices, CondensedNodes, FoldedNodes, Lanes, OutlineSteps int
	Topology                                                   Topology
}

// A Sizer finds the sizes that Fold and Outline would give, without the work of their edges and totals.
// It takes the run as one condensed graph, or as those of the segments that analyze.SummarizeTrace cuts it into.
type Sizer struct {
	run      *trace.Trace
	sizes    Sizes
	outliner *outliner
	// alphabets and symbols spell each rank's nodes so far.
	alphabets []alphabet
	symbols   [][]spool.Piece
}

// NewSizer returns the Sizer of a run.
func NewSizer(run *trace.Trace) *Sizer {
	ranks := len(run.Ranks())
	return &Sizer{run: run, outliner: newOutliner(run), alphabets: make([]alphabet, ranks), symbols: make([][]spool.Piece, ranks)}
}

// Add takes the next segment, if that is not the last.
func (s *Sizer) Add(ctx context.Context, c *Graph) error {
	if err := s.count(ctx, c); err != nil {
		return err
	}
	return pool.EachWith(ctx, len(s.symbols), func(symbols *[]int32, i int) error {
		*symbols = s.alphabets[i].spell((*symbols)[:0], c, c.source.Trace().Ranks()[i])
		s.symbols[i] = append(s.symbols[i], store.Of(s.run).Spool.PutNumbers(*symbols))
		return nil
	})
}

func (s *Sizer) count(ctx context.Context, c *Graph) error {
	s.sizes.CondensedNodes += c.Len()
	return s.outliner.addTraffic(ctx, c.source)
}

// Finish takes the last segment, or the whole run. The Sizer must not be used afterwards.
func (s *Sizer) Finish(ctx context.Context, c *Graph) (Sizes, error) {
	if err := s.count(ctx, c); err != nil {
		return Sizes{}, err
	}
	if err := s.fold(ctx, c); err != nil {
		return Sizes{}, err
	}
	b, team := s.outliner, teamOf(c.source)
	if c.source.Trace().Len() == s.run.Len() {
		b.run = c.source.Trace() // that is in memory already
	}
	if err := b.findProgram(ctx, c.source); err != nil {
		return Sizes{}, err
	}
	s.sizes.OutlineSteps, s.sizes.Topology = b.program.Len(), topologyOf(b.shape)
	s.sizes.Vertices, s.sizes.CondensedNodes = partition.Sum(team, b.vertices), partition.Sum(team, s.sizes.CondensedNodes)
	return s.sizes, nil
}

func (s *Sizer) fold(ctx context.Context, last *Graph) error {
	ranks := last.source.Trace().Ranks()
	programs := make([]*program, len(ranks))
	err := pool.EachWith(ctx, len(ranks), func(r *roller, i int) (err error) {
		r.alphabet, r.symbols = s.alphabets[i], r.symbols[:0]
		for _, piece := range s.symbols[i] {
			if r.symbols, err = store.Of(s.run).Spool.AppendNumbers(r.symbols, piece); err != nil {
				return err
			}
		}
		s.alphabets[i], s.symbols[i] = alphabet{}, nil
		r.symbols = r.spell(r.symbols, last, ranks[i])
		programs[i] = r.roll(ranks[i].Number(), 0, nil)
		return nil
	})
	if err != nil {
		return err
	}
	members := membersOf(s.run, programs)
	if teamOf(last.source) != nil {
		programs, members = joinPrograms(last.source, programs, members)
	}
	for _, lane := range mergeRanks(programs, last.source.WorldSize(), members) {
		s.sizes.Lanes++
		s.sizes.FoldedNodes += lane.programs[0].length
	}
	return nil
}
