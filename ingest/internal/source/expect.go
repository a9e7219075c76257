package source

import (
	"context"
	"os"

	"github.com/tracecomp/tracecomp/internal/progress"
)

// ExpectFiles starts counting progress towards the total size of some of a folder's files.
func ExpectFiles(ctx context.Context, in *Input, names []string) {
	meter := progress.From(ctx)
	if meter == nil {
		return
	}
	var total int64
	for _, name := range names {
		if info, err := os.Stat(in.Join(name)); err == nil {
			total += info.Size()
		}
	}
	meter.Expect(total)
}
