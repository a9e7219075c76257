package analyze_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
	"github.com/tracecomp/tracecomp/trace"
)

// An activity is what a thread does for some milliseconds of each pass. Without a stack it sleeps.
type activity struct {
	thread, from, until int
	stack               string
}

var sampledStacks = map[string][]trace.Frame{
	"diffuse":   {{Function: "diffuse", File: "heat.c", Line: 5}, {Function: "main", File: "heat.c", Line: 40, Root: true}},
	"chemistry": {{Function: "exp", Module: "libm.so.6"}, {Function: "chemistry", File: "react.f90", Line: 88}, {Function: "main", Root: true}},
	"rarely":    {{Function: "chemistry", File: "react.f90", Line: 90}, {Function: "main", Root: true}},
	"forces":    {{Function: "forces._omp_fn.0", File: "md.c", Line: 7}, {Module: "libgomp.so.1", Root: true}},
	"idle":      {{Function: "syscall", Module: "libc.so.6"}, {Module: "libgomp.so.1", Root: true}},
	"library":   {{Module: "libmd.so"}, {Function: "Pair::compute", Module: "libmd.so"}, {Function: "main", File: "driver.c", Line: 3, Root: true}},
	"framework": append(slices.Repeat([]trace.Frame{{Function: "MatMult", Module: "libpetsc.so"}}, 9), trace.Frame{Function: "run", File: "app.c", Line: 3}),
	"stripped":  {{Module: "libm.so.6"}, {Module: "app", Offset: 7}, {Module: "app", Offset: 9, Root: true}},
}

// sampledRun has 100 passes that end in a barrier, and a sample every 7 ms. The ranks get a processor for one part in crowd.
func sampledRun(crowd time.Duration, ranks ...[]activity) *analyze.Performance {
	return changingRun(crowd, func(int) [][]activity { return ranks })
}

func changingRun(crowd time.Duration, ranksIn func(pass int) [][]activity) *analyze.Performance {
	const period, ms = 7 * time.Millisecond, time.Millisecond
	b, start := trace.NewBuilder(), time.Duration(0)
	for name, frames := range sampledStacks {
		b.DefineSite(trace.SampledStack+name, frames)
	}
	for rank := range ranksIn(0) {
		tracetest.Must(0, b.Rank(rank).Append(trace.Event{Function: "Init"}))
	}
	endOf := func(activities []activity) time.Duration {
		return start + ms*time.Duration(slices.MaxFunc(activities, func(a, b activity) int { return a.until - b.until }).until)
	}
	for pass := range 100 {
		end := endOf(slices.Concat(ranksIn(pass)...)) + ms
		for rank, activities := range ranksIn(pass) {
			tracetest.Must(0, b.Rank(rank).Append(trace.Event{Function: "Barrier", Start: endOf(activities), End: end}))
			for _, a := range activities {
				for at := start + ms*time.Duration(a.from); a.stack != "" && at < start+ms*time.Duration(a.until); at += ms {
					if at%period == 0 {
						s := trace.Sample{Time: at + ms/2, Thread: a.thread, CPU: period / crowd, Delay: period - period/crowd, Stack: trace.SampledStack + a.stack}
						tracetest.Must(0, b.Rank(rank).AddSample(s))
					}
				}
			}
		}
		start = end
	}
	return profile(tracetest.Must(b.Finish()))
}

func isNear(got, want time.Duration) bool { return math.Abs(got.Seconds()/want.Seconds()-1) < 0.05 }

func TestAFindingNamesTheSlowCode(t *testing.T) {
	usual := []activity{{0, 0, 60, "diffuse"}, {0, 60, 70, "chemistry"}}
	slow := []activity{{0, 0, 60, "diffuse"}, {0, 60, 95, "chemistry"}, {0, 95, 101, "rarely"}}
	for _, crowd := range []time.Duration{1, 3} {
		p := sampledRun(crowd, usual, usual, slow, usual)
		f := p.Findings[0]
		if !strings.HasPrefix(f.Text, "Rank 2 spends 3.") || !strings.Contains(f.Text, " s more in chemistry (react.f90:88)") || !isNear(f.Code.Time, 3100*time.Millisecond) {
			t.Errorf("the finding is %+v", f)
		}
		// The function that takes longest is balanced, and so is not to blame.
		diffuse, chemistry := p.Functions[0], p.Functions[1]
		if !isNear(diffuse.Time, 24*time.Second) || !isNear(diffuse.Critical, 6*time.Second) || !isNear(chemistry.Blame, 3*3100*time.Millisecond) {
			t.Errorf("the functions are %+v", p.Functions)
		}
	}
}

func TestWhatAFindingSaysOfOtherCauses(t *testing.T) {
	for want, extra := range map[string]activity{
		"Rank 1 spends longer than the others asleep": {0, 60, 101, ""},
		"more in Pair::compute than":                  {0, 60, 101, "library"},
		"more in MatMult than":                        {0, 60, 101, "framework"},
		"more in app than":                            {0, 60, 101, "stripped"},
		"more in forces (md.c:7) than":                {3, 60, 101, "forces"},
	} {
		usual := activity{0, 0, 60, "diffuse"}
		if got := sampledRun(1, []activity{usual}, []activity{usual, extra}).Findings[0].Text; !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAnEpisodeNamesTheCodeThatRises(t *testing.T) {
	for kind, extra := range map[analyze.FindingKind]func(pass int) int{
		analyze.GrowingImbalance: func(pass int) int { return pass / 2 },
		analyze.SlowStretch:      func(pass int) int { return map[int]int{3: 100}[pass/20] },
	} {
		findings := changingRun(1, func(pass int) [][]activity {
			return [][]activity{{{0, 0, 60, "diffuse"}}, {{0, 0, 60, "diffuse"}, {0, 60, 60 + extra(pass), "chemistry"}}}
		}).Findings
		if !slices.ContainsFunc(findings, func(f analyze.Finding) bool {
			return f.Kind == kind && strings.Contains(f.Text, "The time in chemistry (react.f90:88) rises most")
		}) {
			t.Errorf("the findings are %+v", findings)
		}
	}
}

func TestThreadsThatSpinInOpenMPAreIdle(t *testing.T) {
	p := sampledRun(1, []activity{{0, 0, 100, "diffuse"}, {1, 0, 20, "forces"}, {1, 20, 100, "idle"}, {2, 0, 100, "idle"}, {3, 0, 9, "idle"}})
	if got := fmt.Sprintf("%d %.2f", p.Threads[0].Threads, p.Threads[0].Utilisation); got != "4 0.30" || len(p.Functions) != 2 {
		t.Errorf("threads and utilisation are %s, with the functions %+v", got, p.Functions)
	}
}
