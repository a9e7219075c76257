package analyze_test

import (
	"context"
	"encoding/csv"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
	"github.com/tracecomp/tracecomp/mpi"
	"github.com/tracecomp/tracecomp/trace"
)

func ExamplePredict() {
	ctx := context.Background()
	run, _ := mpi.Run(ctx, mpi.Config{Ranks: 8, Network: mpi.Network{Latency: time.Microsecond}}, func(c *mpi.Comm) error {
		c.Compute(time.Millisecond)
		c.Barrier()
		return nil
	})
	g, _ := graph.Build(ctx, run.Trace)
	p, _ := analyze.Predict(ctx, g, analyze.Scenario{Latencies: []time.Duration{time.Millisecond}})
	fmt.Println(p.Predicted.Round(time.Microsecond), p.LatencyTolerance.Round(time.Microsecond))
	// Output: 4ms 67µs
}

func predictRun(run *trace.Trace, s analyze.Scenario) *analyze.Prediction {
	return tracetest.Must(analyze.Predict(context.Background(), tracetest.Must(graph.Build(context.Background(), run)), s))
}

// asIfRecorded returns a simulated run without the note that gives its network away, and with each rank's host if there are some.
func asIfRecorded(n mpi.Network, ranks int, program func(*mpi.Comm), hosts ...int) *trace.Trace {
	run := tracetest.Must(mpi.Run(context.Background(), mpi.Config{Ranks: ranks, Network: n}, func(c *mpi.Comm) error { program(c); return nil }))
	b := trace.NewBuilder()
	for _, r := range run.Trace.Ranks() {
		for _, e := range r.Events() {
			tracetest.Must(0, b.Rank(r.Number()).Append(e))
		}
	}
	for rank, host := range hosts {
		b.Note(trace.Note{Kind: trace.NoteHost, Rank: rank, Count: host})
	}
	return tracetest.Must(b.Finish())
}

func isWithin(got, want, share float64) bool { return math.Abs(got-want) <= share*math.Abs(want) }

// shifts passes messages of many sizes round a ring, whose ranks take turns at being late.
func shifts(c *mpi.Comm) {
	next, previous := (c.Rank()+1)%c.Size(), (c.Rank()+c.Size()-1)%c.Size()
	for i := range 60 {
		buffer := make([]byte, 1<<(i%20))
		if i%c.Size() == c.Rank() {
			c.Compute(time.Millisecond)
		}
		receive := mpi.Irecv(c, make([]byte, len(buffer)), previous, 0)
		mpi.Send(c, buffer, next, 0)
		c.Wait(receive)
		c.Barrier()
	}
}

func TestTheFitFindsTheNetworkOfARun(t *testing.T) {
	for _, n := range []mpi.Network{
		{Latency: 2 * time.Microsecond, Overhead: 200, Bandwidth: 5e9, EagerLimit: 4096},
		{Latency: 50 * time.Microsecond, Overhead: 1000, Bandwidth: 1e9, EagerLimit: 65536},
	} {
		slower := n
		slower.Latency *= 10
		p := predictRun(asIfRecorded(n, 3, shifts), analyze.Scenario{Latencies: []time.Duration{slower.Latency}})
		got, rerun := p.Fitted, profile(asIfRecorded(slower, 3, shifts)).Wall
		if !isWithin(float64(got.Latency), float64(n.Latency), 0.1) || !isWithin(got.Bandwidth, n.Bandwidth, 0.1) || got.Overhead != n.Overhead || got.EagerLimit != n.EagerLimit {
			t.Errorf("fitted %+v, want %+v", got, n)
		}
		if p.BaselineError > 0.01 || !isWithin(float64(p.Predicted), float64(rerun), 0.02) || len(p.Doubts) > 0 {
			t.Errorf("predicted %v with a baseline error of %g and the doubts %q, want %v", p.Predicted, p.BaselineError, p.Doubts, rerun)
		}
	}
}

func TestTheFitLearnsFromProbesAndSynchronousSends(t *testing.T) {
	n := mpi.Network{Latency: 20 * time.Microsecond, Overhead: 100, Bandwidth: 1e9, EagerLimit: 4096}
	for name, send := range map[string]func(*mpi.Comm, []byte, int, int){"standard": mpi.Send[byte], "synchronous": mpi.Ssend[byte]} {
		got := predictRun(asIfRecorded(n, 2, func(c *mpi.Comm) {
			for i := range 40 {
				if buffer := make([]byte, 100*i); c.Rank() == 0 {
					c.Compute(time.Millisecond)
					send(c, buffer, 1, 0)
				} else {
					c.Probe(0, 0)
					mpi.Recv(c, buffer, 0, 0)
				}
			}
		}), analyze.Scenario{}).Fitted
		if !isWithin(float64(got.Latency), float64(n.Latency), 0.1) || !isWithin(got.Bandwidth, n.Bandwidth, 0.2) {
			t.Errorf("from %s sends it fitted %+v, want %+v", name, got, n)
		}
	}
}

