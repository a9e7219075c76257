package main

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/tracecomp/tracecomp/analyze"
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
			g, err := in.load(cmd, args[0])
			if err != nil {
				return err
			}
			c, err := collapse(cmd, g)
			if err != nil {
				return err
			}
			stats, err := stage(cmd, "counting", func(ctx context.Context) (*analyze.Stats, error) { return analyze.Summarize(ctx, c) })
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(cmd, stats)
			}
			_, err = io.WriteString(cmd.OutOrStdout(), statsText(describeInput(args[0], g.Trace()), g.Trace(), stats))
			return err
		},
	}
	in.addGraphFlags(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON, with every pair and rank")
	return cmd
}
