package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/tracecomp/tracecomp/cmd/tracecomp/internal/record"
	"github.com/tracecomp/tracecomp/internal/atomicfile"
	"github.com/tracecomp/tracecomp/internal/text/words"
)

func newRecord() *cobra.Command {
	var (
		options  record.Options
		folder   string
		settings record.Settings
		printEnv bool
		finish   bool
	)
	cmd := &cobra.Command{
		Use:   "record -o DIR|F.tcz -- mpirun -n N ./app",
		Short: "Trace an unmodified MPI program",
		Long: `Trace a C, C++, Fortran or Python MPI program, with no relinking. A small library
is compiled once for the MPI that the program links, and preloaded into its ranks.

An output named .tcz becomes an archive, which costs the program least. Any other
becomes a folder of CSV files. Build with -g to see each call's file and line.

Each job of a script gets its own trace: the second goes to run-job-2.tcz beside
run.tcz, or to the folder job-2 within a CSV output.

The trace can be read however the job ends, and even while the job still hangs.
The program's output and exit status are passed on unchanged.`,
		Example: `  tracecomp record -o run.tcz -- mpirun -n 8 ./app input.dat
  tracecomp record -o run.tcz --sample -- srun python3 app.py
  tracecomp record -o run/ --mpicc mpicc.mpich -- ./job.sh
  eval "$(tracecomp record -o run/ --print-env -- ./app)"; srun ./app`,
		RunE: func(cmd *cobra.Command, command []string) error {
			if folder == "" || folder == "-" {
				return usageError(cmd, "record writes a file for each rank; name their folder with -o, or an archive such as run.tcz")
			}
			if cmd.Flags().Changed("stack-depth") && (settings.StackDepth < 1 || settings.StackDepth > record.MaxStackDepth) {
				return usageError(cmd, "--stack-depth must be from 1 to %d", record.MaxStackDepth)
			}
			if cmd.Flags().Changed("sample") && (settings.SampleRate < 1 || settings.SampleRate > record.MaxSampleRate) {
				return usageError(cmd, "--sample takes a rate from 1 to %d a second", record.MaxSampleRate)
			}
			if _, err := strconv.Atoi(strings.Join(command[:min(1, len(command))], "")); err == nil && settings.SampleRate > 0 {
				return usageError(cmd, "give the rate with an equals sign: --sample=%s", command[0])
			}
			if finish {
				if len(command) > 0 || printEnv {
					return usageError(cmd, "record --finish runs nothing, and takes only -o")
				}
				return finishRecording(cmd, folder)
			}
			settings.Binary, settings.Attended = strings.HasSuffix(folder, record.ArchiveSuffix), !printEnv
			if len(command) == 0 && !printEnv {
				return usageError(cmd, "record needs the command that starts the program, after --")
			}
			if !printEnv {
				if _, err := exec.LookPath(command[0]); err != nil {
					return fmt.Errorf("cannot start %s: %w", command[0], errors.Unwrap(err))
				}
			}
			if err := record.CheckOutput(folder); err != nil {
				return err
			}
			library, err := stage(cmd, "compiling the recorder", func(ctx context.Context) (*record.Library, error) {
				return record.Build(ctx, options, command)
			})
			if err != nil {
				return err
			}
			_, absent := os.Stat(folder)
			path, err := record.Prepare(folder, settings)
			if err != nil {
				return err
			}
			if printEnv {
				return printEnvironment(cmd, library, path)
			}
			err = recordJob(cmd, library, command, folder, path)
			if absent != nil {
				_ = syscall.Rmdir(path) // if it is empty; it would pass for a trace
			}
			return err
		},
	}
	f := cmd.Flags()
	f.SetInterspersed(false) // what follows the command's name is the command's
	f.StringVarP(&folder, "output", "o", "", "write the trace into `DIR`, which must be new or empty, or into a new archive if the name ends in .tcz")
	f.IntVar(&settings.StackDepth, "stack-depth", 0, "keep only the innermost `N` frames of each call's stack (default all)")
	f.IntVar(&settings.SampleRate, "sample", 0, "also note which code each thread runs, `HZ` times in a second of its processor time")
	f.Lookup("sample").NoOptDefVal = strconv.Itoa(record.DefaultSampleRate)
	f.StringVar(&options.Compiler, "mpicc", "", "compile the recorder with this `COMPILER` (default the mpicc of the program's MPI)")
	f.StringVar(&options.Cache, "cache", "", "keep the recorder in `DIR`, which every node must see (default ~/.cache/tracecomp)")
	f.BoolVar(&printEnv, "print-env", false, "run nothing, and print the variables that a batch script must set")
	f.BoolVar(&finish, "finish", false, "run nothing, and complete what a killed job or --print-env left at -o")
	return cmd
}

