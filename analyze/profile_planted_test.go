package analyze_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
	"github.com/tracecomp/tracecomp/mpi"
	"github.com/tracecomp/tracecomp/trace"
)

const (
	plantedRanks = 16
	plantedSteps = 40
)

// A pattern is one time step, in which work stands for the computation.
type pattern func(c *mpi.Comm, work func())

func exchange(c *mpi.Comm, peers ...int) {
	var requests []*mpi.Request
	for _, peer := range peers {
		requests = append(requests, mpi.Irecv(c, make([]float64, 32), peer, 0))
	}
	for _, peer := range peers {
		requests = append(requests, mpi.Isend(c, make([]float64, 32), peer, 0))
	}
	c.Waitall(requests...)
}

func torus(c *mpi.Comm, work func()) {
	work()
	me, n := c.Rank(), c.Size()
	exchange(c, (me+1)%n, (me+n-1)%n, (me+4)%n, (me+n-4)%n)
}

// openGrid gives the ranks at its edges fewer calls.
func openGrid(c *mpi.Comm, work func()) {
	work()
	var peers []int
	for _, peer := range []int{c.Rank() - 1, c.Rank() + 1, c.Rank() - 4, c.Rank() + 4} {
		if peer >= 0 && peer < c.Size() && (peer/4 == c.Rank()/4 || peer%4 == c.Rank()%4) {
			peers = append(peers, peer)
		}
	}
	exchange(c, peers...)
}

func pipeline(c *mpi.Comm, work func()) {
	data := make([]float64, 32)
	if c.Rank() > 0 {
		mpi.Recv(c, data, c.Rank()-1, 0)
	}
	work()
	if c.Rank() < c.Size()-1 {
		mpi.Send(c, data, c.Rank()+1, 0)
	}
}

func allreduce(c *mpi.Comm, work func()) {
	work()
	data := make([]float64, 4)
	mpi.Allreduce(c, data, data, mpi.Sum[float64]())
}

func polledRing(c *mpi.Comm, work func()) {
	work()
	request := mpi.Irecv(c, make([]float64, 4), (c.Rank()+c.Size()-1)%c.Size(), 0)
	mpi.Send(c, make([]float64, 4), (c.Rank()+1)%c.Size(), 0)
	for !c.Test(request) {
		continue
	}
}

// plant runs a pattern with about 100 µs of work in each step, and 200 µs more where isLate says so.
func plant(step pattern, isLate func(rank, step int) bool) *trace.Trace {
	result := tracetest.Must(mpi.Run(context.Background(), mpi.Config{Ranks: plantedRanks, Seed: 1}, func(c *mpi.Comm) error {
		random := rand.New(rand.NewPCG(uint64(c.Rank()), 0))
		for i := range plantedSteps {
			step(c, func() {
				c.Compute(100*time.Microsecond + time.Duration(random.IntN(4000)))
				if isLate(c.Rank(), i) {
					c.Compute(200 * time.Microsecond)
				}
			})
		}
		return nil
	}))
	return result.Trace
}

func only(late int) func(int, int) bool { return func(rank, _ int) bool { return rank == late } }
func inTurns(rank, step int) bool       { return rank == step*7%plantedRanks }

var plantedDelays = []struct {
	name            string
	step            pattern
	isLate          func(rank, step int) bool
	function, ranks string
}{
	{"a halo", torus, only(5), "MPI_Irecv", "5"},
	{"the corner of an open grid", openGrid, only(0), "MPI_Irecv", "0"},
	{"two ranks of a halo", torus, func(rank, _ int) bool { return rank%8 == 3 }, "MPI_Irecv", "3,11"},
	{"the head of a pipeline", pipeline, only(0), "MPI_Send", "0"},
	{"the middle of a pipeline", pipeline, only(7), "MPI_Send", "7"},
	{"a collective", allreduce, only(9), "MPI_Allreduce", "9"},
	{"a collective, in turns", allreduce, inTurns, "MPI_Allreduce", "0-15"},
	{"an open grid, in turns", openGrid, func(rank, step int) bool { return rank == 5+step%2*5 }, "MPI_Irecv", "5,10"},
	{"a halo, in turns", torus, func(rank, step int) bool { return rank == step%4 }, "MPI_Irecv", "0-3"},
	{"a ring that polls", polledRing, only(2), "MPI_Irecv", "2"},
}

