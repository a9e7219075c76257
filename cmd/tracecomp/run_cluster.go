package main

import (
	"fmt"
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/tracecomp/tracecomp/internal/text/words"
	"github.com/tracecomp/tracecomp/mpi"
)

// launchedProcesses returns the size of the job that Open MPI, MPICH or srun started this process in, or 0 for none or a job of one.
func launchedProcesses() int {
	for _, name := range []string{"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"} {
		if size, err := strconv.Atoi(os.Getenv(name)); err == nil && size > 1 {
			return size
		} else if err == nil {
			break
		}
	}
	return 0
}

// joinJob refuses the launcher of another MPI, under which every process would be a job of its own.
func joinJob() (*mpi.Cluster, error) {
	job, err := mpi.Join()
	if err == nil && launchedProcesses() > 0 && job.Processes() == 1 {
		job.Close()
		return nil, errLaunchedApart()
	}
	return job, err
}

func errLaunchedApart() error {
	advice := "use the mpirun of the MPI that this build links"
	if os.Getenv("SLURM_STEP_NUM_TASKS") == strconv.Itoa(launchedProcesses()) {
		advice = "srun needs --mpi=pmix for Open MPI, and --mpi=pmi2 for MPICH"
	}
	return fmt.Errorf("%d processes were started, and they do not see each other; %s", launchedProcesses(), advice)
}

// onCluster runs the program on the real MPI. Only process 0 prints and writes.
func (r *runRequest) onCluster(cmd *cobra.Command) error {
	job, err := joinJob()
	if err != nil {
		return err
	}
	defer job.Close()
	if job.Process() == 0 {
		if err := r.checkFolder(); err != nil {
			say(cmd, "tracecomp: %v", err)
			job.Abort(int(exitFailed))
		}
	}
	if !cmd.Flags().Changed("ranks") {
		r.spreadOver(job.Processes())
	}
	outcome, err := r.program.Run(cmd.Context(), job.Run, r.config, r.Settings)
	if job.Process() == 0 {
		// This comes before Close, after which the launcher may kill every process.
		if err = r.conclude(cmd, outcome, err, "time"); err != nil {
			cmd.PrintErrln("tracecomp:", words.Plain(err.Error()))
		}
	}
	if err != nil {
		return exitFailed
	}
	return nil
}

func (r *runRequest) spreadOver(processes int) {
	perProcess := r.config.RanksPerProcess
	if len(perProcess) == 0 {
		perProcess = []int{1}
		if r.Algorithm == "endpoints" {
			perProcess[0] = 2
		}
	}
	r.config.Ranks = 0
	for process := range processes {
		r.config.Ranks += perProcess[min(process, len(perProcess)-1)]
	}
}
