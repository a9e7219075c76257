package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tracecomp/tracecomp/internal/engine"
	"github.com/tracecomp/tracecomp/internal/engine/wire"
)

// allowDistributed adds the flag --distributed to a command whose RunE is set.
func (in *input) allowDistributed(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&in.distributed, "distributed", false, "share the work among the processes of mpirun or srun; needs a build with the tag mpi")
	run := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if !in.distributed {
			return run(cmd, args)
		}
		job, err := wire.Join()
		if err != nil {
			return err
		}
		if _, processes := job.Place(); processes == 1 && launchedProcesses() > 0 {
			job.Leave()
			return errLaunchedApart()
		}
		return engine.OnMPI(cmd.Context(), job, func(ctx context.Context) error {
			cmd.SetContext(ctx)
			return run(cmd, args)
		})
	}
}
