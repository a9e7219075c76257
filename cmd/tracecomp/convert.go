package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tracecomp/tracecomp/internal/words"
	"github.com/tracecomp/tracecomp/trace"
)

func newConvert() *cobra.Command {
	var (
		in     input
		folder string
	)
	cmd := &cobra.Command{
		Use:   "convert INPUT -o DIR",
		Short: "Write any trace in the CSV format",
		Long:  "Write any trace, an archive included, in the CSV format: a folder with one file\nfor each rank, and trace.json.",
		Example: `  tracecomp convert traces.otf2 -o run/
  tracecomp convert run.tcz --between MPI_Barrier:3:4 -o step/`,
		Args: oneInput,
		RunE: func(cmd *cobra.Command, args []string) error {
			if folder == "" || folder == "-" {
				return usageError(cmd, "convert writes a file for each rank; name their folder with -o")
			}
			g, err := in.load(cmd, args[0])
			if err != nil {
				return err
			}
			t := g.Trace()
			if t.IsGraph() {
				return fmt.Errorf("%s: %w", inputName(args[0]), trace.ErrNotATrace)
			}
			err = step(cmd, "writing", func(ctx context.Context) error { return trace.WriteCSV(ctx, folder, t) })
			if err == nil {
				say(cmd, "%s: %s → %s", describeInput(args[0], t), words.Count(t.Len(), "event"), folder)
			}
			return err
		},
	}
	in.addFlags(cmd)
	cmd.Flags().StringVarP(&folder, "output", "o", "", "write into `DIR`, which must be new or empty")
	return cmd
}
