package analyze_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
	"github.com/tracecomp/tracecomp/trace"
)

const ms = time.Millisecond

// lockstep writes a run of four ranks whose calls are all collectives. Each returns a latency after its last member has come.
type lockstep struct {
	*trace.Builder
	now     time.Duration
	latency time.Duration
}

func newLockstep(latency time.Duration) *lockstep {
	s := &lockstep{Builder: trace.NewBuilder(), latency: latency}
	s.call("MPI_Init", "init", evenly(0))
	return s
}

func evenly(work time.Duration) func(int) time.Duration {
	return func(int) time.Duration { return work }
}

func (s *lockstep) call(function, site string, work func(rank int) time.Duration) {
	var starts [4]time.Duration
	for rank := range starts {
		starts[rank] = s.now + work(rank)
	}
	s.now = slices.Max(starts[:]) + s.latency
	for rank, start := range starts {
		e := trace.Event{Function: function, Site: site, Start: start, End: s.now}
		if function != "MPI_Barrier" {
			e.Bytes = 8
		}
		tracetest.Must(0, s.Rank(rank).Append(e))
	}
}

func (s *lockstep) profile(t *testing.T) *analyze.Performance {
	s.call("MPI_Finalize", "finalize", evenly(0))
	return tracetest.Must(analyze.Profile(t.Context(), tracetest.Must(graph.Build(t.Context(), tracetest.Must(s.Finish())))))
}

// loopOf has 50 ms of set-up on rank 0, and then some passes of an allreduce.
func loopOf(t *testing.T, passes int, work func(rank, pass int) time.Duration) *analyze.Performance {
	s := newLockstep(0)
	s.call("MPI_Allgather", "read", func(rank int) time.Duration { return time.Duration(max(0, 1-rank)) * 50 * ms })
	for pass := 1; pass <= passes; pass++ {
		s.call("MPI_Allreduce", "step", func(rank int) time.Duration { return work(rank, pass) })
	}
	return s.profile(t)
}

func kindsOf(p *analyze.Performance, kinds ...analyze.FindingKind) (found []analyze.Finding) {
	return slices.DeleteFunc(slices.Clone(p.Findings), func(f analyze.Finding) bool { return !slices.Contains(kinds, f.Kind) })
}

func episodesOf(p *analyze.Performance) (texts []string) {
	for _, f := range kindsOf(p, analyze.SlowStretch, analyze.GrowingImbalance) {
		texts = append(texts, fmt.Sprint(f.Kind, " ", f.Passes, " on ", f.Ranks))
	}
	return texts
}

func TestPassesAndSetUpAreToldApart(t *testing.T) {
	p := loopOf(t, 3, func(rank, _ int) time.Duration { return time.Duration(10+2*rank) * ms })
	if got := fmt.Sprint(p.Setup, p.Passes.Count, p.Passes.Wall, p.Passes.Wait); got != "50ms 3 [16ms 16ms 16ms] [12ms 12ms 12ms]" {
		t.Errorf("got %s", got)
	}
	if f := p.Findings; len(f) != 2 || f[0].Site != "read" || !f[0].InSetup || f[0].Pass != "" || f[1].InSetup || f[1].Pass != "1:1" {
		t.Errorf("got %+v", f)
	}
}

func TestALoopOfUnevenPassesTakesNoLongerThanTheRun(t *testing.T) {
	s := newLockstep(0)
	for rank, passes := range []time.Duration{10, 20, 40, 80} {
		for pass := range passes {
			end := (pass + 1) * 80 * ms / passes
			tracetest.Must(0, s.Rank(rank).Append(trace.Event{Function: "MPI_Send", Peer: trace.NullPeer, Site: "step", Start: end, End: end}))
		}
	}
	if got := s.profile(t).Passes.Time(); got != 80*ms {
		t.Errorf("the loop takes %v, want 80 ms", got)
	}
}

