package waits

import (
	"slices"

	"github.com/tracecomp/tracecomp/trace"
)

// findProbedSends makes each successful probe need the send that it saw:
// that of the first receive with its envelope that the rank posts from then on.
func (r *Run) findProbedSends(rank int) {
	events := r.graph.Trace().Ranks()[rank]
	if !slices.ContainsFunc(r.graph.Trace().Functions(), func(f trace.Function) bool { return f.Class == trace.ClassProbe }) {
		return
	}
	type envelope struct{ comm, source, tag int }
	type probe struct {
		event int
		need  *need
	}
	open := map[envelope][]probe{}
	r.eachEvent(rank, func(event int, n *need) {
		isProbe := r.Places[r.place[r.CallOf(rank, event)]].Function.Class == trace.ClassProbe
		if !isProbe && (len(open) == 0 || n.kind != LateSender) {
			return
		}
		e := envelope{events.Comm(event), events.Peer(event), events.Tag(event)}
		if isProbe {
			if events.Status(event) == trace.Returned {
				open[e] = append(open[e], probe{event, n})
			}
			return
		}
		// Some tracers give only what the probe asked for.
		for _, asked := range []envelope{e, {e.comm, trace.AnyPeer, e.tag}, {e.comm, e.source, trace.AnyTag}, {e.comm, trace.AnyPeer, trace.AnyTag}} {
			probes := open[asked]
			for len(probes) > 0 && probes[0].event <= events.Origin(event) {
				*probes[0].need = need{on: n.on, kind: Probe}
				probes = probes[1:]
			}
			if len(probes) == 0 {
				delete(open, asked)
			} else {
				open[asked] = probes
			}
		}
	})
}
