package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/internal/engine/pool"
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
  tracecomp stats traces.otf2 --json | jq .pairs
  mpirun -n 16 tracecomp stats run/ --distributed`,
		Args: oneInput,
		RunE: func(cmd *cobra.Command, args []string) error {
			g, err := in.load(cmd, args[0])
			if err != nil {
				return err
			}
			var stats *analyze.Stats
			err = step(cmd, "counting", func(ctx context.Context) error {
				return pool.Interruptible(ctx, func() (err error) {
					stats, err = analyze.StatsOf(ctx, g)
					return err
				})
			})
			switch {
			case err != nil:
				return err
			case asJSON:
				return printJSON(cmd, stats)
			}
			return printText(cmd, statsText(describeInput(args[0], g.Trace()), g.Trace().IsGraph(), stats))
		},
	}
	in.addGraphFlags(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON, with every pair and rank")
	in.allowDistributed(cmd)
	return cmd
}
