package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/testkit/mpitest"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
	"github.com/tracecomp/tracecomp/mpi"
	"github.com/tracecomp/tracecomp/trace"
)

// proxyBench is a folder in which to record programs and to make their proxies.
type proxyBench struct {
	*testing.T
	folder string
}

func (b proxyBench) must(command ...string) {
	b.Helper()
	ctx, cancel := context.WithTimeout(b.Context(), 5*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Dir, cmd.Env = b.folder, append(os.Environ(), "XDG_CACHE_HOME="+mpitest.CacheHome())
	if printed, err := cmd.CombinedOutput(); err != nil {
		b.Fatalf("%s: %v\n%s", command, err, printed)
	}
}

func (b proxyBench) record(name string, program ...string) *graph.Graph {
	b.must(append([]string{"tracecomp", "record", "-o", name, "--"}, mpitest.OpenMPI.Launch(4, program...)...)...)
	return tracetest.Open(b, filepath.Join(b.folder, name))
}

// rerun records the proxy of a run, which must compile with no warning and be clean.
func (b proxyBench) rerun(name string, arguments ...string) *graph.Graph {
	b.must("tracecomp", "proxy", name, "-o", "proxy.c")
	for _, m := range []mpitest.MPI{mpitest.MPICH, mpitest.OpenMPI} {
		b.must(sharedtest.Program(b, m.Tool("mpicc")), "-std=c99", "-O1", "-Wall", "-Wextra", "-pedantic", "-Werror", "proxy.c", "-o", "proxy")
	}
	g := b.record(name+"-proxy", append([]string{"./proxy"}, arguments...)...)
	if report := tracetest.Must(analyze.Check(b.Context(), g)); len(report.Problems)+len(report.Warnings) > 0 {
		b.Errorf("check finds %+v and %+v", report.Problems, report.Warnings)
	}
	return g
}

func TestProxies(t *testing.T) {
	folder := t.TempDir()
	t.Run("of every mode, collective and communicator", func(t *testing.T) {
		b := proxyBench{t, folder}
		original := b.record("modes", mpitest.OpenMPI.Compile(t, "modes.c"))
		if problems := original.Problems(); len(problems) > 0 {
			t.Fatalf("the recording has %+v", problems)
		}
		if d := tracetest.Must(analyze.DiffPattern(t.Context(), original, b.rerun("modes", "0"), 0)); !d.Identical {
			t.Errorf("pairs %+v and collectives %+v differ", d.Pairs, d.Collectives)
		}
		printed, err := mpitest.OpenMPI.Command(t, 2, filepath.Join(folder, "proxy")).CombinedOutput()
		if err == nil || !strings.Contains(string(printed), "needs 4 ranks, and was started on 2") {
			t.Errorf("on two ranks: %v\n%s", err, printed)
		}
	})
	t.Run("make communicators under MPICH", func(t *testing.T) {
		b := proxyBench{t, t.TempDir()}
		run := tracetest.Must(mpi.Run(t.Context(), mpi.Config{Ranks: 2}, func(c *mpi.Comm) error { c.Split(0, -c.Rank()).Barrier(); return nil }))
		tracetest.Must(0, trace.WriteCSV(t.Context(), filepath.Join(b.folder, "run"), run.Trace))
		b.must("tracecomp", "proxy", "run", "-o", "proxy.c")
		b.must(sharedtest.Program(t, mpitest.MPICH.Tool("mpicc")), "proxy.c", "-o", "proxy")
		b.must(mpitest.MPICH.Launch(2, "./proxy")...)
	})
	t.Run("keep the order, the arguments and the work", func(t *testing.T) {
		b := proxyBench{t, folder}
		run := tracetest.Must(mpi.Run(t.Context(), mpi.Config{Ranks: 4}, tangled)).Trace
		tracetest.Must(0, trace.WriteCSV(t.Context(), filepath.Join(folder, "tangled"), run))
		rerun := b.rerun("tangled")
		if !strings.Contains(string(tracetest.Must(os.ReadFile(filepath.Join(folder, "proxy.c")))), "irregular(") {
			t.Error("the proxy has no irregular part")
		}
		for rank, r := range run.Ranks() {
			if got, want := callsOn(rerun.Trace().Rank(rank)), callsOn(r); !slices.Equal(got, want) {
				t.Errorf("rank %d calls\n%q, want\n%q", rank, got, want)
			}
		}
		if wall := tracetest.Must(analyze.Profile(t.Context(), rerun)).Wall; wall < 200*time.Millisecond {
			t.Errorf("the proxy takes %v, and has 200 ms of work", wall)
		}
	})
}

// tangled makes calls in a random order, and then loops whose counts and sizes vary in patterns.
func tangled(c *mpi.Comm) error {
	random, buffer := rand.New(rand.NewPCG(1, 2)), make([]byte, 100)
	shift := func(by, tag, bytes int) {
		mpi.Sendrecv(c, buffer[:bytes], (c.Rank()+by)%4, tag, make([]byte, bytes), (c.Rank()+4-by)%4, tag)
	}
	for range 500 {
		switch random.IntN(4) {
		case 0:
			c.Barrier()
		case 1:
			mpi.Bcast(c, buffer[:1+random.IntN(3)], random.IntN(4))
		case 2:
			mpi.Allgather(c, buffer[:2], make([]byte, 8))
		default:
			shift(1+random.IntN(3), random.IntN(2), 10)
		}
	}
	for step := range 20 {
		c.Compute(10 * time.Millisecond)
		for i := range 6 * (1 + step%3) {
			shift(1+i%2, i/3%2, 1+step/5+i%6/5)
		}
		mpi.Scan(c, buffer[:4], buffer[:4], mpi.Max[byte]())
	}
	return nil
}

func callsOn(r *trace.Rank) (calls []string) {
	for _, e := range r.Events() {
		calls = append(calls, fmt.Sprint(e.Function, e.Kind, e.Peer, e.Tag, e.Bytes))
	}
	return calls
}
