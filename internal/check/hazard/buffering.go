// Package hazard finds what worked by luck: deadlocks that buffering hid, and races for wildcard receives.
package hazard

import (
	"context"
	"slices"

	"github.com/tracecomp/tracecomp/internal/check/diagnose"
	"github.com/tracecomp/tracecomp/internal/graph/causal"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/trace"
)

// mostCycles are looked for; more would say nothing new.
const mostCycles = 1000

var (
	impossible = diagnose.Cause{Kind: diagnose.WaitCycle, Name: "calls that cannot all have returned"}
	unbuffered = diagnose.Cause{Kind: diagnose.UnsafeBuffering, Name: "it would deadlock without buffering"}
)

// FindCycles returns the calls that cannot all have returned, which only a damaged or made-up trace has. If there
// are none, it returns the calls that would deadlock if each waited as long as MPI allows. It fails only if ctx ends.
func FindCycles(ctx context.Context, g *graphdata.Graph) ([]diagnose.Problem, error) {
	var hidden, certain []diagnose.Problem
	s, count := newStrictRun(g), 0
	err := causal.Replay(ctx, g.WaitingCalls(s.waitOf), causal.Visitor{Cycle: func(cycle []causal.Call) (int, bool) {
		buffered := slices.IndexFunc(cycle, s.isBuffered)
		if buffered >= 0 && !slices.ContainsFunc(cycle, s.couldChoose) {
			hidden = append(hidden, s.describe(cycle))
		}
		count++
		return max(buffered, 0), count < mostCycles
	}})
	// Whatever must be waited for was waited for here too.
	if err != nil || count == 0 {
		return nil, err
	}
	err = causal.Replay(ctx, g.WaitingCalls(g.WaitOf), causal.Visitor{Cycle: func(cycle []causal.Call) (int, bool) {
		p := describeCycle(g.Trace(), impossible, cycle)
		p.Message = impossible.Name + ": " + p.Message
		certain = append(certain, p)
		return 0, len(certain) < mostCycles
	}})
	if len(certain) > 0 {
		return certain, err
	}
	return diagnose.MergeBySite(hidden), err
}

func describeCycle(t *trace.Trace, cause diagnose.Cause, cycle []causal.Call) diagnose.Problem {
	calls := make([]diagnose.Call, len(cycle))
	for i, c := range cycle {
		calls[i] = diagnose.Call{Rank: t.Ranks()[c.Rank], Event: c.Event}
	}
	return diagnose.Cycle(t, cause, calls)
}

// strictRun is a run in which standard sends wait for their receives, and collectives for all members.
type strictRun struct {
	graph *graphdata.Graph
	ranks []*trace.Rank
	// startsBuffered has the starts of persistent sends that MPI_Bsend_init made.
	startsBuffered map[causal.Call]bool
}

func newStrictRun(g *graphdata.Graph) *strictRun {
	t := g.Trace()
	s := &strictRun{graph: g, ranks: t.Ranks(), startsBuffered: map[causal.Call]bool{}}
	if slices.ContainsFunc(t.Functions(), func(f trace.Function) bool { return f.Buffered && f.Class == trace.ClassPrepareSend }) {
		s.findBufferedStarts()
	}
	return s
}

func (s *strictRun) findBufferedStarts() {
	for rank, r := range s.ranks {
		isBuffered := map[trace.Request]bool{}
		for i, e := range r.Events() {
			if f := r.Function(i); f.Class == trace.ClassPrepareSend {
				isBuffered[e.Request] = f.Buffered
			} else if f.Class == trace.ClassStart && isBuffered[e.Request] {
				s.startsBuffered[causal.Call{Rank: rank, Event: i}] = true
			}
		}
	}
}

