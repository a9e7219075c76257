package record

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/testkit/mpitest"
)

func (r *recording) findings() string {
	_, report, err := r.read()
	if err != nil {
		return err.Error()
	}
	var text strings.Builder
	for _, p := range report.Problems {
		fmt.Fprintf(&text, "%s: %s\n", p.Kind, p.Message)
	}
	return text.String()
}

func await(t *testing.T, state func() string, want string) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !strings.Contains(state(), want); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("still %q, and not %q", state(), want)
		}
	}
}

// end signals the launcher, or with SIGKILL every rank, and waits for the job.
func (r *recording) end(signal syscall.Signal) {
	if signal != syscall.SIGKILL {
		_ = r.Process.Signal(signal)
	} else {
		for _, path := range must(filepath.Glob(filepath.Join(r.Dir, "pid-*"))) {
			_ = syscall.Kill(must(strconv.Atoi(string(must(os.ReadFile(path))))), signal)
		}
	}
	// On a busy machine, Open MPI's launcher sometimes hangs after its ranks have ended.
	defer time.AfterFunc(20*time.Second, func() { _ = r.Process.Kill() }).Stop()
	_ = r.Wait()
}

func TestCheckExplainsAHang(t *testing.T) {
	t.Parallel()
	const cycle = "wait_cycle: deadlock: rank 0 waits in MPI_Recv for rank 1, rank 1 waits in MPI_Waitall for rank 2, rank 2 waits in MPI_Ssend for rank 0"
	eachMPI(t, func(t *testing.T, m setup) {
		program := m.Compile(t, "trouble.cpp")
		for _, tc := range []struct {
			how    string
			ranks  int
			signal syscall.Signal
			want   string
		}{
			{"cycle", 3, syscall.SIGTERM, cycle},
			{"cycle", 3, syscall.SIGKILL, cycle},
			{"spin", 3, syscall.SIGINT, "ranks 0,2 never returned from MPI_Allreduce, waiting for rank 1 (rank 1: outside MPI since MPI_Barrier)"},
			{"polling-cycle", 2, syscall.SIGKILL, "rank 0 polls in MPI_Test for rank 1, rank 1 polls in MPI_Test for rank 0"},
		} {
			r := start(t, m, tc.ranks, program, tc.how)
			if tc.how == "spin" { // rank 1 may only be slow, for as long as the job runs
				await(t, func() string { return r.blockedRows(0) + r.blockedRows(2) }, "[MPI_Allreduce][MPI_Allreduce]")
			} else {
				await(t, r.findings, tc.want)
			}
			r.end(tc.signal)
			await(t, r.findings, tc.want)
			before := r.findings()
			summary := must(Finish(t.Context(), r.folder, time.Time{}, time.Minute))[0]
			if after := r.findings(); !strings.Contains(before, tc.want) || !strings.Contains(after, tc.want) || summary.Unfinished != tc.ranks {
				t.Errorf("%s, %v: %+v\n%s\nand once finished\n%s", tc.how, tc.signal, summary, before, after)
			}
		}
	})
}

// An interrupted launcher may return while its ranks still write.
func TestFinishWaitsForTheRanks(t *testing.T) {
	t.Parallel()
	eachFormat(t, func(t *testing.T, m setup) {
		r := start(t, m, 3, m.Compile(t, "trouble.cpp"), "cycle")
		await(t, r.findings, "wait_cycle")
		if _, err := Finish(t.Context(), r.folder, time.Time{}, 0); !errors.Is(err, ErrStillRunning) {
			t.Errorf("while the ranks run, Finish returns %v", err)
		}
		time.AfterFunc(200*time.Millisecond, func() { _ = r.Process.Signal(syscall.SIGTERM) })
		if summary, err := Finish(t.Context(), r.folder, time.Time{}, time.Minute); err != nil || summary[0].Unfinished != 3 {
			t.Errorf("got %+v, %v", summary, err)
		}
	})
}

