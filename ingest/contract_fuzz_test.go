package ingest_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/ingest"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/trace"
)

// checkAnyInput demands an error of one line, or a trace that the later stages can use. Several jobs must give what one does.
func checkAnyInput(t *testing.T, path string) {
	t.Helper()
	ctx := trace.WithJobs(t.Context(), 1)
	run, err := ingest.Open(ctx, path)
	parallel, errParallel := ingest.Open(trace.WithJobs(ctx, 4), path)
	if fmt.Sprint(err) != fmt.Sprint(errParallel) || err == nil && !slices.Equal(everyEvent(run), everyEvent(parallel)) {
		t.Fatalf("one job and four read it differently: %v; %v", err, errParallel)
	}
	if err != nil {
		if strings.Contains(err.Error(), "\n") {
			t.Errorf("the error has several lines: %q", err)
		}
		return
	}
	must(analyze.Check(ctx, must(graph.Build(ctx, run))))
}

func FuzzDUMPI(f *testing.F) {
	const callsEnd = "\x01\x25\x09\x01\x00" // the last record's successor, and the version that the header starts with
	sample := func(rank string) []byte {
		return must(os.ReadFile(filepath.Join(sharedtest.Root(), "testdata", "dumpi", "hard_cases-000"+rank+".bin")))
	}
	// Without its footer, a file's records can change in number.
	unfinished := func(rank string) []byte {
		calls, _, _ := strings.Cut(string(sample(rank)), callsEnd)
		return []byte(calls)
	}
	f.Add(sample("0"), sample("1"))
	f.Add(unfinished("2"), unfinished("3"))
	for _, p := range dumpiPitfalls {
		run := dumpiFiles(p.ranks...)
		const trailer = 2429
		f.Add(run["run-0000.bin"][:len(run["run-0000.bin"])-trailer], run["run-0001.bin"][:len(run["run-0001.bin"])-trailer])
	}
	folder := f.TempDir()
	f.Fuzz(func(t *testing.T, first, second []byte) {
		checkAnyInput(t, files{"run-0000.bin": first, "run-0001.bin": second}.save(t, folder))
	})
}

func FuzzOTF2(f *testing.F) {
	const chunkSize = 1 << 10
	for seed := range 4 {
		w := otf2Writer{chunkSize: chunkSize, bigEndian: seed%2 == 1}
		if seed == 3 {
			w.region("EZTrace finalize")
		}
		archive := w.write(programs.Example(seed))
		local := w.file([]otf2Record{{5, byte(3), 2, byte(0), 0, 1}, {5, byte(6), 1, byte(1), 0, 0}, {6, uint64(0), 5, uint64(0)}, {6, uint64(9000), 7, uint64(0)}}, false)
		f.Add(archive["traces.otf2"], archive["traces.def"], local, archive["traces/0.evt"], archive["traces/1.evt"])
	}
	folder := f.TempDir()
	f.Fuzz(func(t *testing.T, anchor, global, local, first, second []byte) {
		files{"traces.otf2": anchor, "traces.def": global, "traces/0.def": local, "traces/0.evt": first, "traces/1.evt": second}.save(t, folder)
		checkAnyInput(t, filepath.Join(folder, "traces.otf2"))
	})
}

func FuzzSimGrid(f *testing.F) {
	f.Add(writeSimGridText(programs.Example(0))["trace_files/0.0_rank-1.txt"])
	for _, c := range simgridCases {
		f.Add([]byte(c.text))
	}
	folder := f.TempDir()
	f.Fuzz(func(t *testing.T, text []byte) {
		checkAnyInput(t, filepath.Join(files{"actions.txt": append([]byte("0 init\n"), text...)}.save(t, folder), "actions.txt"))
	})
}
