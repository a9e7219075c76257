package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tracecomp/tracecomp/internal/text/words"
	"github.com/tracecomp/tracecomp/trace"
)

func newRoot() *cobra.Command {
	var jobs uint
	root := &cobra.Command{
		Use:   "tracecomp",
		Short: "Condense the traces of an MPI run into a small graph",
		Long: `tracecomp condenses the traces of an MPI run into a small graph that keeps its
communication structure. It also says what is wrong with a run, and how two
runs differ.

An INPUT is a file or folder in CSV, DUMPI, OTF2, Paraver, SimGrid, GraphML or
.tcz format. The format is recognised by the content. "-" means standard input.

The exit status is 0 on success, 1 if check or diff found something or run
deadlocked, and 2 for bad usage or unreadable input.`,
		Example: `  tracecomp compress run/ -o run.graphml
  tracecomp compress run/ --fold -o run.svg
  tracecomp check run/`,
		Version:            version(),
		SilenceErrors:      true,
		SilenceUsage:       true,
		DisableSuggestions: true,
		Args:               unknownCommand,
		RunE:               func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
		PersistentPreRun:   func(cmd *cobra.Command, _ []string) { cmd.SetContext(trace.WithJobs(cmd.Context(), int(jobs))) },
	}
	root.PersistentFlags().UintVarP(&jobs, "jobs", "j", 0, "run at most `N` tasks in parallel (default one for each core)")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error { return usageError(cmd, "%v", err) })
	root.AddCommand(
		newOutline(),
		newProfile(),
		newPredict(),
		newProxy(),
		newCompress(),
		newGraph(),
		newStats(),
		newCheck(),
		newDiff(),
		newConvert(),
		newRun(),
		newRecord(),
		newPack(),
	)
	return root
}

func unknownCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	root.SuggestionsMinimumDistance = 2
	if near := root.SuggestionsFor(args[0]); len(near) > 0 {
		return usageError(root, "unknown command %q; did you mean %s?", args[0], strings.Join(near, " or "))
	}
	return usageError(root, "unknown command %q", args[0])
}

func usageError(cmd *cobra.Command, format string, args ...any) error {
	return fmt.Errorf("%s (see %s --help)", fmt.Sprintf(format, args...), cmd.CommandPath())
}

func oneInput(cmd *cobra.Command, args []string) error {
	if len(args) != 1 {
		return usageError(cmd, "%s takes one INPUT, a file or a folder, and got %d", cmd.Name(), len(args))
	}
	return nil
}

// say writes a line to standard error. Text from a trace cannot command the terminal.
func say(cmd *cobra.Command, format string, args ...any) {
	cmd.PrintErrln(words.Plain(fmt.Sprintf(format, args...)))
}
