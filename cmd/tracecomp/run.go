package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tracecomp/tracecomp/cmd/tracecomp/internal/programs"
	"github.com/tracecomp/tracecomp/internal/atomicfile"
	"github.com/tracecomp/tracecomp/internal/codec"
	"github.com/tracecomp/tracecomp/internal/text/words"
	"github.com/tracecomp/tracecomp/mpi"
	"github.com/tracecomp/tracecomp/trace"
)

// runRequest is the flags of run.
type runRequest struct {
	programs.Settings
	program   *programs.Program
	config    mpi.Config
	folder    string
	transport string
	internals bool
}

func newRun() *cobra.Command {
	r := runRequest{config: mpi.Config{Network: mpi.DefaultNetwork()}, transport: "auto"}
	cmd := &cobra.Command{
		Use:   "run PROGRAM [-n N] [-o DIR]",
		Short: "Run a built-in program on the reference runtime, and trace it",
		Long: `Run a built-in MPI program on the reference runtime, check its result, and
trace it. Time is simulated, so the same seed always gives the same trace. The
exit status is 1 if the program deadlocks.

If tracecomp was built with the tag mpi and is started by mpirun, it runs the
same code on the real MPI.

` + listPrograms(),
		Example: `  tracecomp run halo -n 16 -o halo/
  tracecomp run reduce --algorithm ntsl -n 5 --internals -o ntsl/
  tracecomp run race --seed 2 -o race2/
  mpirun -n 4 tracecomp run allreduce --algorithm ring`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := r.settle(cmd, args); err != nil {
				return err
			}
			if r.transport == "mpi" || r.transport == "auto" && launchedProcesses() > 0 {
				return r.onCluster(cmd)
			}
			if err := r.checkFolder(); err != nil {
				return err
			}
			outcome, err := stage(cmd, "running", func(ctx context.Context) (programs.Outcome, error) {
				return r.program.Run(ctx, mpi.Run, r.config, r.Settings)
			})
			return r.conclude(cmd, outcome, err, "virtual time")
		},
	}
	for i := range programs.All {
		cmd.ValidArgs = append(cmd.ValidArgs, programs.All[i].Name)
	}
	r.addFlags(cmd)
	return cmd
}

func (r *runRequest) addFlags(cmd *cobra.Command) {
	f, network := cmd.Flags(), &r.config.Network
	f.SortFlags = false
	f.IntVarP(&r.config.Ranks, "ranks", "n", 8, "run `N` ranks; under mpirun, the default is as many as its processes hold")
	f.StringVarP(&r.folder, "output", "o", "", "write the trace into `DIR`, which must be new or empty (default no trace)")
	f.Uint64Var(&r.config.Seed, "seed", 0, "use seed `S` for the random jitter, which decides races")
	f.BoolVar(&r.internals, "internals", false, "trace a collective as the messages that it is made of")
	f.StringVar(&r.Algorithm, "algorithm", "", "use the algorithm `NAME` (default the program's first)")
	f.IntVar(&r.Count, "count", 0, "use buffers of `N` float64 elements, or float32 for hybrid (default depends on the program)")
	f.IntVar(&r.Iterations, "iterations", 0, "repeat `N` times (default depends on the program)")
	f.IntVar(&r.Root, "root", 0, "reduce, race: the `RANK` that collects")
	f.StringVar(&r.Op, "op", "sum", "reductions: the operation `OP`: sum, min or max")
	f.IntVar(&r.SegmentBytes, "segment-bytes", 8192, "ntsl: `N` bytes in a segment")
	f.IntSliceVar(&r.config.RanksPerProcess, "ranks-per-process", nil, "endpoints: a `LIST` of how many ranks each process has; its last value repeats (default 2)")
	f.IntVar(&r.Chunk, "chunk", 4096, "endpoints: `N` elements in the shared buffer")
	f.Float64Var(&r.Bound, "bound", 0, "hybrid: the largest `ERROR` allowed in the result (default 1e-4, and less for values below 1)")
	f.IntVar(&r.Threshold, "threshold", codec.DefaultThreshold, "hybrid: compress buffers of `N` elements or more; 1 compresses all")
	f.StringVar(&r.Data, "data", "smooth", "hybrid: reduce this `KIND` of values: smooth, noisy or uniform")
	f.IntVar(&r.MaxSends, "max-sends", 0, "sparse: keep at most `N` sends in flight (default no limit)")
	f.BoolVar(&r.ShowTable, "show-table", false, "sparse: list who sends to whom")
	f.DurationVar(&network.Latency, "latency", network.Latency, "the `TIME` that an empty message takes to arrive")
	f.DurationVar(&network.Jitter, "jitter", network.Jitter, "the most `TIME` that is added to the latency at random")
	f.Float64Var(&network.Bandwidth, "bandwidth", network.Bandwidth, "the `BYTES` that a rank sends in a second; 0 is no limit")
	f.IntVar(&network.EagerLimit, "eager-limit", network.EagerLimit, "a send of more than `BYTES` waits for its receive")
	addChoice(cmd, &r.transport, "transport", "which network to use; auto means mpi under mpirun or srun, and else virtual", "auto", "virtual", "mpi")
}

