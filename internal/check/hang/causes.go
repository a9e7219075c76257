package hang

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tracecomp/tracecomp/internal/check/diagnose"
	"github.com/tracecomp/tracecomp/internal/text/words"
	"github.com/tracecomp/tracecomp/trace"
)

// Deadlocks returns the reasons why ranks can never go on: the waits for ranks that have finished, and the cycles.
func (h *Hang) Deadlocks() []diagnose.Problem {
	var inVain diagnose.List
	for _, c := range h.Calls {
		i := slices.IndexFunc(c.waits, func(w wait) bool { return w.isInVain() })
		if c.Deadlocked && i >= 0 {
			w := c.waits[i]
			p := inVain.Add(diagnose.Cause{Kind: kindOf(w.start), Name: "it waits for a rank that has finished"}, c.Call,
				func() string { return h.describeInVain(c, w) })
			p.NamesSite = true
			if p.Kind == diagnose.CollectiveMismatch {
				p.SetAgainst(w.finished[0])
			}
		}
	}
	problems := inVain.Problems()
	var unstarted diagnose.List
	for _, cycle := range h.cycles() {
		problems = append(problems, h.describeCycle(cycle))
		for _, s := range cycle {
			h.addMissingStart(&unstarted, s.waits[s.wait].start)
		}
	}
	return append(problems, unstarted.Problems()...)
}

// addMissingStart points at the persistent request that would have met a stuck message. The cycle shows only the waits.
func (h *Hang) addMissingStart(list *diagnose.List, start diagnose.Call) {
	if !isMessage(start) {
		return
	}
	if prepared, found := h.neverStarted(start); found {
		list.Add(diagnose.Cause{Kind: kindOf(start), Name: "its other end is never started"}, prepared, func() string {
			return fmt.Sprintf("rank %d never started the request of its %s, which rank %d waits for",
				prepared.Rank.Number(), prepared.Function().Name, start.Rank.Number())
		})
	}
}

// isInVain reports whether only ranks that have finished could end the wait.
func (w wait) isInVain() bool {
	if w.any {
		return len(w.finished) >= len(w.ranks)-1
	}
	return len(w.finished) > 0
}

// kindOf returns the kind of problem that an operation is if nothing ever meets it.
func kindOf(start diagnose.Call) string {
	switch {
	case start.Rank.Kind(start.Event) == trace.Send:
		return diagnose.UnmatchedSend
	case isMessage(start):
		return diagnose.UnmatchedReceive
	case start.Function().Class == trace.ClassOneSided:
		return diagnose.Blocked
	case start.Function().On == trace.ObjectWindow && !start.Function().Joint:
		return diagnose.EpochError
	}
	return diagnose.CollectiveMismatch
}

func isMessage(start diagnose.Call) bool {
	kind := start.Rank.Kind(start.Event)
	return kind == trace.Send || kind == trace.Recv || kind == trace.Post || start.Function().Class == trace.ClassProbe
}

func (h *Hang) describeInVain(c *Call, w wait) string {
	text := h.describeWait(c, w)
	if w.finishedText == "" {
		w.finishedText = words.Ranks(trace.NewRankSet(w.finished...))
	}
	switch {
	case w.any:
		text += ", but every other rank has reached MPI_Finalize"
	case isMessage(w.start), w.purpose != "":
		text += fmt.Sprintf(", but %s has reached MPI_Finalize", w.finishedText)
	default:
		text += fmt.Sprintf(", but %s went on to MPI_Finalize without that call", w.finishedText)
	}
	return text + h.explain(w)
}

// explain says, after a semicolon, why a wait is not met. It is empty if the trace does not show that.
func (h *Hang) explain(w wait) string {
	switch {
	case w.lock.Rank != nil:
		return "; " + h.describeLock(w.lock)
	case w.probe.Rank != nil:
		return fmt.Sprintf("; rank %d took the message with %s, and never received it", w.probe.Rank.Number(), diagnose.Name(h.trace, w.probe))
	}
	return h.nearMiss(w.start)
}

func (h *Hang) describeCycle(cycle []step) diagnose.Problem {
	calls := make([]diagnose.Call, len(cycle))
	for i, s := range cycle {
		calls[i] = s.Call.Call
	}
	p := diagnose.Cycle(h.trace, diagnose.Cause{Kind: diagnose.WaitCycle, Name: "deadlock"}, calls)
	p.Message = "deadlock: " + p.Message + h.mistakeIn(cycle)
	if !slices.ContainsFunc(cycle, func(s step) bool { return kindOf(s.waits[s.wait].start) != diagnose.CollectiveMismatch }) {
		for _, c := range calls {
			if c.Rank.Number() != p.Rank {
				p.SetAgainst(c.Rank.Number())
			}
		}
	}
	return p
}

