package source

import (
	"context"
	"os"

	"github.com/tracecomp/tracecomp/internal/engine/progress"
)

// ExpectFiles starts counting progress towards the total size of some of a folder's files.
func ExpectFiles(ctx context.Context, in *Input, names []string) {
	meter := progress.From(ctx)
	if meter == nil {
		return
	}
	var total int64
	for _, name := range names {
		total += SizeOf(in.Join(name))
	}
	meter.Expect(total, progress.Bytes)
}

// SizeOf returns the size of a file, or zero if reading it is going to say what is wrong.
func SizeOf(path string) int64 {
	if info, err := os.Stat(path); err == nil {
		return info.Size()
	}
	return 0
}