func listPrograms() string {
	text := "Programs, each with its default --count, default --iterations and algorithms:"
	for _, p := range programs.All {
		text += fmt.Sprintf("\n  %-15s %5d %3d  %s", p.Name, p.Count, p.Iterations, p.Summary)
		if p.Algorithms != nil {
			text += ":\n" + strings.Repeat(" ", 31) + strings.Join(p.Algorithms, ", ")
		}
	}
	return text
}

// settle fills in the program's defaults, and refuses settings that would have no effect.
func (r *runRequest) settle(cmd *cobra.Command, args []string) (err error) {
	if len(args) != 1 {
		return usageError(cmd, "run takes one PROGRAM: %s", strings.Join(cmd.ValidArgs, ", "))
	}
	if r.program, err = programs.Find(args[0]); err != nil {
		return err
	}
	if !cmd.Flags().Changed("count") {
		r.Count = r.program.Count
	}
	if !cmd.Flags().Changed("iterations") {
		r.Iterations = r.program.Iterations
	}
	if r.Algorithm, err = r.program.Algorithm(r.Algorithm); err != nil {
		return err
	}
	cmd.Flags().Visit(func(f *pflag.Flag) {
		if r.program.Ignores(f.Name, r.Algorithm) {
			err = usageError(cmd, "--%s has no effect on %s", f.Name, r.title())
		}
	})
	switch {
	case r.folder == "-":
		return usageError(cmd, "run writes a file for each rank; name their folder with -o")
	case r.Bound == 0 && cmd.Flags().Changed("bound") || r.Chunk == 0 || r.SegmentBytes == 0:
		return usageError(cmd, "--bound, --chunk and --segment-bytes must be more than 0")
	case r.folder == "":
		r.config.Tracing = mpi.TraceNothing
	case r.internals:
		r.config.Tracing = mpi.TraceInternals
	}
	r.Threshold = cmp.Or(r.Threshold, 1)
	return err
}

func (r *runRequest) title() string {
	if r.Algorithm == "" {
		return r.program.Name
	}
	return fmt.Sprintf("%s (%s)", r.program.Name, r.Algorithm)
}

func (r *runRequest) checkFolder() error {
	if r.folder == "" {
		return nil
	}
	return atomicfile.CheckEmpty(r.folder)
}

// conclude writes the trace, also of a run that failed or was interrupted, and prints the figures.
func (r *runRequest) conclude(cmd *cobra.Command, outcome programs.Outcome, failure error, clock string) error {
	if outcome.Result != nil && outcome.Trace != nil {
		err := step(cmd, "writing", func(ctx context.Context) error {
			if failure != nil {
				ctx = context.WithoutCancel(ctx)
			}
			return trace.WriteCSV(ctx, r.folder, outcome.Trace)
		})
		if err != nil {
			return cmp.Or(err, failure)
		}
		say(cmd, "%s: %s → %s", r.title(), words.Count(outcome.Trace.Len(), "event"), outputName(r.folder))
	}
	if errors.Is(failure, mpi.ErrDeadlock) {
		say(cmd, "tracecomp: %v", failure)
		return exitFound
	} else if failure != nil {
		return failure
	}
	text := outcome.Table + fmt.Sprintf("%s on %s: result correct\n%-14s %v\n%-14s %s\n%-14s %s\n%-14s %s\n",
		r.title(), words.Count(r.config.Ranks, "rank"), clock, outcome.Time,
		"calls", words.Number(outcome.Calls), "messages", words.Number(outcome.Messages), "bytes", words.Number(outcome.Bytes))
	if r.Algorithm == "hybrid" {
		text += fmt.Sprintf("%-14s %.2f\n%-14s %.3g\n", "ratio", outcome.Ratio, "largest error", outcome.LargestError)
	}
	_, err := io.WriteString(cmd.OutOrStdout(), text)
	return err
}