// A stopped rank's file is what kill -9 would leave at that instruction.
func TestFileIsReadableAtAnyInstant(t *testing.T) {
	eachFormat(t, func(t *testing.T, m setup) {
		r := start(t, m, 1, m.Compile(t, "trouble.cpp"), "endless")
		defer r.end(syscall.SIGKILL)
		await(t, func() string {
			text, _ := os.ReadFile(filepath.Join(r.Dir, "pid-0"))
			return fmt.Sprint(len(text) > 0)
		}, "true")
		pid := must(strconv.Atoi(string(must(os.ReadFile(filepath.Join(r.Dir, "pid-0"))))))
		path := must(filepath.Glob(filepath.Join(r.folder, "rank-0.*")))[0]
		live := must(os.Open(path))
		defer live.Close()
		snapshot := &recording{folder: t.TempDir()}
		for range 100 {
			_ = syscall.Kill(pid, syscall.SIGCONT)
			time.Sleep(50 * time.Microsecond)
			_ = syscall.Kill(pid, syscall.SIGSTOP)
			await(t, func() string { return string(must(os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)))) }, ") T ")
			data := headAndTail(live)
			if m.Binary { // which can be read only from its start
				data = must(os.ReadFile(path))
			}
			if err := os.WriteFile(filepath.Join(snapshot.folder, filepath.Base(path)), data, 0o666); err != nil {
				t.Fatal(err)
			}
			g, report, err := snapshot.read()
			if err != nil {
				t.Fatal(err)
			}
			if notes := g.Trace().Notes(); len(notes) > 0 {
				t.Fatalf("the file is not whole: %+v", notes)
			}
			for _, e := range g.Trace().Rank(0).Events() {
				if e.Function == "MPI_Sendrecv" && (e.Bytes != 4 || !strings.HasPrefix(e.Site, "trouble+0x")) {
					t.Fatalf("a torn row: %+v", e)
				}
			}
			if slices.ContainsFunc(report.Problems, func(p graph.Problem) bool { return p.Kind == graph.UnmatchedSend && p.Count > 1 }) {
				t.Fatalf("a call is there twice: %+v", report.Problems)
			}
		}
	})
}

// headAndTail returns a file's header and its last rows.
func headAndTail(f *os.File) []byte {
	const reach = 600 << 10 // past the padding
	head, tail := make([]byte, 200), make([]byte, reach)
	must(f.ReadAt(head, 0))
	n, _ := f.ReadAt(tail, max(0, must(f.Stat()).Size()-reach))
	header, _, _ := strings.Cut(string(head), "\n")
	text := strings.TrimRight(string(tail[:n]), "\x00")
	_, rows, _ := strings.Cut(text[max(0, len(text)-2000):], "\n")
	return []byte(header + "\n" + rows)
}

func TestProgramKeepsItsOutputAndStatus(t *testing.T) {
	t.Parallel()
	eachMPI(t, func(t *testing.T, m setup) {
		program := m.Compile(t, "trouble.cpp")
		for _, tc := range []struct {
			how             string
			status          int
			output, finding string
		}{
			{"exit", 5, "done 0\n", ""},
			{"abort", 7, "", "rank 0 never returned from MPI_Barrier, waiting for rank 1 (rank 1: outside MPI since MPI_Abort)"},
			{"no-room", 0, "done 19999\n", "truncated: the recording of rank 0 stopped early, and the program went on: file too large"},
		} {
			r := start(t, m, 2, program, tc.how)
			_ = r.Wait()
			output, findings := r.output.String(), r.findings()
			if r.ProcessState.ExitCode() != tc.status || !strings.Contains(output, tc.output) ||
				!strings.Contains(findings, tc.finding) || (findings == "") != (tc.finding == "") ||
				strings.Contains(output, "raise ulimit -f") != (tc.how == "no-room") {
				t.Errorf("%s: %v\n%s\n%s", tc.how, r.ProcessState, output, findings)
			}
		}
	})
}

func TestASlowRankIsNoDeadlock(t *testing.T) {
	t.Parallel()
	mpitest.Each(t, func(t *testing.T, m mpitest.MPI) {
		t.Parallel()
		program := m.Compile(t, "slow.c")
		for how, function := range map[string]string{"group": "MPI_Comm_create_group", "buffered": "MPI_Waitall"} {
			r := start(t, setup{m, Settings{}}, 3, program, how)
			await(t, func() string {
				_, report, err := r.read()
				if err != nil || len(report.Blocked) < 2 {
					return "starting"
				}
				return fmt.Sprint(report.Verdict, " ", report.Blocked[0].Function)
			}, "running "+function)
			r.letGo()
			if _, report := r.complete(t); len(report.Problems)+len(report.Warnings) > 0 {
				t.Errorf("%s: %s", how, report.Summary)
			}
		}
	})
}
