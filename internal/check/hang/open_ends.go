package hang

import (
	"maps"
	"slices"

	"github.com/tracecomp/tracecomp/internal/check/diagnose"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/graph/match"
	"github.com/tracecomp/tracecomp/trace"
)

// matchOpenEnds pairs the sends that nobody received with the receives that never ended.
func (h *Hang) matchOpenEnds() {
	sendsTo := map[int][]diagnose.Call{}
	for end := range h.graph.LooseEnds {
		if end.Kind == trace.Send && !end.Uncertain {
			sendsTo[end.Peer] = append(sendsTo[end.Peer], end.Call)
		}
	}
	for number := range h.ranks {
		sendsTo[number] = slices.Clip(sendsTo[number])
	}
	h.met, h.probed = map[diagnose.Call]bool{}, map[diagnose.Call]diagnose.Call{}
	for _, dest := range slices.Sorted(maps.Keys(sendsTo)) {
		h.matchAt(sendsTo[dest], openReceives(h.trace.Rank(dest)))
	}
}

// matchAt matches the ends of one destination.
func (h *Hang) matchAt(sends, receives []diagnose.Call) {
	endsOf := func(calls []diagnose.Call) []match.End {
		ends := make([]match.End, len(calls))
		for i, c := range calls {
			e := envelopeOf(c)
			ends[i] = match.End{Envelope: match.Envelope{Source: e.source, Comm: e.comm, Tag: e.tag}, Count: 1}
		}
		return ends
	}
	sendEnds, receiveEnds := endsOf(sends), endsOf(receives)
	match.Infer(sendEnds, receiveEnds)
	settle := func(c diagnose.Call, end match.End) {
		if end.With == match.Unmatched {
			h.loose.add(c)
		} else {
			h.met[c] = true
		}
	}
	for i, c := range sends {
		settle(c, sendEnds[i])
	}
	for i, c := range receives {
		settle(c, receiveEnds[i])
		if send := receiveEnds[i].With; send >= 0 {
			h.Pairs = append(h.Pairs, Pair{sends[send], c})
			if isOnlyProbed(c) {
				h.probed[sends[send]] = c
			}
		}
	}
}

// isOnlyProbed reports whether a post is a matched probe whose message no call began to receive.
func isOnlyProbed(post diagnose.Call) bool {
	if post.Function().Class != trace.ClassProbe {
		return false
	}
	_, begun := graphdata.MatchedReceiveOf(post.Rank, post.Event, post.Rank.Len()-1)
	return !begun
}

// openReceives returns the posts that never ended, and the blocking receives that never returned.
func openReceives(r *trace.Rank) (open []diagnose.Call) {
	if r == nil {
		return nil
	}
	ended := map[int]bool{}
	for i := r.Len() - 1; i >= 0; i-- {
		blocked := r.Status(i) == trace.Blocked
		switch origin := r.Origin(i); {
		case origin != i && !blocked && origin >= 0 && r.Kind(origin) == trace.Post:
			ended[origin] = true
		case ended[i]:
			delete(ended, i)
		case origin == i && r.Peer(i) >= trace.AnyPeer && (r.Kind(i) == trace.Post || r.Kind(i) == trace.Recv && blocked):
			open = append(open, diagnose.Call{Rank: r, Event: i})
		}
	}
	slices.Reverse(open)
	return open
}

// envelope is what the two ends of a message must share.
type envelope struct {
	isSend                  bool
	source, dest, comm, tag int32
}

// envelopeOf returns that of a send, a receive or a probe.
func envelopeOf(c diagnose.Call) envelope {
	r := c.Rank
	isSend := r.Kind(c.Event) == trace.Send || c.Function().Class == trace.ClassPrepareSend
	e := envelope{isSend, int32(r.Number()), int32(r.Peer(c.Event)), int32(r.Comm(c.Event)), int32(r.Tag(c.Event))}
	if !e.isSend {
		e.source, e.dest = e.dest, e.source
	}
	return e
}

// field is a part of an envelope.
type field uint8

const (
	tagField field = 1 << iota
	commField
	destField
	sourceField
	everyField = tagField | commField | destField | sourceField
)

// without returns the envelope with some fields left open.
func (e envelope) without(fields field) envelope {
	for i, value := range []*int32{&e.tag, &e.comm, &e.dest, &e.source} {
		if fields&(1<<i) != 0 {
			*value = match.Any
		}
	}
	return e
}

// wildcards returns the fields that a receive leaves open.
func (e envelope) wildcards() (open field) {
	if e.tag == match.Any {
		open |= tagField
	}
	if e.source == match.Any {
		open |= sourceField
	}
	return open
}

// looseEnds is the sends and receives that have met nothing.
type looseEnds struct {
	calls []diagnose.Call
	// indexes has, for each set of fields that a search left open, the first end with each envelope.
	indexes map[field]map[envelope]diagnose.Call
}

func (l *looseEnds) add(c diagnose.Call) { l.calls = append(l.calls, c) }

// find returns a loose end that would fit a call if some fields did not matter.
func (l *looseEnds) find(c diagnose.Call, ignored field) (diagnose.Call, bool) {
	e := envelopeOf(c)
	open := ignored | e.wildcards()
	if l.indexes[open] == nil {
		if l.indexes == nil {
			l.indexes = map[field]map[envelope]diagnose.Call{}
		}
		l.indexes[open] = map[envelope]diagnose.Call{}
		for _, end := range slices.Backward(l.calls) {
			l.indexes[open][envelopeOf(end).without(open)] = end
		}
	}
	e.isSend = !e.isSend
	other, found := l.indexes[open][e.without(open)]
	return other, found
}
