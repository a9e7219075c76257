package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tracecomp/tracecomp/cmd/tracecomp/internal/distributed"
	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/internal/text/words"
	"github.com/tracecomp/tracecomp/trace"
)

func newOutline() *cobra.Command {
	var (
		in           input
		out          output
		all, divided bool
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
			show := func(title string, o *compress.Outlined) error {
				if asText {
					return printText(cmd, outlineText(title, o, all))
				}
				if err := writeGraph(cmd, &out, o); err != nil {
					return err
				}
				say(cmd, "%s: %s → %s", title, words.Count(o.Sum(0, o.Len()).Vertices, "vertex"), words.Count(o.Len(), "step"))
				return nil
			}
			if divided {
				return outlineDistributed(cmd, &in, &out, args[0], show)
			}
			if err := out.prepare(cmd, args...); err != nil {
				return err
			}
			if out.format == "html" {
				return outlineWhole(cmd, &in, args[0], show)
			}
			return outlineStream(cmd, &in, args[0], show)
		},
	}
	in.addGraphFlags(cmd)
	out.addFlags(cmd, "write a graph to `FILE`, in the format of its extension")
	cmd.Flags().BoolVar(&all, "all", false, "print every step, with its whole site")
	cmd.Flags().BoolVar(&divided, "distributed", false, distributedUsage)
	return cmd
}

type showOutline func(title string, o *compress.Outlined) error

// outlineWhole holds the run, which a report needs for its other views.
func outlineWhole(cmd *cobra.Command, in *input, path string, show showOutline) error {
	g, err := in.load(cmd, path)
	if err != nil {
		return err
	}
	o, err := stage(cmd, "outlining", func(ctx context.Context) (*compress.Outlined, error) { return compress.Outline(ctx, g) })
	if err != nil {
		return err
	}
	return show(describeInput(path, g.Trace()), o)
}

func outlineStream(cmd *cobra.Command, in *input, path string, show showOutline) error {
	return in.stream(cmd, path, func(t *trace.Trace) error {
		if in.strict {
			if err := warnOfTrace(cmd, path, t, true); err != nil {
				return err
			}
		}
		o, err := stage(cmd, "outlining", func(ctx context.Context) (*compress.Outlined, error) {
			return compress.OutlineTrace(ctx, t, in.graphOptions()...)
		})
		if err == nil && !in.strict {
			err = warn(cmd, path, o.Execution(), false)
		}
		if err != nil {
			return err
		}
		return show(describeInput(path, t), o)
	})
}

func outlineDistributed(cmd *cobra.Command, in *input, out *output, path string, show showOutline) error {
	prepare := func(job *distributed.Job) error {
		job.Task = distributed.Outline
		if err := out.prepare(cmd, path); err != nil {
			return err
		}
		if out.format == "html" {
			return usageError(cmd, "a report needs the whole run on one process; leave out --distributed, or choose another format")
		}
		return nil
	}
	return runDistributed(cmd, in, path, prepare, func(outcome distributed.Outcome) error {
		return show(describeOutcome(path, outcome), outcome.Outline)
	})
}
