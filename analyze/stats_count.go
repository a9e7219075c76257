package analyze

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/check/diagnose"
	"github.com/tracecomp/tracecomp/internal/engine"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/internal/run/stream"
	"github.com/tracecomp/tracecomp/internal/saturate"
	"github.com/tracecomp/tracecomp/trace"
)

// Summarize counts what the run did. It fails only if ctx ends.
func Summarize(ctx context.Context, c *compress.Graph) (*Stats, error) {
	return StatsOf(ctx, c.Execution())
}

// SummarizeTrace gives the results of StatsOf and Survey for the graph of a trace. The options are those of graph.Build.
func SummarizeTrace(ctx context.Context, t *trace.Trace, options ...graph.Option) (*Stats, *Report, error) {
	g, err := graph.Build(ctx, t, options...)
	if err != nil {
		return nil, nil, err
	}
	stats, err := StatsOf(ctx, g)
	if err != nil {
		return nil, nil, err
	}
	report, err := Survey(ctx, g)
	return stats, report, err
}

// StatsOf is Summarize without the need for a condensed graph.
func StatsOf(ctx context.Context, execution *graph.Graph) (*Stats, error) {
	g, t := graphdata.Of(execution), execution.Trace()
	s := &Stats{
		Ranks: t.WorldSize(), Calls: map[string]int{}, Pairs: []Pair{}, Functions: []FunctionStats{}, PerRank: make([]RankStats, len(t.Ranks())),
		Events: t.Len(), Vertices: g.Len(),
	}
	err := engine.Together(ctx,
		func(ctx context.Context) error {
			counts, err := countPass.Run(ctx, g, countArgs{!t.IsGraph() && slices.ContainsFunc(t.Functions(), movesOtherTraffic)})
			s.addCounts(&counts)
			return err
		},
		func(ctx context.Context) error { return s.addTiming(ctx, g) },
		func(ctx context.Context) error {
			sizes, err := compress.SizesOf(ctx, execution)
			s.CondensedNodes, s.FoldedNodes, s.Lanes = sizes.CondensedNodes, sizes.FoldedNodes, sizes.Lanes
			s.OutlineSteps, s.Topology = sizes.OutlineSteps, sizes.Topology
			return err
		})
	if err != nil {
		return nil, err
	}
	if !diagnose.HasNote(t, trace.NoteRunning) { // in which case they are under way
		s.countUnmatched(execution.Problems())
	}
	s.PerRank = slices.DeleteFunc(s.PerRank, func(r RankStats) bool { return r.Calls == 0 })
	return s, nil
}

// countArgs says whether the run moves data by other means than messages.
type countArgs struct{ HasOthers bool }

var countPass = engine.NewPass("counts", (*counts).visit, (*counts).merge)

// counts is the totals of some ranks.
type counts struct {
	Functions map[string]*FunctionStats
	Ranks     engine.ByRank[rankCounts]
	// byNumber has the same totals as Functions, by the function's number in the columns.
	byNumber []*FunctionStats
}

type rankCounts struct {
	RankStats
	Sends       pairTally
	Others      otherTraffic
	Collectives collectiveTally
}

func (c *counts) named(function string) *FunctionStats {
	if c.Functions == nil {
		c.Functions = map[string]*FunctionStats{}
	}
	if c.Functions[function] == nil {
		c.Functions[function] = &FunctionStats{Function: function}
	}
	return c.Functions[function]
}

func (c *counts) of(e *stream.Row) *FunctionStats { return c.byNumber[e.Field(store.FieldFunction)] }

func (c *counts) visit(args *countArgs, p engine.Piece) {
	g, own, functions := p.Graph, c.Ranks.Of(p.Rank), stream.Functions(p.Events)
	own.Rank = p.Events.Number()
	for _, f := range functions[len(c.byNumber):] {
		c.byNumber = append(c.byNumber, c.named(f.Name))
	}
	var vertices []graphdata.Vertex
	var recent [64]*Pair // by the low bits of the destination
	v := p.FirstVertex
	for event, e := range stream.Rows(p.Events, p.First, p.End) {
		function := e.Field(store.FieldFunction)
		sum := c.byNumber[function]
		if e.Field(store.FieldFlags)&store.ContinuesFlag == 0 {
			took, calls := time.Duration(e.Field(store.FieldDuration)), int(e.Field(store.FieldRepeat))+1
			sum.Calls, sum.Time, own.Calls = sum.Calls+calls, sum.Time+took, own.Calls+calls
			if class := functions[function].Class; class != trace.ClassInit && class != trace.ClassFinalize {
				own.Time += took
			}
		}
		if len(vertices) == 0 && v < p.EndVertex {
			vertices = g.Stretch(v, p.EndVertex)
		}
		if len(vertices) == 0 || int(vertices[0].Event) != event {
			continue
		}
		x, bytes := &vertices[0], e.Field(store.FieldBytes)
		if x.IsResized() {
			bytes = g.BytesOf(v, x)
		}
		switch x.Kind {
		case trace.Send:
			sum.Bytes, sum.SentBytes = saturate.Add(sum.Bytes, bytes), saturate.Add(sum.SentBytes, bytes)
			pair := &recent[uint(x.Peer)%uint(len(recent))]
			if *pair == nil || (*pair).Dest != int(x.Peer) {
				*pair = own.Sends.of(own.Rank, int(x.Peer))
			}
			(*pair).add(1, bytes)
		case trace.Recv:
			sum.Bytes, sum.ReceivedBytes = saturate.Add(sum.Bytes, bytes), saturate.Add(sum.ReceivedBytes, bytes)
		case trace.Collective:
			sum.Bytes = saturate.Add(sum.Bytes, bytes)
			own.Collectives.count(g.Trace(), p.Events, event, bytes)
		default:
		}
		v, vertices = v+1, vertices[1:]
	}
	if args.HasOthers {
		own.Others.count(p, c)
	}
}

func (c *counts) merge(later *counts) {
	c.Ranks.Merge(&later.Ranks)
	for name, f := range later.Functions {
		c.named(name).add(f)
	}
}

func (s *Stats) addCounts(c *counts) {
	var others []otherTraffic
	var collectives []collectiveTally
	for rank, own := range c.Ranks.All {
		for _, p := range own.Sends.appendTo(nil) {
			s.Messages, s.MessageBytes = s.Messages+p.Messages, saturate.Add(s.MessageBytes, p.Bytes)
			own.SentBytes = saturate.Add(own.SentBytes, p.Bytes)
			if p.Dest >= 0 {
				s.Pairs = append(s.Pairs, p)
			}
		}
		own.LateSenders = s.PerRank[rank].LateSenders
		s.PerRank[rank] = own.RankStats
		others, collectives = append(others, own.Others), append(collectives, own.Collectives)
	}
	for name, f := range c.Functions {
		if f.Calls > 0 || f.Bytes > 0 { // a selection may have left out every call
			s.Calls[name] = f.Calls
			s.Functions = append(s.Functions, *f)
		}
	}
	slices.SortFunc(s.Functions, func(a, b FunctionStats) int {
		return cmp.Or(cmp.Compare(b.Time, a.Time), b.Calls-a.Calls, cmp.Compare(a.Function, b.Function))
	})
	s.addOtherTraffic(others)
	s.Collectives = listCollectives(collectives, s.Ranks)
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
