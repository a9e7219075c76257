package analyze

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/check/diagnose"
	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/partition"
	"github.com/tracecomp/tracecomp/internal/profile/waits"
	"github.com/tracecomp/tracecomp/internal/saturate"
	"github.com/tracecomp/tracecomp/internal/segment"
	"github.com/tracecomp/tracecomp/trace"
)

// Summarize counts what the run did. It fails only if ctx ends.
func Summarize(ctx context.Context, c *compress.Graph) (*Stats, error) {
	g := dataOf(c.Execution())
	counter := newCounter(g.Trace())
	if g.Remote().Team != nil {
		counter.survey = nil // a partition has only some ends of the waits
	}
	if err := counter.add(ctx, c, true); err != nil {
		return nil, err
	}
	return counter.finish(ctx, c.Execution(), func(ctx context.Context, visit func(context.Context, segment.Segment) error) error {
		return visit(ctx, segment.Segment{Graph: g})
	})
}

// SummarizeTrace gives the results of Summarize and Survey without a graph of the whole run, as CheckTrace does.
// The options are those of graph.Build.
func SummarizeTrace(ctx context.Context, t *trace.Trace, options ...graph.Option) (*Stats, *Report, error) {
	return summarizeInSegments(ctx, t, segment.UsualEvents(t), options)
}

func summarizeInSegments(ctx context.Context, t *trace.Trace, events int, options []graph.Option) (*Stats, *Report, error) {
	counter := newCounter(t)
	walked, err := segment.Walk(ctx, t, events, segment.Visitor{
		Build: func(ctx context.Context, t *trace.Trace) (*graphdata.Graph, error) {
			g, err := graph.Build(ctx, t, options...)
			return dataOf(g), err
		},
		Visit: func(ctx context.Context, g *graphdata.Graph, last bool) error {
			c, err := compress.Collapse(ctx, (*graph.Graph)(g))
			if err != nil {
				return err
			}
			return counter.add(ctx, c, last)
		},
		Keeps: segment.Overflows,
	})
	if err != nil {
		return nil, nil, err
	}
	report, err := survey(ctx, t, walked.Excerpt)
	if err != nil {
		return nil, nil, err
	}
	stats, err := counter.finish(ctx, (*graph.Graph)(walked.Excerpt), walked.Revisit)
	return stats, report, err
}

// counter holds the totals of a run's segments so far.
type counter struct {
	stats  *Stats
	sizer  *compress.Sizer
	survey *waits.Survey // nil for a run without clocks
	// These are by rank.
	pairs       [][]Pair
	others      []otherTraffic
	collectives []collectiveTally

	mu        sync.Mutex // guards functions
	functions map[string]FunctionStats
}

func newCounter(t *trace.Trace) *counter {
	ranks := len(t.Ranks())
	c := &counter{
		stats: &Stats{
			Ranks: t.WorldSize(), Calls: map[string]int{}, Pairs: []Pair{}, Functions: []FunctionStats{},
			Events: t.Len(), PerRank: make([]RankStats, ranks),
		},
		sizer: compress.NewSizer(t), functions: map[string]FunctionStats{},
		pairs: make([][]Pair, ranks), others: make([]otherTraffic, ranks), collectives: make([]collectiveTally, ranks),
	}
	if waits.HasClocks(t) {
		c.survey = waits.NewSurvey(ranks, t.Len(), nil)
	}
	return c
}

func (c *counter) add(ctx context.Context, condensed *compress.Graph, last bool) error {
	if err := c.count(ctx, condensed.Execution()); err != nil {
		return err
	}
	if c.survey != nil {
		if err := c.survey.Add(ctx, dataOf(condensed.Execution())); err != nil {
			return err
		}
	}
	if !last {
		return c.sizer.Add(ctx, condensed)
	}
	sizes, err := c.sizer.Finish(ctx, condensed)
	s := c.stats
	s.Vertices, s.CondensedNodes, s.FoldedNodes = sizes.Vertices, sizes.CondensedNodes, sizes.FoldedNodes
	s.Lanes, s.OutlineSteps, s.Topology = sizes.Lanes, sizes.OutlineSteps, sizes.Topology
	return err
}

func (c *counter) count(ctx context.Context, g *graph.Graph) error {
	t := g.Trace()
	hasOthers := !t.IsGraph() && slices.ContainsFunc(t.Functions(), movesOtherTraffic)
	return pool.Each(ctx, len(t.Ranks()), func(i int) error {
		r, total := t.Ranks()[i], &c.stats.PerRank[i]
		own := countCalls(g, r, total)
		c.pairs[i] = countSends(g, r, c.pairs[i])
		c.collectives[i].count(g, r)
		if hasOthers {
			c.others[i].count(g, r, own)
		}
		c.mu.Lock()
		defer c.mu.Unlock()
		for f, add := range own {
			c.addFunction(f.Name, add)
		}
		return nil
	})
}

