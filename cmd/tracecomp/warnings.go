package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/text/words"
)

// problemNouns name what each kind of problem counts.
var problemNouns = map[graph.ProblemKind]string{
	graph.UnmatchedSend: "unmatched send", graph.UnmatchedReceive: "unmatched receive", graph.PendingRequest: "pending request",
	graph.CollectiveMismatch: "mismatched collective", graph.WaitCycle: "wait cycle", graph.Blocked: "blocked rank",
	graph.MissingRank: "missing rank", graph.Truncated: "truncated rank", graph.UncertainMatch: "uncertain pairing",
	graph.SizeMismatch: "mismatched size", graph.TypeMismatch: "mismatched type", graph.EpochError: "epoch error", graph.FailedCall: "failed call",
	graph.EarlyReadySend: "early ready send",
}

// checkWith gives up at once on a signal, since putting a hang of millions of calls into words takes seconds.
func checkWith(cmd *cobra.Command, examine func(context.Context) (*analyze.Report, error)) (*analyze.Report, error) {
	var report *analyze.Report
	err := step(cmd, "checking", func(ctx context.Context) error {
		return pool.Interruptible(ctx, func() (err error) {
			report, err = examine(ctx)
			return err
		})
	})
	if err != nil {
		return nil, err
	}
	return report, nil
}

// warn says in one line for each kind what is wrong with a run. If it is to be strict, any problem is an error.
func warn(cmd *cobra.Command, path string, g *graph.Graph, strict bool) error {
	report, err := checkWith(cmd, func(ctx context.Context) (*analyze.Report, error) {
		if strict {
			return analyze.Check(ctx, g)
		}
		return analyze.Survey(ctx, g)
	})
	if err != nil {
		return err
	}
	name := nameAmong(cmd.Flags().Args(), path)
	for _, remark := range report.Remarks {
		say(cmd, "warning: %s: %s", name, remark)
	}
	counts := map[graph.ProblemKind]int{}
	for _, p := range report.Problems {
		counts[p.Kind] += p.Count
	}
	for _, p := range report.Problems {
		count, example := counts[p.Kind], ""
		if count > 1 {
			example = "for one, "
		}
		if count > 0 {
			say(cmd, "warning: %s: %s: %s%s", name, words.Count(count, problemNouns[p.Kind]), example, p.Message)
		}
		delete(counts, p.Kind)
	}
	if strict && len(report.Problems) > 0 {
		return fmt.Errorf("%s: stopped by --strict; tracecomp check lists the problems", name)
	}
	return nil
}
