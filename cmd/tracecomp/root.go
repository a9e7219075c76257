package main

import (
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tracecomp/tracecomp/internal/words"
	"github.com/tracecomp/tracecomp/trace"
)

func newRoot() *cobra.Command {
	var jobs uint
	root := &cobra.Command{
		Use:   "tracecomp",
		Short: "Condense the traces of an MPI run into a small graph",
		Long: `tracecomp condenses the traces of an MPI run into a small graph that keeps its
communication structure, and says what is wrong with a run or how two differ.

An INPUT is a file or folder in CSV, DUMPI, OTF2, SimGrid, GraphML or .tcz
format, recognised by its content, or "-" for standard input.

Exit status: 0 done; 1 check or diff found something, or run deadlocked;
2 bad usage or unreadable input.`,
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
	root.PersistentFlags().UintVarP(&jobs, "jobs", "j", 0, "work on at most `N` goroutines (default one for each core)")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error { return usageError(cmd, "%v", err) })
	root.AddCommand(
		newOutline(),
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

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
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
