package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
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
	// The exit status says only whether something was found.
	printed, _ := exec.CommandContext(context.Background(), r.tracecomp, "check", "--pedantic", "--json", trace).Output()
	var report analyze.Report
	if err := json.Unmarshal(printed, &report); err != nil {
		return outcome{}, fmt.Errorf("check printed no report: %w", err)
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

// record interrupts a program that hangs, as a user would. Faulty programs make only a few calls.
func (r *runner) record(p program, folder, trace string) error {
	patience := 3 * time.Second
	if p.class == correct {
		patience = 5 * time.Minute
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
	printed, _ := job.CombinedOutput() // many of the programs fail
	if _, err := os.Stat(trace); err != nil {
		return fmt.Errorf("record left no trace: %.200s", printed)
	}
	return nil
}
