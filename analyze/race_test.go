package analyze_test

import (
	"context"
	"math/rand/v2"
	"testing"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
	"github.com/tracecomp/tracecomp/mpi"
)

// plantedRace is a random program with one race. Its winner spreads with the
// data of later calls, and changes the calls of each rank that learns it.
type plantedRace struct {
	plan         uint64
	ranks, racer int
}

const raceTag = 99

func (p plantedRace) program(c *mpi.Comm) error {
	plan, me := rand.New(rand.NewPCG(p.plan, 1)), c.Rank()
	winner, heard := []int{0}, []int{0}
	for phase, racePhase := 0, plan.IntN(6); phase < 14; phase++ {
		if heard[0] = 0; phase == racePhase {
			c.Barrier()
			p.race(c, winner)
		}
		switch n := plan.IntN(p.ranks); plan.IntN(5) {
		case 0:
			copy(heard, winner)
			mpi.Bcast(c, heard, n)
		case 1:
			mpi.Reduce(c, winner, heard, mpi.Max[int](), n)
		case 2:
			mpi.Allreduce(c, winner, heard, mpi.Max[int]())
		case 3:
			mpi.Scan(c, winner, heard, mpi.Max[int]())
		default:
			mpi.Send(c, winner, (me+n)%p.ranks, 0)
			mpi.Recv(c, heard, (me+p.ranks-n)%p.ranks, 0)
		}
		winner[0] = max(winner[0], heard[0])
		for range winner[0] {
			mpi.Send(c, heard, me, 1)
			mpi.Recv(c, heard, me, 1)
		}
	}
	return nil
}

func (p plantedRace) race(c *mpi.Comm, winner []int) {
	switch distance := (c.Rank() + p.ranks - p.racer) % p.ranks; distance {
	case 0:
		mpi.Recv(c, winner, mpi.AnySource, raceTag)
		mpi.Recv(c, []int{0}, mpi.AnySource, raceTag)
	case 1, 2:
		mpi.Send(c, []int{distance}, p.racer, raceTag)
	}
}

// run returns the graph under a seed, and the racing receive.
func (p plantedRace) run(seed uint64) (*graph.Graph, graph.Vertex) {
	network := mpi.DefaultNetwork()
	network.Jitter *= 100
	result := tracetest.Must(mpi.Run(context.Background(), mpi.Config{Ranks: p.ranks, Seed: seed, Network: network}, p.program))
	g := tracetest.Must(graph.Build(context.Background(), result.Trace))
	v, _ := g.OnRank(p.racer)
	for g.Event(v).Tag != raceTag {
		v++
	}
	return g, g.Vertex(v)
}

func TestTheOriginIsThePlantedRace(t *testing.T) {
	sharedtest.Long(t)
	spread := 0
	for plan := range uint64(200) {
		p := plantedRace{plan: plan, ranks: 3 + int(plan%9)}
		p.racer = int(plan/9) % p.ranks
		a, planted := p.run(0)
		b, other := p.run(1)
		for seed := uint64(2); other.Peer == planted.Peer; seed++ {
			if b, other = p.run(seed); seed == 200 {
				t.Fatalf("plan %d: no seed resolves the race another way", plan)
			}
		}
		d := checkFirsts(t, a, b)
		if len(d.Origins) != 1 || d.Origins[0].A.Vertex != planted.ID || d.Origins[0].Cause != analyze.WildcardRace {
			t.Errorf("plan %d: the origins are %+v, want %+v", plan, d.Origins, planted)
		}
		if len(d.Ranks) > 1 {
			spread++
		}
	}
	if spread < 190 {
		t.Errorf("the race reached other ranks in only %d pairs", spread)
	}
}
