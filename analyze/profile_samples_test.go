package analyze_test

import (
	"fmt"
	"math"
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
	"stripped":  {{Module: "libm.so.6"}, {Module: "app", Offset: 7}, {Module: "app", Offset: 9, Root: true}},
}

// sampledRun has 100 passes that end in a barrier, and a sample every 7 ms. The ranks get a processor for one part in crowd.
func sampledRun(crowd time.Duration, ranks ...[]activity) *analyze.Performance {
	const passes, period, ms = 100, 7 * time.Millisecond, time.Millisecond
	b, length, ends := trace.NewBuilder(), 0, make([]int, len(ranks))
	for name, frames := range sampledStacks {
		b.DefineSite(trace.SampledStack+name, frames)
	}
	for rank, activities := range ranks {
		for _, a := range activities {
			ends[rank], length = max(ends[rank], a.until), max(length, a.until+1)
		}
	}
	pass := time.Duration(length) * ms
	for rank, activities := range ranks {
		out := b.Rank(rank)
		tracetest.Must(0, out.Append(trace.Event{Function: "Init"}))
		for start := time.Duration(0); start < passes*pass; start += pass {
			tracetest.Must(0, out.Append(trace.Event{Function: "Barrier", Start: start + time.Duration(ends[rank])*ms, End: start + pass}))
		}
		for at := ms / 2; at < passes*pass; at += period {
			for _, a := range activities {
				if within := int(at % pass / ms); a.stack != "" && within >= a.from && within < a.until {
					s := trace.Sample{Time: at, Thread: a.thread, CPU: period / crowd, Delay: period - period/crowd, Stack: trace.SampledStack + a.stack}
					tracetest.Must(0, out.AddSample(s))
				}
			}
		}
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
		"more in app than":                            {0, 60, 101, "stripped"},
		"more in forces (md.c:7) than":                {3, 60, 101, "forces"},
	} {
		usual := activity{0, 0, 60, "diffuse"}
		if got := sampledRun(1, []activity{usual}, []activity{usual, extra}).Findings[0].Text; !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestThreadsThatSpinInOpenMPAreIdle(t *testing.T) {
	p := sampledRun(1, []activity{{0, 0, 100, "diffuse"}, {1, 0, 20, "forces"}, {1, 20, 100, "idle"}, {2, 0, 100, "idle"}, {3, 0, 9, "idle"}})
	if got := fmt.Sprintf("%d %.2f", p.Threads[0].Threads, p.Threads[0].Utilisation); got != "4 0.30" || len(p.Functions) != 2 {
		t.Errorf("threads and utilisation are %s, with the functions %+v", got, p.Functions)
	}
}
