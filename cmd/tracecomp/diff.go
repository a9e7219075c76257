package main

import (
	"context"
	"encoding/csv"
	"io"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/text/csvtext"
)

type diffCommand struct {
	*cobra.Command
	in             input
	out            output
	asJSON, matrix bool
	pattern        bool
	tolerance      string
}

func newDiff() *cobra.Command {
	d := &diffCommand{Command: &cobra.Command{
		Use:   "diff A B [C ...]",
		Short: "Say where and why two runs differ",
		Long: `Compare the functions and peers of each rank's calls in two runs, which may be in
different formats. The report starts with the origins: the differences that no
other difference precedes. It then gives each rank's first difference, how much
of the runs differs, and the call sites that the differences come from.

Given more than two runs, diff groups the identical ones, and ranks the call
sites by their share of all differences.

With --pattern, diff compares what was communicated, whatever its order: the
messages and bytes of each pair of ranks, and the calls and bytes of each
collective. A is the baseline. This is the comparison to use in CI.

The exit status is 1 if the runs differ.`,
		Example: `  tracecomp diff good/ bad/
  tracecomp diff good/ bad/ -o diff.html
  tracecomp diff --pattern baseline.tcz run/ --tolerance 5%
  tracecomp diff runs/*/ --matrix > distances.csv`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) < 2 {
				return usageError(cmd, "diff takes two or more runs, and got %d", len(args))
			}
			return nil
		},
	}}
	d.RunE = func(_ *cobra.Command, args []string) error { return d.run(args) }
	d.in.addGraphFlags(d.Command)
	d.out.addFlags(d.Command, "also write A's condensed graph to `FILE`, with the differences marked, or as .html a report of both; with --matrix, write the matrix there")
	d.Flags().BoolVar(&d.asJSON, "json", false, "print JSON")
	d.Flags().BoolVar(&d.matrix, "matrix", false, "print the distance between every two runs as CSV")
	d.Flags().BoolVar(&d.pattern, "pattern", false, "compare messages and bytes by pair and by collective, whatever their order")
	d.Flags().StringVar(&d.tolerance, "tolerance", "0%", "with --pattern, let each figure differ from A's by this `PERCENTAGE`")
	return d.Command
}

func (d *diffCommand) run(paths []string) (err error) {
	var identical bool
	drawing := d.out.path != "" || d.out.format != ""
	switch {
	case d.pattern:
		identical, err = d.comparePatterns(paths)
	case d.Flags().Changed("tolerance"):
		return usageError(d.Command, "--tolerance needs --pattern")
	case d.matrix && d.out.format != "", d.asJSON && (d.matrix || drawing) && d.out.isStandard():
		return usageError(d.Command, "--json, --matrix and --format each choose what is printed; give one, or name a file with -o")
	case d.matrix || len(paths) > 2 && !drawing:
		identical, err = d.compareMany(paths)
	case len(paths) > 2:
		return usageError(d.Command, "a marked graph shows two runs, not %d", len(paths))
	default:
		identical, err = d.comparePair(paths, drawing)
	}
	if err == nil && !identical {
		return exitFound
	}
	return err
}

func (d *diffCommand) loadPair(paths []string) (runs [2]*graph.Graph, err error) {
	for i := 0; i < len(runs) && err == nil; i++ {
		runs[i], err = d.in.load(d.Command, paths[i])
	}
	return runs, err
}

func (d *diffCommand) comparePair(paths []string, drawing bool) (bool, error) {
	if err := d.out.prepare(d.Command, paths...); err != nil {
		return false, err
	}
	runs, err := d.loadPair(paths)
	if err != nil {
		return false, err
	}
	difference, err := stage(d.Command, "aligning", func(ctx context.Context) (*analyze.Difference, error) { return analyze.Diff(ctx, runs[0], runs[1]) })
	if err != nil {
		return false, err
	}
	if drawing {
		marked, err := stage(d.Command, "collapsing", difference.Marked)
		if err == nil {
			err = writeGraph(d.Command, &d.out, marked)
		}
		if err != nil || d.out.isStandard() {
			return difference.Identical, err
		}
	}
	return difference.Identical, d.print(difference, func() string { return differenceText(inputNames(paths), difference) })
}

func (d *diffCommand) compareMany(paths []string) (bool, error) {
	if !d.out.isStandard() {
		if err := checkDestination(d.out.path, paths...); err != nil {
			return false, err
		}
	}
	var ensemble analyze.Ensemble
	for _, path := range paths {
		g, err := d.in.load(d.Command, path)
		if err == nil {
			err = ensemble.Add(d.Context(), g)
		}
		if err != nil {
			return false, err
		}
	}
	grouping, err := stage(d.Command, "aligning", ensemble.Group)
	if err != nil {
		return false, err
	}
	names := inputNames(paths)
	if d.matrix {
		if err := d.writeMatrix(names, &ensemble); err != nil || d.out.isStandard() {
			return grouping.Identical, err
		}
	}
	named := struct {
		Runs []string `json:"runs"`
		*analyze.Grouping
	}{names, grouping}
	return grouping.Identical, d.print(named, func() string { return groupingText(names, grouping) })
}

func (d *diffCommand) print(value any, text func() string) error {
	if d.asJSON {
		return printJSON(d.Command, value)
	}
	return printText(d.Command, text())
}

func (d *diffCommand) writeMatrix(names []string, ensemble *analyze.Ensemble) error {
	distances, err := stage(d.Command, "aligning all pairs", ensemble.Distances)
	if err != nil {
		return err
	}
	rows := [][]string{slices.Concat([]string{"run"}, names)}
	for i, name := range names {
		rows[0][i+1] = csvtext.Guard(name)
		row := []string{rows[0][i+1]}
		for _, distance := range distances[i] {
			row = append(row, strconv.FormatFloat(distance, 'g', 6, 64))
		}
		rows = append(rows, row)
	}
	return d.out.write(d.Command, func(_ context.Context, w io.Writer) error { return csv.NewWriter(w).WriteAll(rows) })
}
