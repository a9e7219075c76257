package main

import (
	"fmt"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/cmd/tracecomp/internal/distributed"
	"github.com/tracecomp/tracecomp/internal/text/words"
)

const distributedUsage = "divide the ranks among the processes of mpirun or srun; needs a build with the tag mpi"

// runDistributed does this process's part of a job, which prepare completes. Only process 0 concludes, or prints an error.
func runDistributed(cmd *cobra.Command, in *input, path string, prepare func(*distributed.Job) error, conclude func(distributed.Outcome) error) error {
	cluster, err := joinJob()
	if err != nil {
		return err
	}
	defer cluster.Close()
	debug.SetGCPercent(10) // exchanges leave garbage, and columns without pointers cost nothing to mark
	outcome, err := distributed.Run(cmd.Context(), cluster, func() (distributed.Job, error) {
		job := distributed.Job{
			Input: path, AllEvents: in.events == "all", Shape: in.shape(),
			Review: func(report *analyze.Report) error { return warnOf(cmd, path, report, in.strict) },
		}
		for _, flag := range []string{"fold", "costs", "ranks", "time", "between"} {
			if cmd.Flags().Changed(flag) {
				return job, usageError(cmd, "--%s works on one process; leave out --distributed", flag)
			}
		}
		err := prepare(&job)
		return job, err
	})
	// This comes before Close, after which the launcher may kill every process.
	if cluster.Process() == 0 {
		if err == nil {
			err = conclude(outcome)
		}
		if err != nil {
			say(cmd, "tracecomp: %v", err)
		}
	}
	if err != nil {
		return exitFailed
	}
	return nil
}

// describeOutcome is describeInput for a run that was divided.
func describeOutcome(path string, outcome distributed.Outcome) string {
	return fmt.Sprintf("%s (%s, %s)", inputName(path), outcome.Format, words.Count(outcome.Ranks, "rank"))
}