func (s *strictRun) waitOf(call causal.Call) causal.Wait {
	g, event := s.graph, s.graph.EventPlace(call)
	f := g.FunctionAt(event)
	if f.NonBlocking && (f.Class == trace.ClassSend || f.Class == trace.ClassRecv) && trace.Kind(event.At(store.FieldFlags)&store.KindMask) != trace.Recv {
		return causal.Wait{} // half of all calls only start something
	}
	v, ends := g.OperationEndedAt(call, event)
	if !ends {
		return g.WaitOfLocal(call, causal.May)
	}
	x, level, starter := g.At(v), causal.May, f
	start := causal.Call{Rank: call.Rank, Event: int(x.Event)}
	if start != call {
		starter = g.FunctionAt(g.EventPlace(start))
	}
	// A test that failed, or a wait for any request, would have let the program go on.
	if x.Kind != trace.Recv && (f.NonBlocking || f.Chooses) || x.Kind == trace.Send && !s.isPlainSend(x, start, starter) {
		level = causal.Must
	}
	return g.WaitFor(v, causal.TargetOf(x.Kind, starter, level))
}

// isPlainSend reports whether the trace shows enough to say what a send would wait for.
func (s *strictRun) isPlainSend(send *graphdata.Vertex, call causal.Call, f *trace.Function) bool {
	receive, matched := send.Partner()
	if !matched || len(s.startsBuffered) > 0 && s.startsBuffered[call] || isLoneHalf(s.ranks[call.Rank], call.Event, f) {
		return false
	}
	end := s.graph.CallOf(receive)
	event := s.graph.EventPlace(end)
	f = s.graph.FunctionAt(event)
	lacksPost := f.Class == trace.ClassComplete && event.At(store.FieldOrigin) == 0
	return !lacksPost && !isLoneHalf(s.ranks[end.Rank], end.Event, f)
}

// isLoneHalf reports whether an event is half of an MPI_Sendrecv that the trace does not tie to the other half.
func isLoneHalf(r *trace.Rank, i int, f *trace.Function) bool {
	return f.Class == trace.ClassSendrecv && !r.Continues(i) && (i+1 == r.Len() || !r.Continues(i+1))
}

// isBuffered reports whether a call waits only because nothing is buffered.
func (s *strictRun) isBuffered(call causal.Call) bool { return s.graph.WaitOf(call) != s.waitOf(call) }

// couldChoose reports whether a call could have returned with something else than it did.
func (s *strictRun) couldChoose(call causal.Call) bool {
	r := s.ranks[call.Rank]
	f := r.Function(call.Event)
	return f.Chooses || f.NonBlocking || r.Kind(call.Event) == trace.Recv && takesAnySource(r, call.Event) || s.couldMeetEarlierReceive(call)
}

// couldMeetEarlierReceive reports whether a call ends a send that met a receive from any source, when another such receive came shortly before.
func (s *strictRun) couldMeetEarlierReceive(call causal.Call) bool {
	const reach = 1024
	send, ends := s.graph.OperationEndedBy(call)
	if !ends || s.graph.Kind(send) != trace.Send {
		return false
	}
	receive, isVertex := s.graph.Partner(send)
	if !isVertex {
		return false
	}
	r, event := s.graph.Locate(receive)
	for i := event - 1; i >= max(0, event-reach) && takesAnySource(r, event); i-- {
		if r.Kind(i) == trace.Collective && causal.IsMeeting(s.graph.Trace(), r, i) {
			return false
		}
		if r.Kind(i) == trace.Recv && takesAnySource(r, i) && r.Comm(i) == r.Comm(event) {
			return true
		}
	}
	return false
}

func (s *strictRun) describe(cycle []causal.Call) diagnose.Problem {
	p := describeCycle(s.graph.Trace(), unbuffered, cycle)
	condition := "collectives waited for all their members"
	for _, call := range cycle {
		if v, ends := s.graph.OperationEndedBy(call); ends && s.graph.Kind(v) == trace.Send && s.isBuffered(call) {
			condition = "sends waited for their receives, as large ones do"
		}
		if causal.TargetOf(trace.Local, s.ranks[call.Rank].Function(call.Event), causal.May) == causal.Posts {
			condition = "an epoch began only once its targets had called MPI_Win_post"
		}
	}
	p.Message = "the run would deadlock if " + condition + ": " + p.Message
	p.Cycles = nil // a warning shows none
	return p
}
