package record

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/internal/testkit/mpitest"
	"github.com/tracecomp/tracecomp/trace"
)

func (r *recording) letGo() { must(0, os.WriteFile(filepath.Join(r.Dir, "go"), nil, 0o600)) }

func TestABusyJobIsRunning(t *testing.T) {
	eachMPI(t, func(t *testing.T, m setup) {
		r := start(t, m, 2, m.Compile(t, "alive.c"), "busy")
		await(t, r.summary, "Running: after ")
		for views, events := 0, 0; views < 25 && !t.Failed(); time.Sleep(5 * time.Millisecond) {
			g, report, err := r.read()
			if err != nil {
				t.Fatal(err)
			}
			if report.Verdict != analyze.Running || len(report.Problems)+len(report.Warnings) > 0 || len(report.Remarks) != 1 {
				t.Errorf("got %+v", report)
			}
			if g.Trace().Len() > events {
				views, events = views+1, g.Trace().Len()
			}
		}
		r.letGo()
		if _, report := r.complete(t); report.Summary != "Finished with no problem." {
			t.Error(report.Summary)
		}
	})
}

// fromAfar returns the recording as another node would see it now, if the job had begun some time earlier.
func (r *recording) fromAfar(t *testing.T, earlier time.Duration) *recording {
	t.Helper()
	far := &recording{folder: t.TempDir()}
	must(0, os.CopyFS(far.folder, os.DirFS(r.folder)))
	change := func(path string, with func([]byte) []byte) {
		must(0, os.WriteFile(path, with(must(os.ReadFile(path))), 0o600))
	}
	for _, path := range must(filepath.Glob(filepath.Join(far.folder, "*.meta"))) {
		change(path, func(text []byte) []byte {
			return bytes.Replace(text, []byte(`"process":"`), []byte(`"process":"far-`), 1)
		})
	}
	change(filepath.Join(far.folder, manifestName), func(text []byte) []byte {
		return regexp.MustCompile(`\d{19}`).ReplaceAll(text, fmt.Append(nil, time.Now().Add(-earlier).UnixNano()))
	})
	return far
}

func TestAnotherNodeSeesThatAJobRuns(t *testing.T) {
	eachFormat(t, func(t *testing.T, m setup) {
		r := start(t, m, 3, m.Compile(t, "trouble.cpp"), "cycle")
		await(t, r.summary, "Deadlock: ")
		// What another node shows of the last seconds may be out of date.
		await(t, func() string { return r.fromAfar(t, 10*time.Second).summary() }, "Running: ")
		await(t, func() string { return r.fromAfar(t, time.Hour).summary() }, "Deadlock: ")
		r.end(syscall.SIGKILL)
		if m.Binary { // once is enough, since it takes seconds
			await(t, func() string { return r.fromAfar(t, 10*time.Second).summary() }, "Deadlock: ")
		}
	})
}

func (r *recording) blockedRows(rank int) string {
	g, _, err := r.read()
	if err != nil || g.Trace().Rank(rank) == nil {
		return "no events"
	}
	var rows []string
	for _, e := range g.Trace().Rank(rank).Events() {
		if e.Status == trace.Blocked {
			rows = append(rows, e.Function)
		}
	}
	return fmt.Sprint(rows)
}

func TestALoopOfPollsIsBlockedInEach(t *testing.T) {
	eachMPI(t, func(t *testing.T, m setup) {
		program := m.Compile(t, "alive.c")
		for _, how := range []string{"two_polls", "sleepy_polls"} {
			r := start(t, m, 2, program, how)
			await(t, r.summary, "Deadlock: ")
			r.end(syscall.SIGTERM)
			if got := r.blockedRows(0); got != "[MPI_Iprobe MPI_Test]" && got != "[MPI_Test MPI_Iprobe]" {
				t.Errorf("%s: rank 0 is blocked in %s", how, got)
			}
		}
	})
}

func TestPollsThatEndOrWorkAreNotBlocked(t *testing.T) {
	eachFormat(t, func(t *testing.T, m setup) {
		program := m.Compile(t, "alive.c")
		ending, working := start(t, m, 2, program, "long_polls"), start(t, m, 2, program, "polls_in_work")
		await(t, ending.summary, "rank 0 has been in MPI_")
		ending.letGo()
		if _, report := ending.complete(t); report.Summary != "Finished with no problem." {
			t.Error(report.Summary)
		}
		await(t, working.summary, "rank 1 has been in MPI_Recv")
		working.end(syscall.SIGTERM)
		if got := working.blockedRows(0); got != "[]" {
			t.Errorf("a rank that computes is blocked in %s", got)
		}
	})
}

func TestAThreadMayStillSend(t *testing.T) {
	t.Parallel()
	eachMPI(t, func(t *testing.T, m setup) {
		program := m.Compile(t, "alive.c", "-fopenmp")
		cases := map[string]string{"thread_late": "Waiting: ", "thread_team_late": "Waiting: ", "thread_gone": "Deadlock: ", "thread_team_idle": "Deadlock: "}
		for how, want := range cases {
			r := start(t, m, 2, program, how)
			await(t, func() string { return r.blockedRows(0) + r.blockedRows(1) }, "[MPI_Recv][MPI_Recv]")
			r.end(syscall.SIGTERM)
			await(t, r.summary, want)
		}
	})
}

func TestNumPyHidesNoDeadlock(t *testing.T) {
	t.Setenv("OPENBLAS_NUM_THREADS", "2")
	r := start(t, setup{MPI: mpitest.OpenMPI}, 2, "--bind-to", "none", python(t), mpitest.Source("both_receive.py"))
	defer r.end(syscall.SIGTERM)
	await(t, r.summary, "Deadlock: ")
	if meta := string(must(os.ReadFile(filepath.Join(r.folder, "rank-0.meta")))); !strings.Contains(meta, ` 1,"seen"`) {
		t.Errorf("the threads are not counted as one: %s", meta)
	}
}
