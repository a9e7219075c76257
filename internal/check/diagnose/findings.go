package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/tracecomp/tracecomp/internal/text/words"
	"github.com/tracecomp/tracecomp/trace"
)

func (e *explainer) addFindings() {
	findings := slices.Clone(e.Findings)
	for _, r := range e.Trace.Ranks() {
		if r.Threaded() {
			findings = appendThreadRaces(findings, r)
		}
	}
	slices.SortFunc(findings, func(a, b Finding) int {
		return cmp.Or(compareCalls(a.At, b.At), compareCalls(a.Other, b.Other), cmp.Compare(a.Cause.Name, b.Cause.Name))
	})
	for _, f := range findings {
		peer, describe := trace.NoPeer, e.describeMismatch
		if f.Cause.Kind != CollectiveMismatch {
			peer, describe = f.At.Rank.Peer(f.At.Event), e.describeRequest
		}
		p := e.add(f.Cause, f.At, peer, max(f.Count, 1), func() string { return describe(f) })
		if f.Cause.Kind == CollectiveMismatch {
			p.SetAgainst(f.Other.Rank.Number())
		}
		p.UnderWay = e.endsEarly[p.Rank] && (f.Cause == Absent || f.Cause == NeverCompleted)
		p.Unrecorded = e.tracerOmits(p.Rank) && f.Cause == NeverCompleted
	}
}

// compareCalls puts the zero Call first.
func compareCalls(a, b Call) int {
	number := func(c Call) int {
		if c.Rank == nil {
			return -1
		}
		return c.Rank.Number()
	}
	return cmp.Or(number(a)-number(b), a.Event-b.Event)
}

// appendThreadRaces finds two threads on one channel at once. The trace does not record which of them MPI served first.
func appendThreadRaces(findings []Finding, r *trace.Rank) []Finding {
	type channel struct {
		kind            trace.Kind
		peer, comm, tag int
	}
	type use struct {
		thread     int
		start, end time.Duration
	}
	latest := map[channel]use{}
	for i := range r.Len() {
		kind, origin := r.Kind(i), r.Origin(i)
		if kind != trace.Send && kind != trace.Recv || !r.IsVertex(i) || origin < 0 {
			continue
		}
		key := channel{kind, r.Peer(i), r.Comm(i), r.Tag(i)}
		start, end := r.Times(origin)
		last, used := latest[key]
		if used && last.thread != r.Thread(origin) && start < last.end && last.start < end {
			findings = append(findings, Finding{Cause: ThreadRace, At: Call{r, i}})
		}
		latest[key] = use{r.Thread(origin), start, end}
	}
	return findings
}

func (e *explainer) describeRequest(f Finding) string {
	rank, event := f.At.Rank.Number(), f.At.Rank.Event(f.At.Event)
	if f.Cause == ThreadRace {
		return fmt.Sprintf("two threads of rank %d used the channel with %s at once, and the trace does not say which was first", rank, describeEnvelope(event.Peer, event))
	}
	text := fmt.Sprintf("rank %d posted a receive", rank)
	if event.Peer != trace.NoPeer {
		text += " from " + describeEnvelope(event.Peer, event)
	}
	switch {
	case e.tracerOmits(rank):
		return text + " whose completion is not in the trace; the tracer leaves some out"
	case e.endsEarly[rank]:
		return text + " that was still open when its trace ended"
	}
	return text + " and never completed, cancelled or freed it"
}

func (e *explainer) describeMismatch(f Finding) string {
	rank := f.At.Rank.Number()
	usual, usualRank := f.Other.Rank.Event(f.Other.Event), f.Other.Rank.Number()
	switch f.Cause {
	case Absent:
		text := DescribeAbsence(e.Trace, rank, f.Other)
		if f.Count > 1 {
			text += fmt.Sprintf(", nor %s after it", words.Count(f.Count-1, "collective"))
		}
		if e.endsEarly[rank] {
			text += "; its trace ends early"
		}
		return text
	case OtherRoot:
		return fmt.Sprintf("rank %d called %s%s with root %d; rank %d named root %d",
			rank, usual.Function, onComm(usual.Comm), f.At.Rank.Peer(f.At.Event), usualRank, usual.Peer)
	}
	return DescribeOtherFunction(e.Trace, f.At, f.Other)
}

// DescribeAbsence says that a rank never made its part of another's collective call.
func DescribeAbsence(t *trace.Trace, rank int, made Call) string {
	return fmt.Sprintf("rank %d never joined the %s that rank %d called%s%s", rank, made.Function().Name, made.Rank.Number(), On(t, made), Place(t, made))
}

// DescribeOtherFunction says that two calls which MPI matches with each other are of different functions.
func DescribeOtherFunction(t *trace.Trace, c, usual Call) string {
	return fmt.Sprintf("rank %d called %s%s where rank %d called %s: one of them skips a collective or has another order",
		c.Rank.Number(), c.Function().Name, On(t, c), usual.Rank.Number(), Name(t, usual))
}

func onComm(name string) string {
	if name == trace.World {
		return ""
	}
	return " on communicator " + name
}

// describeEnvelope returns words such as "0 with tag 7".
func describeEnvelope(peer int, e trace.Event) string {
	who := strconv.Itoa(peer)
	if peer < 0 {
		who = "any rank"
	}
	return who + " with " + Tag(e.Tag) + onComm(e.Comm)
}
