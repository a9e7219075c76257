package ingest

import (
	"context"

	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/trace"
)

// channelsOf returns the channels on which the events outside a selection can change how those inside it match.
func channelsOf(ctx context.Context, t *trace.Trace) (map[store.Channel]bool, error) {
	needed := map[store.Channel]bool{}
	add := func(dest, peer int, comm string, tag int) {
		if comm == trace.World {
			comm = ""
		}
		// Which send a receive without a source or tag met follows from all messages to its rank.
		if peer < 0 || tag < 0 {
			comm, tag = "", trace.AnyTag
		}
		needed[store.Channel{Dest: dest, Comm: comm, Tag: tag}] = true
	}
	for _, r := range t.Ranks() {
		for i, e := range r.Events() {
			switch {
			case e.Kind == trace.Send && e.Peer >= 0:
				add(e.Peer, e.Peer, e.Comm, e.Tag)
			case e.Kind == trace.Recv && r.IsVertex(i), (e.Kind == trace.Recv || e.Kind == trace.Post) && e.Peer >= 0 && e.Tag >= 0:
				add(r.Number(), e.Peer, e.Comm, e.Tag)
			}
		}
		omitted := store.Of(r).Omitted
		for i := 0; omitted != nil && i < len(omitted.Ops); i++ {
			op := &omitted.Ops[i]
			endsStoredPost := op.Position >= r.Offset() && op.Position < r.Offset()+r.Len()
			if op.Role == store.Receives && op.Count > 0 && (endsStoredPost || op.Peer < 0 || op.Tag < 0) {
				add(r.Number(), op.Peer, op.Comm, op.Tag)
			}
		}
	}
	return needed, ctx.Err()
}
