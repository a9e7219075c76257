package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/tracecomp/tracecomp/analyze"
)

// runner compiles, records and checks programs.
type runner struct{ tracecomp, mpicc, mpirun, folder string }

// outcome is the kinds that check gave, and its verdict.
type outcome struct {
	problems, warnings []string
	summary            string
}

var errTooLong = errors.New("it was still making calls when its time was up")

func (r *runner) examine(p program) (outcome, error) {
	folder, err := filepath.Abs(filepath.Join(r.folder, p.suite, strings.TrimSuffix(p.name, ".c")))
	if err != nil {
		return outcome{}, err
	}
	trace := filepath.Join(folder, "run.tcz")
	if _, err := os.Stat(trace); err != nil {
		if err := r.record(p, folder, trace); err != nil {
			return outcome{}, err
		}
	}
	report, err := r.check(context.Background(), trace)
	if err != nil {
		return outcome{}, err
	}
	if p.class == correct && report.Verdict == analyze.Stopped {
		return outcome{}, errTooLong
	}
	found := outcome{summary: report.Summary}
	for _, problem := range report.Problems {
		if !problem.Follows {
			found.problems = append(found.problems, string(problem.Kind))
		}
	}
	for _, warning := range report.Warnings {
		found.warnings = append(found.warnings, string(warning.Kind))
	}
	return found, nil
}

func (r *runner) check(ctx context.Context, trace string) (report analyze.Report, err error) {
	// The exit status says only whether something was found.
	printed, _ := exec.CommandContext(ctx, r.tracecomp, "check", "--pedantic", "--json", trace).Output()
	if err := json.Unmarshal(printed, &report); err != nil {
		return report, fmt.Errorf("check printed no report: %w", err)
	}
	return report, nil
}

// stopAtDeadlock stops a job once check says that it can never go on.
func (r *runner) stopAtDeadlock(ctx context.Context, trace string, stop func()) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(500 * time.Millisecond):
		}
		if report, err := r.check(ctx, trace); err == nil && report.Verdict == analyze.Deadlock {
			stop()
		}
	}
}

// openMPISettings let more ranks run than there are cores, and start them quickly. The last gives back
// a component that Debian turns off, and without which Open MPI refuses a window on a single rank.
var openMPISettings = []string{
	"OMPI_MCA_rmaps_base_oversubscribe=1", "OMPI_MCA_mpi_yield_when_idle=1", "OMPI_MCA_hwloc_base_binding_policy=none",
	"OMPI_MCA_pml=ob1", "OMPI_MCA_btl=self,vader", "OMPI_MCA_osc=^ucx",
}

// record interrupts a program that hangs, as a user would. Faulty programs make only a few calls.
func (r *runner) record(p program, folder, trace string) error {
	patience := 10 * time.Second
	if p.class == correct {
		patience = 3 * time.Minute
	}
	if err := os.MkdirAll(folder, 0o750); err != nil {
		return err
	}
	binary := filepath.Join(folder, "program")
	defer func() { _ = os.Remove(binary) }()
	if exec.CommandContext(context.Background(), r.mpicc, append([]string{"-g", p.path, "-o", binary, "-lm"}, p.flags...)...).Run() != nil {
		return errors.New("it does not compile")
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	job := exec.CommandContext(ctx, r.tracecomp, "record", "--mpicc", r.mpicc, "-o", trace, "--", r.mpirun, "-n", p.ranks, binary)
	job.Cancel = func() error { return job.Process.Signal(os.Interrupt) }
	// Open MPI's launcher sometimes hangs after its ranks have ended. An unfinished trace can be checked all the same.
	job.WaitDelay, job.SysProcAttr = 5*time.Second, &syscall.SysProcAttr{Setpgid: true}
	job.Env = slices.Concat(openMPISettings, os.Environ())
	if p.class != correct {
		job.Env = append(job.Env, "OMPI_MCA_odls_base_sigkill_timeout=0") // the launcher would take seconds to end the ranks
		go r.stopAtDeadlock(ctx, trace, cancel)
	}
	printed, _ := job.CombinedOutput() // many of the programs fail
	if job.Process != nil && ctx.Err() != nil {
		_ = syscall.Kill(-job.Process.Pid, syscall.SIGKILL) // usually nothing is left
	}
	if _, err := os.Stat(trace); err != nil {
		return fmt.Errorf("record left no trace: %.200s", printed)
	}
	return nil
}
