// Package ingest recognises a trace's format by its content, and reads it.
//
// A run that crashed is ordinary input: what is there is read, and the trace's
// Notes say what is cut off. Content that cannot be read gives a ParseError,
// which names the file, the place and the cause.
package ingest

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/tracecomp/tracecomp/ingest/internal/source"
	"github.com/tracecomp/tracecomp/internal/inputerr"
	"github.com/tracecomp/tracecomp/internal/partition"
	"github.com/tracecomp/tracecomp/internal/run/spool"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/trace"
)

// Option changes how an input is read.
type Option func(*options)

type options struct {
	selection trace.Selection
	partition partition.Partition
	memory    *int
}

// Select keeps only a part of the run. The rest is counted and not stored.
func Select(s trace.Selection) Option { return func(o *options) { o.selection = s } }

// Partition reads only one of count stretches of the ranks, which have about the same size, so that several
// processes can share a run. The index counts from 0. The other ranks are absent, as if they had left
// no events. Only a CSV folder, OTF2, DUMPI and an archive can be divided.
func Partition(index, count int) Option {
	return func(o *options) { o.partition = partition.Partition{Index: index, Count: count} }
}

// Memory lets a long run take only about so many bytes of memory, and as many again for every further 64 ranks.
// The rest of the trace, and of the graphs and analyses that are made from it, waits in temporary files.
// Those have no names, and go when the results are no longer in use. Without this option all stays in memory.
//
// The results are the same. But it is slow to visit them in a random order, and if a temporary file
// cannot be read back, a method that returns no error panics. A graph file stays in memory.
func Memory(bytes int) Option { return func(o *options) { o.memory = &bytes } }

// Open reads the file or folder at path, in any supported format.
func Open(ctx context.Context, path string, opts ...Option) (*trace.Trace, error) {
	first := &store.ChannelFilter{}
	t, err := open(ctx, path, opts, first)
	if err != nil || !first.Overflowed.Load() {
		return t, publicError(err)
	}
	needed, err := channelsOf(ctx, t)
	if err != nil {
		return nil, err
	}
	t, err = open(ctx, path, opts, &store.ChannelFilter{Needed: needed})
	return t, publicError(err)
}

func open(ctx context.Context, path string, opts []Option, filter *store.ChannelFilter) (*trace.Trace, error) {
	in, err := source.Open(path)
	if err != nil {
		return nil, err
	}
	return read(ctx, in, opts, filter)
}

// Read reads a format that fits in one file from a stream, which name stands for in errors.
func Read(ctx context.Context, r io.Reader, name string, opts ...Option) (*trace.Trace, error) {
	in, err := source.FromStream(name, r)
	if err != nil {
		return nil, publicError(err)
	}
	t, err := read(ctx, in, opts, nil)
	return t, publicError(err)
}

func read(ctx context.Context, in *source.Input, opts []Option, filter *store.ChannelFilter) (*trace.Trace, error) {
	defer in.Close()
	o, format, err := prepare(in, opts)
	if err != nil {
		return nil, err
	}
	// A stream cannot be read again, and a partition does not see the channels that the others use.
	if in.Stream || !o.partition.IsWhole() {
		filter = nil
	}
	b, err := readEvents(ctx, format, in, o, filter)
	if err != nil {
		return nil, err
	}
	t, err := b.Finish()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", in.Path, err)
	}
	if t.Len() == 0 && o.partition.IsWhole() {
		return nil, inputerr.Errorf(in.Path, "this %s input holds no event", format.Name)
	}
	return t, nil
}

// prepare applies the options to an input, and finds its format.
func prepare(in *source.Input, opts []Option) (options, source.Format, error) {
	var o options
	for _, apply := range opts {
		apply(&o)
	}
	in.Partition = o.partition
	format, err := recognise(in)
	switch part := o.partition; {
	case err != nil || part == partition.Partition{}:
	case part.Index < 0 || part.Index >= part.Count:
		err = fmt.Errorf("%s: there is no partition %d among %d", in.Path, part.Index, part.Count)
	case !format.Divides || in.Stream:
		err = fmt.Errorf("%s: this %s input cannot be divided among processes; a CSV folder, OTF2, DUMPI and archives can", in.Path, format.Name)
	}
	return o, format, err
}

func readEvents(ctx context.Context, format source.Format, in *source.Input, o options, filter *store.ChannelFilter) (*trace.Builder, error) {
	if format.ReadGraph != nil {
		return format.ReadGraph(ctx, in, o.selection)
	}
	b := o.selection.NewBuilder()
	b.SetFormat(format.Name)
	data := store.Of(b)
	data.Filter, data.Team = filter, o.partition.Team
	if o.memory != nil {
		data.Cache = spool.NewCache(*o.memory)
	}
	return b, format.Read(ctx, in, b)
}

func recognise(in *source.Input) (source.Format, error) {
	names := make([]string, len(formats))
	for i, f := range formats {
		if f.Recognise(in) {
			return f, nil
		}
		names[i] = f.Name
	}
	known := strings.Join(names, ", ")
	switch {
	case in.IsFolder():
		return source.Format{}, inputerr.Errorf(in.Path, "the folder holds no trace in a known format (%s)", known)
	case len(in.Text.Head) == 0:
		return source.Format{}, inputerr.InFile(in.Path, inputerr.AtByte(0, "the file is empty"))
	}
	line, _, _ := strings.Cut(string(in.Text.Head), "\n")
	cause := fmt.Errorf(`%.40q starts no known format (%s); a CSV trace needs a header with the column "function"`, line, known)
	return source.Format{}, inputerr.InFile(in.Path, inputerr.AtLine(1, cause))
}