func printEnvironment(cmd *cobra.Command, library *record.Library, path string) error {
	var script strings.Builder
	for _, variable := range library.Environment(path) {
		name, value, _ := strings.Cut(variable, "=")
		fmt.Fprintf(&script, "export %s='%s';\n", name, strings.ReplaceAll(value, "'", `'\''`))
	}
	if options := library.LauncherOptions(); options != nil {
		say(cmd, "note: on several nodes, Open MPI's mpirun needs %s", strings.Join(options, " "))
	}
	_, err := io.WriteString(cmd.OutOrStdout(), script.String())
	return err
}

// rankPatience is how long the ranks may take to end after their launcher.
const rankPatience = 30 * time.Second

// launchAdvice covers the launchers that drop variables, and the one way of calling MPI that preloading cannot reach.
const launchAdvice = `  - the launcher passes on LD_PRELOAD and TRACECOMP_RECORD. After sbatch --export=NONE, srun needs --export=ALL;
    Open MPI's mpirun in a script needs -x for each; jsrun needs OMPI_LD_PRELOAD_PREPEND=%s;
  - every node sees that file, and %s.`

const programAdvice = `  - the program gets through MPI_Init, and links its MPI dynamically;
  - it does not take MPI's functions from a dlopen handle: dlsym needs RTLD_DEFAULT to find the recorder's;`

func recordJob(cmd *cobra.Command, library *record.Library, command []string, name, path string) error {
	ending, err := library.Run(command, path)
	if err != nil {
		return errors.Join(err, record.Release(path))
	}
	// The signal that ended the job is no reason to leave its trace unfinished.
	cmd.SetContext(context.WithoutCancel(cmd.Context()))
	summaries, err := finishStage(cmd, path, ending.Stopped, rankPatience)
	advice := fmt.Sprintf(launchAdvice, library.Path, path)
	switch {
	case errors.Is(err, record.ErrNoRank):
		_ = record.Release(path) // the next record reports what is left
		sayLines(cmd, "tracecomp: no MPI call was captured; check that:\n"+programAdvice+"\n"+advice)
		return cmp.Or(exitStatus(ending.Status), exitFailed)
	case errors.Is(err, record.ErrNotUnfinished): // the command has finished or removed it
		say(cmd, "warning: %s: %v", name, err)
	case err != nil:
		say(cmd, "warning: %s is not finished: %v; tracecomp record --finish -o %[1]s tries again", name, err)
	}
	for _, summary := range summaries {
		reportRecording(cmd, summary, name, "; check that:\n"+advice)
	}
	return exitStatus(ending.Status)
}

func finishRecording(cmd *cobra.Command, name string) error {
	summaries, err := finishStage(cmd, name, time.Time{}, 0)
	switch {
	case errors.Is(err, record.ErrNotUnfinished):
		return fmt.Errorf("%s: %w", name, err)
	case errors.Is(err, record.ErrNoRank):
		return fmt.Errorf("%s: %w yet; see \"When it does not record\" in docs/record.md", name, err)
	case err != nil:
		return fmt.Errorf("%s is not finished, and its files are kept: %w", name, err)
	}
	for _, summary := range summaries {
		reportRecording(cmd, summary, name, "")
	}
	return nil
}

func finishStage(cmd *cobra.Command, path string, stopped time.Time, patience time.Duration) ([]record.Summary, error) {
	return stage(cmd, "finishing the trace", func(ctx context.Context) ([]record.Summary, error) {
		return record.Finish(ctx, path, stopped, patience)
	})
}

// shortPath spells an absolute path from the working folder, if it lies below that.
func shortPath(path string) string {
	here, _ := atomicfile.Target(".")
	if short, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(short) {
		return short
	}
	return path
}

func reportRecording(cmd *cobra.Command, summary record.Summary, name, advice string) {
	if summary.Job > 1 {
		name = shortPath(summary.Path)
	}
	say(cmd, "recorded %s, %s → %s", words.Count(summary.Ranks, "rank"), words.Bytes(summary.Bytes), outputName(name))
	for _, remark := range summary.Remarks {
		say(cmd, "warning: %s", remark)
	}
	if missing := summary.WorldSize - summary.Ranks; missing > 0 {
		sayLines(cmd, "warning: "+words.Count(missing, "rank")+" left no file"+advice)
	}
	if summary.Unfinished > 0 {
		say(cmd, "warning: the trace of %s ends before MPI_Finalize; tracecomp check says where", words.Count(summary.Unfinished, "rank"))
	}
}

func sayLines(cmd *cobra.Command, text string) {
	for line := range strings.SplitSeq(text, "\n") {
		say(cmd, "%s", line)
	}
}
