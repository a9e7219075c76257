package compress_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/export"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
	"github.com/tracecomp/tracecomp/trace"
)

func outline(g *graph.Graph) *compress.Outlined {
	return tracetest.Must(compress.Outline(context.Background(), g))
}

func outlineText(o *compress.Outlined) string { return partsText(o, o.Parts(), compress.Step.String) }

// checkOutline checks what holds for every outline.
func checkOutline(t tracetest.T, g *graph.Graph, o *compress.Outlined) {
	t.Helper()
	checkWalks(t, g, o)
	checkTotals(t, g, o)
	if end := checkTree(t, o.Parts(), 0); end != o.Len() {
		t.Fatal("the parts hold", end, "of", o.Len(), "steps")
	}
}

// checkWalks follows each thread, and counts for itself the calls of each step and the edges that it takes.
func checkWalks(t tracetest.T, g *graph.Graph, o *compress.Outlined) {
	t.Helper()
	calls, taken := make([]int, o.Len()), map[[2]int]int{}
	for _, r := range g.Trace().Ranks() {
		last := map[int]int{}
		for i, e := range r.Events() {
			id, isStep := o.StepOf(r.Number(), i)
			if !isStep {
				if r.IsVertex(i) || r.Function(i).Class != trace.ClassLocal {
					t.Fatal("no step has", e)
				}
				continue
			}
			if s := o.Step(id); s.Function != e.Function || !isAt(g.Trace(), s, e) && !e.Continues || !s.Ranks.Contains(r.Number()) {
				t.Fatal("rank", r.Number(), "has", e, "in", s)
			}
			if e.Continues {
				if id != last[e.Thread] {
					t.Fatal("a call is in two steps:", e)
				}
				continue
			}
			calls[id] += r.Repeat(i)
			if from, begun := last[e.Thread]; begun {
				taken[[2]int{from, id}]++
			}
			if r.Repeat(i) > 1 {
				taken[[2]int{id, id}] += r.Repeat(i) - 1
			}
			last[e.Thread] = id
		}
	}
	for s := range o.Steps() {
		if s.Calls != calls[s.ID] || s.Calls == 0 {
			t.Fatal(s, "counts", s.Calls, "calls, and has", calls[s.ID])
		}
	}
	edges := map[[2]int]int{}
	for e := range o.Edges() {
		if e.Kind == graph.ProgramEdge {
			edges[[2]int{e.From, e.To}] = e.Count
		}
	}
	if !maps.Equal(edges, taken) {
		t.Fatal("the program edges are", edges, "and the threads take", taken)
	}
}

// isAt allows for a recursion, whose levels are one step.
func isAt(t *trace.Trace, s compress.Step, e trace.Event) bool {
	return s.Site == e.Site || t.Frames(e.Site) != nil && t.Frames(s.Site)[0].Place() == t.Frames(e.Site)[0].Place()
}

func checkTotals(t tracetest.T, g *graph.Graph, o *compress.Outlined) {
	t.Helper()
	stats := tracetest.Must(analyze.Summarize(context.Background(), collapse(g)))
	sums := map[string]compress.Totals{}
	for s := range o.Steps() {
		sum := sums[s.Function]
		sums[s.Function] = compress.Totals{Calls: sum.Calls + s.Calls, Bytes: sum.Bytes + s.Bytes, Time: sum.Time + s.Time}
	}
	// A step counts a message to itself once, and stats at both ends.
	for e := range o.Edges() {
		if function := o.Step(e.To).Function; e.From == e.To {
			sum := sums[function]
			sum.Bytes += e.Bytes
			sums[function] = sum
		}
	}
	for _, f := range stats.Functions {
		if f.Function == "MPI_Init" || f.Function == "MPI_Init_thread" || f.Function == "MPI_Finalize" {
			f.Time = 0
		}
		sum, has := sums[f.Function]
		if like := trace.Lookup(f.Function); f.Bytes == 0 && (like.Reads || like.Writes) {
			sum.Bytes = 0
		}
		if has && sum != (compress.Totals{Calls: f.Calls, Bytes: f.Bytes, Time: f.Time}) {
			t.Fatal("the steps add up to", sum, "and stats has", f)
		}
	}
	messages := 0
	for range g.Messages() {
		messages++
	}
	for e := range o.Edges() {
		if e.Kind == graph.MessageEdge {
			messages -= e.Count
		}
	}
	if messages != 0 || o.Sum(0, o.Len()).Vertices != g.Len() {
		t.Fatal(messages, "messages are missing, and the steps have", o.Sum(0, o.Len()).Vertices, "of", g.Len(), "vertices")
	}
	if stats.OutlineSteps != o.Len() || !reflect.DeepEqual(stats.Topology, o.Topology()) {
		t.Fatal("stats has", stats.OutlineSteps, stats.Topology, "and the outline", o.Len(), o.Topology())
	}
}

