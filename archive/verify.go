package archive

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
)

// verify compares the archive with the trace that it was made from, and stores neither again.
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
	return r.eachRank(ctx, e.ranks, func(int) bool { return true }, func(number int, unfold unfolding) error {
		original, i := e.trace.Rank(number), 0
		return unfold(func(u *unfolder, batch []unfolded) error {
			for j := range batch {
				_, got := u.event(&batch[j])
				want := original.Event(i)
				if !e.timed {
					want.Start, want.End = 0, 0
				}
				if i++; *got != want {
					return fmt.Errorf("event %d differs", i-1)
				}
			}
			return nil
		})
	})
}
