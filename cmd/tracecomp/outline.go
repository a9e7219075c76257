package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/internal/text/words"
)

func newOutline() *cobra.Command {
	var (
		in  input
		out output
		all bool
	)
	cmd := &cobra.Command{
		Use:   "outline INPUT",
		Short: "Print the run as one short program for all ranks",
		Long: `Print the run as one program for all ranks: its loops, the parts that only some
passes or ranks take, a rule for each step's peers, and each step's totals.

The text fits in 60 lines, because parts that cost little shrink to one line.
With -o or --format the outline is a graph, which always has every step.`,
		Example: `  tracecomp outline run/
  tracecomp outline traces.otf2 --all
  tracecomp outline run/ -o outline.svg
  tracecomp outline run/ -o report.html
  tracecomp outline run/ --format json | jq '.nodes | max_by(.wait_ns)'
  mpirun -n 16 tracecomp outline run/ --distributed`,
		Args: oneInput,
		RunE: func(cmd *cobra.Command, args []string) error {
			asText := out.path == "" && out.format == ""
			if err := out.prepare(cmd, args...); err != nil {
				return err
			}
			g, err := in.load(cmd, args[0])
			if err != nil {
				return err
			}
			o, err := stage(cmd, "outlining", func(ctx context.Context) (*compress.Outlined, error) { return compress.Outline(ctx, g) })
			if err != nil {
				return err
			}
			title := describeInput(args[0], g.Trace())
			if asText {
				return printText(cmd, outlineText(title, o, all))
			}
			if err := writeGraph(cmd, &out, o); err != nil {
				return err
			}
			say(cmd, "%s: %s → %s", title, words.Count(o.Sum(0, o.Len()).Vertices, "vertex"), words.Count(o.Len(), "step"))
			return nil
		},
	}
	in.addGraphFlags(cmd)
	out.addFlags(cmd, "write a graph to `FILE`, in the format of its extension")
	cmd.Flags().BoolVar(&all, "all", false, "print every step, with its whole site")
	in.allowDistributed(cmd)
	return cmd
}