func TestRanksShareTheLinkOfTheirNode(t *testing.T) {
	// Ranks 0 to 3 each send a megabyte to the rank four ahead. That takes 1 ms on the recorded network.
	across := func(c *mpi.Comm) {
		if c.Rank() < 4 {
			mpi.Send(c, make([]byte, 1e6), c.Rank()+4, 0)
		} else {
			mpi.Recv(c, make([]byte, 1e6), c.Rank()-4, 0)
		}
	}
	n := mpi.Network{Bandwidth: 1e9}
	simulated := tracetest.Must(mpi.Run(t.Context(), mpi.Config{Ranks: 8, Network: n}, func(c *mpi.Comm) error { across(c); return nil })).Trace
	for perNode, want := range map[int]time.Duration{0: 10, 1: 10, 2: 20, 4: 40, 8: 1} {
		p := predictRun(simulated, analyze.Scenario{Bandwidths: []float64{1e8}, RanksPerNode: perNode})
		if got := p.Predicted.Round(time.Microsecond); got != want*time.Millisecond {
			t.Errorf("%d ranks on a node take %v, want %d ms", perNode, got, want)
		}
	}
	p := predictRun(asIfRecorded(n, 8, across, 7, 7, 7, 7, 9, 9, 9, 9), analyze.Scenario{Latencies: []time.Duration{0}, Bandwidths: []float64{1e8}})
	if got := p.Predicted.Round(time.Millisecond); got != 40*time.Millisecond || p.Nodes != 2 {
		t.Errorf("on the recorded hosts the run takes %v on %d nodes, want 40 ms on 2", got, p.Nodes)
	}
}

func TestListsWorkAndTolerance(t *testing.T) {
	n := mpi.Network{Latency: time.Microsecond, Overhead: 100, Bandwidth: 1e10, EagerLimit: 4096}
	run := asIfRecorded(n, 5, shifts)
	s := analyze.Scenario{Latencies: []time.Duration{0, 100 * time.Microsecond}, Bandwidths: []float64{0, 1e9}, Compute: new(0.5)}
	p := predictRun(run, s)
	// Each of the 60 passes waits for 1 ms of work.
	if len(p.Table) != 4 || !isWithin(p.Predicted.Seconds(), 0.030, 0.01) {
		t.Fatalf("got %d forecasts, of which the first is %v; want 4, and 30 ms", len(p.Table), p.Predicted)
	}
	for _, f := range p.Table {
		s.Latencies, s.Bandwidths = []time.Duration{f.Network.Latency}, []float64{f.Network.Bandwidth}
		alone := predictRun(run, s)
		if alone.Predicted != f.Predicted || !slices.Equal(alone.Sites, f.Sites) {
			t.Errorf("%+v takes %v alone and %v in a list", f.Network, alone.Predicted, f.Predicted)
		}
		s.Latencies[0] += *alone.LatencyTolerance
		if longer := predictRun(run, s).Predicted.Seconds()/f.Predicted.Seconds() - 1; !isWithin(longer, 0.05, 0.06) {
			t.Errorf("on %+v the tolerated latency makes the run %.2f%% longer", f.Network, 100*longer)
		}
	}
}

func TestALowerEagerLimitMayDeadlock(t *testing.T) {
	run := asIfRecorded(mpi.DefaultNetwork(), 2, func(c *mpi.Comm) {
		mpi.Send(c, make([]byte, 1000), 1-c.Rank(), 0)
		mpi.Recv(c, make([]byte, 1000), 1-c.Rank(), 0)
	})
	for limit, want := range map[int]bool{999: true, 1000: false} {
		doubts := predictRun(run, analyze.Scenario{EagerLimit: &limit}).Doubts
		if strings.Contains(strings.Join(doubts, " "), "deadlock") != want {
			t.Errorf("with a limit of %d the doubts are %q", limit, doubts)
		}
	}
}