// mistakeIn returns the likely reason for a cycle, after a semicolon.
func (h *Hang) mistakeIn(cycle []step) string {
	var sends, receives int
	comms, functions := map[int]bool{}, map[*trace.Function]bool{}
	for _, s := range cycle {
		if reason := h.reasonOf(s); reason != "" {
			return reason
		}
	}
	for _, s := range cycle {
		start := s.waits[s.wait].start
		if miss := h.nearMiss(start); miss != "" {
			return "; " + h.describeEnd(start, everyField) + ", but" + strings.TrimPrefix(miss, ";")
		}
		switch kindOf(start) {
		case diagnose.UnmatchedSend:
			sends++
		case diagnose.UnmatchedReceive:
			receives++
		default:
			comms[start.Rank.Comm(start.Event)], functions[start.Function()] = true, true
		}
	}
	switch {
	case sends == len(cycle):
		return "; each sends before it receives, and the library did not buffer that"
	case receives == len(cycle):
		return "; each receives before it sends"
	case len(comms) == 0:
		return ""
	case sends+receives > 0:
		return "; a message and a collective call are probably in different orders"
	case len(comms) > 1 && len(functions) == 1:
		return "; they name different communicators, or use them in different orders"
	}
	return "; they disagree on which collective call comes next"
}

// reasonOf says, after a semicolon, what a call in a cycle needs where its function does not show that.
func (h *Hang) reasonOf(s step) string {
	switch w := s.waits[s.wait]; {
	case w.lock.Rank != nil, w.probe.Rank != nil:
		return h.explain(w)
	case w.purpose != "":
		return fmt.Sprintf("; rank %d needs %s", s.Rank.Number(), h.describeAwaited(s.Call, w))
	case w.start.Event != w.event && !isMessage(w.start):
		absent := words.Ranks(trace.NewRankSet(w.ranks...))
		return fmt.Sprintf("; rank %d %s for its %s, which %s never joined", s.Rank.Number(), diagnose.Verb(s.Call.Call), diagnose.Name(h.trace, w.start), absent)
	}
	return ""
}

// nearMisses are the fields in which two ends can differ and still have been meant for each other.
var nearMisses = []struct {
	field
	name string
}{{tagField, "tag"}, {commField, "communicator"}, {destField, "destination"}, {sourceField, "source"}}

// nearMiss names, after a semicolon, the call that was probably meant as a message's other end.
func (h *Hang) nearMiss(start diagnose.Call) string {
	if !isMessage(start) {
		return ""
	}
	for _, miss := range nearMisses {
		other, found := h.loose.find(start, miss.field)
		// A rank's own other end is the usual neighbour of a stuck call, and no sign of a mistake.
		if found && (other.Rank != start.Rank || miss.field < destField) {
			return fmt.Sprintf("; %s, so one of them probably has the wrong %s", h.describeEnd(other, miss.field), miss.name)
		}
	}
	if prepared, found := h.neverStarted(start); found {
		return fmt.Sprintf("; rank %d prepared the other end in %s, and never started it", prepared.Rank.Number(), diagnose.Name(h.trace, prepared))
	}
	return ""
}

// describeEnd says what a loose end has in some fields.
func (h *Hang) describeEnd(end diagnose.Call, f field) string {
	r := end.Rank
	verb, direction := "sent", "to"
	if r.Kind(end.Event) != trace.Send {
		verb, direction = "asked for", "from"
	}
	what := diagnose.Tag(r.Tag(end.Event))
	if f&(destField|sourceField) != 0 {
		what += " " + direction + " " + describePeer(r.Peer(end.Event))
	}
	if f == commField || f == everyField && r.Comm(end.Event) != 0 {
		what += " on communicator " + h.trace.Comms()[r.Comm(end.Event)].Name
	}
	if f == everyField {
		return fmt.Sprintf("rank %d %s %s", r.Number(), verb, what)
	}
	return fmt.Sprintf("rank %d %s %s%s", r.Number(), verb, what, diagnose.Place(h.trace, end))
}

// neverStarted finds a persistent request of a message's peer that would fit it.
func (h *Hang) neverStarted(start diagnose.Call) (diagnose.Call, bool) {
	if h.unstarted == nil {
		h.unstarted = map[envelope]diagnose.Call{}
		for _, r := range h.trace.Ranks() {
			h.addUnstarted(r)
		}
	}
	e := envelopeOf(start)
	e.isSend = !e.isSend
	prepared, found := h.unstarted[e]
	return prepared, found
}

func (h *Hang) addUnstarted(r *trace.Rank) {
	for i := range r.Len() {
		c := diagnose.Call{Rank: r, Event: i}
		switch c.Function().Class {
		case trace.ClassPrepareSend, trace.ClassPrepareRecv:
			h.unstarted[envelopeOf(c)] = c
		case trace.ClassStart:
			delete(h.unstarted, envelopeOf(c))
		default:
		}
	}
}
