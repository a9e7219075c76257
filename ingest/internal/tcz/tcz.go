// Package tcz makes the archive one of the formats.
package tcz

import (
	"bytes"
	"context"
	"io"

	"github.com/tracecomp/tracecomp/ingest/internal/source"
	"github.com/tracecomp/tracecomp/internal/tcz"
	"github.com/tracecomp/tracecomp/trace"
)

// Format is the archive's row of the table of formats.
var Format = source.Format{Name: "archive", Recognise: recognise, Read: read, Divides: true}

// recognise goes by the half of the signature that survives a transfer in text mode, so that the error can name that.
func recognise(in *source.Input) bool {
	return !in.IsFolder() && bytes.HasPrefix(in.Text.Head, []byte(tcz.Signature[:4]))
}

func read(ctx context.Context, in *source.Input, b *trace.Builder) error {
	file, size := io.ReaderAt(in.Text.Plain), in.Text.Size
	if in.Text.Plain == nil {
		data, err := io.ReadAll(in.Text)
		if err != nil {
			return source.Describe(in.Path, err)
		}
		file, size = bytes.NewReader(data), int64(len(data))
	}
	if err := tcz.Read(ctx, file, size, b, in.Partition); err != nil {
		return source.Describe(in.Path, err)
	}
	return nil
}
