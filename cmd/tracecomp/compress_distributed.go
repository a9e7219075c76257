package main

import (
	"github.com/spf13/cobra"

	"github.com/tracecomp/tracecomp/cmd/tracecomp/internal/distributed"
	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/internal/atomicfile"
	"github.com/tracecomp/tracecomp/internal/text/words"
)

func compressDistributed(cmd *cobra.Command, in *input, out *output, path string) error {
	prepare := func(job *distributed.Job) error {
		if err := out.prepare(cmd, path); err != nil {
			return err
		}
		isPlainFile := !out.isStandard() && out.packing == "" && !atomicfile.IsStream(out.path)
		if !isPlainFile || out.format != "graphml" && out.format != "dot" {
			return usageError(cmd, "--distributed writes a plain GraphML or DOT file; name one with -o")
		}
		job.Output, job.Export = out.path, writerOf[*compress.Graph](out)
		return nil
	}
	return runDistributed(cmd, in, path, prepare, func(outcome distributed.Outcome) error {
		say(cmd, "%s: %s → %s, on %s", describeOutcome(path, outcome),
			words.Count(outcome.Vertices, "vertex"), words.Count(outcome.Nodes, "node"), words.Count(outcome.Processes, "process"))
		return nil
	})
}
