package ingest_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/ingest"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/trace"
)

// contractor is a format's part in the contract: a writer that, but for the archive's, shares no code with its reader.
type contractor struct {
	format string
	write  func(*program) files
	// entry is what a user gives, within the folder, and rankFile the file that only rank 1 is in.
	entry, rankFile string
	timed           bool
}

var contractors = map[string]contractor{
	"CSV":             {"CSV", writeCSVText, "", "rank-1.csv", true},
	"GraphML":         {"GraphML", writeGraphMLText, "run.graphml", "", false},
	"DUMPI":           {"DUMPI", writeDUMPI, "run.meta", "run-0001.bin", true},
	"OTF2":            {"OTF2", otf2Writer{chunkSize: 256}.write, "", "traces/1.evt", true},
	"OTF2 big-endian": {"OTF2", otf2Writer{chunkSize: 1 << 18, bigEndian: true}.write, "traces.otf2", "traces/1.evt", true},
	"Paraver":         {"Paraver", writeParaver, "run.prv", "", true},
	"archive":         {"archive", writeArchive, "run.tcz", "", true},
	"SimGrid":         {"SimGrid", writeSimGridText, "trace.txt", "trace_files/0.0_rank-2.txt", false},
}

func (c contractor) save(t *testing.T, f files) string {
	t.Helper()
	return filepath.Join(f.save(t, t.TempDir()), c.entry)
}

func eachContractor(t *testing.T, examples int, test func(*testing.T, contractor, *program)) {
	t.Helper()
	for name, c := range contractors {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for seed := range examples {
				if test(t, c, programs.Example(seed)); t.Failed() {
					t.Fatalf("with program %d", seed)
				}
			}
		})
	}
}

// checkVertices compares a graph with the vertices of a program that are to be kept.
func checkVertices(t *testing.T, g *graph.Graph, p *program, keep func(vertex) bool) {
	t.Helper()
	var got, want []string
	describe := func(number, rank int, function string, peer, partner int) string {
		return fmt.Sprintf("%d: %s on %d with %d, vertex %d\n", number, function, rank, peer, partner)
	}
	all := p.vertices()
	for number, v := range all {
		if v.message == 0 {
			v.peer = -1
		} else if !keep(all[v.partner]) {
			v.partner = -1
		}
		if keep(v) {
			want = append(want, describe(number, v.rank, "MPI_"+v.function, v.peer, v.partner))
		}
	}
	for v := range g.Vertices() {
		partner := -1
		if v.Kind != trace.Send && v.Kind != trace.Recv {
			v.Peer = -1
		} else if id, ok := g.Partner(v.ID); ok {
			partner = g.Number(id)
		}
		got = append(got, describe(v.Number, v.Rank, v.Function, v.Peer, partner))
	}
	if !slices.Equal(got, want) {
		t.Errorf("vertices are\n%s, want\n%s", got, want)
	}
	if problems := problemCounts(t, g); len(problems) > 0 || g.Trace().WorldSize() != len(p.ranks) {
		t.Errorf("%d ranks, want %d; problems: %v", g.Trace().WorldSize(), len(p.ranks), problems)
	}
}

func TestContractWholeRun(t *testing.T) {
	eachContractor(t, 40, func(t *testing.T, c contractor, p *program) {
		g := openGraph(t, c.save(t, c.write(p)))
		checkVertices(t, g, p, func(vertex) bool { return true })
		if run := g.Trace(); run.Format() != c.format || run.Partial() || len(run.Notes()) > 0 {
			t.Errorf("read as %s, partial %v, with the notes %v", run.Format(), run.Partial(), run.Notes())
		}
		for id, v := range p.vertices() {
			e := g.Event(id)
			if start := time.Duration(v.index) * time.Microsecond; c.timed && (e.Start != start || e.End != start+500) {
				t.Errorf("vertex %d lasts from %v to %v, want 500ns from %v", id, e.Start, e.End, start)
			}
			if !g.Trace().IsGraph() && v.message != 0 && (e.Tag != v.tag || g.Bytes(id) != int64(v.bytes)) {
				t.Errorf("vertex %d has tag %d and %d bytes, want %d and %d", id, e.Tag, g.Bytes(id), v.tag, v.bytes)
			}
		}
	})
}

