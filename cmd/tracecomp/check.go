package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/words"
)

func newCheck() *cobra.Command {
	var (
		in     input
		asJSON bool
	)
	cmd := &cobra.Command{
		Use:   "check INPUT",
		Short: "Say what is wrong with a run",
		Long: `Say what is wrong with a run. check looks for unmatched sends and receives,
requests that never complete, collectives whose members disagree, deadlocks,
and ranks that are blocked, missing or cut off. It also reports receives whose
sender the trace leaves uncertain.

Problems that probably caused others are listed first. The exit status is 1 if
there is a problem.`,
		Example: `  tracecomp check run/
  tracecomp check traces.otf2 --json`,
		Args: oneInput,
		RunE: func(cmd *cobra.Command, args []string) error {
			g, err := in.match(cmd, args[0])
			if err != nil {
				return err
			}
			report, err := stage(cmd, "checking", func(ctx context.Context) (*analyze.Report, error) { return analyze.Check(ctx, g) })
			if err != nil {
				return err
			}
			if asJSON {
				err = printJSON(cmd, report)
			} else {
				err = printText(cmd, listProblems(report.Problems))
			}
			if err != nil {
				return err
			}
			return concludeCheck(cmd, args[0], g, report)
		},
	}
	in.addFlags(cmd)
	_ = cmd.Flags().MarkHidden("strict") // accepted, so that one set of flags serves a script's every command
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func listProblems(problems []graph.Problem) string {
	var text strings.Builder
	for _, p := range problems {
		place := fmt.Sprintf("%s: rank %d, event %d", p.Kind, p.Rank, p.Event)
		if p.Site != "" {
			place += ", at " + words.Shorten(p.Site, 200)
		}
		if p.Count > 1 {
			place += fmt.Sprintf(" (the first of %s", words.Number(p.Count))
			if p.Ranks != "" {
				place += ", on ranks " + words.Shorten(p.Ranks, 60)
			}
			place += ")"
		}
		fmt.Fprintf(&text, "%s\n    %s\n", words.Plain(place), words.Plain(p.Message))
	}
	return text.String()
}

func concludeCheck(cmd *cobra.Command, path string, g *graph.Graph, report *analyze.Report) error {
	for _, remark := range report.Remarks {
		say(cmd, "warning: %s: %s", inputName(path), remark)
	}
	total := report.Count()
	run, events := describeInput(path, g.Trace()), words.Count(g.Trace().Len(), "event")
	if total == 0 {
		say(cmd, "%s: no problem in %s", run, events)
		return nil
	}
	say(cmd, "%s: %s in %s", run, words.Count(total, "problem"), events)
	return exitFound
}
