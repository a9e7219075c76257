package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/outline"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/trace"
)

// readPart reads the selected part of a run. Passes, and entries that only the stacks show, take a reading of the whole run first.
func (in *input) readPart(ctx context.Context, stdin io.Reader, path string) (*trace.Trace, error) {
	s, marker := in.selection, in.selection.Between.Marker
	byEntries := marker != "" && trace.Lookup(marker).Class == trace.ClassUnknown
	if path != "-" {
		stdin = nil
	}
	if in.passes.first == 0 && !byEntries {
		return in.read(ctx, stdin, path, s)
	}
	again, done, err := rereadable(ctx, stdin, path)
	if err != nil {
		return nil, err
	}
	defer done()
	if in.passes.first == 0 {
		if t, err := in.read(ctx, again(), path, s); err == nil && (recordsMarker(t, marker) || !t.HasSites()) || ctx.Err() != nil {
			return t, err
		}
	}
	whole, err := in.read(ctx, again(), path, trace.Selection{})
	if err != nil {
		return nil, err
	}
	if s, err = in.narrow(ctx, whole, byEntries && !recordsMarker(whole, marker)); err != nil {
		return nil, fmt.Errorf("%s: %w", inputName(path), err)
	}
	return in.read(ctx, again(), path, s)
}

// recordsMarker reports whether a trace has the calls of a function of the program's own, or the entries to regions.
func recordsMarker(t *trace.Trace, marker string) bool {
	omitsEntries := func(r *trace.Rank) bool { return store.Of(r).Omitted != nil && store.Of(r).Omitted.Regions }
	return t.HasEntries() || slices.ContainsFunc(t.Ranks(), omitsEntries) ||
		slices.ContainsFunc(t.Functions(), func(f trace.Function) bool { return f.Name == marker })
}

// narrow returns the selection with the stretches that the outline of the whole run gives.
func (in *input) narrow(ctx context.Context, whole *trace.Trace, byEntries bool) (trace.Selection, error) {
	s := in.selection
	g, err := graph.Build(ctx, whole)
	if err != nil {
		return s, err
	}
	program, err := outline.Find(ctx, graphdata.Of(g))
	if err != nil {
		return s, err
	}
	if byEntries {
		if s.Stretches, err = program.SelectEntries(s.Between); err != nil {
			return s, err
		}
		s.Between = trace.Between{}
	}
	if in.passes.first == 0 {
		return s, nil
	}
	passes, err := program.SelectPasses(in.passes.first, in.passes.last)
	for rank, own := range passes {
		if entries := s.Stretches[rank]; byEntries {
			passes[rank] = trace.Stretch{First: max(own.First, entries.First), End: min(own.End, entries.End)}
		}
	}
	s.Stretches = passes
	return s, err
}

// rereadable copies standard input, or a pipe, into a temporary file. Again gives a reader of that, or nil if there was no need.
func rereadable(ctx context.Context, stdin io.Reader, path string) (again func() io.Reader, done func(), err error) {
	if info, err := os.Stat(path); stdin == nil && (err != nil || info.Mode()&os.ModeNamedPipe == 0) {
		return func() io.Reader { return nil }, func() {}, nil
	}
	kept, err := os.CreateTemp("", "tracecomp-")
	if err != nil {
		return nil, nil, err
	}
	done = func() { _ = kept.Close() } // it is only read
	var size int64
	err = pool.Interruptible(ctx, func() (err error) {
		if err := os.Remove(kept.Name()); err != nil {
			return err
		}
		if stdin == nil {
			pipe, err := os.Open(path)
			if err != nil {
				return err
			}
			defer pipe.Close()
			stdin = pipe
		}
		size, err = io.Copy(kept, stdin)
		return err
	})
	if err != nil {
		done()
		return nil, nil, err
	}
	return func() io.Reader { return io.NewSectionReader(kept, 0, size) }, done, nil
}
