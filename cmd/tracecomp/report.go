package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/graph"
)

// prepareReport is prepare for a command whose only file is the report.
func (out *output) prepareReport(cmd *cobra.Command, input string) error {
	if formatOf(out.path) != "html" {
		return usageError(cmd, "%s: the report is written as .html; for JSON, give --json and redirect the output", out.path)
	}
	return out.prepare(cmd, input)
}

// writeReport writes the report for a command that makes no graph of its own.
func writeReport(cmd *cobra.Command, out *output, g *graph.Graph) error {
	o, err := stage(cmd, "outlining", func(ctx context.Context) (*compress.Outlined, error) { return compress.Outline(ctx, g) })
	if err != nil {
		return err
	}
	return writeGraph(cmd, out, o)
}
