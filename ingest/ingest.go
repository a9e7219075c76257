// Package ingest recognises a trace's format by its content, and reads it.
//
// A run that crashed is ordinary input: what is there is read, and the trace's
// Notes say what is cut off. An error means that the input is unreadable, and
// names the file, the place and the cause.
package ingest

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/tracecomp/tracecomp/ingest/internal/source"
	"github.com/tracecomp/tracecomp/internal/share"
	"github.com/tracecomp/tracecomp/trace"
)

// Option changes how an input is read.
type Option func(*options)

type options struct{ selection trace.Selection }

// Select keeps only a part of the run. The rest is counted and not stored.
func Select(s trace.Selection) Option { return func(o *options) { o.selection = s } }

// Open reads the file or folder at path, in any supported format.
func Open(ctx context.Context, path string, opts ...Option) (*trace.Trace, error) {
	in, err := source.Open(path)
	if err != nil {
		return nil, err
	}
	return read(ctx, in, opts)
}

// Read reads a format that fits in one file from a stream, which name stands for in errors.
func Read(ctx context.Context, r io.Reader, name string, opts ...Option) (*trace.Trace, error) {
	in, err := source.FromStream(name, r)
	if err != nil {
		return nil, err
	}
	return read(ctx, in, opts)
}

func read(ctx context.Context, in *source.Input, opts []Option) (*trace.Trace, error) {
	defer in.Close()
	var o options
	for _, apply := range opts {
		apply(&o)
	}
	format, err := recognise(in)
	if err != nil {
		return nil, err
	}
	divided := share.From(ctx) != nil
	if divided && (!format.Divides || in.Stream) {
		return nil, fmt.Errorf("%s: this %s input cannot be divided among processes; a CSV folder, OTF2 and archives can", in.Path, format.Name)
	}
	b := o.selection.NewBuilder()
	b.SetFormat(format.Name)
	if err := format.Read(ctx, in, b); err != nil {
		return nil, err
	}
	t, err := b.Finish()
	if err != nil {
		return nil, source.Describe(in.Path, err)
	}
	if t.Len() == 0 && !divided {
		return nil, fmt.Errorf("%s: this %s input holds no event", in.Path, format.Name)
	}
	return t, nil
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
		return source.Format{}, fmt.Errorf("%s: the folder holds no trace in a known format (%s)", in.Path, known)
	case len(in.Text.Head) == 0:
		return source.Format{}, fmt.Errorf("%s: byte 0: the file is empty", in.Path)
	}
	line, _, _ := strings.Cut(string(in.Text.Head), "\n")
	return source.Format{}, fmt.Errorf("%s: line 1: %.40q starts no known format (%s); a CSV trace needs a header with the column \"function\"",
		in.Path, line, known)
}
