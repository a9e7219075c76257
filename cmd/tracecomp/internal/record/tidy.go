package record

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"os"

	"github.com/tracecomp/tracecomp/internal/atomicfile"
)

// tidy clears the comments and padding out of the CSV file of a rank that was cut short or had threads.
// It makes a new file, since shortening the old one would kill a rank that still has it mapped.
func tidy(ctx context.Context, path string) error {
	old, err := os.Open(path)
	if err != nil {
		return err
	}
	defer old.Close()
	size, err := old.Seek(0, io.SeekEnd)
	if err != nil || size == 0 {
		return err
	}
	last := make([]byte, 1)
	if _, err := old.ReadAt(last, size-1); err != nil || last[0] == '\n' {
		return err
	}
	return atomicfile.Write(ctx, path, func(f *os.File) error { return copyRows(f, io.NewSectionReader(old, 0, size)) })
}

func copyRows(to io.Writer, from io.Reader) error {
	in, out := bufio.NewReader(from), bufio.NewWriter(to)
	for {
		line, err := in.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return out.Flush()
		} else if err != nil {
			return err
		}
		if !bytes.HasPrefix(line, []byte("#")) {
			_, _ = out.Write(line) // Flush reports it
		}
	}
}
