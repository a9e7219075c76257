// Package ingest recognises a trace's format by its content, and reads it.
//
// A run that crashed is ordinary input: what is there is read, and the trace's
// Notes say what is cut off. Content that cannot be read gives a ParseError,
// which names the file, the place and the cause.
package ingest

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tracecomp/tracecomp/ingest/internal/source"
	"github.com/tracecomp/tracecomp/internal/engine"
	"github.com/tracecomp/tracecomp/internal/inputerr"
	"github.com/tracecomp/tracecomp/internal/run/partition"
	"github.com/tracecomp/tracecomp/internal/run/spool"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/trace"
)

// Option changes how an input is read.
type Option func(*options)

// options is plain data, since all processes of a team must have it.
type options struct {
	Path string
	// The selection, with its ranks as text.
	Ranks       string
	From, Until time.Duration
	Between     trace.Between
	Stretches   map[int]trace.Stretch
	// Memory is the option's bytes plus one, or 0.
	Memory int
	// Needed is set for a second reading. See store.ChannelFilter.
	Needed []store.Channel
	Again  bool

	partition partition.Partition
}

func optionsOf(path string, opts []Option) options {
	o := options{Path: path}
	for _, apply := range opts {
		apply(&o)
	}
	return o
}

func (o *options) selection() trace.Selection {
	ranks, _ := trace.ParseRankSet(o.Ranks) // the text of the empty set gives the empty set
	return trace.Selection{Ranks: ranks, From: o.From, Until: o.Until, Between: o.Between, Stretches: o.Stretches}
}

// Select keeps only a part of the run. The rest is counted and not stored.
func Select(s trace.Selection) Option {
	return func(o *options) {
		o.Ranks, o.From, o.Until = s.Ranks.String(), s.From, s.Until
		o.Between, o.Stretches = s.Between, s.Stretches
	}
}

// Partition reads only one of count stretches of the ranks, which have about the same size, so that several
// processes can share a run. The index counts from 0. The other ranks are absent, as if they had left
// no events. Only a CSV folder, OTF2, DUMPI, Paraver and an archive can be divided.
func Partition(index, count int) Option {
	return func(o *options) { o.partition = partition.Partition{Index: index, Count: count} }
}

// Memory lets a long run take only about so many bytes of memory, and as many again for every further 64 ranks.
// The rest of the trace, and of the graphs and analyses that are made from it, waits in temporary files.
// Those have no names, and go when the results are no longer in use. Without this option all stays in memory.
//
// The results are the same. But it is slow to visit them in a random order, and if a temporary file
// cannot be read back, a method that returns no error panics. A graph file stays in memory.
func Memory(bytes int) Option { return func(o *options) { o.Memory = max(bytes, 0) + 1 } }

// Open reads the file or folder at path, in any supported format.
func Open(ctx context.Context, path string, opts ...Option) (*trace.Trace, error) {
	o := optionsOf(path, opts)
	t, err := reader.Read(ctx, o)
	if err != nil || !store.Of(t).Filter.HasOverflowed() {
		return t, publicError(err)
	}
	needed, err := channelsOf(ctx, t)
	if err != nil {
		return nil, err
	}
	o.Needed, o.Again = slices.Collect(maps.Keys(needed)), true
	t, err = reader.Read(ctx, o)
	return t, publicError(err)
}

var reader = engine.NewReader("read", func(ctx context.Context, o options, own partition.Partition) (*trace.Trace, error) {
	in, err := source.Open(o.Path)
	if err != nil {
		return nil, err
	}
	o.partition = cmp.Or(own, o.partition)
	return read(ctx, in, o)
})

// Read reads a format that fits in one file from a stream, which name stands for in errors.
func Read(ctx context.Context, r io.Reader, name string, opts ...Option) (*trace.Trace, error) {
	in, err := source.FromStream(name, r)
	if err != nil {
		return nil, publicError(err)
	}
	t, err := read(ctx, in, optionsOf(name, opts))
	return t, publicError(err)
}

func read(ctx context.Context, in *source.Input, o options) (*trace.Trace, error) {
	defer in.Close()
	format, err := prepare(in, o)
	if err != nil {
		return nil, err
	}
	b, err := readEvents(ctx, format, in, o)
	if err != nil {
		return nil, err
	}
	t, err := b.Finish()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", in.Path, err)
	}
	if t.Len() == 0 && o.partition.SeesAll() {
		return nil, inputerr.Errorf(in.Path, "this %s input holds no event", format.Name)
	}
	return t, nil
}

// prepare applies the options to an input, and finds its format.
func prepare(in *source.Input, o options) (source.Format, error) {
	in.Partition = o.partition
	format, err := recognise(in)
	switch part := o.partition; {
	case err != nil || part == partition.Partition{}:
	case part.Index < 0 || part.Index >= part.Count:
		err = fmt.Errorf("%s: there is no partition %d among %d", in.Path, part.Index, part.Count)
	case !format.Divides || in.Stream:
		err = fmt.Errorf("%s: this %s input cannot be divided among processes; a CSV folder, OTF2, DUMPI, Paraver and archives can", in.Path, format.Name)
	}
	return format, err
}

func readEvents(ctx context.Context, format source.Format, in *source.Input, o options) (*trace.Builder, error) {
	if format.ReadGraph != nil {
		return format.ReadGraph(ctx, in, o.selection())
	}
	b := o.selection().NewBuilder()
	b.SetFormat(format.Name)
	data := store.Of(b)
	data.Team = o.partition.Team
	if o.Memory > 0 {
		data.Cache = spool.NewCache(o.Memory - 1)
	}
	// A stream cannot be read again, and a lone partition does not see the channels that the others use.
	if !in.Stream && o.partition.SeesAll() {
		data.Filter = new(store.ChannelFilter)
	}
	if o.Again {
		data.Filter.Needed = map[store.Channel]bool{}
		for _, c := range o.Needed {
			data.Filter.Needed[c] = true
		}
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
