package archive

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/tracecomp/tracecomp/trace"
)

// verify compares an archive with the trace that it was made from, and stores neither again.
func verify(ctx context.Context, file io.ReaderAt, size int64, t *trace.Trace, timed bool) error {
	r, err := open(file, size)
	if err != nil {
		return err
	}
	manifest, err := t.Manifest()
	if err != nil {
		return err
	}
	var want index
	if want.cutIntoBlocks(t); !bytes.Equal(r.manifest, manifest) || !slices.Equal(r.ranks, want.ranks) {
		return errors.New("its description of the run differs")
	}
	if err := r.checkSummaries(); err != nil {
		return err
	}
	return r.eachRank(ctx, r.ranks, func(int) bool { return true }, func(number int, unfold unfolding) error {
		original, i := t.Rank(number), 0
		var events *trace.Rank // the block that has event i
		return unfold(func(e *trace.Event) (err error) {
			if i%blockEvents == 0 {
				if events, err = loadEvents(original, i, blockEvents); err != nil {
					return err
				}
			}
			want := events.Event(i % blockEvents)
			if !timed {
				want.Start, want.End = 0, 0
			}
			if i++; *e != want {
				return fmt.Errorf("event %d differs", i-1)
			}
			return nil
		})
	})
}