// checkTree checks that parts hold the steps from first on, each once, and returns their end.
func checkTree(t tracetest.T, body []compress.Part, first int) int {
	for _, p := range body {
		end := first + 1
		if p.Kind != compress.StepPart {
			end = checkTree(t, p.Body, first)
		}
		if p.First != first || p.End != end {
			t.Fatal("a part has steps", p.First, "to", p.End, "and should have", first, "to", end)
		}
		first = end
	}
	return first
}

func TestOutlinesOfRandomRunsAreExact(t *testing.T) {
	sharedtest.Property(t, func(t *rapid.T) {
		g := tracetest.Random(t).Graph()
		checkOutline(t, g, outline(g))
	})
}

// tangledRun has ranks that make random calls from a few sites, which is the hardest case for finding loops.
func tangledRun(t *rapid.T) *graph.Graph {
	ranks := make([][]trace.Event, rapid.IntRange(1, 5).Draw(t, "ranks"))
	sites, withSites := rapid.IntRange(1, 12).Draw(t, "sites"), rapid.Bool().Draw(t, "with sites")
	for rank := range ranks {
		for _, piece := range rapid.SliceOfN(rapid.SliceOfN(rapid.IntRange(0, sites), 1, 6), 0, 8).Draw(t, "pieces") {
			for range rapid.IntRange(1, 6).Draw(t, "repeats") {
				for _, site := range piece {
					e := trace.Event{Function: []string{"MPI_Send", "MPI_Recv"}[site%2], Peer: site % len(ranks), Tag: site / 4, Bytes: 1 << site}
					if withSites {
						e.Site = fmt.Sprint("line ", site)
					}
					ranks[rank] = append(ranks[rank], e)
				}
			}
		}
		ranks[rank] = append(ranks[rank], trace.Event{Function: "MPI_Barrier"})
	}
	return tracetest.Must(graph.Build(context.Background(), tracetest.Must(tracetest.Build(trace.Selection{}, ranks))))
}

func TestOutlinesOfTangledRunsAreExactAndSmall(t *testing.T) {
	sharedtest.Property(t, func(t *rapid.T) {
		g := tangledRun(t)
		o := outline(g)
		checkOutline(t, g, o)
		if o.Len() > 60 {
			t.Fatal(o.Len(), "steps")
		}
	})
}

func outlineJSON(g *graph.Graph, jobs int) []byte {
	var out bytes.Buffer
	ctx := trace.WithJobs(context.Background(), jobs)
	tracetest.Must(0, export.JSON(ctx, &out, tracetest.Must(compress.Outline(ctx, g))))
	return out.Bytes()
}

func TestOutlineIsTheSameForAnyJobs(t *testing.T) {
	sharedtest.Property(t, func(t *rapid.T) {
		for _, g := range []*graph.Graph{tracetest.Random(t).Graph(), tangledRun(t)} {
			if one, many := outlineJSON(g, 1), outlineJSON(g, rapid.IntRange(2, 7).Draw(t, "jobs")); !bytes.Equal(one, many) {
				t.Fatalf("one job gives\n%s\nand several\n%s", one, many)
			}
		}
	})
}

func TestOutlineStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	if _, err := compress.Outline(ctx, tracetest.Open(t, "../testdata/halo")); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestOutlineNamesTheRanksThatHang(t *testing.T) {
	o := outline(tracetest.Graph(t, `rank,function,peer,status
0,MPI_Init,,
0,MPI_Recv,1,blocked
1,MPI_Init,,
1,MPI_Recv,0,blocked
`))
	if got := outlineText(o); got != "Init; Recv ← the other rank" || o.Step(1).Blocked.String() != "0-1" || o.Step(0).Blocked.Len() > 0 {
		t.Errorf("got %s, with %v blocked", got, o.Step(1).Blocked)
	}
}

func TestTagsThatCountStepsDoNotSplitALoop(t *testing.T) {
	text := "rank,function,peer,tag,bytes\n"
	for step := range 1500 {
		text += fmt.Sprintf("0,MPI_Send,1,%[1]d,8\n1,MPI_Recv,0,%[1]d,8\n1,MPI_Send,0,1,800\n0,MPI_Recv,1,1,800\n", 100+step)
		text += "0,MPI_Barrier,,,\n1,MPI_Barrier,,,\n"
	}
	o := outline(tracetest.Graph(t, text))
	if len(o.Parts()) != 1 || o.Parts()[0].String() != "loop ×1,500" || o.Len() > 5 {
		t.Error(outlineText(o))
	}
}

// patternRun has each rank send once to each of its peers, and then receive what it was sent.
func patternRun(t *testing.T, ranks int, peers func(rank int) []int) *graph.Graph {
	var sends, receives strings.Builder
	for rank := range ranks {
		for _, peer := range peers(rank) {
			fmt.Fprintf(&sends, "%d,MPI_Isend,%d,800\n", rank, peer)
			fmt.Fprintf(&receives, "%d,MPI_Recv,%d,800\n", peer, rank)
		}
	}
	return tracetest.Graph(t, "rank,function,peer,bytes\n"+sends.String()+receives.String())
}

// gridPeers returns the ranks that share a face with a rank.
func gridPeers(periodic bool, dims ...int) func(int) []int {
	return func(rank int) (peers []int) {
		stride := 1
		for _, extent := range dims {
			at := rank / stride % extent
			for _, to := range []int{at - 1, at + 1} {
				if periodic || to >= 0 && to < extent {
					peers = append(peers, rank+((to+extent)%extent-at)*stride)
				}
			}
			stride *= extent
		}
		return peers
	}
}

func ranksWhere(ranks int, test func(rank, peer int) bool) func(int) []int {
	return func(rank int) (peers []int) {
		for peer := range ranks {
			if peer != rank && test(rank, peer) {
				peers = append(peers, peer)
			}
		}
		return peers
	}
}

func TestTopologiesAndPeerRules(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct {
		ranks          int
		peers          func(rank int) []int
		topology, rule string
	}{
		{60, gridPeers(true, 5, 4, 3), "5×4×3 periodic grid", "±x ±y ±z"},
		{24, gridPeers(false, 3, 8), "3×8 grid", "±x ±y"},
		{9, func(rank int) []int { return []int{(rank + 1) % 9} }, "ring", "+1"},
		{7, gridPeers(false, 7), "line", "±1"},
		{24, ranksWhere(24, func(r, p int) bool { return r/6 == p/6 || r%6 == p%6 }), "6×4 grid", "along x or y"},
		{16, func(rank int) []int { return []int{rank ^ 4} }, "irregular", "xor 4"},
		{8, ranksWhere(8, func(_, p int) bool { return p == 3 }), "star", "rank 3"},
		{7, ranksWhere(7, func(int, int) bool { return true }), "all-to-all", "all others"},
		{15, ranksWhere(15, func(r, p int) bool { return p == (r-1)/2 }), "tree", "ranks 0-6"},
		{64, ranksWhere(64, func(int, int) bool { return random.IntN(6) == 0 }), "irregular", "ranks 0-63"},
	} {
		o := outline(patternRun(t, c.ranks, c.peers))
		var rules []string
		for s := range o.Steps() {
			if s.To != "" {
				rules = append(rules, s.To)
			}
		}
		if o.Topology().String() != c.topology || len(rules) != 1 || rules[0] != c.rule {
			t.Errorf("got %v with %s, want %s with sends to %s", o.Topology(), outlineText(o), c.topology, c.rule)
		}
	}
}
