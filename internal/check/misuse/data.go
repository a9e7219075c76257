package misuse

import (
	"fmt"
	"strings"

	"github.com/tracecomp/tracecomp/internal/check/diagnose"
	"github.com/tracecomp/tracecomp/internal/check/hang"
	"github.com/tracecomp/tracecomp/internal/engine"
	"github.com/tracecomp/tracecomp/internal/text/words"
	"github.com/tracecomp/tracecomp/trace"
)

var (
	tooLarge         = diagnose.Cause{Kind: diagnose.SizeMismatch, Name: "the message is larger than its receive"}
	otherMessageType = diagnose.Cause{Kind: diagnose.TypeMismatch, Name: "the two ends have different types"}
	accessTooLarge   = diagnose.Cause{Kind: diagnose.SizeMismatch, Name: "the data of a one-sided call is larger than its room"}
	otherAccessType  = diagnose.Cause{Kind: diagnose.TypeMismatch, Name: "origin and target have different types"}
)

const truncateError = "truncate"

func (f *finder) callOf(v int) diagnose.Call {
	r, event := f.graph.Locate(v)
	return diagnose.Call{Rank: r, Event: event}
}

func (f *finder) checkReceives(p engine.Piece) {
	if !f.pairsAreSure || !p.Events.HasArguments() && !f.graph.HasResized() {
		return
	}
	for _, x := range p.Vertices() {
		send, matched := x.Partner()
		if !matched || x.Kind != trace.Recv {
			continue
		}
		// The graph has the sender's size, so most messages need no look at the other rank.
		if r := p.Events; r.HasArguments() || x.IsResized() {
			f.checkMessage(f.callOf(send), diagnose.Call{Rank: r, Event: int(x.Event)})
		}
	}
}

func (f *finder) checkUnderWay(pairs []hang.Pair) {
	for i := 0; i < len(pairs) && f.pairsAreSure; i++ {
		f.checkMessage(pairs[i].Send, pairs[i].Receive)
	}
}

// roomOf returns the bytes that a receive could take, or 0 if the trace does not say.
func roomOf(receive diagnose.Call) int64 {
	r := receive.Rank
	if capacity := r.Capacity(receive.Event); capacity > 0 {
		return capacity
	}
	return r.Bytes(receive.Event)
}

// typeOf returns an event's type signature, which a completion may leave to its post.
func typeOf(c diagnose.Call) string {
	own := c.Rank.Arguments(c.Event).Type
	if origin := c.Rank.Origin(c.Event); own == "" && origin >= 0 {
		return c.Rank.Arguments(origin).Type
	}
	return own
}

func (f *finder) checkMessage(send, receive diagnose.Call) {
	r, size, room := receive.Rank, send.Rank.Bytes(send.Event), roomOf(receive)
	sent, received := typeOf(send), typeOf(receive)
	describe := func(own, other string) string {
		return fmt.Sprintf("rank %d receives %s in %s, and rank %d sent %s%s",
			r.Number(), own, receive.Function().Name, send.Rank.Number(), other, diagnose.Place(f.trace, send))
	}
	isTooLarge := room > 0 && size > room || r.Arguments(receive.Event).Error == truncateError
	if !trace.TypesAgree(sent, received, size) {
		f.Add(otherMessageType, receive, func() string { return describe(spellType(received), spellType(sent)) })
	}
	if isTooLarge {
		p := f.Add(tooLarge, receive, func() string { return describe("at most "+spellBytes(room), spellBytes(size)) })
		p.Fatal = p.Fatal || neverEnds(receive)
	}
}

// neverEnds reports whether a rank is blocked in a receive, or in the wait for it.
func neverEnds(receive diagnose.Call) bool {
	r, event := receive.Rank, receive.Event
	if r.Kind(event) == trace.Post {
		event, _ = r.Completion(event)
	}
	return r.Status(event) == trace.Blocked
}

// spellType returns a signature with MPI's names, such as "MPI_INT" or "MPI_INT and MPI_DOUBLE".
func spellType(signature string) string {
	var names []string
	for item := range strings.SplitSeq(signature, "+") {
		name, _, _ := strings.Cut(item, ":")
		names = append(names, "MPI_"+strings.ToUpper(name))
	}
	return words.Shorten(strings.Join(names, " and "), 80)
}

// checkAccesses compares the origin's buffer of each one-sided call with its target's, as the ends of a message.
func (f *finder) checkAccesses(r *trace.Rank) {
	for i := 0; i < r.Len() && f.hasWindows && r.HasArguments(); i++ {
		c, a := diagnose.Call{Rank: r, Event: i}, r.Arguments(i)
		if !a.HasOtherBytes || c.Function().Class != trace.ClassOneSided || r.Peer(i) < 0 {
			continue
		}
		origin, target := block{a.OtherBytes, a.OtherType}, block{r.Bytes(i), a.Type}
		describe := func(atOrigin, atTarget string) string {
			return fmt.Sprintf("rank %d called %s with %s in its own buffer, and %s in rank %d's window",
				r.Number(), c.Function().Name, atOrigin, atTarget, r.Peer(i))
		}
		sent, room := origin, target
		if c.Function().Reads {
			sent, room = target, origin
		}
		if !sent.typeAgrees(room) {
			f.Add(otherAccessType, c, func() string { return describe(spellType(origin.signature), spellType(target.signature)) })
		}
		if sent.bytes > room.bytes {
			f.Add(accessTooLarge, c, func() string { return describe(spellBytes(origin.bytes), spellBytes(target.bytes)) })
		}
	}
}

func spellBytes(bytes int64) string { return words.Count(bytes, "byte") }
