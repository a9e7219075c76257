package record

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/internal/testkit/mpitest"
)

func TestSamplesNameTheSlowLine(t *testing.T) {
	m := setup{mpitest.OpenMPI, Settings{SampleRate: MaxSampleRate}}
	for source, program := range map[string]func() []string{
		"react.c":   func() []string { return []string{m.Compile(t, "react.c", "-g", "-O2", "-fopenmp", "-lm"), "20"} },
		"react.F90": func() []string { return []string{m.Compile(t, "react.F90", "-g", "-O2")} },
		"react.py":  func() []string { return []string{pythonWithMPI(t), mpitest.Source("react.py")} },
	} {
		m.Binary = source != "react.c"
		p := must(analyze.Profile(t.Context(), start(t, m, 2, program()...).finish(t)))
		want := "chemistry (" + lineOf(source, "slow") + ")"
		if !slices.ContainsFunc(p.Findings, func(f analyze.Finding) bool { return f.Ranks == "1" && strings.Contains(f.Text, want) }) {
			t.Errorf("%s has the findings %+v, and the functions %+v", source, p.Findings, p.Functions)
		}
	}
}

func TestSamplesSeeAScriptsFunctions(t *testing.T) {
	m := setup{mpitest.OpenMPI, Settings{Binary: true, SampleRate: MaxSampleRate}}
	run := start(t, m, 2, pythonWithMPI(t), mpitest.Source("react.py")).finish(t).Trace()
	for s := range run.Rank(1).Samples() {
		if strings.Contains(fmt.Sprint(run.Frames(s.Stack)), "chemistry") {
			return
		}
	}
	t.Error("no sample is in chemistry")
}

func TestSamplesSeeOpenMPsThreads(t *testing.T) {
	m := setup{mpitest.OpenMPI, Settings{Binary: true, SampleRate: MaxSampleRate}}
	run := start(t, m, 1, m.Compile(t, "react.c", "-g", "-O2", "-fopenmp", "-lm"), "20", "threads").finish(t).Trace()
	threads, inForces := map[int]bool{}, map[int]bool{}
	for s := range run.Rank(0).Samples() {
		if threads[s.Thread] = true; strings.Contains(fmt.Sprint(run.Frames(s.Stack)), "forces._omp_fn") {
			inForces[s.Thread] = true
		}
	}
	if len(threads) != 4 || len(inForces) < 2 {
		t.Errorf("the threads are %v, and those in forces %v", threads, inForces)
	}
}

func TestAProgramsOwnTimerIsLeftAlone(t *testing.T) {
	m := setup{mpitest.OpenMPI, Settings{SampleRate: DefaultSampleRate}}
	r := start(t, m, 1, m.Compile(t, "react.c", "-fopenmp", "-lm"), "60", "timer")
	g, _ := r.complete(t)
	if notes := fmt.Sprint(g.Trace().Notes()); !strings.Contains(notes, "profiling timer of its own") || strings.Fields(r.output.String())[1] == "0" {
		t.Errorf("the notes are %s, and the program printed %s", notes, r.output)
	}
}

// With the flag -sample, all tests of this package show that.
func TestSamplesDisturbNothing(t *testing.T) {
	t.Parallel()
	eachMPI(t, func(t *testing.T, m setup) {
		m.SampleRate = MaxSampleRate
		r := start(t, m, 4, m.Compile(t, "hard_cases.c"))
		r.expectTruth(t, slices.Collect(r.finish(t).Messages()))
	})
}
