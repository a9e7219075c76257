package analyze_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
	"github.com/tracecomp/tracecomp/mpi"
	"github.com/tracecomp/tracecomp/trace"
)

// unevenProgram has some tasks to do on each rank in each step.
type unevenProgram struct {
	tasks []int
	// exchange follows the tasks.
	exchange string
	// inPools ends each task with a call on the rank's own communicator, which a rank without tasks never makes.
	inPools bool
	// evenStage gives each step a second stretch of work, which is the same on all ranks.
	evenStage bool
	// branches has, for each rank, the branch of the program that it runs. Each has its own sites.
	branches []int
	// turns passes the tasks on to the next rank in each step.
	turns bool
}

const (
	unevenSteps = 12
	taskTime    = 500 * time.Microsecond
)

var exchanges = map[string]func(*mpi.Comm){
	"allreduce": func(c *mpi.Comm) { allreduce(c, func() {}) },
	"barrier":   (*mpi.Comm).Barrier,
	"ring":      ring,
	"ring and allreduce": func(c *mpi.Comm) {
		ring(c)
		allreduce(c, func() {})
	},
	"reduce and bcast": func(c *mpi.Comm) {
		data := make([]float64, 4)
		mpi.Reduce(c, data, data, mpi.Sum[float64](), 0)
		mpi.Bcast(c, data, 0)
	},
}

func ring(c *mpi.Comm) { exchange(c, (c.Rank()+1)%c.Size(), (c.Rank()+c.Size()-1)%c.Size()) }

// run does the tasks as they are dealt, or with each rank doing an equal part of each.
func (u *unevenProgram) run(balanced bool) *trace.Trace {
	size, all := len(u.tasks), 0
	for _, n := range u.tasks {
		all += n
	}
	result := tracetest.Must(mpi.Run(context.Background(), mpi.Config{Ranks: size, Seed: 1}, func(c *mpi.Comm) error {
		pool := c.Split(c.Rank(), 0)
		for step := range unevenSteps {
			tasks, length := u.tasks[c.Rank()], taskTime
			if u.turns {
				tasks = u.tasks[(c.Rank()+step)%size]
			}
			if balanced {
				tasks, length = 1, taskTime*time.Duration(all)/time.Duration(size)
			}
			for range tasks {
				c.Compute(length)
				if u.inPools {
					allreduce(pool, func() {})
				}
			}
			exchanges[u.exchange](c)
			if u.evenStage {
				c.Compute(2 * taskTime)
				mpi.Sendrecv(c, []int{0}, (c.Rank()+1)%size, 1, []int{0}, (c.Rank()+size-1)%size, 1)
			}
		}
		return nil
	}))
	ranks := make([][]trace.Event, size)
	for rank, r := range result.Trace.Ranks() {
		for _, e := range r.Events() {
			e.Site = fmt.Sprint("branch ", u.branches[rank], e.Comm == trace.World)
			ranks[rank] = append(ranks[rank], e)
		}
	}
	return tracetest.Must(tracetest.Build(trace.Selection{}, ranks, result.Trace.Comms()...))
}

func drawUnevenProgram(t *rapid.T) *unevenProgram {
	size := rapid.IntRange(2, 9).Draw(t, "ranks")
	u := &unevenProgram{
		tasks:     rapid.SliceOfN(rapid.IntRange(0, 5), size, size).Filter(func(tasks []int) bool { return slices.Max(tasks) > 0 }).Draw(t, "tasks"),
		exchange:  rapid.SampledFrom([]string{"allreduce", "barrier", "ring", "ring and allreduce", "reduce and bcast"}).Draw(t, "exchange"),
		inPools:   rapid.Bool().Draw(t, "in pools"),
		evenStage: rapid.Bool().Draw(t, "an even stage"),
		branches:  make([]int, size),
	}
	switch rapid.IntRange(0, 2).Draw(t, "variant") {
	case 1:
		u.branches = rapid.SliceOfN(rapid.IntRange(0, 2), size, size).Draw(t, "branches")
	case 2:
		u.turns = true
	}
	return u
}

