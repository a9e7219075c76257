package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/cmd/tracecomp/internal/distributed"
	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/trace"
)

func newStats() *cobra.Command {
	var (
		in              input
		asJSON, divided bool
	)
	cmd := &cobra.Command{
		Use:   "stats INPUT",
		Short: "Count calls, messages and traffic",
		Long: `Count calls, bytes and time by function, the traffic between ranks, their
imbalance, the time lost to late senders, and how far the run compresses.`,
		Example: `  tracecomp stats run/
  tracecomp stats traces.otf2 --json | jq .pairs
  mpirun -n 16 tracecomp stats run/ --distributed`,
		Args: oneInput,
		RunE: func(cmd *cobra.Command, args []string) error {
			show := func(title string, isGraph bool, stats *analyze.Stats) error {
				if asJSON {
					return printJSON(cmd, stats)
				}
				return printText(cmd, statsText(title, isGraph, stats))
			}
			if divided {
				count := func(job *distributed.Job) error {
					job.Task = distributed.Count
					return nil
				}
				return runDistributed(cmd, &in, args[0], count, func(outcome distributed.Outcome) error {
					return show(describeOutcome(args[0], outcome), false, outcome.Stats)
				})
			}
			return in.stream(cmd, args[0], func(t *trace.Trace) error {
				stats, err := summarize(cmd, &in, args[0], t)
				if err != nil {
					return err
				}
				return show(describeInput(args[0], t), t.IsGraph(), stats)
			})
		},
	}
	in.addGraphFlags(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON, with every pair and rank")
	cmd.Flags().BoolVar(&divided, "distributed", false, distributedUsage)
	return cmd
}

// summarize counts what a run did, and warns of what is wrong with it.
func summarize(cmd *cobra.Command, in *input, path string, t *trace.Trace) (*analyze.Stats, error) {
	if in.strict {
		if err := warnOfTrace(cmd, path, t, true); err != nil {
			return nil, err
		}
	}
	var stats *analyze.Stats
	var report *analyze.Report
	err := step(cmd, "counting", func(ctx context.Context) error {
		return pool.Interruptible(ctx, func() (err error) {
			stats, report, err = analyze.SummarizeTrace(ctx, t, in.graphOptions()...)
			return err
		})
	})
	if err != nil {
		return nil, err
	}
	if in.strict {
		return stats, nil
	}
	return stats, warnOf(cmd, path, report, false)
}
