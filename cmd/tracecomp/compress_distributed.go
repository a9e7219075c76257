package main

import (
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/cmd/tracecomp/internal/distributed"
	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/internal/atomicfile"
	"github.com/tracecomp/tracecomp/internal/words"
)

// compressDistributed does this process's part. Only process 0 prints.
func compressDistributed(cmd *cobra.Command, in *input, out *output, path string) error {
	cluster, err := joinJob()
	if err != nil {
		return err
	}
	defer cluster.Close()
	debug.SetGCPercent(10) // exchanges leave garbage, and columns without pointers cost nothing to mark
	outcome, err := distributed.Run(cmd.Context(), cluster, func() (distributed.Job, error) {
		err := checkDistributable(cmd, out, path)
		return newJob(cmd, in, out, path), err
	})
	switch {
	case err != nil && cluster.Process() == 0:
		// This comes before Close, after which the launcher may kill every process.
		say(cmd, "tracecomp: %v", err)
		return exitFailed
	case err != nil:
		return exitFailed
	case cluster.Process() == 0:
		say(cmd, "%s (%s, %s): %s → %s, on %s", path, outcome.Format, words.Count(outcome.Ranks, "rank"),
			words.Count(outcome.Vertices, "vertex"), words.Count(outcome.Nodes, "node"), words.Count(cluster.Processes(), "process"))
	}
	return nil
}

func checkDistributable(cmd *cobra.Command, out *output, path string) error {
	for _, flag := range []string{"fold", "costs", "ranks", "time", "between"} {
		if cmd.Flags().Changed(flag) {
			return usageError(cmd, "--%s works on one process; leave out --distributed", flag)
		}
	}
	if err := out.prepare(cmd, path); err != nil {
		return err
	}
	isPlainFile := !out.isStandard() && out.packing == "" && !atomicfile.IsStream(out.path)
	if !isPlainFile || out.format != "graphml" && out.format != "dot" {
		return usageError(cmd, "--distributed writes a plain GraphML or DOT file; name one with -o")
	}
	return nil
}

func newJob(cmd *cobra.Command, in *input, out *output, path string) distributed.Job {
	return distributed.Job{
		Input: path, Output: out.path, AllEvents: in.events == "all", Shape: in.shape(), Export: writerOf[*compress.Graph](out),
		Review: func(report *analyze.Report) error { return warnOf(cmd, path, report, in.strict) },
	}
}
