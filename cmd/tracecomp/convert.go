package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tracecomp/tracecomp/export/otf2"
	"github.com/tracecomp/tracecomp/export/parquet"
	"github.com/tracecomp/tracecomp/export/perfetto"
	"github.com/tracecomp/tracecomp/export/simgrid"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/atomicfile"
	"github.com/tracecomp/tracecomp/internal/text/words"
	"github.com/tracecomp/tracecomp/trace"
)

// targetOf gives the value of --to that an extension suggests.
var targetOf = map[string]string{"otf2": "otf2", "parquet": "parquet", "json": "perfetto", "perfetto": "perfetto", "pftrace": "perfetto"}

// conversion is the flags of convert.
type conversion struct {
	in  input
	out output
	to  string
}

func newConvert() *cobra.Command {
	var c conversion
	cmd := &cobra.Command{
		Use:   "convert INPUT [--to FORMAT] -o PATH",
		Short: "Write any trace as CSV, OTF2, Parquet, or for Perfetto or SimGrid",
		Long: `Write any trace, an archive included, for another tool:

  csv       a folder with one file for each rank, and trace.json; the default
  otf2      a folder with traces.otf2, for Vampir and Scalasca
  parquet   a folder with tables of calls, sites, events and messages, for pandas and DuckDB
  perfetto  a JSON file for Perfetto and chrome://tracing; add .gz to compress it
  simgrid   a folder with trace.txt, for smpirun -replay; the run must be complete`,
		Example: `  tracecomp convert traces.otf2 -o run/
  tracecomp convert run.tcz --between MPI_Barrier:3:4 -o step/
  tracecomp convert run/ --to otf2 -o run-otf2/
  tracecomp convert run/ --to perfetto --time 2:2.5 -o run.json.gz`,
		Args: oneInput,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := c.prepare(cmd, args[0]); err != nil {
				return err
			}
			g, err := c.in.load(cmd, args[0])
			if err != nil {
				return err
			}
			return c.convert(cmd, args[0], g)
		},
	}
	c.in.addFlags(cmd)
	cmd.Flags().StringVarP(&c.out.path, "output", "o", "", "write to `PATH`; a folder must be new or empty")
	addChoice(cmd, &c.to, "to", "the format; csv by default", "csv", "otf2", "parquet", "perfetto", "simgrid")
	return cmd
}

// prepare refuses a bad destination now, and not after the long work.
func (c *conversion) prepare(cmd *cobra.Command, input string) error {
	if c.to == "perfetto" {
		c.out.format = "json"
		return c.out.prepare(cmd, input)
	}
	if c.out.isStandard() {
		if c.to == "" || c.to == "csv" {
			return usageError(cmd, "convert writes a file for each rank; name their folder with -o")
		}
		return usageError(cmd, "convert --to %s writes several files; name their folder with -o", c.to)
	}
	if target := targetOf[extensionOf(strings.TrimRight(c.out.path, "/"))]; target != "" && c.to == "" {
		say(cmd, "warning: %s will be a folder of CSV files; for what its name suggests, add --to %s", outputName(c.out.path), target)
	}
	return atomicfile.CheckEmpty(c.out.path)
}

func (c *conversion) convert(cmd *cobra.Command, input string, g *graph.Graph) error {
	if err := c.write(cmd, input, g); err != nil {
		return err
	}
	t := g.Trace()
	say(cmd, "%s: %s → %s", describeInput(input, t), words.Count(t.Len(), "event"), outputName(cmp.Or(c.out.path, "-")))
	return nil
}

func (c *conversion) write(cmd *cobra.Command, input string, g *graph.Graph) error {
	t := g.Trace()
	switch c.to {
	case "simgrid":
		remarks, err := stage(cmd, "writing", func(ctx context.Context) ([]string, error) { return simgrid.Write(ctx, c.out.path, g) })
		if err != nil {
			return fmt.Errorf("no SimGrid trace of %s: %w", inputName(input), err)
		}
		sayNotes(cmd, remarks)
		return nil
	case "perfetto":
		return c.out.write(cmd, func(ctx context.Context, w io.Writer) error { return perfetto.Write(ctx, w, t) })
	case "parquet":
		return step(cmd, "writing", func(ctx context.Context) error { return parquet.Write(ctx, c.out.path, t) })
	case "otf2":
		lost, err := stage(cmd, "writing", func(ctx context.Context) ([]string, error) { return otf2.Write(ctx, c.out.path, t) })
		if len(lost) > 0 {
			say(cmd, "note: the OTF2 archive leaves out %s", strings.Join(lost, "; "))
		}
		return err
	}
	if t.IsGraph() {
		return fmt.Errorf("%s: %w", inputName(input), trace.ErrNotATrace)
	}
	return step(cmd, "writing", func(ctx context.Context) error { return trace.WriteCSV(ctx, c.out.path, t) })
}
