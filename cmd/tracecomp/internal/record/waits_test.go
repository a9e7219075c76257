package record

import (
	"fmt"
	"regexp"
	"syscall"
	"testing"
	"time"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/internal/testkit/mpitest"
)

func TestLegalWaitsAreNotBlamed(t *testing.T) {
	t.Parallel()
	mpitest.Each(t, func(t *testing.T, m mpitest.MPI) {
		t.Parallel()
		program := m.Compile(t, "waits.c")
		for how, want := range map[string]string{
			"empty-gather": "[unsafe_buffering]", "empty-broadcast": "[unsafe_buffering]", "rounds-of-no-bytes": "[message_race]",
			"rounds-of-splits": "[]", "rounds-of-exchanges": "[]", "rounds-of-sums": "[]", "after-ssend": "[]",
		} {
			_, report := start(t, setup{m, Settings{Binary: true}}, 3, program, how).complete(t)
			kinds := []string{}
			for _, warning := range report.Warnings {
				kinds = append(kinds, string(warning.Kind))
			}
			if len(report.Problems) > 0 || fmt.Sprint(kinds) != want {
				t.Errorf("%s: got %+v, want no problem and the warnings %s", how, report, want)
			}
		}
	})
}

func TestTheProfileCountsTheWaitForALock(t *testing.T) {
	mpitest.Each(t, func(t *testing.T, m mpitest.MPI) {
		g := start(t, setup{m, Settings{Binary: true}}, 3, m.Compile(t, "waits.c"), "brief-lock").finish(t)
		// Rank 0 sleeps for half a second.
		if waits := must(analyze.Profile(t.Context(), g)).Waits["lock"]; waits[1] < 100*time.Millisecond || waits[0]+waits[2] > 0 {
			t.Errorf("the ranks wait %v for the lock", waits)
		}
	})
}

func TestCheckSaysWhatAHangWaitsFor(t *testing.T) {
	t.Parallel()
	mpitest.Each(t, func(t *testing.T, m mpitest.MPI) {
		t.Parallel()
		program := m.Compile(t, "waits.c", "-g", "-O0")
		for how, want := range map[string]string{
			"kept-lock":            `rank 0 has held the exclusive lock on rank 0 since its MPI_Win_lock \(hold_lock, waits.c:\d+\)`,
			"waits-for-each-other": `rank 0 needs rank 1 to call MPI_Win_complete`,
			"absent-origin":        `rank 1 needs rank 0 to call MPI_Win_complete`,
			"only-probed":          `rank 1 took the message with MPI_Mprobe \(only_probe, waits.c:\d+\), and never received it`,
			"early-break":          `rank 2 skipped the MPI_Allreduce \(residual, waits.c:\d+\) that rank [01] called, and went on to MPI_Allreduce \(energy, `,
			"early-close":          `rank 0 skipped the MPI_Bcast \(early_close, waits.c:\d+\) that rank [12] called, and went on to MPI_File_close`,
		} {
			r := start(t, setup{m, Settings{Binary: true}}, 3, program, how)
			await(t, func() string {
				_, report, err := r.read()
				if err != nil {
					return err.Error()
				}
				return regexp.MustCompile("^Deadlock: .*"+want).ReplaceAllLiteralString(report.Summary, "<as wanted>")
			}, "<as wanted>")
			_ = r.Process.Signal(syscall.SIGTERM)
			r.end(syscall.SIGKILL)
		}
	})
}
