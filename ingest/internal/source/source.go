// Package source is what the format readers share: an input to recognise and
// read, its bytes as text, and the merging of threads.
package source

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tracecomp/tracecomp/internal/inputerr"
	"github.com/tracecomp/tracecomp/internal/run/partition"
	"github.com/tracecomp/tracecomp/trace"
)

// Format is one row of the table of formats.
type Format struct {
	Name string
	// Recognise reports whether the input looks like this format, by content where it can.
	Recognise func(in *Input) bool
	// Read gives all of the input's events to b. Its errors name the file, the place and the cause.
	Read func(ctx context.Context, in *Input, b *trace.Builder) error
	// ReadGraph takes the place of Read for a graph file. It makes its own builder,
	// because only the edges, which may come last, give the order of the events.
	ReadGraph func(ctx context.Context, in *Input, selection trace.Selection) (*trace.Builder, error)
	// Divides means that Read takes only the ranks of the input's Partition.
	Divides bool
}

// Input is a file, a folder or a stream.
type Input struct {
	// Path is the file or folder. For a stream it is only a name for messages.
	Path string
	// Files are the names of a folder's files, sorted, without hidden ones and folders.
	Files []string
	// Text is the opened file or stream, and nil for a folder.
	Text *Text
	// Stream means that Text is all there is: Path cannot be opened again.
	Stream bool
	// Partition is the ranks that are to be read.
	Partition partition.Partition
}

// Open looks at a file or folder. The caller must Close the result.
func Open(path string) (*Input, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, Describe(path, err)
	}
	in := &Input{Path: path}
	if !info.IsDir() {
		in.Stream = !info.Mode().IsRegular()
		in.Text, err = OpenText(path)
		return in, err
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, Describe(path, err)
	}
	for _, e := range entries {
		if !e.IsDir() && !strings.HasPrefix(e.Name(), ".") {
			in.Files = append(in.Files, e.Name())
		}
	}
	return in, nil
}

// FromStream looks at the start of a stream.
func FromStream(name string, r io.Reader) (*Input, error) {
	text, err := NewText(name, r)
	return &Input{Path: name, Text: text, Stream: true}, err
}

// IsFolder reports whether the input is a folder.
func (in *Input) IsFolder() bool { return in.Text == nil }

// Join returns the path of a file in the folder.
func (in *Input) Join(name string) string { return filepath.Join(in.Path, name) }

// Close releases the input.
func (in *Input) Close() {
	if in.Text != nil {
		in.Text.Close()
	}
}

// Describe returns err as "path: cause", without the system call's name.
func Describe(path string, err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	return inputerr.InFile(path, err)
}
