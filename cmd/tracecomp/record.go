package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tracecomp/tracecomp/cmd/tracecomp/internal/record"
	"github.com/tracecomp/tracecomp/internal/atomicfile"
	"github.com/tracecomp/tracecomp/internal/words"
)

func newRecord() *cobra.Command {
	var (
		options  record.Options
		folder   string
		printEnv bool
	)
	cmd := &cobra.Command{
		Use:   "record -o DIR -- mpirun -n N ./app",
		Short: "Trace an unmodified MPI program",
		Long: `Trace a C, C++ or Fortran MPI program, with no relinking. A small library is
compiled once for the MPI that the program links, and preloaded into its ranks.

The trace can be read however the job ends, and even while the job still hangs.
The program's output and exit status are passed on unchanged.`,
		Example: `  tracecomp record -o run/ -- mpirun -n 8 ./app input.dat
  tracecomp record -o run/ --mpicc mpicc.mpich -- ./job.sh
  eval "$(tracecomp record -o run/ --print-env -- ./app)"; srun ./app`,
		RunE: func(cmd *cobra.Command, command []string) error {
			if folder == "" || folder == "-" {
				return usageError(cmd, "record writes a file for each rank; name their folder with -o")
			}
			if len(command) == 0 && !printEnv {
				return usageError(cmd, "record needs the command that starts the program, after --")
			}
			if !printEnv {
				if _, err := exec.LookPath(command[0]); err != nil {
					return fmt.Errorf("cannot start %s: %w", command[0], errors.Unwrap(err))
				}
			}
			if err := atomicfile.CheckEmpty(folder); err != nil {
				return err
			}
			library, err := stage(cmd, "compiling the recorder", func(ctx context.Context) (*record.Library, error) {
				return record.Build(ctx, options, command)
			})
			if err != nil {
				return err
			}
			if printEnv {
				return printEnvironment(cmd, library, folder)
			}
			return recordJob(cmd, library, command, folder)
		},
	}
	f := cmd.Flags()
	f.SetInterspersed(false) // what follows the command's name is the command's
	f.StringVarP(&folder, "output", "o", "", "write the trace into `DIR`, which must be new or empty")
	f.StringVar(&options.Compiler, "mpicc", "", "compile the recorder with this `COMPILER` (default the mpicc of the program's MPI)")
	f.StringVar(&options.Cache, "cache", "", "keep the recorder in `DIR`, which every node must see (default ~/.cache/tracecomp)")
	f.BoolVar(&printEnv, "print-env", false, "run nothing, and print the variables that a batch script must set")
	return cmd
}

func printEnvironment(cmd *cobra.Command, library *record.Library, folder string) error {
	path, err := record.Prepare(folder)
	if err != nil {
		return err
	}
	var script strings.Builder
	for _, variable := range library.Environment(path) {
		name, value, _ := strings.Cut(variable, "=")
		fmt.Fprintf(&script, "export %s='%s';\n", name, strings.ReplaceAll(value, "'", `'\''`))
	}
	if options := library.LauncherOptions(); options != nil {
		say(cmd, "note: on several nodes, Open MPI's mpirun needs %s", strings.Join(options, " "))
	}
	_, err = io.WriteString(cmd.OutOrStdout(), script.String())
	return err
}

func recordJob(cmd *cobra.Command, library *record.Library, command []string, folder string) error {
	path, err := record.Prepare(folder)
	if err != nil {
		return err
	}
	status, err := library.Run(command, path)
	if err != nil {
		return err
	}
	summary, err := record.Tidy(context.WithoutCancel(cmd.Context()), path)
	if err != nil {
		say(cmd, "warning: %v", err)
		return exitStatus(status)
	}
	advice := fmt.Sprintf("that the launcher passes on LD_PRELOAD and TRACECOMP_RECORD, and that every node sees %s and %s", library.Path, path)
	if summary.Ranks == 0 {
		say(cmd, "tracecomp: no MPI call was captured; check that the program gets through MPI_Init, that it links its MPI dynamically, %s", advice)
		return cmp.Or(exitStatus(status), exitFailed)
	}
	say(cmd, "recorded %s, %s → %s", words.Count(summary.Ranks, "rank"), words.Bytes(summary.Bytes), folder)
	if missing := summary.WorldSize - summary.Ranks; missing > 0 {
		say(cmd, "warning: %s left no file; check %s", words.Count(missing, "rank"), advice)
	}
	if summary.Unfinished > 0 {
		say(cmd, "warning: the trace of %s ends before MPI_Finalize; tracecomp check says where", words.Count(summary.Unfinished, "rank"))
	}
	return exitStatus(status)
}
