package main

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/ingest"
	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/internal/text/paths"
	"github.com/tracecomp/tracecomp/internal/text/words"
	"github.com/tracecomp/tracecomp/trace"
)

// input is the flags that say how to read a run.
type input struct {
	selection           trace.Selection
	passes              passRange
	events, edges       string
	strict, distributed bool
}

// addFlags adds those of every command that reads a trace and does not check it itself.
func (in *input) addFlags(cmd *cobra.Command) {
	in.addSelectionFlags(cmd)
	cmd.Flags().BoolVar(&in.strict, "strict", false, "exit with status 2 if check would find a problem")
}

func (in *input) addSelectionFlags(cmd *cobra.Command) {
	s := &in.selection
	cmd.Flags().Func("ranks", "keep only this `SET` of ranks, such as 0-7,12", func(text string) (err error) {
		s.Ranks, err = trace.ParseRankSet(text)
		return err
	})
	cmd.Flags().Func("time", "keep only the calls that start in the window `A:B`, in seconds of the trace's clock", func(text string) (err error) {
		s.From, s.Until, err = parseWindow(text)
		return err
	})
	cmd.Flags().Func("pass", "keep only the passes `A:B` of the main loop, counted from 1 and both included", func(text string) (err error) {
		in.passes, err = parsePasses(text)
		return err
	})
	cmd.Flags().Func("between", "keep only the window `MARKER:N:M`, from the Nth to the Mth call of a function or entry to a region", func(text string) (err error) {
		s.Between, err = parseBetween(text)
		return err
	})
}

// addGraphFlags adds, beside those, the flags that shape the graph.
func (in *input) addGraphFlags(cmd *cobra.Command) {
	in.addFlags(cmd)
	in.events, in.edges = "communication", "star"
	addChoice(cmd, &in.events, "events", "which calls get a vertex", "communication", "all")
	addChoice(cmd, &in.edges, "collective-edges", "how to join a collective's members", "star", "clique", "none")
}

func (in *input) shape() graph.Shape {
	return map[string]graph.Shape{"clique": graph.Clique, "none": graph.NoEdges}[in.edges]
}

func (in *input) graphOptions() []graph.Option {
	options := []graph.Option{graph.CollectiveEdges(in.shape())}
	if in.events == "all" {
		options = append(options, graph.AllEvents())
	}
	return options
}

// load reads and matches a run, and warns of what is wrong with it.
func (in *input) load(cmd *cobra.Command, path string) (*graph.Graph, error) {
	g, err := in.match(cmd, path)
	if err != nil {
		return nil, err
	}
	return g, warn(cmd, path, g, in.strict)
}

// match is load without the warnings.
func (in *input) match(cmd *cobra.Command, path string) (*graph.Graph, error) {
	t, err := stage(cmd, "reading", func(ctx context.Context) (*trace.Trace, error) { return in.readPart(ctx, cmd.InOrStdin(), path) })
	if err != nil {
		return nil, err
	}
	g, err := stage(cmd, "matching", func(ctx context.Context) (*graph.Graph, error) { return graph.Build(ctx, t, in.graphOptions()...) })
	// The disk may fill up now, or only when the command makes columns of its own.
	warned := warnOfFullDisk(cmd, t)
	cmd.PostRun = func(cmd *cobra.Command, _ []string) { warned = warned || warnOfFullDisk(cmd, t) }
	return g, err
}

func warnOfFullDisk(cmd *cobra.Command, t *trace.Trace) (warned bool) {
	full := store.Of(t).Cache.Err()
	if full != nil {
		say(cmd, "warning: the events stay in memory; set TMPDIR to a folder with room for them: %v", full)
	}
	return full != nil
}

// runMemory is how many bytes of a run a command holds, for up to 64 ranks. The rest waits on disk.
var runMemory = 32 << 20

// read gives up when ctx ends, even if a pipe keeps the reader waiting. Unless stream is nil, it stands for the path.
func (in *input) read(ctx context.Context, stream io.Reader, path string, s trace.Selection) (*trace.Trace, error) {
	memory := runMemory
	if in.distributed {
		memory /= 2 // the MPI library and the packets take the rest
	}
	options := []ingest.Option{ingest.Select(s), ingest.Memory(memory)}
	var t *trace.Trace
	err := pool.Interruptible(ctx, func() (err error) {
		if stream != nil {
			t, err = ingest.Read(ctx, stream, inputName(path), options...)
		} else {
			t, err = ingest.Open(ctx, path, options...)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return t, nil
}

// inputName returns what an output calls an input: the path as it was typed, but without the folders of an absolute one.
func inputName(path string) string { return nameAmong(nil, path) }

// nameAmong is inputName with enough folders to tell the input from some others.
func nameAmong(others []string, path string) string {
	return inputNames(append([]string{path}, others...))[0]
}

// inputNames is nameAmong for each of several inputs.
func inputNames(inputs []string) []string {
	short, names := paths.Shortest(inputs), make([]string, len(inputs))
	for i, path := range inputs {
		names[i] = short.Of(path)
		if path == "-" {
			names[i] = "standard input"
		}
	}
	return names
}

// describeInput returns words such as "run/ (DUMPI, 8 ranks)".
func describeInput(path string, t *trace.Trace) string {
	part := ""
	if t.Partial() {
		part = "a part of "
	}
	return fmt.Sprintf("%s (%s, %s%s)", inputName(path), t.Format(), part, words.Count(t.WorldSize(), "rank"))
}
