package main

import "github.com/spf13/cobra"

// allowDistributed adds the flag --distributed to a command whose RunE is set.
func (in *input) allowDistributed(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&in.distributed, "distributed", false, "share the work among the processes of mpirun or srun; needs a build with the tag mpi")
	run := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if !in.distributed {
			return run(cmd, args)
		}
		cluster, err := joinJob()
		if err != nil {
			return err
		}
		defer cluster.Close()
		if cluster.Process() > 0 {
			return nil
		}
		return run(cmd, args)
	}
}