// finish takes the graph of the run or of its excerpt.
func (c *counter) finish(ctx context.Context, g *graph.Graph, revisit waits.Revisit) (*Stats, error) {
	s := c.stats
	if !diagnose.HasNote(g.Trace(), trace.NoteRunning) { // in which case they are under way
		s.countUnmatched(g.Problems())
	}
	if team := dataOf(g).Remote().Team; team != nil {
		s.Ranks = g.WorldSize()
		c.addPartitions(team)
	}
	if err := c.addTiming(ctx, dataOf(g), revisit); err != nil {
		return nil, err
	}
	for i, own := range c.pairs {
		for _, p := range own {
			s.Messages, s.MessageBytes = s.Messages+p.Messages, saturate.Add(s.MessageBytes, p.Bytes)
			s.PerRank[i].SentBytes = saturate.Add(s.PerRank[i].SentBytes, p.Bytes)
			if p.Dest >= 0 {
				s.Pairs = append(s.Pairs, p)
			}
		}
	}
	s.PerRank = slices.DeleteFunc(s.PerRank, func(r RankStats) bool { return r.Calls == 0 })
	s.listFunctions(c.functions)
	s.addOtherTraffic(c.others)
	s.Collectives = listCollectives(c.collectives, s.Ranks)
	return s, nil
}

// addPartitions turns the totals of one partition into those of the whole run.
func (c *counter) addPartitions(team *partition.Team) {
	type totals struct {
		Events, UnmatchedSends, UnmatchedReceives int
		Functions                                 map[string]FunctionStats
		PerRank                                   []RankStats
		Pairs                                     [][]Pair
		Others                                    []otherTraffic
		Collectives                               []collectiveTally
	}
	s := c.stats
	parts := partition.Gather(team, totals{s.Events, s.UnmatchedSends, s.UnmatchedReceives, c.functions, s.PerRank, c.pairs, c.others, c.collectives})
	s.PerRank, c.pairs, c.others, c.collectives = nil, nil, nil, nil
	for process, part := range parts {
		s.PerRank, c.pairs = append(s.PerRank, part.PerRank...), append(c.pairs, part.Pairs...)
		c.others, c.collectives = append(c.others, part.Others...), append(c.collectives, part.Collectives...)
		if team.IsOwn(process) {
			continue
		}
		s.Events += part.Events
		s.UnmatchedSends += part.UnmatchedSends
		s.UnmatchedReceives += part.UnmatchedReceives
		for name, f := range part.Functions {
			c.addFunction(name, &f)
		}
	}
}

func (c *counter) addFunction(name string, f *FunctionStats) {
	sum := c.functions[name]
	sum.Function = name
	sum.add(f)
	c.functions[name] = sum
}

func (s *Stats) listFunctions(functions map[string]FunctionStats) {
	for name, f := range functions {
		s.Calls[name] = f.Calls
		s.Functions = append(s.Functions, f)
	}
	slices.SortFunc(s.Functions, func(a, b FunctionStats) int {
		return cmp.Or(cmp.Compare(b.Time, a.Time), b.Calls-a.Calls, cmp.Compare(a.Function, b.Function))
	})
}

func (s *Stats) countUnmatched(problems []graph.Problem) {
	for _, p := range problems {
		switch p.Kind {
		case graph.UnmatchedSend:
			s.UnmatchedSends += p.Count
		case graph.UnmatchedReceive:
			s.UnmatchedReceives += p.Count
		default:
		}
	}
}

func countCalls(g *graph.Graph, r *trace.Rank, total *RankStats) map[*trace.Function]*FunctionStats {
	byFunction := map[*trace.Function]*FunctionStats{}
	var last *trace.Function
	var sum *FunctionStats
	of := func(f *trace.Function) *FunctionStats {
		if f != last {
			if last, sum = f, byFunction[f]; sum == nil {
				sum = new(FunctionStats)
				byFunction[f] = sum
			}
		}
		return sum
	}
	total.Rank = r.Number()
	for i := range r.Len() {
		if r.Continues(i) {
			continue
		}
		f, calls := r.Function(i), r.Repeat(i)
		start, end := r.Times(i)
		of(f).Calls += calls
		sum.Time += end - start
		if total.Calls += calls; f.Class != trace.ClassInit && f.Class != trace.ClassFinalize {
			total.Time += end - start
		}
	}
	first, end := g.OnRank(r.Number())
	for v := first; v < end; v++ {
		kind := g.Kind(v)
		if kind != trace.Send && kind != trace.Recv && kind != trace.Collective {
			continue
		}
		stats, bytes := of(r.Function(g.EventIndex(v))), g.Bytes(v)
		stats.Bytes = saturate.Add(stats.Bytes, bytes)
		switch kind {
		case trace.Send:
			stats.SentBytes = saturate.Add(stats.SentBytes, bytes)
		case trace.Recv:
			stats.ReceivedBytes = saturate.Add(stats.ReceivedBytes, bytes)
		default:
		}
	}
	return byFunction
}

// countSends adds to a rank's earlier sends, and returns all by destination.
func countSends(g *graph.Graph, r *trace.Rank, earlier []Pair) []Pair {
	byDest := map[int]*Pair{}
	for i := range earlier {
		byDest[earlier[i].Dest] = &earlier[i]
	}
	first, end := g.OnRank(r.Number())
	for v := first; v < end; v++ {
		if g.Kind(v) != trace.Send {
			continue
		}
		p := byDest[g.Peer(v)]
		if p == nil {
			p = &Pair{Source: r.Number(), Dest: g.Peer(v)}
			byDest[p.Dest] = p
		}
		p.Messages, p.Bytes = p.Messages+1, saturate.Add(p.Bytes, g.Bytes(v))
	}
	pairs := make([]Pair, 0, len(byDest))
	for _, dest := range slices.Sorted(maps.Keys(byDest)) {
		pairs = append(pairs, *byDest[dest])
	}
	return pairs
}
