package main

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/internal/pool"
	"github.com/tracecomp/tracecomp/trace"
)

func newStats() *cobra.Command {
	var (
		in     input
		asJSON bool
	)
	cmd := &cobra.Command{
		Use:   "stats INPUT",
		Short: "Count calls, messages and traffic",
		Long: `Count calls, bytes and time by function, the traffic between ranks, their
imbalance, the time lost to late senders, and how far the run compresses.`,
		Example: `  tracecomp stats run/
  tracecomp stats traces.otf2 --json | jq .pairs`,
		Args: oneInput,
		RunE: func(cmd *cobra.Command, args []string) error {
			return in.stream(cmd, args[0], func(t *trace.Trace) error {
				stats, err := summarize(cmd, &in, args[0], t)
				if err != nil {
					return err
				}
				if asJSON {
					return printJSON(cmd, stats)
				}
				_, err = io.WriteString(cmd.OutOrStdout(), statsText(describeInput(args[0], t), t, stats))
				return err
			})
		},
	}
	in.addGraphFlags(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON, with every pair and rank")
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