func TestPollsWaitOnlyAsLongAsTheirMessageTakes(t *testing.T) {
	program := func(c *mpi.Comm) {
		if c.Rank() == 0 {
			mpi.Send(c, []byte{1}, 1, 0)
			return
		}
		for receive := mpi.Irecv(c, []byte{0}, 0, 0); !c.Test(receive); {
			continue
		}
	}
	run := asIfRecorded(mpi.Network{Latency: time.Millisecond, Overhead: 100, EagerLimit: 1}, 2, program)
	for _, latency := range []time.Duration{100 * time.Microsecond, 10 * time.Millisecond} {
		if got := predictRun(run, analyze.Scenario{Latencies: []time.Duration{latency}}).Predicted; !isWithin(float64(got), float64(latency), 0.01) {
			t.Errorf("with a latency of %v the run takes %v", latency, got)
		}
	}
}

func TestWorkBetweenPollsIsWork(t *testing.T) {
	run := asIfRecorded(mpi.DefaultNetwork(), 1, func(c *mpi.Comm) {
		for range 11 {
			c.Iprobe(mpi.AnySource, 0)
			c.Compute(time.Millisecond)
		}
	})
	if got := predictRun(run, analyze.Scenario{Compute: new(0.5)}).Predicted; !isWithin(got.Seconds(), 0.0055, 0.01) {
		t.Errorf("half of 11 ms is predicted as %v", got)
	}
}

func TestAnyRunCanBePredicted(t *testing.T) {
	sharedtest.Property(t, func(t *rapid.T) {
		random := tracetest.Random(t)
		giveTimes(random, rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "times"), 0)))
		s := analyze.Scenario{Latencies: []time.Duration{0, time.Millisecond}, Bandwidths: []float64{0}, EagerLimit: new(0), RanksPerNode: rapid.IntRange(0, 2).Draw(t, "per node")}
		for _, run := range []*trace.Trace{random.Graph().Trace(), tracetest.Damaged(t)} {
			if !run.HasTimes() {
				continue
			}
			if p := predictRun(run, s); p.Predicted < 0 || p.Table[1].Predicted < p.Predicted {
				t.Fatalf("predicted %v, and %v with more latency", p.Predicted, p.Table[1].Predicted)
			}
		}
	})
}

func TestEPOCHOnAnIdealNetwork(t *testing.T) {
	published := csv.NewReader(tracetest.Must(os.Open(sharedtest.Path(t, "traces", "paraver", "modelfactors.csv"))))
	published.Comma, published.Comment = ';', '#'
	rows := tracetest.Must(published.ReadAll())
	transfer := rows[slices.IndexFunc(rows, func(row []string) bool { return row[0] == "Transfer efficiency" })]
	for i, ranks := range rows[0][1:] {
		g := tracetest.Open(t, sharedtest.Path(t, "traces", "paraver", "epoch_"+ranks+"proc.prv.gz"))
		p := tracetest.Must(analyze.Predict(t.Context(), g, analyze.Scenario{Latencies: []time.Duration{0}, Bandwidths: []float64{0}}))
		got, want := 100*p.Predicted.Seconds()/p.Wall.Seconds(), tracetest.Must(strconv.ParseFloat(transfer[i+1], 64))
		if p.BaselineError >= 0.03 || math.Abs(got-want) > 0.3 || len(p.Doubts) > 0 {
			t.Errorf("%s ranks: %.2f%% of the time is left, want %.2f%%; the baseline error is %.3f, with the doubts %q", ranks, got, want, p.BaselineError, p.Doubts)
		}
	}
}

func TestMissingReceivesAreSaidFirst(t *testing.T) {
	g := tracetest.Graph(t, "rank,function,peer,start,end\n0,send,1,1,1\n1,wait,,1,2\n")
	if p := tracetest.Must(analyze.Predict(t.Context(), g, analyze.Scenario{})); len(p.Doubts) != 1 || !strings.Contains(p.Doubts[0], "receives of 1 message") {
		t.Errorf("the doubts are %q", p.Doubts)
	}
}

func TestSharedCoresAreSaidFirst(t *testing.T) {
	g := tracetest.Open(t, sharedtest.Path(t, "traces", "recorded", "lammps-melt-8.tcz"))
	if p := tracetest.Must(analyze.Predict(t.Context(), g, analyze.Scenario{})); len(p.Doubts) == 0 || !strings.Contains(p.Doubts[0], "sharing cores") {
		t.Errorf("the doubts are %q", p.Doubts)
	}
}
