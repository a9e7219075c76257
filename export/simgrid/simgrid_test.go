package simgrid_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/tracecomp/tracecomp/export/simgrid"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
	"github.com/tracecomp/tracecomp/mpi"
)

// relay passes a token down four ranks, each of which works for 10 ms while it has that. Then come collectives.
func relay() *graph.Graph {
	run := tracetest.Must(mpi.Run(context.Background(), mpi.Config{Ranks: 4}, func(c *mpi.Comm) error {
		if c.Rank() > 0 {
			c.Wait(mpi.Irecv(c, make([]byte, 100), mpi.AnySource, mpi.AnyTag))
		}
		if c.Compute(10 * time.Millisecond); c.Rank() < 3 {
			mpi.Send(c, make([]byte, 80), c.Rank()+1, 7)
		}
		mpi.Bcast(c, make([]byte, 16), 3)
		mpi.Bcast(c.Split(c.Rank()%2, 0), make([]byte, 24), 0)
		return nil
	}))
	return tracetest.Must(graph.Build(context.Background(), run.Trace))
}

func ExampleWrite() {
	folder, _ := os.MkdirTemp("", "simgrid")
	defer os.RemoveAll(folder)
	_, _ = simgrid.Write(context.Background(), folder, relay())
	actions, _ := os.ReadFile(filepath.Join(folder, "rank-1.txt"))
	fmt.Print(string(actions))
	// Output:
	// 1 init
	// 1 irecv 0 7 80 6
	// 1 wait 0 1 7
	// 1 compute 10000000
	// 1 send 2 7 80 6
	// 1 bcast 16 3 6
	// 1 isend 3 2147483646 24 6
	// 1 wait 1 3 2147483646
	// 1 finalize
}

func TestSimGridReplaysIt(t *testing.T) {
	folder := t.TempDir()
	tracetest.Must(simgrid.Write(t.Context(), folder, relay()))
	const platform = `<?xml version='1.0'?><!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1"><cluster id="c" prefix="n" suffix="" radical="0-3" speed="1Gf" bw="10GBps" lat="1us"/></platform>`
	tracetest.Must(0, os.WriteFile(filepath.Join(folder, "platform.xml"), []byte(platform), 0o600))
	replay := exec.CommandContext(t.Context(), sharedtest.Program(t, "smpirun"), "-np", "4", "-platform", "platform.xml", "-replay", simgrid.ListName)
	replay.Dir = folder
	printed, err := replay.CombinedOutput()
	found := regexp.MustCompile(`Simulation time ([\d.]+)`).FindSubmatch(printed)
	if err != nil || found == nil {
		t.Fatalf("%v\n%s", err, printed)
	}
	if seconds := tracetest.Must(strconv.ParseFloat(string(found[1]), 64)); seconds < 0.040 || seconds > 0.041 {
		t.Errorf("the replay takes %g s, want 40 ms", seconds)
	}
}
