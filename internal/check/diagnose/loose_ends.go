package diagnose

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tracecomp/tracecomp/trace"
)

// LooseEnd is a send or receive that has no partner.
type LooseEnd struct {
	Call
	Kind trace.Kind
	Peer int
	// Uncertain means that it has one, but the trace does not settle which.
	Uncertain bool
	// Abandoned means that its receive was posted and never completed.
	Abandoned bool
}

// envelope is what a loose end would have had to share with its partner.
type envelope struct {
	kind                    trace.Kind
	source, dest, comm, tag int32
}

func (end LooseEnd) envelope() envelope {
	e := envelope{end.Kind, int32(end.Rank.Number()), int32(end.Peer), int32(end.Rank.Comm(end.Event)), int32(end.Rank.Tag(end.Event))}
	if e.kind == trace.Recv {
		e.source, e.dest = e.dest, e.source
	}
	return e
}

// nearMisses are the ways in which two loose ends can differ and still have been meant for each other.
var nearMisses = []struct {
	name   string
	ignore func(envelope) envelope
}{
	{"the tags differ", func(e envelope) envelope { e.tag = ignored; return e }},
	{"the communicators differ", func(e envelope) envelope { e.comm = ignored; return e }},
	{"the destination is another", func(e envelope) envelope { e.dest = ignored; return e }},
	{"the source is another", func(e envelope) envelope { e.source = ignored; return e }},
}

const (
	ignored = -9
	leftOut = "the tracer left out the other end"
)

// addLooseEnds reports the sends and receives without a partner, each with its likely cause.
func (e *explainer) addLooseEnds() {
	var kinds [trace.Other + 1]bool
	for end := range e.LooseEnds {
		kinds[end.Kind] = true
	}
	if !kinds[trace.Send] && !kinds[trace.Recv] {
		return
	}
	var near map[envelope]LooseEnd
	if kinds[trace.Send] && kinds[trace.Recv] && !e.EdgesListed && !e.omitsOn[trace.AnyPeer] {
		near = e.indexNearMisses()
	}
	for end := range e.LooseEnds {
		if end.Uncertain && end.Kind == trace.Send {
			continue // its receive tells the story
		}
		cause, reason := e.explain(end, near)
		p := e.add(cause, end.Call, end.Peer, 1, func() string { return e.describeEnd(end) + reason() })
		p.UnderWay = !end.Uncertain && e.endsEarly[end.Peer] && cause.Name != nearMisses[0].name
		p.Unrecorded = cause.Name == leftOut
	}
}

// indexNearMisses returns the first loose end for each envelope that has one field ignored.
func (e *explainer) indexNearMisses() map[envelope]LooseEnd {
	near := map[envelope]LooseEnd{}
	for end := range e.LooseEnds {
		for _, miss := range nearMisses {
			key := miss.ignore(end.envelope())
			if _, known := near[key]; !known && !end.Uncertain && !end.Abandoned {
				near[key] = end
			}
		}
	}
	return near
}

// explain returns a loose end's cause, and the words that follow its description.
func (e *explainer) explain(end LooseEnd, near map[envelope]LooseEnd) (Cause, func() string) {
	kind, peer := UnmatchedReceive, end.Peer
	if end.Uncertain {
		kind = UncertainMatch
	} else if end.Kind == trace.Send {
		kind = UnmatchedSend
	}
	because := func(name, text string) (Cause, func() string) {
		return Cause{kind, name}, func() string { return strings.ReplaceAll(text, "PEER", strconv.Itoa(peer)) }
	}
	_, peerLeftEvents := slices.BinarySearch(e.Ranks, peer)
	switch {
	case end.Uncertain && peer < 0:
		return because("a wildcard's source was not recorded", "; the source was not recorded, and several senders fit")
	case end.Uncertain:
		return because("an earlier wildcard is unsettled", "; an earlier wildcard with no recorded source may have taken that message")
	case e.EdgesListed:
		return because("the graph file has no edge", ", and the graph file has no edge for it")
	case peer >= e.WorldSize:
		return because("the peer is outside the world", "; the run has no rank PEER")
	case peer >= 0 && !peerLeftEvents:
		return because("the peer is missing", "; rank PEER left no events")
	case e.tracerOmits(peer), end.Kind == trace.Recv && e.tracerOmits(end.Rank.Number()):
		return because(leftOut, "; the other end is not in the trace, and the tracer leaves some out")
	case end.Abandoned:
		return because("its receive never completed", "; rank PEER posted a receive for it and never completed that")
	}
	opposite := end.envelope()
	opposite.kind = trace.Send + trace.Recv - opposite.kind
	for i, miss := range nearMisses {
		onlyTag := i == 0
		if other, found := near[miss.ignore(opposite)]; found && (onlyTag || !e.endsEarly[peer]) {
			return Cause{kind, miss.name}, func() string { return "; " + e.describeNearMiss(other, onlyTag) }
		}
	}
	switch {
	case e.endsEarly[peer]:
		return because("the peer's trace ends early", "; the trace of rank PEER ends before the other end")
	case end.Kind == trace.Send:
		return because("never received", "; rank PEER never received it")
	case peer < 0:
		return because("never sent", "; no rank sent such a message")
	}
	return because("never sent", "; rank PEER sent no such message, or fewer")
}

// describeEnd says what a send or receive did.
func (e *explainer) describeEnd(end LooseEnd) string {
	event, rank := end.Rank.Event(end.Event), end.Rank.Number()
	switch {
	case e.EdgesListed:
		return fmt.Sprintf("rank %d called %s", rank, event.Function)
	case end.Kind == trace.Send:
		return fmt.Sprintf("rank %d sent to %s", rank, describeEnvelope(end.Peer, event))
	}
	return fmt.Sprintf("rank %d received from %s", rank, describeEnvelope(end.Peer, event))
}

// describeNearMiss says what the loose end did that may have been meant as the partner.
func (e *explainer) describeNearMiss(end LooseEnd, onlyTag bool) string {
	switch {
	case !onlyTag:
		return e.describeEnd(end)
	case end.Kind == trace.Send:
		return fmt.Sprintf("rank %d sent tag %d", end.Rank.Number(), end.Rank.Tag(end.Event))
	}
	return fmt.Sprintf("rank %d received tag %d", end.Rank.Number(), end.Rank.Tag(end.Event))
}
