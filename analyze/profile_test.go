package analyze_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/ingest"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
	"github.com/tracecomp/tracecomp/trace"
)

func profile(t *trace.Trace) *analyze.Performance {
	return tracetest.Must(analyze.Profile(context.Background(), tracetest.Must(graph.Build(context.Background(), t))))
}

func sum(times []time.Duration) (total time.Duration) {
	for _, t := range times {
		total += t
	}
	return total
}

func allWaits(p *analyze.Performance) time.Duration {
	return sum(slices.Concat(slices.Collect(maps.Values(p.Waits))...))
}

// largestGap returns by how many percentage points two lists' shares differ at most.
func largestGap(a, b []time.Duration) (gap float64) {
	for i := range a {
		gap = max(gap, 100*math.Abs(a[i].Seconds()/sum(a).Seconds()-b[i].Seconds()/sum(b).Seconds()))
	}
	return gap
}

func TestTheProfileAgreesWithScalasca(t *testing.T) {
	for _, path := range sharedtest.Glob(t, "traces/recorded/*.scalasca.json") {
		var want struct {
			Waits map[string][]time.Duration
			Path  []time.Duration `json:"critical_path"`
			Blame []time.Duration
		}
		tracetest.Must(0, json.Unmarshal(tracetest.Must(os.ReadFile(path)), &want))
		got := profile(tracetest.Open(t, strings.TrimSuffix(path, ".scalasca.json")+".tcz").Trace())
		for kind, byRank := range want.Waits {
			if !slices.EqualFunc(got.Waits[kind], byRank, func(a, b time.Duration) bool { return (a - b).Abs() <= time.Microsecond }) {
				t.Errorf("%s: %s is %v, want %v", path, kind, got.Waits[kind], byRank)
			}
		}
		if path, blame := largestGap(got.CriticalPath.ByRank, want.Path), largestGap(got.Blame.ByRank, want.Blame); path > 2 || blame > 3 {
			t.Errorf("a rank's share is off by %.1f points on the critical path, and %.1f in blame", path, blame)
		}
	}
}

// waitsOf lists the waits of a run that is given as rows, such as "late_sender 1: 3s".
func waitsOf(t *testing.T, header, rows string) string {
	t.Helper()
	p := profile(tracetest.Read(t, header+"\n"+strings.Join(strings.Fields(rows), "\n")+"\n"))
	checkInvariants(t, p)
	return listWaits(p)
}

func listWaits(p *analyze.Performance) string {
	var waits []string
	for _, kind := range slices.Sorted(maps.Keys(p.Waits)) {
		for rank, wait := range p.Waits[kind] {
			if wait != 0 {
				waits = append(waits, fmt.Sprintf("%s %d: %v", kind, rank, wait))
			}
		}
	}
	return strings.Join(waits, ", ")
}

