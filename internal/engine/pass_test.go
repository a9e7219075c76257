package engine_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/ingest"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/teamtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
)

func TestTheManualShowsThePass(t *testing.T) {
	_, pass, _ := strings.Cut(string(tracetest.Must(os.ReadFile("large_sends_test.go"))), ")\n\n")
	manual := string(tracetest.Must(os.ReadFile(filepath.Join(sharedtest.Root(), "docs", "architecture.md"))))
	if pass == "" || !strings.Contains(manual, "```go\n"+pass+"```") {
		t.Errorf("architecture.md lacks\n%s", pass)
	}
}

func TestAPassRunsInMemoryStreamedAndDistributed(t *testing.T) {
	const ranks, steps = 6, 5000
	folder := t.TempDir()
	for rank := range ranks {
		step := fmt.Sprintf("isend,%[1]d,8\nisend,%[1]d,%[2]d\nrecv,%[3]d,\nrecv,%[3]d,\n", (rank+1)%ranks, 1000+rank, (rank+ranks-1)%ranks)
		text := "function,peer,bytes\n" + strings.Repeat(step, steps)
		tracetest.Must(0, os.WriteFile(filepath.Join(folder, fmt.Sprintf("rank-%d.csv", rank)), []byte(text), 0o600))
	}
	want, little := largeSends{Count: ranks * steps, Bytes: steps * (1000 + 1001 + 1002 + 1003 + 1004 + 1005)}, []ingest.Option{ingest.Memory(1 << 18)}
	for _, c := range []struct {
		name        string
		ctx         context.Context
		options     []ingest.Option
		lastProcess int
	}{{"in memory", t.Context(), nil, 0}, {"streamed", t.Context(), little, 0}, {"distributed", teamtest.With(t.Context(), 3), little, 2}} {
		run := tracetest.Must(ingest.Open(c.ctx, folder, c.options...))
		g := tracetest.Must(graph.Build(c.ctx, run))
		if got := tracetest.Must(countLargeSends(c.ctx, g, 1000)); got != want {
			t.Errorf("%s: got %+v, want %+v", c.name, got, want)
		}
		cuts, process := len(graphdata.Of(g).Cuts()), store.Of(run.Rank(ranks-1)).Process
		if (cuts > 0) != (c.options != nil) || process != c.lastProcess {
			t.Errorf("%s: the run has %d cuts, and its last rank is on process %d", c.name, cuts, process)
		}
	}
}