func TestTheFirstFindingIsThePlantedDelay(t *testing.T) {
	sharedtest.Long(t)
	for _, c := range plantedDelays {
		p := profile(plant(c.step, c.isLate))
		checkInvariants(t, p)
		f, gain := p.Findings[0], p.Wall-profile(plant(c.step, only(-1))).Wall
		if f.Kind != analyze.UnevenWork || f.Function != c.function || f.Ranks != c.ranks || !strings.Contains(f.Text, c.function) {
			t.Errorf("%s: got %+v, want ranks %s before %s", c.name, f, c.ranks, c.function)
		}
		if math.Abs(f.Gain.Seconds()/gain.Seconds()-1) > 0.05 {
			t.Errorf("%s: the gain is %v, and %v in a rerun", c.name, f.Gain, gain)
		}
	}
}

func TestTheBalancedGainIsThatOfARerun(t *testing.T) {
	p := profile(plant(allreduce, only(9)))
	spread := func(c *mpi.Comm, work func()) {
		c.Compute(200 * time.Microsecond / plantedRanks)
		allreduce(c, work)
	}
	gain := p.Wall - profile(plant(spread, only(-1))).Wall
	if got := p.Findings[0].BalancedGain; math.Abs(got.Seconds()/gain.Seconds()-1) > 0.02 {
		t.Errorf("the gain is %v, and %v in a rerun", got, gain)
	}
}

func TestTransferIsWhatARerunOnAnIdealNetworkSaves(t *testing.T) {
	runOn := func(network mpi.Network) *analyze.Performance {
		return profile(tracetest.Must(mpi.Run(t.Context(), mpi.Config{Ranks: plantedRanks, Network: network}, func(c *mpi.Comm) error {
			for step := range plantedSteps {
				torus(c, func() { c.Compute(time.Duration(50+(c.Rank()*step)%7*10) * time.Microsecond) })
			}
			return nil
		})).Trace)
	}
	slow := runOn(mpi.Network{Latency: 40 * time.Microsecond, Bandwidth: 1e10, EagerLimit: 1 << 16})
	ideal := runOn(mpi.Network{Latency: 1, Bandwidth: 1e15, EagerLimit: 1 << 16})
	if want := ideal.Wall.Seconds() / slow.Wall.Seconds(); math.Abs(slow.Efficiency.Transfer-want) > 0.01 {
		t.Errorf("the transfer efficiency is %.3f, and %.3f by a rerun", slow.Efficiency.Transfer, want)
	}
}

// withWrongClocks sets each rank's clock off by up to 50 ms, and lets it drift by up to 100 ppm.
func withWrongClocks(t *trace.Trace) *trace.Trace {
	random := rand.New(rand.NewPCG(1, 2))
	var ranks [][]trace.Event
	for _, r := range t.Ranks() {
		offset, drift := 50e6*(2*random.Float64()-1), 100e-6*(2*random.Float64()-1)
		read := func(d time.Duration) time.Duration { return time.Second + d + time.Duration(offset+drift*float64(d)) }
		var events []trace.Event
		for _, e := range r.Events() {
			e.Start, e.End = read(e.Start), read(e.End)
			events = append(events, e)
		}
		ranks = append(ranks, events)
	}
	return tracetest.Must(tracetest.Build(trace.Selection{}, ranks, t.Comms()...))
}

func checkWrongClocks(t *testing.T, name string, run *trace.Trace) {
	t.Helper()
	want, got := profile(run), profile(withWrongClocks(run))
	if want.Clocks != (analyze.Clocks{}) || !got.Clocks.Corrected || !strings.Contains(fmt.Sprint(got.Remarks), "clocks") {
		t.Errorf("%s: right clocks give %+v, and wrong ones %+v", name, want.Clocks, got.Clocks)
	}
	for kind := range want.Waits {
		if miss := sum(got.Waits[kind]) - sum(want.Waits[kind]); miss.Abs() > allWaits(want)/50 {
			t.Errorf("%s: %s is %v, want %v", name, kind, sum(got.Waits[kind]), sum(want.Waits[kind]))
		}
	}
	if (allWaits(got) - allWaits(want)).Abs() > allWaits(want)/50 {
		t.Errorf("%s: the waits are %v, want %v", name, allWaits(got), allWaits(want))
	}
}

func TestWrongClocksAreCorrected(t *testing.T) {
	sharedtest.Long(t)
	for _, c := range plantedDelays {
		checkWrongClocks(t, c.name, plant(c.step, c.isLate))
	}
}

func TestWrongClocksOfRealRunsAreCorrected(t *testing.T) {
	for _, path := range sharedtest.Glob(t, "traces/recorded/*.scalasca.json") {
		checkWrongClocks(t, path, tracetest.Open(t, strings.TrimSuffix(path, ".scalasca.json")+".tcz").Trace())
	}
}
