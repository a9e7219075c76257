package record

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/ingest"
	"github.com/tracecomp/tracecomp/internal/run/rankmeta"
	"github.com/tracecomp/tracecomp/internal/testkit/mpitest"
	"github.com/tracecomp/tracecomp/trace"
)

// onPoorDisk returns the start of a program's command line, with which its files have no locks.
func onPoorDisk(t *testing.T, m setup, variables ...string) []string {
	t.Helper()
	return slices.Concat([]string{"env", "LD_PRELOAD=" + m.Compile(t, "poor_disk.c", "-shared", "-fPIC")}, variables, []string{m.Compile(t, "jobs.c")})
}

// passesOf finishes a recording of "jobs ring", and returns "RANKSxPASSES" for each job.
func passesOf(t *testing.T, r *recording) (jobs []string) {
	t.Helper()
	if err := r.Wait(); err != nil {
		t.Fatalf("%v\n%s", err, r.output)
	}
	for _, s := range must(Finish(t.Context(), r.folder, time.Time{}, time.Minute)) {
		run := must(ingest.Open(t.Context(), s.Path))
		if report := must(analyze.Check(t.Context(), must(graph.Build(t.Context(), run)))); len(report.Problems) > 0 {
			t.Errorf("%s: %s", s.Path, report.Summary)
		}
		jobs = append(jobs, fmt.Sprintf("%dx%d", len(run.Ranks()), max(run.Rank(0).Len()-4, 0)/3))
	}
	return jobs
}

func TestEachJobOfAScriptHasItsOwnTrace(t *testing.T) {
	t.Parallel()
	eachMPI(t, func(t *testing.T, m setup) {
		program := m.Compile(t, "jobs.c")
		job := func(ranks, passes int) string {
			// Launchers that start together race to make their temporary folder.
			return "TMPDIR=" + t.TempDir() + " " + strings.Join(m.Launch(ranks, program, "ring", fmt.Sprint(passes)), " ")
		}
		script := fmt.Sprintf("%s; %s; %s & %s; wait", job(1, 1), job(3, 2), job(2, 3), job(2, 4))
		r := startJob(t, exec.CommandContext(t.Context(), "sh", "-c", script), m.Settings)
		if got := strings.Join(passesOf(t, r), " "); got != "1x1 3x2 2x3 2x4" && got != "1x1 3x2 2x4 2x3" {
			t.Errorf("the jobs are %s", got)
		}
		second := map[bool]string{true: "trace-job-2.tcz", false: "trace/job-2/rank-2.csv"}[m.Binary]
		if !isFile(filepath.Join(r.Dir, second)) {
			t.Errorf("there is no %s", second)
		}
	})
}

// A job whose rank died in MPI_Init leaves a gap, which the same rank of the next job must not fill.
func TestALaterJobFillsNoGap(t *testing.T) {
	t.Parallel()
	eachMPI(t, func(t *testing.T, m setup) {
		words := m.Launch(2, m.Compile(t, "jobs.c"), "ring", "1")
		if !m.IsOpenMPI() {
			words = slices.Insert(words, 1, "-launcher", "fork", "-hosts", "localhost,127.0.0.1") // a proxy for each rank
		}
		job := strings.Join(words, " ")
		r := startJob(t, exec.CommandContext(t.Context(), "sh", "-c", job+` && rm "$TRACECOMP_RECORD"/rank-1.* && `+job), m.Settings)
		if err := r.Wait(); err != nil {
			t.Fatalf("%v\n%s", err, r.output)
		}
		if jobs := must(readJobs(r.folder)); len(jobs) != 2 || len(jobs[0].ranks) != 1 || len(jobs[1].ranks) != 2 {
			t.Errorf("%d jobs, of which the first has the ranks %v", len(jobs), jobs[0].ranks)
		}
	})
}

func TestASpawnedJobHasItsOwnTrace(t *testing.T) {
	t.Parallel()
	m := mpitest.OpenMPI
	job := m.Command(t, 2, "--mca", "btl_tcp_if_include", "lo", m.Compile(t, "jobs.c"), "spawn")
	job.Args[slices.Index(job.Args, "self,vader")] = "self,tcp" // shared memory does not reach another job
	if got := strings.Join(passesOf(t, startJob(t, job, Settings{})), " "); got != "2x0 2x2" {
		t.Errorf("the jobs are %s", got)
	}
}

func TestOnlyOneRecordGetsAnOutput(t *testing.T) {
	const rivals = 8
	output, results := filepath.Join(t.TempDir(), "run"), make(chan error)
	for range rivals {
		go func() {
			_, err := Prepare(output, Settings{})
			results <- err
		}()
	}
	winners := 0
	for range rivals {
		if <-results == nil {
			winners++
		}
	}
	if _, err := Prepare(output, Settings{}); winners != 1 || !strings.Contains(fmt.Sprint(err), "another record has this output") {
		t.Errorf("%d have the output, and a late one gets %v", winners, err)
	}
}

