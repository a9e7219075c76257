package ingest_test

import (
	"math/big"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/ingest"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
)

func TestDUMPIGivesTheGraphsOfDumpiToGraph(t *testing.T) {
	for _, path := range sharedtest.Glob(t, "graphs/*.graphml.zst") {
		name := strings.TrimSuffix(filepath.Base(path), ".graphml.zst")
		t.Run(name, func(t *testing.T) {
			run := must(ingest.Open(t.Context(), sharedtest.Glob(t, "traces/dumpi/*/"+name)[0]))
			got, want := must(graph.Build(t.Context(), run, graph.CollectiveEdges(graph.Clique))), openGraph(t, path)
			if got.Len() != want.Len() {
				t.Fatalf("%d vertices, want %d", got.Len(), want.Len())
			}
			for w := range want.Vertices() {
				if v := got.Vertex(w.Number); v.Rank != w.Rank || v.Function != w.Function || got.LogicalTime(v.ID) != want.LogicalTime(w.ID) {
					t.Fatalf("%+v at time %d, want %+v at %d", v, got.LogicalTime(v.ID), w, want.LogicalTime(w.ID))
				}
			}
			lacking, falseEdges := map[[2]int]int{}, 0
			for e := range want.Edges() {
				lacking[[2]int{want.Number(e.From), want.Number(e.To)}]++
			}
			for e := range got.Edges() {
				lacking[[2]int{e.From, e.To}]--
			}
			for edge, n := range lacking {
				if falseEdges += n; n < 0 {
					t.Fatalf("the edge %v is one too many", edge)
				}
			}
			// There dumpi_to_graph takes two communicators for one.
			if want := map[string]int{"miniamr_8": 80}[name]; falseEdges != want {
				t.Errorf("%d edges are lacking, want %d", falseEdges, want)
			}
		})
	}
}

// This covers the mapping of regions and the correction of clocks.
func TestOTF2CallsStartWhenOTF2PrintSays(t *testing.T) {
	printer := sharedtest.Program(t, "otf2-print")
	clock := regexp.MustCompile(`Ticks per Seconds: (\d+), Global Offset: (\d+)`)
	entry := regexp.MustCompile(`(?mi)^ENTER +\d+ +(\d+) +Region: "MPI_`)
	number := func(digits string) *big.Int {
		n, _ := new(big.Int).SetString(digits, 10)
		return n
	}
	for _, anchor := range sharedtest.Glob(t, "traces/otf2/[ps]*/*/*.otf2") {
		text := string(must(exec.CommandContext(t.Context(), printer, "--show-all", anchor).Output()))
		var got, want []time.Duration
		properties := clock.FindStringSubmatch(text)
		for _, found := range entry.FindAllStringSubmatch(text, -1) {
			ticks := number(found[1])
			ticks.Sub(ticks, number(properties[2])).Mul(ticks, big.NewInt(1e9)).Quo(ticks, number(properties[1]))
			want = append(want, time.Duration(ticks.Int64()))
		}
		for _, r := range must(ingest.Open(t.Context(), anchor)).Ranks() {
			for _, e := range r.Events() {
				if !e.Continues {
					got = append(got, e.Start)
				}
			}
		}
		slices.Sort(got)
		if slices.Sort(want); !slices.Equal(got, want) {
			t.Errorf("%s: %d calls start at other times than otf2-print's %d", anchor, len(got), len(want))
		}
	}
}
