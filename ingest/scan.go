package ingest

import (
	"context"
	"iter"

	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/trace"
)

// Summary is what Scan learns of a run beside its events. The fields are as trace.Trace's methods return them.
type Summary struct {
	Format    string
	WorldSize int
	Comms     []trace.Comm
	Notes     []trace.Note
	Manifest  []byte
}

// Scan reads the file or folder at path without holding it: the events wait in a temporary file, as with [Memory].
// It calls visit once for each rank, with that rank's events in order. Each event comes with its position in the whole run.
//
// Calls for different ranks may run at the same time, and in any order. A call may return before
// it has seen every event. The first error that one returns ends the scan, and Scan returns it.
func Scan(ctx context.Context, path string, visit func(rank int, events iter.Seq2[int, trace.Event]) error, opts ...Option) (*Summary, error) {
	const memory = 16 << 20
	t, err := Open(ctx, path, append([]Option{Memory(memory)}, opts...)...)
	if err != nil {
		return nil, err
	}
	err = pool.Each(ctx, len(t.Ranks()), func(i int) error {
		r := t.Ranks()[i]
		if r.Len() == 0 {
			return nil
		}
		return visit(r.Number(), func(yield func(int, trace.Event) bool) {
			r.Events()(func(i int, e trace.Event) bool { return yield(r.Position(i), e) })
		})
	})
	if err != nil {
		return nil, err
	}
	manifest, err := t.Manifest()
	return &Summary{Format: t.Format(), WorldSize: t.WorldSize(), Comms: t.Comms(), Notes: t.Notes(), Manifest: manifest}, err
}
