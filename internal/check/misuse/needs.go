package misuse

import (
	"context"
	"slices"

	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/run/column"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/trace"
)

// Needs reports whether Find would come to another result without some segment from the middle of its run.
// So it is if the segment has a problem, or a call that bears on calls far from it. It fails only if ctx ends.
func Needs(ctx context.Context, segment *graphdata.Graph) (bool, error) {
	if segment.SizesOverflow() || slices.ContainsFunc(segment.Trace().Ranks(), hasLastingCall) {
		return true, nil
	}
	problems, err := Find(ctx, segment, nil)
	return len(problems) > 0, err
}

func hasLastingCall(r *trace.Rank) bool {
	table := &store.Of(r).Events
	var room column.Run
	for i := 0; i < r.Len(); {
		for _, flags := range table.Read(store.FieldFlags, i, r.Len(), &room) {
			if kind := trace.Kind(flags & store.KindMask); (kind == trace.Local || kind == trace.Other) && lasts(r, i) {
				return true
			}
			i++
		}
	}
	return false
}

// lasts reports whether an event makes, frees, opens or closes something other than a message or a collective.
func lasts(r *trace.Rank, i int) bool {
	f := r.Function(i)
	if f.Joint || f.Makes || f.Frees || f.On == trace.ObjectWindow || f.Class == trace.ClassFree || f.Class == trace.ClassInit || f.Class == trace.ClassFinalize {
		return true
	}
	return r.Origin(i) == i && r.Status(i) != trace.Failed && store.Of(r).Events.At(i, store.FieldRequest) != int64(trace.NoRequest)
}
