package otf2

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"time"

	"github.com/tracecomp/tracecomp/ingest/internal/source"
	"github.com/tracecomp/tracecomp/trace"
)

// threads are the locations of one rank.
type threads struct {
	all []*location
	// lost are the locations that have events by their definition, but no file.
	lost []uint64
}

// openThreads opens a rank's locations. The caller must close the result.
func (a *archive) openThreads(ctx context.Context, rank int) (*threads, error) {
	t := &threads{}
	for thread, id := range a.threads[rank] {
		l, err := openLocation(ctx, a, id, rank, thread)
		switch {
		case err == nil:
			t.all = append(t.all, l)
		case !errors.Is(err, fs.ErrNotExist):
			t.close()
			return nil, err
		case a.locations[id].events > 0:
			t.lost = append(t.lost, id)
		}
	}
	return t, nil
}

func (t *threads) close() {
	for _, l := range t.all {
		l.close()
	}
}

// each visits the calls of all threads, merged by the rank's own clock.
func (t *threads) each(visit func(*location) error) error {
	var live []*location
	for _, l := range t.all {
		if l.advance() {
			l.mergeTime = l.call.mergeTime()
			live = append(live, l)
		} else if l.err != nil {
			return l.err
		}
	}
	for len(live) > 0 {
		l := live[0]
		if len(live) > 1 {
			l = slices.MinFunc(live, func(a, b *location) int { return cmp.Compare(a.mergeTime, b.mergeTime) })
		}
		if err := visit(l); err != nil {
			l.fail("%w", err)
			return l.err
		}
		switch {
		case !l.advance():
			live = slices.DeleteFunc(live, func(other *location) bool { return other == l })
			if l.err != nil {
				return l.err
			}
		case len(live) > 1:
			l.mergeTime = l.call.mergeTime()
		}
	}
	return nil
}

func (c *call) mergeTime() time.Duration {
	return source.MergeTime(&trace.Event{Start: c.start, End: c.end}, &c.Function)
}
