package graph

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tracecomp/tracecomp/internal/words"
	"github.com/tracecomp/tracecomp/trace"
)

// cause is a reason for a problem.
type cause struct {
	kind ProblemKind
	name string
}

var (
	threadRace     = &cause{UncertainMatch, "threads share a channel"}
	unknownSource  = &cause{UncertainMatch, "a wildcard's source was not recorded"}
	afterWildcard  = &cause{UncertainMatch, "an earlier wildcard is unsettled"}
	assumption     = &cause{UncertainMatch, "the tracer's record is ambiguous"}
	neverCompleted = &cause{PendingRequest, "never completed"}
	absent         = &cause{CollectiveMismatch, "a member is absent"}
	otherFunction  = &cause{CollectiveMismatch, "members call different collectives"}
	otherRoot      = &cause{CollectiveMismatch, "members name different roots"}
	noEvents       = &cause{MissingRank, "no events"}
	cutFile        = &cause{Truncated, "the file is cut off"}
	noFinalize     = &cause{Truncated, "no MPI_Finalize"}
)

// finding is a problem before it is grouped and put into words.
type finding struct {
	cause *cause
	lane  *lane
	event int
	other int32 // a vertex that explains it
	count int   // zero means one
}

func (g *Graph) report(f finding) {
	g.findings.Lock()
	defer g.findings.Unlock()
	g.found = append(g.found, f)
}

// problemList groups problems by cause, rank and peer.
type problemList struct {
	problems []Problem
	places   map[problemKey]int
}

type problemKey struct {
	cause      cause
	rank, peer int
}

// add counts a problem, and calls describe only for the first of its group.
func (list *problemList) add(c cause, r *trace.Rank, event, peer, count int, describe func() string) {
	key := problemKey{c, r.Number(), peer}
	if at, ok := list.places[key]; ok {
		list.problems[at].Count += count
		return
	}
	list.places[key] = len(list.problems)
	p := Problem{Kind: c.kind, Cause: c.name, Rank: r.Number(), Event: max(r.Offset()+event, 0), Count: count, Message: describe()}
	if event >= 0 {
		p.Site = r.Site(event)
	}
	list.problems = append(list.problems, p)
}

func (g *Graph) listProblems() []Problem {
	list := &problemList{places: map[problemKey]int{}}
	g.listMissingRanks(list)
	ended := g.listTruncations(list)
	slices.SortFunc(g.found, func(a, b finding) int {
		return cmp.Or(a.lane.rank.Number()-b.lane.rank.Number(), a.event-b.event, int(a.other-b.other), cmp.Compare(a.cause.name, b.cause.name))
	})
	omitted := slices.ContainsFunc(g.trace.Notes(), func(n trace.Note) bool { return n.Kind == trace.NoteOmitted })
	for _, f := range g.found {
		peer := trace.NoPeer
		if f.cause.kind != CollectiveMismatch {
			peer = f.lane.rank.Peer(f.event)
		}
		list.add(*f.cause, f.lane.rank, f.event, peer, max(f.count, 1), func() string { return g.describe(f, ended, omitted) })
	}
	g.found = nil
	g.listLooseEnds(list, ended, omitted)
	slices.SortStableFunc(list.problems, func(a, b Problem) int { return cmp.Or(a.Rank-b.Rank, a.Event-b.Event) })
	return list.problems
}

func (g *Graph) listMissingRanks(list *problemList) {
	next := 0
	gap := func(end int) {
		if next >= end {
			return
		}
		p := Problem{Kind: noEvents.kind, Cause: noEvents.name, Rank: next, Count: end - next}
		p.Message = fmt.Sprintf("rank %d of %d left no events: its file is missing or empty", next, g.trace.WorldSize())
		if p.Count > 1 {
			p.Ranks = fmt.Sprintf("%d-%d", next, end-1)
			p.Message = fmt.Sprintf("ranks %s of %d left no events: their files are missing or empty", p.Ranks, g.trace.WorldSize())
		}
		list.problems = append(list.problems, p)
	}
	for _, r := range g.trace.Ranks() {
		gap(r.Number())
		next = r.Number() + 1
	}
	gap(g.trace.WorldSize())
}

