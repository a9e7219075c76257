package tcz

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/tracecomp/tracecomp/internal/atomicfile"
	"github.com/tracecomp/tracecomp/internal/run/spool"
	"github.com/tracecomp/tracecomp/trace"
)

// Write stores a trace as an archive.
func Write(ctx context.Context, w io.Writer, t *trace.Trace, dropTimes bool) error {
	e := newEncoder(t, dropTimes)
	defer e.file.Close()
	return e.writeTo(ctx, w)
}

// WriteFile is Write to a file, which appears only if it reads back as the trace.
func WriteFile(ctx context.Context, path string, t *trace.Trace, dropTimes bool) error {
	e := newEncoder(t, dropTimes)
	defer e.file.Close()
	return atomicfile.WriteDurable(ctx, path, func(file *os.File) error {
		written, err := e.writeReadable(ctx, file)
		if err != nil {
			return err
		}
		err = e.verify(ctx, written, e.size)
		if err != nil && ctx.Err() == nil {
			return fmt.Errorf("%s: not written, as it does not read back: %w", path, err)
		}
		return err
	})
}

// writeReadable writes an archive, and returns where it can be read back.
func (e *encoder) writeReadable(ctx context.Context, file *os.File) (io.ReaderAt, error) {
	if atomicfile.IsDraft(file) {
		return file, e.writeTo(ctx, file)
	}
	var data bytes.Buffer // a pipe cannot be read back
	err := e.writeTo(ctx, io.MultiWriter(file, &data))
	return bytes.NewReader(data.Bytes()), err
}

func (e *encoder) writeTo(ctx context.Context, w io.Writer) error {
	if e.trace.IsGraph() {
		return trace.ErrNotATrace
	}
	pieces, err := e.encodePieces(ctx)
	if err != nil {
		return err
	}
	size := 0
	for _, structure := range pieces[shelfStructures] {
		size += structure.Len()
	}
	z := newSqueezer(ctx, size)
	defer z.release()
	contents, err := e.shelve(ctx, pieces, z)
	if err != nil {
		return err
	}
	start, err := seal(e.encode(), e.version, z)
	if err != nil {
		return err
	}
	e.size = int64(len(start))
	for _, p := range slices.Concat(e.shelves[:]...) {
		p.offset = e.size
		e.size += int64(p.size)
	}
	for _, content := range slices.Insert(contents, 0, e.file.Put(start)) {
		data, err := e.file.Get(content)
		if err == nil {
			_, err = w.Write(data)
		}
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

// shelve completes the index, and returns the bytes of the pages.
func (e *encoder) shelve(ctx context.Context, pieces [shelves][]spool.Blob, z squeezer) (contents []spool.Blob, err error) {
	for i := range pieces {
		lengths := make([]int, len(pieces[i]))
		for j, piece := range pieces[i] {
			lengths[j] = piece.Len()
		}
		e.shelves[i] = paginate(lengths)
		filled, err := e.shelves[i].fill(ctx, e.file, pieces[i], [shelves]squeezer{shelfSummaries: z, shelfStructures: z, shelfSamples: z}[i])
		if err != nil {
			return nil, err
		}
		contents = append(contents, filled...)
	}
	return contents, nil
}