func TestWithoutFileLocks(t *testing.T) {
	t.Parallel()
	eachFormat(t, func(t *testing.T, m setup) {
		program := onPoorDisk(t, m)
		_, report := start(t, m, 3, append(program, "epoch")...).complete(t)
		if !slices.ContainsFunc(report.Problems, func(p graph.Problem) bool { return p.Kind == graph.EpochError }) {
			t.Errorf("the open epoch is missed: %s", report.Summary)
		}

		r := start(t, m, 3, append(program, "absent")...)
		defer r.end(syscall.SIGTERM)
		await(t, r.findings, "rank 0 waits in MPI_Barrier for rank 2, rank 2 waits in MPI_Barrier for rank 0")
		if isLocked(must(readJob(r.folder, 1)).ranks[0]) {
			t.Fatal("the disk has locks")
		}
		if _, err := Finish(t.Context(), r.folder, time.Time{}, 0); !errors.Is(err, ErrStillRunning) {
			t.Errorf("while the ranks run, Finish returns %v", err)
		}
	})
}

func TestAFullDiskIsNamed(t *testing.T) {
	t.Parallel()
	const want = "the recording of rank 0 stopped early, and the program went on: no space left on device"
	eachFormat(t, func(t *testing.T, m setup) {
		r := start(t, m, 2, append(onPoorDisk(t, m, "DISK_FULL_AT=40000"), "ring", "3000")...)
		if err := r.Wait(); err != nil {
			t.Fatalf("%v\n%s", err, r.output)
		}
		_, before, _ := r.read()
		summary := must(Finish(t.Context(), r.folder, time.Time{}, time.Minute))[0]
		g, after, _ := r.read()
		if !strings.Contains(before.Summary, want) || after.Summary != before.Summary || !slices.Contains(summary.Remarks, want) {
			t.Errorf("check says %q, and once finished %q; the remarks are %q", before.Summary, after.Summary, summary.Remarks)
		}
		if g.Trace().Rank(0).HasStatus(trace.Blocked) || strings.Contains(r.findings(), "killed") {
			t.Errorf("a rank is taken for stuck or killed:\n%s", r.findings())
		}
	})
}

func TestFilesCountFromTheJobsFolder(t *testing.T) {
	m := setup{mpitest.MPICH, Settings{Attended: true}}
	program, work, outside := m.Compile(t, "jobs.c"), t.TempDir(), t.TempDir()
	t.Chdir(work)
	must(0, os.Mkdir("case", 0o777))
	must(0, os.Symlink(work, outside+"/link"))
	must(0, os.Symlink(outside, "scratch"))
	paths := [][2]string{
		{"a", "case/a"}, {"../a", "a"}, {work + "/b", "b"}, {outside + "/link/case/c", "case/c"}, {"ufs:" + work + "/d", "d"},
		{work + "/scratch/e", "scratch/e"}, {outside + "/a", must(filepath.EvalSymlinks(outside)) + "/a"},
	}
	words := []string{program, "files", work + "/case"}
	for _, p := range paths {
		words = append(words, p[0])
	}
	r := start(t, m, 1, words...)
	if err := r.Wait(); err != nil {
		t.Fatalf("%v\n%s", err, r.output)
	}
	declared := strings.Split(string(must(os.ReadFile(filepath.Join(r.folder, "rank-0.meta")))), "\n")
	declared = slices.DeleteFunc(declared, func(line string) bool { return !strings.HasPrefix(line, `{"name"`) })
	for i, p := range paths {
		if !strings.Contains(declared[i], `"path":"`+p[1]+`"`) {
			t.Errorf("%s is declared as %s, want %s", p[0], declared[i], p[1])
		}
	}
	if head := rankmeta.ReadHead(r.folder, 0); head.State != "ended" || head.MayWrite() {
		t.Errorf("the rank's head is %+v", head)
	}
}

// While one thread stays blocked or polls, its stretch of the log must wait for its checksum, and the others must not.
func TestLogsOfThreadsAreSealed(t *testing.T) {
	m := setup{mpitest.OpenMPI, Settings{Binary: true}}
	r := start(t, m, 1, m.Compile(t, "jobs.c"), "threads")
	if err := r.Wait(); err != nil {
		t.Fatalf("%v\n%s", err, r.output)
	}
	g, report, err := r.read()
	if err != nil || len(report.Problems) > 0 {
		t.Fatal(err, report)
	}
	var probes []int
	for _, e := range g.Trace().Rank(0).Events() {
		if e.Function == "MPI_Iprobe" {
			probes = append(probes, e.Repeat)
		}
	}
	if !slices.Equal(probes, []int{2}) {
		t.Errorf("the probes are counted as %v", probes)
	}
	path := filepath.Join(r.folder, "rank-0.events")
	data := must(os.ReadFile(path))
	data[len(data)/2]++
	must(0, os.WriteFile(path, data, 0o600))
	if got := r.findings(); !strings.Contains(got, "the log is damaged") {
		t.Errorf("with a changed byte, check says %s", got)
	}
}
