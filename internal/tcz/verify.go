package tcz

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/trace"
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
	if err := cmp.Or(r.checkSummaries(), e.verifySamples(ctx, r)); err != nil {
		return err
	}
	return r.eachRank(ctx, e.ranks, func(int) bool { return true }, func(number int, unfold unfolding) error {
		original, c, first := e.trace.Rank(number), new(columns), 0
		return unfold(func(u *unfolder) error {
			for rows := range slices.Chunk(u.order, batchEvents) {
				c.load(original, first, first+len(rows))
				for i, row := range rows {
					if s := u.next(row); !e.isSame(&s.event, &s.verified, c, i) {
						return fmt.Errorf("event %d differs", first+i)
					}
				}
				first += len(rows)
			}
			return nil
		})
	})
}

// isSame compares an event with one of the trace. If that has the key of an earlier one, which got's shape matched, the numbers suffice.
func (e *encoder) isSame(got *trace.Event, verified *shapeKey, c *columns, i int) bool {
	var start, end time.Duration
	if e.timed {
		start, end = c.times(i)
	}
	if !c.hasKey(i, verified) {
		want := c.rank.Event(c.first + i)
		want.Start, want.End, *verified = start, end, c.keyOf(i)
		return *got == want
	}
	return got.Start == start && got.End == end && int64(got.Tag) == c.at(store.FieldTag, i) && got.Bytes == c.at(store.FieldBytes, i) &&
		int64(got.Request) == c.at(store.FieldRequest, i) && int64(got.Repeat-1) == c.at(store.FieldRepeat, i) &&
		got.Capacity == c.at(store.FieldCapacity, i) && got.Offset == c.at(store.FieldOffset, i)
}