func TestBalancingGainsWhatABalancedRerunDoes(t *testing.T) {
	var behindOtherSites, withoutACall int
	sharedtest.Property(t, func(t *rapid.T) {
		u := drawUnevenProgram(t)
		p := profile(u.run(false))
		checkInvariants(t, p)
		want := 1 - profile(u.run(true)).Wall.Seconds()/p.Wall.Seconds()
		got := 0.0
		for _, f := range p.Findings {
			got = max(got, f.BalancedGain.Seconds()/p.Wall.Seconds())
		}
		if math.Abs(got-want) > 0.05 {
			t.Fatalf("balancing is said to gain %.1f%%, and gains %.1f%%: %+v", 100*got, 100*want, p.Findings)
		}
		if want > 0.1 && slices.Min(u.branches) != slices.Max(u.branches) {
			behindOtherSites++
		}
		if want > 0.1 && u.inPools && slices.Contains(u.tasks, 0) {
			withoutACall++
		}
	})
	if behindOtherSites == 0 || withoutACall == 0 {
		t.Errorf("%d runs had their work behind different sites, and %d had a rank without a call there", behindOtherSites, withoutACall)
	}
}

func TestWorkIsComparedWhateverItsSites(t *testing.T) {
	p := profile(tracetest.Read(t, `rank,function,start,end,bytes,site
0,init,0,0,,
0,allreduce,80,80,8,first line
0,finalize,80,80,,
1,init,0,0,,
1,allreduce,40,80,8,second line
1,finalize,80,80,,
`))
	if f := p.Findings[0]; len(p.Findings) > 1 || f.Kind != analyze.UnevenWork || f.Site != "first line" || f.BalancedGain != 20*time.Second {
		t.Errorf("got %+v, want uneven work that gains 20 s", p.Findings)
	}
}

func TestWorkIsExclusiveIfTheOthersIdle(t *testing.T) {
	p := profile(tracetest.Read(t, "rank,function,peer,start,end\n0,init,,0,0\n0,send,1,8,8\n1,init,,0,0\n1,recv,0,0,8\n"))
	if f := p.Findings[0]; f.Kind != analyze.ExclusiveWork || f.Gain != 8*time.Second || f.BalancedGain != 4*time.Second {
		t.Errorf("got %+v, want exclusive work that gains 8 s, or 4 s if it is spread", f)
	}
}

func TestWorkThatOnlyTheEndWaitsForIsFound(t *testing.T) {
	const header = "rank,function,peer,bytes,start,end\n0,init,,,0,0\n1,init,,,0,0\n2,init,,,0,0\n"
	for name, rows := range map[string]string{
		"no call":        "0,finalize,,,3,9 1,finalize,,,3,9 2,finalize,,,9,9",
		"an empty share": "0,gatherv,0,4,3,3.01 0,finalize,,,3.01,9 1,gatherv,0,4,3.01,3.01 1,finalize,,,3.01,9 2,gatherv,0,0,9,9 2,finalize,,,9,9",
	} {
		p := profile(tracetest.Read(t, header+strings.ReplaceAll(rows, " ", "\n")+"\n"))
		if len(p.Findings) != 1 || p.Findings[0].Ranks != "2" || p.Findings[0].BalancedGain.Round(time.Second) != 4*time.Second || p.Findings[0].Example.Rank != 2 {
			t.Errorf("%s: got %+v, want rank 2 with a gain of 4 s", name, p.Findings)
		}
	}
}

func profileOfStacks(t *testing.T, name string) *analyze.Performance {
	return profile(tracetest.Open(t, sharedtest.Path(t, "traces", "stacks", name+".tcz")).Trace())
}

func TestBalancingPoolsGainsWhatTheEvenRunShows(t *testing.T) {
	uneven, even := profileOfStacks(t, "pools-uneven"), profileOfStacks(t, "pools-even")
	if miss := uneven.Findings[0].BalancedGain - (uneven.Wall - even.Wall); miss.Abs() > uneven.Wall/20 {
		t.Errorf("%+v, and the even run is %v shorter", uneven.Findings[0], uneven.Wall-even.Wall)
	}
	// Rank 0 has two k-points, and rank 1 one.
	qe := profileOfStacks(t, "qe-2ranks-2pools")
	var gains time.Duration
	for _, f := range qe.Findings {
		gains += f.BalancedGain
	}
	if excess := (qe.PerRank[0].Work - qe.PerRank[1].Work) / 2; qe.Findings[0].Ranks != "0" || qe.Findings[0].BalancedGain == 0 || gains < excess/2 {
		t.Errorf("rank 0 of Quantum ESPRESSO works %v longer than the mean, and the findings are %+v", excess, qe.Findings)
	}
}

func TestAnEvenRunHasNoFinding(t *testing.T) {
	for _, name := range []string{"pools-even", "hybrid-2ranks"} {
		if findings := profileOfStacks(t, name).Findings; len(findings) > 0 {
			t.Errorf("%s has %+v", name, findings)
		}
	}
}
