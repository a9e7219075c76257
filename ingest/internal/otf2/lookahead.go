package otf2

import (
	"context"

	"github.com/tracecomp/tracecomp/internal/otf2spec"
)

// lookahead says how each of a rank's non-blocking operations will end, in the order in which they start.
type lookahead struct {
	// completed has a bit for each send and post, which is set if it completes.
	completed []uint64
	// collectives has each collective's place in completions, counted from 1, or zero if it never completes.
	collectives []uint32
	completions []operation
}

func (o *lookahead) completes(start int) bool {
	return start/64 < len(o.completed) && o.completed[start/64]&(1<<(start%64)) != 0
}

func (o *lookahead) completion(collective int) *operation {
	if collective >= len(o.collectives) || o.collectives[collective] == 0 {
		return nil
	}
	return &o.completions[o.collectives[collective]-1]
}

func (a *archive) buildLookahead(ctx context.Context, rank int) (*lookahead, error) {
	type start struct {
		kind  byte
		index int
	}
	var (
		ahead    lookahead
		starts   int
		live     = map[uint64]start{}
		distinct = map[operation]uint32{}
	)
	return &ahead, a.eachOperation(ctx, rank, func(c *call, o *operation) {
		switch s := live[o.request]; {
		case o.kind == otf2spec.Isend || o.kind == otf2spec.IrecvRequest:
			live[o.request] = (start{o.kind, starts})
			if starts%64 == 0 {
				ahead.completed = append(ahead.completed, 0)
			}
			starts++
		case o.kind == otf2spec.CollectiveRequest:
			live[o.request] = start{o.kind, len(ahead.collectives)}
			ahead.collectives = append(ahead.collectives, 0)
		case o.kind == otf2spec.CollectiveComplete && s.kind == otf2spec.CollectiveRequest:
			delete(live, o.request)
			alike := *o
			alike.request = 0
			if distinct[alike] == 0 {
				ahead.completions = append(ahead.completions, alike)
				distinct[alike] = uint32(len(ahead.completions))
			}
			ahead.collectives[s.index] = distinct[alike]
		case o.kind == otf2spec.Irecv && s.kind == otf2spec.IrecvRequest && !a.eztrace.garbled(c),
			o.kind == otf2spec.IsendComplete && s.kind == otf2spec.Isend,
			o.kind == otf2spec.RequestCancelled && (s.kind == otf2spec.Isend || s.kind == otf2spec.IrecvRequest):
			delete(live, o.request)
			ahead.completed[s.index/64] |= 1 << (s.index % 64)
		}
	})
}

// eachOperation makes a pass over a rank's MPI records.
func (a *archive) eachOperation(ctx context.Context, rank int, visit func(*call, *operation)) error {
	threads, err := a.openThreads(ctx, rank)
	if err != nil {
		return err
	}
	defer threads.close()
	return threads.each(func(l *location) error {
		for i := range l.call.operations {
			visit(&l.call, &l.call.operations[i])
		}
		return nil
	})
}
