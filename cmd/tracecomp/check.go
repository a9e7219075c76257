package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/internal/text/words"
	"github.com/tracecomp/tracecomp/trace"
)

func newCheck() *cobra.Command {
	var (
		in               input
		out              output
		asJSON, pedantic bool
		rules, ruleFiles []string
	)
	cmd := &cobra.Command{
		Use:   "check INPUT",
		Short: "Say what is wrong with a run",
		Long: `Say what is wrong with a run. The first sentence is the verdict: the run
finished, still runs, deadlocked, is waiting, was stopped, or aborted.

check looks for deadlocks, unmatched messages, requests that never complete,
sizes, types and collectives that disagree, one-sided calls outside an epoch,
ready sends that come too early, calls that failed, and ranks that are missing
or cut off. It warns of what worked by luck: a deadlock that buffering hid, a
race for a wildcard receive, a tag above 32,767, and what is never freed.

The exit status is 1 if there is a problem, and with --pedantic also if there
is a warning.`,
		Example: `  tracecomp check run/
  tracecomp check run/ -o run.html
  tracecomp check run/ --pedantic --ignore leak:PetscCommDuplicate
  tracecomp check traces.otf2 --json`,
		Args: oneInput,
		RunE: func(cmd *cobra.Command, args []string) error {
			ignore, err := readIgnore(cmd, rules, ruleFiles)
			if err != nil {
				return err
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
			report, err := checkWith(cmd, func(ctx context.Context) (*analyze.Report, error) { return analyze.Check(ctx, g, ignore...) })
			if err == nil && out.path != "" {
				err = writeReport(cmd, &out, g)
			}
			if err == nil {
				err = printCheck(cmd, g.Trace(), report, asJSON)
			}
			if err != nil {
				return err
			}
			return concludeCheck(cmd, args[0], g.Trace(), report, pedantic)
		},
	}
	in.addSelectionFlags(cmd)
	cmd.Flags().StringVarP(&out.path, "output", "o", "", "also write the report to `FILE`, such as run.html")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Flags().BoolVar(&pedantic, "pedantic", false, "exit with status 1 for a warning, too")
	cmd.Flags().StringArrayVar(&rules, "ignore", nil, "leave out the findings of `KIND[:FUNCTION]`; may be repeated")
	cmd.Flags().StringArrayVar(&ruleFiles, "ignore-file", nil, "read such rules from `FILE`, one on each line")
	in.allowDistributed(cmd)
	return cmd
}

func printCheck(cmd *cobra.Command, t *trace.Trace, report *analyze.Report, asJSON bool) error {
	if asJSON {
		return printJSON(cmd, report)
	}
	return printText(cmd, checkText(t, report))
}

func concludeCheck(cmd *cobra.Command, path string, t *trace.Trace, report *analyze.Report, pedantic bool) error {
	for _, remark := range report.Remarks {
		say(cmd, "warning: %s: %s", inputName(path), remark)
	}
	found := "no problem"
	if report.Count() > 0 {
		found = words.Count(report.Count(), "problem")
	}
	found += " in " + words.Count(t.Len(), "event")
	if len(report.Warnings) > 0 {
		found += ", and " + words.Count(len(report.Warnings), "warning")
	}
	if ignored := countIgnored(report); ignored > 0 {
		found += "; " + words.Number(ignored) + " ignored"
	}
	say(cmd, "%s: %s", describeInput(path, t), found)
	if len(report.Problems) > 0 || pedantic && len(report.Warnings) > 0 {
		return exitFound
	}
	return nil
}
