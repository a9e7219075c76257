package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/engine"
	"github.com/tracecomp/tracecomp/internal/profile/waits"
	"github.com/tracecomp/tracecomp/internal/text/words"
)

const outputUsage = "write to `FILE`, in the format of its extension (default GraphML on standard output)"

func newCompress() *cobra.Command {
	var (
		in             input
		out            output
		folding, costs bool
	)
	cmd := &cobra.Command{
		Use:   "compress INPUT",
		Short: "Write the condensed graph",
		Long: `Write the condensed graph. On each rank, consecutive calls of one point-to-point
function become one node, which lists their peers in order. Every collective
keeps a node of its own.

With --fold, each loop is written once with its number of passes, and ranks that
make the same calls are merged into one lane.`,
		Example: `  tracecomp compress run/ -o run.graphml
  tracecomp compress traces.otf2 --fold -o run.svg
  tracecomp compress run/ --between MPI_Allreduce:10:11 --ranks 0-7 -o step.png
  tracecomp compress run/ -o report.html
  zcat graph.graphml.gz | tracecomp compress - --format dot
  mpirun -n 16 tracecomp compress run/ --distributed -o run.graphml`,
		Args: oneInput,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := out.prepare(cmd, args...); err != nil {
				return err
			}
			g, err := in.load(cmd, args[0])
			if err != nil {
				return err
			}
			sizes, err := condense(cmd, &out, g, folding, costs)
			if in.distributed {
				sizes += ", on " + words.Count(engine.Processes(cmd.Context(), g.Trace()), "process")
			}
			if err == nil {
				say(cmd, "%s: %s → %s", describeInput(args[0], g.Trace()), words.Count(g.Len(), "vertex"), sizes)
			}
			return err
		},
	}
	in.addGraphFlags(cmd)
	out.addFlags(cmd, outputUsage)
	cmd.Flags().BoolVar(&folding, "fold", false, "roll up loops, and merge ranks that make the same calls")
	cmd.Flags().BoolVar(&costs, "costs", false, "give each node its time in MPI and its waiting, as time_ns and wait_ns")
	in.allowDistributed(cmd)
	return cmd
}

// condense writes the condensed or folded graph, and returns its size in words.
func condense(cmd *cobra.Command, out *output, g *graph.Graph, folding, costs bool) (string, error) {
	c, err := collapse(cmd, g)
	if err == nil && costs {
		if !waits.HasClocks(g.Trace()) {
			say(cmd, "warning: the input has no start and end for its calls, so the nodes get no costs")
		}
		c, err = stage(cmd, "measuring", func(ctx context.Context) (*compress.Graph, error) { return compress.WithCosts(ctx, c) })
	}
	if err != nil {
		return "", err
	}
	sizes := words.Count(c.Len(), "node")
	if !folding {
		return sizes, writeGraph(cmd, out, c)
	}
	f, err := fold(cmd, c)
	if err != nil {
		return "", err
	}
	return sizes + " → " + words.Count(f.Len(), "folded node") + " in " + words.Count(len(f.Lanes()), "lane"), writeGraph(cmd, out, f)
}

func collapse(cmd *cobra.Command, g *graph.Graph) (*compress.Graph, error) {
	return stage(cmd, "collapsing", func(ctx context.Context) (*compress.Graph, error) { return compress.Collapse(ctx, g) })
}

func fold(cmd *cobra.Command, c *compress.Graph) (*compress.Folded, error) {
	return stage(cmd, "folding", func(ctx context.Context) (*compress.Folded, error) { return compress.Fold(ctx, c) })
}
