package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/export"
	"github.com/tracecomp/tracecomp/export/pprof"
	"github.com/tracecomp/tracecomp/internal/profile/waits"
	"github.com/tracecomp/tracecomp/internal/text/words"
)

// profiledRun is the profile of one input.
type profiledRun struct {
	Input string `json:"input"`
	*analyze.Performance
}

func newProfile() *cobra.Command {
	var (
		in          input
		out         output
		asJSON      bool
		maxSlowdown = math.Inf(1)
	)
	cmd := &cobra.Command{
		Use:   "profile INPUT...",
		Short: "Say where a run loses its time, and what fixing that would gain",
		Long: `Say where a run loses its time, who causes that, and what fixing it would gain.
Each gain comes from a replay of the run. Then follow the waits by kind, the
dearest sites, the critical path, the imbalance between ranks, and message sizes.

Given several runs, print them side by side, as for a scaling study.`,
		Example: `  tracecomp profile run/
  tracecomp profile run-8/ run-64/ run-512/
  tracecomp profile baseline.tcz new.tcz --max-slowdown 10%
  tracecomp profile run/ --json | jq .findings
  tracecomp profile run/ -o run.html
  tracecomp profile baseline.tcz new.tcz -o both.html
  tracecomp profile run/ -o run.pprof && go tool pprof -http=: run.pprof`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := checkProfileArgs(cmd, args, &out); err != nil {
				return err
			}
			if len(args) > 1 {
				return compareProfiles(cmd, &in, &out, args, asJSON, maxSlowdown)
			}
			if cmd.Flags().Changed("max-slowdown") {
				return usageError(cmd, "--max-slowdown compares runs; give the baseline first, and then the new run")
			}
			p, outlined, err := profile(cmd, &in, args[0], out.format == "html")
			if err != nil {
				return err
			}
			if outlined != nil {
				err = writeGraph(cmd, &out, outlined)
			} else if out.path != "" {
				err = out.write(cmd, func(ctx context.Context, w io.Writer) error { return pprof.Write(ctx, w, p) })
			}
			switch {
			case err != nil || out.path == "-":
				return err
			case asJSON:
				return printJSON(cmd, p)
			}
			return printText(cmd, profileText(describeInput(args[0], p.Trace()), p))
		},
	}
	in.addFlags(cmd)
	cmd.Flags().StringVarP(&out.path, "output", "o", "", "also write `FILE`: the report if it ends in .html, or a .pprof for go tool pprof")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON, with every rank and site")
	cmd.Flags().Func("max-slowdown", "exit with status 1 if a later run is more than `PERCENTAGE` slower than the first, such as 10%", func(text string) error {
		var valid bool
		if maxSlowdown, valid = parseTolerance(text); !valid {
			return errors.New("write a percentage with its sign, such as 10%")
		}
		return nil
	})
	in.allowDistributed(cmd)
	return cmd
}

func checkProfileArgs(cmd *cobra.Command, args []string, out *output) error {
	switch extension := extensionOf(out.path); {
	case len(args) == 0:
		return usageError(cmd, "profile takes at least one INPUT, a file or a folder")
	case out.path == "-" && isTerminal(cmd.OutOrStdout()):
		return usageError(cmd, "a terminal cannot show a pprof file; give -o FILE")
	case formatOf(out.path) == "html" && len(args) > 2:
		return usageError(cmd, "a report compares two runs, and there are %d; give the baseline and one other", len(args))
	case formatOf(out.path) == "html":
		return out.prepare(cmd, args...)
	case out.path != "" && len(args) > 1:
		return usageError(cmd, "a .pprof takes one run; write a file for each, and compare them with go tool pprof -diff_base, or give -o FILE.html")
	case out.isStandard():
		return nil
	case extension != "pprof" && extension != "prof" && extension != "pb":
		return usageError(cmd, "%s: a profile is written as .html or .pprof; for JSON, give --json and redirect the output", out.path)
	}
	return checkDestination(out.path, args...)
}

// profile outlines the run too if that is for a report, so that both share one measurement.
func profile(cmd *cobra.Command, in *input, path string, forReport bool) (p *analyze.Performance, o *compress.Outlined, err error) {
	g, err := in.match(cmd, path)
	if err != nil {
		return nil, nil, err
	}
	// Warnings would only bury this.
	if !waits.HasClocks(g.Trace()) {
		return nil, nil, fmt.Errorf("%s: %w; stats and outline work without them", inputName(path), analyze.ErrNoTimes)
	}
	if err := warn(cmd, path, g, in.strict); err != nil {
		return nil, nil, err
	}
	p, err = stage(cmd, "profiling", func(ctx context.Context) (_ *analyze.Performance, err error) {
		if !forReport {
			return analyze.Profile(ctx, g)
		}
		if o, err = compress.Outline(ctx, g); err != nil {
			return nil, err
		}
		return analyze.ProfileOf(ctx, o)
	})
	return p, o, err
}

// compareProfiles holds only one trace at a time, unless it writes a report.
func compareProfiles(cmd *cobra.Command, in *input, out *output, paths []string, asJSON bool, maxSlowdown float64) error {
	var runs []profiledRun
	var profiles []*analyze.Performance
	var outlines []*compress.Outlined
	for _, path := range paths {
		p, o, err := profile(cmd, in, path, out.format == "html")
		if err != nil {
			return err
		}
		p, outlines = p.WithoutTrace(), append(outlines, o)
		runs, profiles = append(runs, profiledRun{nameAmong(paths, path), p}), append(profiles, p)
	}
	if out.format == "html" {
		err := out.write(cmd, func(ctx context.Context, w io.Writer) error {
			return export.ComparisonHTML(ctx, w, outlines[0], outlines[1], out.runs...)
		})
		if err != nil {
			return err
		}
	}
	c := analyze.Compare(profiles...)
	var err error
	if asJSON {
		err = printJSON(cmd, struct {
			Runs       []profiledRun       `json:"runs"`
			Comparison *analyze.Comparison `json:"comparison"`
		}{runs, c})
	} else {
		err = printText(cmd, scalingText(runs, c))
	}
	slowest := slices.Index(c.Slowdown, slices.Max(c.Slowdown))
	if err != nil || c.Slowdown[slowest] <= maxSlowdown {
		return err
	}
	say(cmd, "%s is %s slower than %s by its %s, and %s is allowed", runs[slowest].Input, words.Percent(c.Slowdown[slowest]), runs[0].Input,
		map[string]string{"wall": "wall time", "main_loop": "main loop"}[c.SlowdownOf], words.Percent(maxSlowdown))
	return exitFound
}
