package record

import (
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/testkit/mpitest"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
)

func (r *recording) summary() string {
	_, report, err := r.read()
	if err != nil {
		return err.Error()
	}
	return report.Summary
}

func TestTheErrorThatEndsAJobLeads(t *testing.T) {
	t.Parallel()
	const gaveUp = `at fail_with, failures.c:\d+, rank 1's MPI_Send failed with MPI_ERR_RANK`
	cases := map[string]string{
		"too_small":             `rank 0 sent 16 bytes .*; rank 1's MPI_Recv failed with MPI_ERR_TRUNCATE`,
		"too_small_in_wait":     `rank 0 sent 16 bytes .*; rank 1's MPI_Wait failed with MPI_ERR_TRUNCATE`,
		"too_many_in_alltoallv": `rank 1's MPI_Alltoallv failed with MPI_ERR_(TRUNCATE|IN_STATUS)`,
		"lock_within_fence":     `rank 1's MPI_Win_lock failed with MPI_ERR_RMA_SYNC`,
		"unrecorded_call":       `at unrecorded_call, failures.c:\d+, rank 1 called MPI_Comm_size with an invalid communicator`,
		"hoard":                 `ran out of communicators: MPI_Comm_dup \(hoard, failures.c:\d+\) made \d+,\d+ communicators`,
		"handler_aborts":        gaveUp,
		"then_exit":             gaveUp,
	}
	eachMPI(t, func(t *testing.T, m setup) {
		program, jobs := m.Compile(t, "failures.c", "-g"), map[string]*recording{}
		for how := range cases { // which run side by side, since a launcher takes seconds to end one
			if how == "hoard" && m.MPI == mpitest.OpenMPI {
				continue // Open MPI takes half a minute for that, so one version of it is enough
			}
			jobs[how] = start(t, m, 2, program, how, "threads")
			// Open MPI 5's launcher sometimes hangs after its ranks have ended.
			launcher := jobs[how].Process
			defer time.AfterFunc(2*time.Minute, func() { _ = launcher.Kill() }).Stop()
		}
		for how, job := range jobs {
			if err := job.Wait(); err == nil || !regexp.MustCompile("^Aborted: .*"+cases[how]).MatchString(job.summary()) {
				t.Errorf("%s: %v: %s\n%s", how, err, job.summary(), job.output)
			}
		}
		for _, job := range []*recording{start(t, m, 2, program, "then_finalize"), start(t, m, 2, program, "then_hang")} {
			await(t, job.summary, "Aborted: at fail_with")
			job.end(syscall.SIGTERM)
		}
	})
}

// python returns Debian's, whose mpi4py is built for Open MPI.
func python(t *testing.T) string {
	t.Helper()
	path := sharedtest.Program(t, "/usr/bin/python3")
	if exec.Command(path, "-c", "import mpi4py, numpy").Run() != nil {
		sharedtest.Skip(t, "needs python3-mpi4py and python3-numpy")
	}
	return path
}

func TestAnUncaughtExceptionLeads(t *testing.T) {
	t.Parallel()
	job := start(t, setup{MPI: mpitest.OpenMPI}, 2, python(t), mpitest.Source("uncaught.py"))
	defer job.end(syscall.SIGTERM)
	await(t, func() string { return regexp.MustCompile(` at .*, rank 1's`).ReplaceAllString(job.summary(), "") }, "Aborted: MPI_Send failed with MPI_ERR_RANK")
}

func TestErrorsLookAsWithoutTheRecorder(t *testing.T) {
	t.Parallel()
	mpitest.Each(t, func(t *testing.T, m mpitest.MPI) {
		t.Parallel()
		program := m.Compile(t, "failures.c")
		plain := m.Command(t, 2, program, "too_small")
		_ = plain.Run()
		r := start(t, setup{MPI: m}, 2, program, "too_small")
		_ = r.Wait()
		// Open MPI 4's launcher sometimes crashes while it reports an error, with or without the recorder.
		if r.ProcessState.Exited() && plain.ProcessState.Exited() && r.ProcessState.ExitCode() != plain.ProcessState.ExitCode() {
			t.Errorf("the job ends with %v, and without the recorder with %v", r.ProcessState, plain.ProcessState)
		}

		r = start(t, setup{MPI: m}, 2, program, "handler_returns")
		g, report := r.complete(t)
		const want = "Barrier collective; Send error=rank; Barrier collective on self; Barrier collective"
		if got := spell(g, 1, "Send Barrier"); got != want || report.Verdict != analyze.Finished || r.output.String() != "handled 1 on the world\n" {
			t.Errorf("rank 1 has %s, and prints %q: %s", got, r.output, report.Summary)
		}
	})
}