func TestContractSelections(t *testing.T) {
	eachContractor(t, 25, func(t *testing.T, c contractor, p *program) {
		path := c.save(t, c.write(p))
		selected := func(s trace.Selection) *graph.Graph { return openGraph(t, path, ingest.Select(s)) }
		odd := must(trace.ParseRankSet("1,3"))
		checkVertices(t, selected(trace.Selection{Ranks: odd}), p, func(v vertex) bool { return v.rank%2 == 1 })
		barriersIn := func(steps []step) int {
			return len(slices.DeleteFunc(slices.Clone(steps), func(s step) bool { return s.function != "Barrier" }))
		}
		first := barriersIn(p.ranks[0]) / 2
		checkVertices(t, selected(trace.Selection{Between: trace.Between{Marker: "barrier", First: first, Last: first + 1}}), p, func(v vertex) bool {
			return barriersIn(p.ranks[v.rank][:v.index+1]) >= first && barriersIn(p.ranks[v.rank][:v.index]) <= first
		})
		if c.timed {
			window := trace.Selection{From: 3 * time.Microsecond, Until: 11 * time.Microsecond}
			checkVertices(t, selected(window), p, func(v vertex) bool { return v.index >= 3 && v.index < 11 })
			window.Ranks = odd
			checkVertices(t, selected(window), p, func(v vertex) bool { return v.index >= 3 && v.index < 11 && v.rank%2 == 1 })
		}
	})
}

// contentOf returns all that a trace holds.
func contentOf(run *trace.Trace) string {
	content := must(run.Manifest())
	for _, r := range run.Ranks() {
		for _, e := range r.Events() {
			content = fmt.Appendln(content, r.Number(), e)
		}
	}
	return string(content)
}

func TestContractJobsAndCancellation(t *testing.T) {
	eachContractor(t, 5, func(t *testing.T, c contractor, p *program) {
		path := c.save(t, c.write(p))
		one, many := must(ingest.Open(trace.WithJobs(t.Context(), 1), path)), must(ingest.Open(trace.WithJobs(t.Context(), 7), path))
		if contentOf(one) != contentOf(many) {
			t.Error("the trace depends on the number of jobs")
		}
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := ingest.Open(ctx, path); !errors.Is(err, context.Canceled) {
			t.Errorf("a cancelled read gave %v", err)
		}
	})
}

func TestContractMissingRank(t *testing.T) {
	eachContractor(t, 5, func(t *testing.T, c contractor, p *program) {
		if c.rankFile == "" {
			return
		}
		empty, absent := c.write(p), c.write(p)
		empty[c.rankFile] = nil
		delete(absent, c.rankFile)
		for _, f := range []files{empty, absent} {
			g := openGraph(t, c.save(t, f))
			named := slices.ContainsFunc(g.Problems(), func(p graph.Problem) bool { return p.Kind == graph.MissingRank && p.Rank == 1 })
			if !named || g.Trace().WorldSize() != len(p.ranks) || g.Trace().Rank(0).Len() != len(p.ranks[0]) {
				t.Errorf("%d ranks, with the problems %v", g.Trace().WorldSize(), g.Problems())
			}
		}
	})
}

// A file that is cut anywhere is refused in one line, or has a problem, or has lost nothing.
// One that holds a single rank is never refused, as a crash is ordinary input.
func TestContractCutAtEveryLength(t *testing.T) {
	step := 1
	if testing.Short() {
		step = 13 // every length takes minutes under the race detector
	}
	eachContractor(t, 1, func(t *testing.T, c contractor, p *program) {
		whole := c.write(p)
		folder := whole.save(t, t.TempDir())
		want := must(ingest.Open(t.Context(), filepath.Join(folder, c.entry)))
		for _, name := range slices.Sorted(maps.Keys(whole)) {
			if name != c.rankFile && strings.ContainsAny(strings.TrimSuffix(name, ".otf2"), "0234") {
				continue // another rank's
			}
			for length := len(whole[name]) - 1; length >= 0; length -= step {
				if err := os.Truncate(filepath.Join(folder, name), int64(length)); err != nil {
					t.Fatal(err)
				}
				got, err := ingest.Open(t.Context(), filepath.Join(folder, c.entry))
				if err != nil {
					_, isTyped := errors.AsType[*ingest.ParseError](err)
					if name == c.rankFile || !isTyped || !strings.HasPrefix(err.Error(), folder) || strings.Contains(err.Error(), "\n") {
						t.Fatalf("%s cut at %d: %v", name, length, err)
					}
				} else if len(must(analyze.Check(t.Context(), must(graph.Build(t.Context(), got)))).Problems) == 0 && (got.Len() != want.Len() || got.WorldSize() != want.WorldSize()) {
					t.Fatalf("%s cut at %d of %d passes as complete, with %d events of %d", name, length, len(whole[name]), got.Len(), want.Len())
				}
			}
			whole.save(t, folder)
		}
	})
}

func TestTheOTF2LibraryReadsTheTestArchives(t *testing.T) {
	printer := sharedtest.Program(t, "otf2-print")
	c, p := contractors["OTF2 big-endian"], programs.Example(0)
	text, err := exec.CommandContext(t.Context(), printer, c.save(t, c.write(p))).CombinedOutput()
	if got, want := strings.Count(string(text), "\nENTER "), len(slices.Concat(p.ranks...)); err != nil || got != want {
		t.Errorf("otf2-print finds %d calls, want %d (%v):\n%s", got, want, err, text)
	}
}
