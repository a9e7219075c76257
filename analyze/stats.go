package analyze

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/pool"
	"github.com/tracecomp/tracecomp/internal/saturate"
	"github.com/tracecomp/tracecomp/internal/waits"
	"github.com/tracecomp/tracecomp/trace"
)

// Stats is what a run did. Times are zero if the trace has none, and are nanoseconds in JSON.
type Stats struct {
	Ranks int `json:"ranks"`
	// Calls counts the calls of each function. A graph file has only its vertices to count.
	Calls map[string]int `json:"calls"`
	// Messages and MessageBytes count the sends, other than to MPI_PROC_NULL.
	Messages     int   `json:"messages"`
	MessageBytes int64 `json:"message_bytes"`
	// Pairs is the traffic between ranks, ordered by source and destination.
	Pairs []Pair `json:"pairs"`

	UnmatchedSends    int `json:"unmatched_sends"`
	UnmatchedReceives int `json:"unmatched_receives"`
	Events            int `json:"events"`
	Vertices          int `json:"vertices"`
	CondensedNodes    int `json:"condensed_nodes"`
	FoldedNodes       int `json:"folded_nodes"`
	Lanes             int `json:"lanes"`
	OutlineSteps      int `json:"outline_steps"`
	// Topology is inferred from the traffic.
	Topology compress.Topology `json:"topology"`
	// Functions are ordered by time and then calls, the most first.
	Functions []FunctionStats `json:"functions"`
	// PerRank has the ranks with events, in order.
	PerRank []RankStats `json:"per_rank"`
	Timing

	// OneSidedPairs counts one-sided calls from their origin to their target, whichever way the data moves.
	OneSidedPairs []Pair `json:"one_sided_pairs"`
	// NeighborPairs counts the blocks that neighbourhood collectives send.
	NeighborPairs []Pair    `json:"neighbor_pairs"`
	FileBytes     FileBytes `json:"file_bytes"`
	// Remarks are sentences on traffic that the trace does not show.
	Remarks []string `json:"remarks,omitempty"`
}

// Pair is the traffic from one rank to another. In JSON it is an array of its four fields.
type Pair struct {
	Source, Dest, Messages int
	Bytes                  int64
}

// MarshalJSON returns [source, dest, messages, bytes].
func (p Pair) MarshalJSON() ([]byte, error) {
	return json.Marshal([4]int64{int64(p.Source), int64(p.Dest), int64(p.Messages), p.Bytes})
}

// UnmarshalJSON reads what MarshalJSON writes.
func (p *Pair) UnmarshalJSON(data []byte) error {
	var fields [4]int64
	err := json.Unmarshal(data, &fields)
	*p = Pair{int(fields[0]), int(fields[1]), int(fields[2]), fields[3]}
	return err
}

// FunctionStats is the totals of one function over all ranks.
type FunctionStats struct {
	Function string `json:"function"`
	Calls    int    `json:"calls"`
	// Bytes is what the calls sent, received, gave to collectives, or moved to or from a window or file.
	Bytes int64         `json:"bytes"`
	Time  time.Duration `json:"time_ns"`
	// SentBytes and ReceivedBytes are the parts of Bytes that are messages.
	SentBytes     int64 `json:"sent_bytes"`
	ReceivedBytes int64 `json:"received_bytes"`
}

func (f *FunctionStats) add(other *FunctionStats) {
	f.Calls += other.Calls
	f.Time += other.Time
	f.Bytes = saturate.Add(f.Bytes, other.Bytes)
	f.SentBytes = saturate.Add(f.SentBytes, other.SentBytes)
	f.ReceivedBytes = saturate.Add(f.ReceivedBytes, other.ReceivedBytes)
}

// RankStats is the totals of one rank.
type RankStats struct {
	Rank      int   `json:"rank"`
	Calls     int   `json:"calls"`
	SentBytes int64 `json:"sent_bytes"`
	// Time is spent in calls other than MPI_Init and MPI_Finalize.
	Time        time.Duration `json:"time_ns"`
	LateSenders time.Duration `json:"late_sender_ns"`
}

// Summarize counts what the run did. It fails only if ctx ends.
func Summarize(ctx context.Context, c *compress.Graph) (*Stats, error) {
	g := c.Execution()
	t := g.Trace()
	s := &Stats{
		Ranks: t.WorldSize(), Calls: map[string]int{}, Pairs: []Pair{}, Functions: []FunctionStats{},
		Events: t.Len(), Vertices: g.Len(), CondensedNodes: c.Len(), PerRank: make([]RankStats, len(t.Ranks())),
	}
	var mu sync.Mutex
	functions, pairs, timed := map[string]FunctionStats{}, make([][]Pair, len(t.Ranks())), waits.HasClocks(t)
	others := make([]otherTraffic, len(t.Ranks()))
	hasOthers := !t.IsGraph() && slices.ContainsFunc(t.Functions(), movesOtherTraffic)
	err := pool.Each(ctx, len(t.Ranks()), func(i int) error {
		r := t.Ranks()[i]
		own := countCalls(g, r, &s.PerRank[i])
		pairs[i] = countSends(g, r)
		if hasOthers {
			others[i] = countOtherTraffic(t, r, own)
		}
		var timing Timing
		if timed {
			timing = timeReceives(g, r)
		}
		s.PerRank[i].LateSenders = timing.LateSenders
		mu.Lock()
		defer mu.Unlock()
		s.add(timing)
		for f, add := range own {
			sum := functions[f.Name]
			sum.Function = f.Name
			sum.add(add)
			functions[f.Name] = sum
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for i, own := range pairs {
		for _, p := range own {
			s.Messages, s.MessageBytes = s.Messages+p.Messages, saturate.Add(s.MessageBytes, p.Bytes)
			s.PerRank[i].SentBytes = saturate.Add(s.PerRank[i].SentBytes, p.Bytes)
			if p.Dest >= 0 {
				s.Pairs = append(s.Pairs, p)
			}
		}
	}
	s.PerRank = slices.DeleteFunc(s.PerRank, func(r RankStats) bool { return r.Calls == 0 })
	s.listFunctions(functions)
	s.addOtherTraffic(others)
	if s.FoldedNodes, s.Lanes, err = compress.FoldedSize(ctx, c); err != nil {
		return nil, err
	}
	s.OutlineSteps, s.Topology, err = compress.OutlineSize(ctx, g)
	if err != nil {
		return nil, err
	}
	s.countUnmatched(g.Problems())
	return s, nil
}

// Total returns the sums over all functions.
func (s *Stats) Total() (total FunctionStats) {
	for _, f := range s.Functions {
		total.add(&f)
	}
	return total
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

func countSends(g *graph.Graph, r *trace.Rank) []Pair {
	byDest := map[int]*Pair{}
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