func TestCallsInCallbacksAreRecorded(t *testing.T) {
	t.Parallel()
	eachMPI(t, func(t *testing.T, m setup) {
		program := m.Compile(t, "failures.c", "-g", "-O2") // at which a callback ends in a jump
		for _, tc := range []struct{ how, functions, want, site string }{
			{"at_finalize", "Wait Sendrecv_replace Finalize", "Wait recv @0 4B of 4 type=int; " +
				"Sendrecv_replace send @0 2B type=short; Sendrecv_replace recv @0 2B of 2 type=short; Finalize", "wait_at_end"},
			{"inner_comm", "Comm_free", "Comm_free on world.1.1; Comm_free on world.1", "free_inner"},
			{"generalised", "Ibarrier Waitall", "Ibarrier collective on self; Waitall; Waitall recv @0 4B of 4 type=int", "query"},
		} {
			g, report := start(t, m, 2, program, tc.how).complete(t)
			if got := spell(g, 1, tc.functions); got != tc.want || len(report.Problems)+len(report.Warnings) > 0 {
				t.Errorf("%s: rank 1 has\n%s\nand should have\n%s\n%s", tc.how, got, tc.want, report.Summary)
			}
			var sites []string
			var latest time.Duration
			for _, e := range g.Trace().Rank(1).Events() {
				if !e.Continues && e.Start < latest {
					t.Errorf("%s: %s starts before the call before it has returned", tc.how, e.Function)
				}
				sites, latest = append(sites, g.Trace().SiteText(e.Site)), e.End
			}
			if !slices.ContainsFunc(sites, func(site string) bool { return strings.HasPrefix(site, tc.site+", ") }) {
				t.Errorf("%s: the sites are %q", tc.how, sites)
			}
		}
	})
}

// leaksOf lists the warnings with their counts, the functions that their sites are in, and their causes.
func leaksOf(g *graph.Graph, report *analyze.Report) string {
	var lines []string
	for _, w := range report.Warnings {
		function, _, _ := strings.Cut(g.Trace().SiteText(w.Site), ",")
		lines = append(lines, fmt.Sprintf("%d in %s: %s", w.Count, function, w.Cause))
	}
	return strings.ReplaceAll(strings.Join(lines, "; "), " is never freed", "")
}

func TestFortranCallbacksAndHandles(t *testing.T) {
	t.Parallel()
	mpitest.Each(t, func(t *testing.T, m mpitest.MPI) {
		t.Parallel()
		g, report := start(t, setup{MPI: m}, 2, m.Compile(t, "callback.F90", "-g")).complete(t)
		if got := spell(g, 1, "Comm_free"); got != "Comm_free on world.1.1; Comm_free on world.1" {
			t.Errorf("rank 1 has %s", got)
		}
		if got := leaksOf(g, report); got != "2 in callback: a datatype" {
			t.Errorf("the warnings are %s", got)
		}
	})
}

func TestHandlesThatAreNeverFreed(t *testing.T) {
	t.Parallel()
	// Each of two ranks keeps three of each.
	const want = "6 in make_handles: a datatype; 6 in make_handles: a group; 6 in make_handles: a persistent request; 6 in make_handles: an operator"
	eachMPI(t, func(t *testing.T, m setup) {
		program := m.Compile(t, "failures.c", "-g")
		if got := leaksOf(start(t, m, 2, program, "leaks").complete(t)); got != want {
			t.Errorf("the warnings are %s", got)
		}
		g, report := start(t, m, 2, program, "no_leaks").complete(t)
		if got := leaksOf(g, report) + spell(g, 1, "Type_contiguous Type_free Comm_group Op_create"); got != "" || len(report.Remarks) > 0 {
			t.Errorf("a program that frees all has %q, and the remarks %q", got, report.Remarks)
		}
	})
}

func TestCallsThatBypassTheRecorderAreRemarked(t *testing.T) {
	t.Parallel()
	mpitest.Each(t, func(t *testing.T, m mpitest.MPI) {
		t.Parallel()
		_, report := start(t, setup{m, Settings{Binary: m.IsOpenMPI()}}, 2, m.Compile(t, "failures.c"), "bypass").complete(t)
		if len(report.Remarks) != 1 || !strings.Contains(report.Remarks[0], "no recorded call made") || len(report.Problems) > 0 {
			t.Errorf("got %+v", report)
		}
	})
}
