package mpi_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/mpi"
	"github.com/tracecomp/tracecomp/trace"
)

func TestSeedDecidesRaces(t *testing.T) {
	play := func(seed uint64) (order, files string) {
		result := mustRun(t, mpi.Config{Ranks: 40, Seed: seed, Matches: true}, func(c *mpi.Comm) error {
			if c.Rank() != 0 {
				mpi.Send(c, []int{c.Rank()}, 0, 0)
				return nil
			}
			for range c.Size() - 1 {
				order += fmt.Sprintln(mpi.Recv(c, []int{0}, mpi.AnySource, 0).Source)
			}
			return nil
		})
		checkTrace(t, result)
		folder := t.TempDir()
		if err := trace.WriteCSV(t.Context(), folder, result.Trace); err != nil {
			t.Fatal(err)
		}
		paths, _ := filepath.Glob(filepath.Join(folder, "*"))
		for _, path := range paths {
			data, _ := os.ReadFile(path)
			files += string(data)
		}
		return order, files
	}
	order, files := play(1)
	if _, again := play(1); again != files || !strings.Contains(files, "MPI_Recv") {
		t.Error("one seed gave two traces")
	}
	if other, _ := play(2); other == order {
		t.Error("two seeds gave the same order")
	}
}

var errOwn = errors.New("out of range")

// onRankOne makes a program in which rank 1 does something while the others wait in a barrier.
func onRankOne(do func(*mpi.Comm) error) func(*mpi.Comm) error {
	return func(c *mpi.Comm) error {
		if c.Barrier(); c.Rank() == 1 {
			return do(c)
		}
		c.Barrier()
		return nil
	}
}

// leaks reports whether more goroutines stay. One that has said it is done still takes a moment to end.
func leaks(before int) bool {
	for deadline := time.Now().Add(10 * time.Second); runtime.NumGoroutine() > before; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			return true
		}
	}
	return false
}

func TestFailureEndsEveryRank(t *testing.T) {
	misuse := func(do func(*mpi.Comm)) func(*mpi.Comm) error {
		return onRankOne(func(c *mpi.Comm) error { do(c); return nil })
	}
	for _, tc := range []struct {
		program func(*mpi.Comm) error
		says    string
		is      error
	}{
		{onRankOne(func(*mpi.Comm) error { return errOwn }), "rank 1, after MPI_Barrier: out of range", errOwn},
		{misuse(func(*mpi.Comm) { panic("boom") }), "rank 1 panicked at run_test.go", nil},
		{misuse(func(c *mpi.Comm) { mpi.Sendrecv(c, []int{1, 2}, 1, 4, []int{0}, 1, 4) }),
			"rank 1, MPI_Sendrecv: message truncated: rank 1 sent 16 bytes with tag 4, and the buffer holds 8", mpi.ErrTruncated},
		{misuse(func(c *mpi.Comm) { mpi.Sendrecv(c, make([]int, 1<<15), 1, 4, []int{0}, 1, 4) }), "sent 262144 bytes", mpi.ErrTruncated},
		{misuse(func(c *mpi.Comm) { mpi.Send(c, []int{1}, 3, 0) }), "destination 3 is not a rank", nil},
		{misuse(func(c *mpi.Comm) { mpi.Send(c, []int{1}, 0, -1) }), "tag -1 is outside", nil},
		{misuse(func(c *mpi.Comm) { mpi.Send(c, []string{"a"}, 0, 0) }), "hold pointers", nil},
		{misuse(func(c *mpi.Comm) { mpi.Allreduce(c, []int{1}, nil, mpi.Sum[int]()) }), "result has 0 elements and needs 1", nil},
		{misuse(func(c *mpi.Comm) { mpi.Scan(c, nil, nil, mpi.Op[int]{}) }), "the zero Op", nil},
		{misuse(func(c *mpi.Comm) { mpi.Allreduce(c.Using(mpi.Hybrid{Bound: -1}), nil, nil, mpi.Sum[int]()) }), "not a positive number", nil},
		{misuse(func(c *mpi.Comm) { mpi.Allreduce(c.Using(&mpi.Ring{}), nil, nil, mpi.Sum[int]()) }), "not as a pointer", nil},
		{func(c *mpi.Comm) error { mpi.Bcast(c, make([]int, 1+c.Rank()%2), 0); return nil }, "the ranks' counts differ", nil},
	} {
		before := runtime.NumGoroutine()
		result, err := runAnywhere(t.Context(), mpi.Config{Ranks: 3}, tc.program)
		if err == nil || !strings.Contains(err.Error(), tc.says) {
			t.Errorf("got %v, want %q", err, tc.says)
		}
		if cluster != nil {
			continue
		}
		if tc.is != nil && !errors.Is(err, tc.is) || len(result.Trace.Ranks()) != 3 || leaks(before) {
			t.Errorf("%v: %d ranks traced, %d goroutines after %d", err, len(result.Trace.Ranks()), runtime.NumGoroutine(), before)
		}
	}
}