func TestEachKindOfWait(t *testing.T) {
	for _, c := range []struct{ name, rows, want string }{
		{"a receive", "0,send,4,5,1 1,recv,1,6,0", "late_sender 1: 3s"},
		{"the last of several sends", "0,send,3,3,2 1,send,5,5,2 2,irecv,1,1,0,0 2,irecv,1,1,1,1 2,waitall,2,6,,0 2,waitall,2,6,,1", "late_sender 2: 3s"},
		{"a send", "0,send,1,5,1 1,recv,4,6,0", "late_receiver 0: 3s"},
		{"a send, until its probed message is received", "0,ssend,1,9,1 1,mprobe,2,2,0,0,,post 1,mrecv,6,9,,0", "late_receiver 0: 5s"},
		{"an eager send", "0,send,1,2,1 1,recv,4,6,0", ""},
		{"a buffered send", "0,bsend,1,5,1 1,recv,4,6,0", ""},
		{"the wait for a send, until the post", "0,isend,1,1,1,0 0,wait,2,9,,0 1,irecv,4,4,0,0 1,wait,8,9,,0", "late_receiver 0: 2s"},
		{"a late sender hides a late receiver", "0,isend,1,1,1,0 0,irecv,1,1,1,1 0,waitall,2,9,,0 0,waitall,2,9,,1 1,send,3,3,0 1,recv,8,9,0", "late_sender 0: 1s"},
		{"a barrier", "0,barrier,1,5 1,barrier,4,5 2,barrier,2,5", "barrier 0: 3s, barrier 2: 2s"},
		{"an allreduce", "0,allreduce,1,5 1,allreduce,4,5", "all_to_all 0: 3s"},
		{"a broadcast", "0,bcast,1,3,1 1,bcast,2,2,1 2,bcast,7,8,1", "late_broadcast 0: 1s"},
		{"a reduce", "0,reduce,1,1,1 1,reduce,2,8,1 2,reduce,7,7,1", "early_reduce 1: 5s"},
		{"a reduce that passes through a member", "0,reduce,1,8,0 1,reduce,2,8,0 2,reduce,7,7,0", "early_reduce 0: 6s, other_collective 1: 5s"},
		{"a broadcast that passes through a member", "0,bcast,2,2,0 1,bcast,7,7,0 2,bcast,1,8,0", "late_broadcast 2: 1s, other_collective 2: 5s"},
		{"a broadcast that is slow by itself", "0,bcast,1,9,0 1,bcast,2,9,0", ""},
		{"a scan", "0,scan,3,3 1,scan,1,4 2,scan,9,9", "early_scan 1: 2s"},
		{"a non-blocking collective", "0,iallreduce,1,1,,0 0,wait,2,6,,0 1,iallreduce,5,5,,0 1,wait,5,6,,0", "other_collective 0: 3s"},
		{"an alltoallv that needs only some", "0,alltoallv,1,4 1,alltoallv,3,9 2,alltoallv,8,9", "other_collective 0: 2s, other_collective 1: 5s"},
		{"making a communicator", "0,comm_split,1,5 1,comm_split,4,5", "other_collective 0: 3s"},
		{"failed tests", "0,send,5,5,1 1,irecv,1,1,0,0 1,test,2,3,,,failed 1,test,4,6,,,failed 1,test,6,7,,0", "polling 1: 2s"},
		{"a failed test among other traffic", "0,recv,4,4,1 0,send,5,5,1 1,irecv,1,1,0,0 1,test,2,3,,,failed 1,send,4,4,0 1,test,6,7,,0", ""},
		{"a probe", "0,send,4,4,1 1,probe,1,5,0 1,recv,5,6,0", "probe 1: 3s"},
		{"failed probes", "0,send,4,4,1 1,iprobe,1,5,0,,failed 1,iprobe,5,5,0 1,recv,5,6,0", "probe 1: 3s"},
		{"the time before MPI_Init returns", "0,init,0,3 0,send,4,4,1 1,init,0,1 1,recv,2,5,0", "late_sender 1: 2s"},
		{"a receive that never returned", "0,barrier,1,3 0,recv,4,4,1,,blocked 1,barrier,2,3", "barrier 0: 1s"},
	} {
		if got := waitsOf(t, "rank,function,start,end,peer,request,status,kind", c.rows); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestANeighbourhoodCollectiveWaitsOnlyForItsSources(t *testing.T) {
	const rows = "0,neighbor_alltoall,1,9,from=1:8 1,neighbor_alltoall,3,9,from=2:8 2,neighbor_alltoall,8,9,from=0:8"
	if got, want := waitsOf(t, "rank,function,start,end,mpi_arguments", rows), "other_collective 0: 2s, other_collective 1: 5s"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWaitsOnAWindow(t *testing.T) {
	const held = "0,win_lock,0,0,0,mode=exclusive 0,win_unlock,5,5,0 "
	for _, c := range []struct{ name, rows, want string }{
		{"a lock", held + "1,win_lock,1,5,0,mode=shared 1,win_unlock,6,6,0", "lock 1: 4s"},
		{"a lock that is taken late", held + "1,win_lock,1,1,0,mode=exclusive 1,put,1,1,0 1,win_unlock,2,5.5,0", "lock 1: 3s"},
		{"a lock on another rank", held + "1,win_lock,1,5,1,mode=exclusive 1,win_unlock,6,6,1", ""},
		{"shared locks", "0,win_lock,0,0,0,mode=shared 0,win_unlock,5,5,0 1,win_lock,1,5,0,mode=shared 1,win_unlock,6,6,0", ""},
		{"a late post", "0,win_post,4,4,,group=1 0,win_wait,6,6 1,win_start,1,4,,group=0 1,win_complete,5,5", "late_epoch 1: 3s"},
		{"a late origin", "0,win_post,1,1,,group=1 0,win_wait,1,6 1,win_start,2,2,,group=0 1,win_complete,5,5", "late_epoch 0: 4s"},
	} {
		rows := strings.Fields(c.rows)
		for i := range rows {
			rows[i] = "w," + rows[i]
		}
		p := profile(readWithWindow(t, "comm,rank,function,start,end,peer,mpi_arguments", strings.Join(rows, " "), true).Trace())
		checkInvariants(t, p)
		if got := listWaits(p); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestEachThreadWaitsByItself(t *testing.T) {
	const rows = "0,send,4,4,1,0,0 0,send,6,6,1,1,0 1,recv,1,5,0,0,1 1,recv,2,7,0,1,2"
	if got, want := waitsOf(t, "rank,function,start,end,peer,tag,thread", rows), "late_sender 1: 7s"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// Rank 0 works for 4 s and rank 1 for 1 s more, so that rank 2 waits for 5 s.
const chain = `rank,function,peer,start,end,site
0,init,,0,0,
0,send,1,4,4,solve
0,finalize,,4,4,
1,init,,0,0,
1,recv,0,0,4,
1,send,2,5,5,pass_on
1,finalize,,5,5,
2,init,,0,0,
2,recv,1,0,5,
2,finalize,,6,6,end
`

func TestBlamePassesOnToTheFirstCause(t *testing.T) {
	p := profile(tracetest.Read(t, chain))
	if want := []time.Duration{8 * time.Second, time.Second, 0}; !slices.Equal(p.Blame.ByRank, want) || p.Blame.BySite[0].Site != "solve" {
		t.Errorf("the blame is %+v, want %v by rank", p.Blame, want)
	}
	if want := []time.Duration{4 * time.Second, time.Second, time.Second}; !slices.Equal(p.CriticalPath.ByRank, want) {
		t.Errorf("the critical path is %+v, want %v by rank", p.CriticalPath, want)
	}
	want := analyze.Efficiency{Parallel: 1.0 / 3, LoadBalance: 0.5, Communication: 2.0 / 3, Serialisation: 2.0 / 3, Transfer: 1}
	if fmt.Sprintf("%.9f", p.Efficiency) != fmt.Sprintf("%.9f", want) {
		t.Errorf("the efficiency is %+v, want %+v", p.Efficiency, want)
	}
}

func TestTheProgramsOwnFunctionsAreWork(t *testing.T) {
	p := profile(tracetest.Read(t, "rank,function,start,end\n0,init,0,1\n0,solve,1,4\n0,barrier,4,5\n"))
	if got := p.PerRank[0]; got.Work != 3*time.Second || got.InMPI != time.Second {
		t.Errorf("got %+v, want 3 s of work and 1 s in MPI", got)
	}
}

func TestAProfileNeedsTimes(t *testing.T) {
	if _, err := analyze.Profile(t.Context(), tracetest.Graph(t, "rank,function\n0,barrier\n")); !errors.Is(err, analyze.ErrNoTimes) {
		t.Errorf("got %v, want ErrNoTimes", err)
	}
}

func TestAClaimedWorldCostsNothing(t *testing.T) {
	p := profile(tracetest.Read(t, "rank,function,start,end\n5,barrier,1,3\n16000000,barrier,2,3\n"))
	if !slices.Equal(p.Ranks, []int{5, 16_000_000}) || p.Waits["barrier"][0] != time.Second {
		t.Errorf("%d ranks have the waits %v", len(p.Ranks), p.Waits["barrier"][0])
	}
}

func checkInvariants(t tracetest.T, p *analyze.Performance) {
	t.Helper()
	fail := func(format string, args ...any) { t.Helper(); t.Fatal(fmt.Sprintf(format, args...)) }
	var waited, blamed, critical time.Duration
	for _, s := range p.Sites {
		for _, r := range s.PerRank {
			if r.Wait < 0 || r.Wait > r.Time || r.Work < 0 || r.Blame < 0 || r.Critical < 0 {
				fail("%s has %+v", s.Function, r)
			}
		}
		waited += s.Wait
	}
	for _, s := range p.Blame.BySite {
		blamed += s.Time
	}
	for _, s := range p.CriticalPath.BySite {
		critical += s.Time
	}
	if all := allWaits(p); waited != all || blamed != all || sum(p.Blame.ByRank) != all {
		fail("the waits are %v by kind and %v by site; blame is %v by site and %v by rank", all, waited, blamed, sum(p.Blame.ByRank))
	}
	if path := p.CriticalPath; critical != path.Length || sum(path.ByRank) != path.Length || path.Length > p.Wall {
		fail("the critical path of %v has %v by site and %v by rank, in a run of %v", path.Length, critical, sum(path.ByRank), p.Wall)
	}
	e := p.Efficiency
	if math.Abs(e.Parallel-e.LoadBalance*e.Communication)+math.Abs(e.Communication-e.Serialisation*e.Transfer) > 1e-12 {
		fail("the efficiencies %+v do not multiply", e)
	}
	var work time.Duration
	for _, r := range p.PerRank {
		work += r.Work
	}
	if want := work.Seconds() / float64(len(p.PerRank)) / p.Wall.Seconds(); math.Abs(e.Parallel-want) > 1e-9 {
		fail("the parallel efficiency is %g, and the mean work over the wall time %g", e.Parallel, want)
	}
	for _, f := range p.Findings {
		if f.Gain <= 0 || f.Gain < p.Wall/100 || f.Gain > p.Wall || f.Text == "" {
			fail("%+v in a run of %v", f, p.Wall)
		}
		if f.BalancedGain.Seconds()/p.Wall.Seconds() > 1-e.LoadBalance*e.Serialisation+1e-9 {
			fail("%+v gains more than %+v allows", f, e)
		}
	}
}

// giveTimes gives a random run times that MPI allows. A call may wait, or find all that it needs begun.
func giveTimes(run *tracetest.Run, random *rand.Rand) {
	entered := map[graph.Call]bool{}
	var enter func(graph.Call) time.Duration
	// enter gives a call its entry, after the return of the one before it.
	enter = func(c graph.Call) time.Duration {
		events := run.Events[c.Rank]
		switch e := &events[c.Event]; {
		case entered[c]:
		case e.Continues:
			e.Start = enter(graph.Call{Rank: c.Rank, Event: c.Event - 1})
		case c.Event == 0:
			e.Start = 0
		default:
			first := c.Event - 1
			for events[first].Continues {
				first--
			}
			var end time.Duration
			for i := first; i < c.Event; i++ {
				own := graph.Call{Rank: c.Rank, Event: i}
				for _, needed := range append(slices.Clip(run.Needs[own]), own) {
					end = max(end, enter(needed))
				}
			}
			end += time.Duration(random.IntN(3000))
			for i := first; i < c.Event; i++ {
				events[i].End = end
			}
			e.Start = end + time.Duration(random.IntN(3)*random.IntN(50_000))
			e.End = e.Start
		}
		entered[c] = true
		return events[c.Event].Start
	}
	for rank, events := range run.Events {
		enter(graph.Call{Rank: rank, Event: len(events) - 1})
	}
}

func TestProfilesOfRandomRunsAddUp(t *testing.T) {
	sharedtest.Property(t, func(t *rapid.T) {
		run := tracetest.Random(t)
		giveTimes(run, rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "times"), 0)))
		g := run.Graph()
		p := profile(g.Trace())
		if p.Wall == 0 {
			return
		}
		checkInvariants(t, p)
		if p.Clocks.Backward > 0 {
			t.Fatalf("right clocks are doubted: %+v", p.Clocks)
		}
		// The ranks begin within 3 µs of each other.
		if p.CriticalPath.Length < p.Wall-3*time.Microsecond {
			t.Fatalf("the critical path has %v of %v", p.CriticalPath.Length, p.Wall)
		}
		if serial := tracetest.Must(analyze.Profile(trace.WithJobs(context.Background(), 1), g)); !reflect.DeepEqual(serial.Findings, p.Findings) || !reflect.DeepEqual(serial.Sites, p.Sites) {
			t.Fatal("one job gives another profile")
		}
	})
}

func TestProfilesOfDamagedRunsAddUp(t *testing.T) {
	sharedtest.Property(t, func(t *rapid.T) {
		run := tracetest.Random(t)
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "damage"), 0))
		for rank, events := range run.Events {
			for i := range events {
				events[i].Start = time.Duration(1 + random.IntN(20) + 3*i)
				events[i].End = events[i].Start + time.Duration(random.IntN(9))
				events[i].Thread = random.IntN(1 + rank%2)
			}
			// This can put the calls into a circle.
			a, b := random.IntN(len(events)), random.IntN(len(events))
			events[a], events[b] = events[b], events[a]
			run.Events[rank] = events[:len(events)-random.IntN(1+len(events)/4)]
		}
		damaged, err := tracetest.Build(trace.Selection{}, run.Events, run.Comms...)
		if err != nil {
			t.Skip(err)
		}
		if p := profile(damaged); p.Wall > 0 {
			checkInvariants(t, p)
		}
	})
}

func TestProfilesOfAllRealRunsAddUp(t *testing.T) {
	paths := slices.Concat(sharedtest.Glob(t, "traces/recorded/*-4*.tcz"), sharedtest.Glob(t, "traces/recorded/mpi4py*.tcz"),
		sharedtest.Glob(t, "traces/otf2/public/[a-z]*-*"), sharedtest.Glob(t, "traces/dumpi/*/[hlms]*"))
	for _, path := range paths {
		for _, s := range []trace.Selection{{}, {Ranks: trace.NewRankSet(0, 1)}} {
			t.Log(path, s.Ranks)
			if run := tracetest.Must(ingest.Open(t.Context(), path, ingest.Select(s))); run.HasTimes() {
				checkInvariants(t, profile(run))
			}
		}
	}
}