func TestManyPassesShareAValue(t *testing.T) {
	sharedtest.Long(t)
	p := loopOf(t, 25_000, func(_, pass int) time.Duration {
		if pass > 5000 && pass <= 10_000 {
			return 3 * ms
		}
		return ms
	})
	if n := len(p.Passes.Wall); p.Passes.Count != 25_000 || n != 10_000 || p.Passes.Time().Round(ms) != 35*time.Second {
		t.Errorf("%d passes have %d values, and take %v", p.Passes.Count, n, p.Passes.Time())
	}
	if got := fmt.Sprint(episodesOf(p)); got != "[slow_stretch 5001-10000 on 0-3]" {
		t.Errorf("got %s", got)
	}
}

func TestPlantedEpisodesAreFound(t *testing.T) {
	onlyIf := func(is bool, extra time.Duration) time.Duration {
		if is {
			return extra
		}
		return 0
	}
	for want, extra := range map[string]func(rank, pass int) time.Duration{
		"[slow_stretch 121-140 on 1]":    func(rank, pass int) time.Duration { return onlyIf(rank == 1 && pass > 120 && pass <= 140, 30*ms) },
		"[slow_stretch 81-200 on 0-3]":   func(_, pass int) time.Duration { return onlyIf(pass > 80, 30*ms) },
		"[growing_imbalance 1-200 on 2]": func(rank, pass int) time.Duration { return onlyIf(rank == 2, time.Duration(pass)*ms/10) },
		"[growing_imbalance 81-200 on 3]": func(rank, pass int) time.Duration {
			return onlyIf(rank == 3 && pass > 100, time.Duration(pass-100)*ms/5)
		},
		"[slow_stretch 11-30 on 0 slow_stretch 151-160 on 0]": func(rank, pass int) time.Duration {
			return onlyIf(rank == 0 && (pass > 10 && pass <= 30 || pass > 150 && pass <= 160), 40*ms)
		},
		// All ranks slow down evenly, and write a report now and then. One always has more to do.
		"[]": func(rank, pass int) time.Duration {
			return time.Duration(pass)*ms/5 + onlyIf(pass%10 == 0, 50*ms) + onlyIf(rank == 1, 5*ms)
		},
	} {
		random := rand.New(rand.NewPCG(1, 2))
		p := loopOf(t, 200, func(rank, pass int) time.Duration {
			return 10*ms + time.Duration(random.IntN(int(ms))) + extra(rank, pass)
		})
		if got := fmt.Sprint(episodesOf(p)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestNoiseIsNoEpisode(t *testing.T) {
	sharedtest.Long(t)
	for name, noise := range map[string]func(*rand.Rand) float64{
		"even":       func(r *rand.Rand) float64 { return 2 * r.Float64() },
		"log-normal": func(r *rand.Rand) float64 { return math.Exp(0.7 * r.NormFloat64()) },
		"spikes":     func(r *rand.Rand) float64 { return 1 + r.Float64()/10 + 8*math.Floor(r.Float64()+0.03) },
	} {
		misled := 0
		for seed := range uint64(100) {
			random := rand.New(rand.NewPCG(seed, 0))
			p := loopOf(t, []int{12, 40, 200}[seed%3], func(int, int) time.Duration { return time.Duration(noise(random) * float64(10*ms)) })
			misled += min(1, len(episodesOf(p)))
		}
		if misled > 1 {
			t.Errorf("%s noise gives an episode with %d of 100 seeds", name, misled)
		}
	}
}

func TestTheEpisodesOfRealRuns(t *testing.T) {
	for name, want := range map[string]string{
		"grow": "[growing_imbalance 1-200 on 2]", "allstretch": "[slow_stretch 121-140 on 0-3]", "none": "[]", "slow": "[]",
	} {
		p := tracetest.Must(analyze.Profile(t.Context(), tracetest.Open(t, sharedtest.Path(t, "traces/stacks/mpi4py-"+name+".tcz"))))
		if got := fmt.Sprint(episodesOf(p)); got != want || p.Passes.Count != 200 || want != "[]" && p.Findings[0].Passes == "" {
			t.Errorf("%s has %s, and first: %s", name, got, p.Findings[0].Text)
		}
	}
}

func TestSpareCallsGainTheirLatency(t *testing.T) {
	type call struct {
		function string
		work     time.Duration
	}
	barrier, sum := call{"MPI_Barrier", 10 * ms}, call{"MPI_Allreduce", 0}
	for name, c := range map[string]struct {
		pass []call
		want string
	}{
		"a barrier before a sum":                 {[]call{barrier, sum}, "[needless_barrier 20ms]"},
		"a barrier before work and a broadcast":  {[]call{barrier, {"MPI_Bcast", 10 * ms}}, "[]"},
		"barriers with work between them":        {[]call{barrier, barrier}, "[]"},
		"five sums":                              {[]call{{"MPI_Allreduce", 10 * ms}, sum, sum, sum, sum}, "[small_collectives 80ms]"},
		"three sums":                             {[]call{{"MPI_Allreduce", 10 * ms}, sum, sum}, "[]"},
		"sums with work between them":            {slices.Repeat([]call{{"MPI_Allreduce", ms}}, 5), "[]"},
		"sums and gathers, which cannot be one ": {[]call{{"MPI_Allgather", 10 * ms}, sum, {"MPI_Allgather", 0}, sum}, "[]"},
	} {
		s := newLockstep(ms)
		for range 20 {
			for i, call := range c.pass {
				s.call(call.function, fmt.Sprint("line ", i), evenly(call.work))
			}
		}
		var got []string
		for _, f := range kindsOf(s.profile(t), analyze.NeedlessBarrier, analyze.SmallCollectives) {
			got = append(got, fmt.Sprint(f.Kind, " ", f.Gain))
		}
		if fmt.Sprint(got) != c.want {
			t.Errorf("%s gives %v, want %s", name, got, c.want)
		}
	}
}

func TestACostAtManySitesIsOneFinding(t *testing.T) {
	s := newLockstep(ms)
	for line := range 200 {
		site := fmt.Sprint("site ", line)
		s.DefineSite(site, []trace.Frame{{Function: "read_input", File: "a.c", Line: 10 + line}, {Function: "main", File: "a.c", Line: 1, Root: true}})
		s.call("MPI_Allgather", site, evenly(ms))
	}
	p := s.profile(t)
	if f := p.Findings; len(f) != 1 || f[0].Sites != 200 || f[0].In != "read_input" || f[0].Gain != 200*ms {
		t.Errorf("got %+v", f)
	}
	p = tracetest.Must(analyze.Profile(t.Context(), tracetest.Open(t, sharedtest.Path(t, "traces/stacks/qe-4ranks.tcz"))))
	if f := p.Findings[0]; f.Kind != analyze.NeedlessBarrier || f.Sites < 500 {
		t.Errorf("Quantum ESPRESSO's first finding is: %s", f.Text)
	}
}

func TestComparisonFollowsMovedLines(t *testing.T) {
	run := func(firstLine int, setup, work time.Duration) *analyze.Performance {
		s := newLockstep(0)
		for i, site := range []string{"a", "b"} {
			s.DefineSite(fmt.Sprint(site, firstLine), []trace.Frame{{Function: "step", File: "a.c", Line: firstLine + i}})
		}
		s.call("MPI_Allgather", "read", evenly(setup))
		for range 10 {
			s.call("MPI_Allreduce", fmt.Sprint("a", firstLine), evenly(10*ms))
			s.call("MPI_Allreduce", fmt.Sprint("b", firstLine), evenly(work))
		}
		return s.profile(t).WithoutTrace()
	}
	c := analyze.Compare(run(10, 100*ms, 10*ms), run(11, 50*ms, 25*ms))
	got := fmt.Sprintln(c.Speedup, c.ComputationScalability, c.Slowdown, c.SlowdownOf, c.Sites[0].Text, c.Sites[0].Part, c.Sites[0].Times, c.Sites[1].Change)
	if want := "[1 0.75] [1 0.75] [0 0.75] main_loop step, a.c:12 work [100ms 250ms] -50ms\n"; got != want {
		t.Errorf("got %swant %s", got, want)
	}
}