// listTruncations also lists the reader's doubts. It returns the ranks whose events end early.
func (g *Graph) listTruncations(list *problemList) map[int]bool {
	ended := map[int]bool{}
	for _, n := range g.trace.Notes() {
		c := cutFile
		if n.Kind == trace.NoteUncertain {
			c = assumption
		} else if n.Kind != trace.NoteTruncated {
			continue
		}
		ended[n.Rank] = ended[n.Rank] || c == cutFile
		list.problems = append(list.problems, Problem{Kind: c.kind, Cause: c.name, Rank: max(n.Rank, 0), Event: max(n.Event, 0), Count: 1, Message: n.Text})
	}
	for i := range g.lanes {
		l := &g.lanes[i]
		if r := l.rank; !ended[r.Number()] && g.lacksFinalize(l) {
			ended[r.Number()] = true
			list.add(*noFinalize, r, r.Len()-1, trace.NoPeer, 1, func() string {
				return fmt.Sprintf("rank %d ends at %s, without MPI_Finalize: it crashed, was killed or still runs", r.Number(), r.Function(r.Len()-1).Name)
			})
		}
	}
	return ended
}

func (g *Graph) lacksFinalize(l *lane) bool {
	if l.cut != nil && l.cut.After.Events > 0 {
		return false
	}
	// Only calls such as MPI_Initialized can come before MPI_Init or after MPI_Finalize.
	const reach = 64
	has := func(class trace.Class, from, to int32) bool {
		for v := max(from, l.first); v < min(to, l.end); v++ {
			if g.function(v).Class == class {
				return true
			}
		}
		return false
	}
	return has(trace.ClassInit, l.first, l.first+reach) && !has(trace.ClassFinalize, l.end-reach, l.end) && !has(trace.ClassFinalize, l.first, l.end)
}

func (g *Graph) describe(f finding, ended map[int]bool, omitted bool) string {
	r := f.lane.rank
	if f.cause.kind == CollectiveMismatch {
		return g.describeMismatch(f, ended[r.Number()])
	}
	e := r.Event(f.event)
	if f.cause == threadRace {
		return fmt.Sprintf("two threads of rank %d used the channel with %s at once, and the trace does not say which was first", r.Number(), envelope(e.Peer, e))
	}
	text := fmt.Sprintf("rank %d posted a receive", r.Number())
	if e.Peer != trace.NoPeer {
		text += " from " + envelope(e.Peer, e)
	}
	switch {
	case omitted:
		return text + " whose completion is not in the trace; the tracer leaves some out"
	case ended[r.Number()]:
		return text + " that was still open when its trace ended"
	}
	return text + " and never completed, cancelled or freed it"
}

func (g *Graph) describeMismatch(f finding, ended bool) string {
	rank, usual, usualRank := f.lane.rank.Number(), g.Event(int(f.other)), g.laneOf(int(f.other)).rank.Number()
	switch f.cause {
	case absent:
		text := fmt.Sprintf("rank %d never joined the %s that rank %d called%s", rank, usual.Function, usualRank, onComm(usual.Comm))
		if f.count > 1 {
			text += fmt.Sprintf(", nor %s after it", words.Count(f.count-1, "collective"))
		}
		if ended {
			text += "; its trace ends early"
		}
		return text
	case otherRoot:
		return fmt.Sprintf("rank %d called %s%s with root %d; rank %d named root %d",
			rank, usual.Function, onComm(usual.Comm), f.lane.rank.Peer(f.event), usualRank, usual.Peer)
	}
	return fmt.Sprintf("rank %d called %s%s where rank %d called %s: one of them skips a collective or has another order",
		rank, f.lane.rank.Function(f.event).Name, onComm(usual.Comm), usualRank, usual.Function)
}

func onComm(name string) string {
	if name == trace.World {
		return ""
	}
	return " on communicator " + name
}

// envelope returns words such as "0 with tag 7".
func envelope(peer int, e trace.Event) string {
	who, tag := fmt.Sprint(peer), fmt.Sprintf("tag %d", e.Tag)
	if peer < 0 {
		who = "any rank"
	}
	if e.Tag == trace.AnyTag {
		tag = "any tag"
	}
	return who + " with " + tag + onComm(e.Comm)
}