func TestDeadlockIsNamedAndTraced(t *testing.T) {
	for says, wait := range map[string]func(c *mpi.Comm, next int){
		"rank 2 in MPI_Recv from 0 (tag 7)":    func(c *mpi.Comm, next int) { mpi.Recv[int](c, nil, next, 7) },
		"rank 2 in MPI_Ssend to 0 (tag 7)":     func(c *mpi.Comm, next int) { mpi.Ssend[int](c, nil, next, 7) },
		"rank 2 in MPI_Send to 0 (tag 7)":      func(c *mpi.Comm, next int) { mpi.Send(c, make([]byte, 1<<20), next, 7) },
		"rank 2 in MPI_Probe from 0 (tag any)": func(c *mpi.Comm, next int) { c.Probe(next, mpi.AnyTag) },
		"rank 2 in MPI_Waitany to 0 (tag 7)":   func(c *mpi.Comm, next int) { c.Waitany(mpi.Issend[int](c, nil, next, 7)) },
		"rank 2 in MPI_Test from 0 (tag 7)": func(c *mpi.Comm, next int) {
			r := mpi.Irecv[int](c, nil, next, 7)
			until(func() bool { return c.Test(r) })
		},
		"rank 0 in MPI_Barrier, rank 1 in MPI_Recv": func(c *mpi.Comm, _ int) {
			if c.Rank() == 1 {
				mpi.Recv[int](c, nil, 0, 7)
			}
			c.Barrier()
		},
	} {
		before := runtime.NumGoroutine()
		result, err := mpi.Run(t.Context(), mpi.Config{Ranks: 3}, func(c *mpi.Comm) error {
			wait(c, (c.Rank()+1)%3)
			return nil
		})
		if !errors.Is(err, mpi.ErrDeadlock) || !strings.Contains(err.Error(), says) || leaks(before) {
			t.Errorf("got %v, want %q; %d goroutines after %d", err, says, runtime.NumGoroutine(), before)
		}
		if _, problems := problemsOf(t, result); !slices.ContainsFunc(problems, func(p graph.Problem) bool { return p.Kind == graph.WaitCycle }) {
			t.Errorf("%s: no cycle among %+v", says, problems)
		}
	}
}

func TestCancelStopsAnEndlessRun(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	result, err := mpi.Run(ctx, mpi.Config{Ranks: 2}, func(c *mpi.Comm) error {
		for {
			c.Barrier()
			cancel()
		}
	})
	if !errors.Is(err, context.Canceled) || result.Trace.Len() < 4 {
		t.Errorf("got %v, with %d events", err, result.Trace.Len())
	}
}

func TestBadConfigIsRefused(t *testing.T) {
	for _, config := range []mpi.Config{
		{}, {Ranks: 1 << 30}, {Ranks: 2, RanksPerProcess: []int{1, 0}}, {Ranks: 1, Tracing: 9},
		{Ranks: 1, Network: mpi.Network{Latency: -1}}, {Ranks: 1, Network: mpi.Network{Bandwidth: -1}},
	} {
		if _, err := mpi.Run(t.Context(), config, nil); err == nil {
			t.Errorf("%+v was accepted", config)
		}
	}
}
