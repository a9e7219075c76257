package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/cmd/tracecomp/internal/programs"
	"github.com/tracecomp/tracecomp/export"
	"github.com/tracecomp/tracecomp/internal/profile/waits"
	"github.com/tracecomp/tracecomp/mpi"
	"github.com/tracecomp/tracecomp/trace"
)

func newPredict() *cobra.Command {
	var (
		in       input
		out      output
		scenario analyze.Scenario
		asJSON   bool
	)
	cmd := &cobra.Command{
		Use:   "predict INPUT",
		Short: "Say how long a run would take on another network",
		Long: `Replay a run with its work as recorded, and with its messages on another network.
What is not given is fitted to the run's own messages. Lists of latencies and
bandwidths give a table. If the prediction is not to be trusted, that is said first.`,
		Example: `  tracecomp predict run/ --latency 20us
  tracecomp predict run/ --latency 1us,10us,100us --bandwidth 1e9,1e10 -o chart.html
  tracecomp predict run/ --ranks-per-node 4 --bandwidth 1e9
  tracecomp predict run/ --compute 0.5 --algorithm allreduce=ring`,
		Args: oneInput,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := scenario.Validate(); err != nil {
				return usageError(cmd, "%v", err)
			}
			if out.path != "" {
				if err := out.prepareReport(cmd, args[0]); err != nil {
					return err
				}
			}
			g, err := in.match(cmd, args[0])
			if err != nil {
				return err
			}
			if !waits.HasClocks(g.Trace()) {
				return fmt.Errorf("%s: a prediction needs the start and end of each call, and this input has no such times", inputName(args[0]))
			}
			if err := warn(cmd, args[0], g, in.strict); err != nil {
				return err
			}
			p, err := stage(cmd, "predicting", func(ctx context.Context) (*analyze.Prediction, error) { return analyze.Predict(ctx, g, scenario) })
			if err != nil {
				return err
			}
			if out.path != "" {
				if err := out.write(cmd, func(_ context.Context, w io.Writer) error { return export.PredictionHTML(w, p, out.runs[0]) }); err != nil {
					return err
				}
			}
			if asJSON {
				return printJSON(cmd, p)
			}
			return printText(cmd, predictionText(describeInput(args[0], g.Trace()), p, &scenario))
		},
	}
	addScenarioFlags(cmd, &scenario)
	cmd.Flags().StringVarP(&out.path, "output", "o", "", "also write a chart to `FILE`.html")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	in.addFlags(cmd)
	return cmd
}

func addScenarioFlags(cmd *cobra.Command, s *analyze.Scenario) {
	f := cmd.Flags()
	f.SortFlags = false
	f.Func("latency", "the `TIMES` that an empty message takes to arrive, such as 1us,10us", listOf(func(text string) error {
		latency, err := time.ParseDuration(text)
		if s.Latencies = append(s.Latencies, latency); err != nil {
			return errors.New("write times with their units, such as 2us or 1us,10us,1ms")
		}
		return nil
	}))
	f.Func("bandwidth", "the `BYTES` that a link carries in a second, such as 1e9,1e10; 0 is no limit", listOf(func(text string) error {
		bandwidth, err := strconv.ParseFloat(text, 64)
		if s.Bandwidths = append(s.Bandwidths, bandwidth); err != nil || bandwidth > 1e30 {
			return errors.New("write numbers of bytes a second, such as 1.25e9 for 10 Gbit/s, or 0 for no limit")
		}
		return nil
	}))
	f.Func("eager-limit", "a send of more than `BYTES` waits for its receive", func(text string) error {
		limit, err := strconv.Atoi(text)
		if s.EagerLimit = &limit; err != nil {
			return errors.New("write a whole number of bytes")
		}
		return nil
	})
	f.Func("ranks-per-node", "put `N` consecutive ranks on each node, which share its link (default the recorded hosts)", func(text string) (err error) {
		if s.RanksPerNode, err = strconv.Atoi(text); err != nil || s.RanksPerNode < 1 {
			return errors.New("write a whole number from 1")
		}
		return nil
	})
	f.Func("algorithm", "use one of run's algorithms for a collective, as `COLLECTIVE=NAME`", listOf(func(text string) error { return setAlgorithm(s, text) }))
	f.Func("compute", "multiply all work by `FACTOR`; 0.5 is processors twice as fast", func(text string) error {
		factor, err := strconv.ParseFloat(text, 64)
		if s.Compute = &factor; err != nil {
			return errors.New("write a number such as 0.5")
		}
		return nil
	})
}

// listOf returns the parser of a flag whose values have commas between them.
func listOf(add func(text string) error) func(string) error {
	return func(list string) error {
		for text := range strings.SplitSeq(list, ",") {
			if err := add(strings.TrimSpace(text)); err != nil {
				return err
			}
		}
		return nil
	}
}

// setAlgorithm reads words such as allreduce=ring. The collectives that have a choice are programs of run.
func setAlgorithm(s *analyze.Scenario, text string) error {
	collective, name, _ := strings.Cut(strings.ToLower(text), "=")
	f := trace.Lookup(strings.ReplaceAll(collective, "-", "_"))
	program, err := programs.Find(strings.ReplaceAll(strings.ToLower(strings.TrimPrefix(f.Name, "MPI_")), "_", "-"))
	if err != nil || f.Class != trace.ClassCollective || name == "" {
		return errors.New("write reduce, allreduce or reduce-scatter with an algorithm, such as allreduce=ring")
	}
	stem, _, _ := strings.Cut(name, ":")
	if _, err := program.Algorithm(stem); err != nil {
		return err
	}
	if s.Algorithms == nil {
		s.Algorithms = map[string]mpi.Algorithm{}
	}
	s.Algorithms[f.Name], err = mpi.ParseAlgorithm(name)
	return err
}
