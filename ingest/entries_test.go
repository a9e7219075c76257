package ingest_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tracecomp/tracecomp/archive"
	"github.com/tracecomp/tracecomp/ingest"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
	"github.com/tracecomp/tracecomp/trace"
)

// stored returns the paths of a trace as a CSV folder and as an archive.
func stored(t *testing.T, run *trace.Trace) []string {
	t.Helper()
	folder := t.TempDir()
	csv, tcz := filepath.Join(folder, "csv"), filepath.Join(folder, "run.tcz")
	must(0, trace.WriteCSV(t.Context(), csv, run))
	must(0, archive.WriteFile(t.Context(), tcz, run))
	return []string{csv, tcz}
}

func between(marker string, first, last int) ingest.Option {
	return ingest.Select(trace.Selection{Between: trace.Between{Marker: marker, First: first, Last: last}})
}

func tagsOf(r *trace.Rank) (tags []int) {
	for i := range r.Len() {
		tags = append(tags, r.Tag(i))
	}
	return tags
}

// steps has 5 steps of a second. Step n enters "step", sends tag 10n, enters "cell, a=b" three times, and sends tag 10n+1.
func steps(s trace.Selection) *trace.Trace {
	b := s.NewBuilder()
	r := b.Rank(0)
	for n := 1; n <= 5; n++ {
		send := trace.Event{Function: "Send", Site: "step", Tag: 10 * n, Start: time.Duration(n) * time.Second}
		r.Enter("step")
		must(0, r.Add(&send))
		for range 3 {
			r.Enter("cell, a=b")
		}
		send.Tag, send.Start = send.Tag+1, send.Start+time.Second/2
		must(0, r.Add(&send))
	}
	return must(b.Finish())
}

func TestStoredTracesKeepTheEntriesToRegions(t *testing.T) {
	for _, path := range stored(t, steps(trace.Selection{})) {
		if got := must(ingest.Open(t.Context(), path)).Rank(0).Event(1).Entered; got != "cell,%20a=b=3" {
			t.Errorf("%s: the second event entered %q", path, got)
		}
		for marker, want := range map[string][]int{"step": {20, 21, 30, 31, 40, 41}, "cell, a=b": {11, 20}} {
			if got := tagsOf(must(ingest.Open(t.Context(), path, between(marker, 2, 5))).Rank(0)); !slices.Equal(got, want) {
				t.Errorf("%s: entries 2 to 5 of %q hold the tags %v, want %v", path, marker, got, want)
			}
		}
	}
}

func TestAPartThatBeginsInsideARegionHasNotEnteredIt(t *testing.T) {
	for _, path := range stored(t, steps(trace.Selection{From: 2200 * time.Millisecond})) {
		if got := tagsOf(must(ingest.Open(t.Context(), path, between("step", 1, 2))).Rank(0)); !slices.Equal(got, []int{30, 31}) {
			t.Errorf("%s: the part's first step holds the tags %v", path, got)
		}
	}
	head := trace.Selection{From: 2 * time.Second}.NewBuilder()
	head.Rank(0).Enter("step")
	for i := range 3 {
		must(0, head.Rank(0).Append(trace.Event{Function: "Barrier", Site: "step", Start: time.Duration(i) * time.Second}))
	}
	for _, path := range stored(t, must(head.Finish())) {
		if _, err := ingest.Open(t.Context(), path, between("step", 1, 2)); !strings.Contains(fmt.Sprint(err), "occurs 0 times") {
			t.Errorf("%s: a part without an entry gave %v", path, err)
		}
	}
}

func TestAnEntryWithoutACountIsOne(t *testing.T) {
	run := tracetest.Read(t, "rank,function,peer,tag,regions_entered\n0,Send,0,1,step\n0,Send,0,2,\n0,Send,0,3,io=2 step\n")
	if got := tagsOf(must(ingest.Open(t.Context(), stored(t, run)[0], between("step", 1, 2))).Rank(0)); !slices.Equal(got, []int{1, 2}) {
		t.Errorf("the first step holds the tags %v", got)
	}
}

func TestEntriesPastTheLimitAreNamed(t *testing.T) {
	b := trace.NewBuilder()
	for _, letter := range []string{"a", "b"} {
		b.Rank(0).Enter(strings.Repeat(letter, trace.MaxNameLength/2))
	}
	must(0, b.Rank(0).Append(trace.Event{Function: "Barrier"}))
	run := must(ingest.Open(t.Context(), stored(t, must(b.Finish()))[0]))
	if !strings.HasSuffix(run.Rank(0).Event(0).Entered, "a=1") || !strings.Contains(fmt.Sprint(run.Notes()), "not counted") {
		t.Errorf("the notes are %v", run.Notes())
	}
}

func TestAScorePRegionSelectsTheSameInEveryFormat(t *testing.T) {
	original := sharedtest.Path(t, "traces/otf2/public/motiv-partdiff-hybrid")
	for _, path := range append(stored(t, must(ingest.Open(t.Context(), original))), original) {
		if got := must(ingest.Open(t.Context(), path, between("calculate", 1, 2))).Len(); got != 216 {
			t.Errorf("%s: %d events, want 216", path, got)
		}
	}
}
