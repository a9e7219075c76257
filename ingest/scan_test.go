package ingest_test

import (
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tracecomp/tracecomp/ingest"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
	"github.com/tracecomp/tracecomp/trace"
)

func checkScanEqualsOpen(t *testing.T, path string, opts ...ingest.Option) {
	t.Helper()
	whole := tracetest.Must(ingest.Open(t.Context(), path, opts...))
	var mu sync.Mutex
	seen := 0
	summary, err := ingest.Scan(t.Context(), path, func(rank int, events iter.Seq2[int, trace.Event]) error {
		want, i := whole.Rank(rank), 0
		for position, e := range events {
			if i == want.Len() || position != want.Offset()+i || e != want.Event(i) {
				return fmt.Errorf("rank %d has %+v at position %d", rank, e, position)
			}
			i++
		}
		mu.Lock()
		defer mu.Unlock()
		seen += i
		return nil
	}, opts...)
	if err != nil || seen != whole.Len() {
		t.Fatalf("%s: saw %d of %d events (%v)", path, seen, whole.Len(), err)
	}
	want := ingest.Summary{Format: whole.Format(), WorldSize: whole.WorldSize(), Comms: whole.Comms(), Notes: whole.Notes(), Manifest: tracetest.Must(whole.Manifest())}
	if !reflect.DeepEqual(*summary, want) {
		t.Errorf("%s: the summary is %+v, want %+v", path, *summary, want)
	}
}

// longCSV writes two interleaved ranks, whose requests stay open across the ends of pages.
func longCSV(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "long.csv")
	const step = "0,irecv,1,4\n1,send,0,\n0,barrier,,\n1,barrier,,\n0,wait,,4\n"
	tracetest.Must(0, os.WriteFile(path, []byte("rank,function,peer,request\n"+strings.Repeat(step, 30_000)), 0o600))
	return path
}

func TestScanSeesWhatOpenHolds(t *testing.T) {
	checkScanEqualsOpen(t, "../testdata/halo")
	checkScanEqualsOpen(t, "../testdata/hard_cases-v1.tcz")
	checkScanEqualsOpen(t, longCSV(t))
	checkScanEqualsOpen(t, longCSV(t), ingest.Select(trace.Selection{Between: trace.Between{Marker: "barrier", First: 9000, Last: 25_000}}))
}

func TestScanSeesWhatOpenHoldsInEveryFormat(t *testing.T) {
	for _, path := range slices.Concat(
		sharedtest.Glob(t, "traces/dumpi/generated/hard_cases*"), sharedtest.Glob(t, "traces/otf2/generated/*-4*"),
		sharedtest.Glob(t, "traces/otf2/public/motiv-*"), sharedtest.Glob(t, "traces/simgrid/lulesh-8"),
		sharedtest.Glob(t, "traces/recorded/lammps-melt-8.tcz"), sharedtest.Glob(t, "graphs/lulesh*.graphml.zst"),
	) {
		checkScanEqualsOpen(t, path)
	}
}

func TestAVisitorMayStopOrFail(t *testing.T) {
	path := longCSV(t)
	for _, want := range []error{nil, errors.New("enough")} {
		_, err := ingest.Scan(t.Context(), path, func(int, iter.Seq2[int, trace.Event]) error { return want })
		if !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}

func TestPartitionsHoldEachRankOnce(t *testing.T) {
	whole := tracetest.Must(ingest.Open(t.Context(), "../testdata/halo"))
	var ranks []int
	for index := range 4 {
		for _, r := range tracetest.Must(ingest.Open(t.Context(), "../testdata/halo", ingest.Partition(index, 4))).Ranks() {
			if r.Len() == whole.Rank(r.Number()).Len() {
				ranks = append(ranks, r.Number())
			}
		}
	}
	if want := []int{0, 1, 2, 3, 4, 5}; !slices.Equal(ranks, want) {
		t.Errorf("the partitions hold ranks %v, want %v", ranks, want)
	}
}
