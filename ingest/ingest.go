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
		return nil, publicError(err)
	}
	t, err := read(ctx, in, opts)
	return t, publicError(err)
}

// Read reads a format that fits in one file from a stream, which name stands for in errors.
func Read(ctx context.Context, r io.Reader, name string, opts ...Option) (*trace.Trace, error) {
	in, err := source.FromStream(name, r)
	if err != nil {
		return nil, publicError(err)
	}
	t, err := read(ctx, in, opts)
	return t, publicError(err)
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
	b, err := readEvents(ctx, format, in, o.selection)
	if err != nil {
		return nil, err
	}
	t, err := b.Finish()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", in.Path, err)
	}
	if t.Len() == 0 && !divided {
		return nil, inputerr.Errorf(in.Path, "this %s input holds no event", format.Name)
	}
	return t, nil
}

func readEvents(ctx context.Context, format source.Format, in *source.Input, selection trace.Selection) (*trace.Builder, error) {
	if format.ReadGraph != nil {
		return format.ReadGraph(ctx, in, selection)
	}
	b := selection.NewBuilder()
	b.SetFormat(format.Name)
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
