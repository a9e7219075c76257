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

// verify compares this process's ranks in the archive with the trace that they were made from, and stores neither again.
func (e *encoder) verify(ctx context.Context, file io.ReaderAt, size int64) error {
	r, err := open(file, size)
	if err != nil {
		return err
	}
	if !bytes.Equal(r.manifest, e.manifest) || !slices.Equal(r.ranks, e.ranks) {
		return errors.New("its description of the run differs")
	}
	if err := r.checkSummaries(); err != nil {
		return err
	}
	return r.eachRank(ctx, e.own, func(int) bool { return true }, func(number int, unfold unfolding) error {
		original, i := e.trace.Rank(number), 0
		var events *trace.Rank // the block that has event i
		return unfold(func(got *trace.Event) (err error) {
			if i%blockEvents == 0 {
				if events, err = loadEvents(original, i, blockEvents); err != nil {
					return err
				}
			}
			want := events.Event(i % blockEvents)
			if !e.timed {
				want.Start, want.End = 0, 0
			}
			if i++; *got != want {
				return fmt.Errorf("event %d differs", i-1)
			}
			return nil
		})
	})
}
