// Package diagnose puts into words what went wrong when a run was matched, and finds the likely reasons.
package diagnose

import (
	"cmp"
	"iter"
	"slices"

	"github.com/tracecomp/tracecomp/trace"
)

// Facts is what matching found.
type Facts struct {
	Trace *trace.Trace
	// WorldSize and Ranks are those of the whole run. The ranks are those that left events, in ascending order.
	WorldSize int
	Ranks     []int
	// EdgesListed means that a graph file says which ends belong together, and no envelope does.
	EdgesListed bool
	Findings    []Finding
	// LooseEnds yields the ends by rank, and then in program order.
	LooseEnds iter.Seq[LooseEnd]
}

// Call is an event of a rank.
type Call struct {
	Rank  *trace.Rank
	Event int
}

// Finding is something wrong with a request or a collective.
type Finding struct {
	Cause Cause
	At    Call
	// Other is the member of a collective that the call is set against.
	Other Call
	// Count is how many collectives a rank is absent from. Zero means one.
	Count int
}

// Cause is a reason for a problem. Its Kind is a value of graph.ProblemKind.
type Cause struct{ Kind, Name string }

const (
	unmatchedSend      = "unmatched_send"
	unmatchedReceive   = "unmatched_receive"
	pendingRequest     = "pending_request"
	collectiveMismatch = "collective_mismatch"
	missingRank        = "missing_rank"
	truncated          = "truncated"
	uncertainMatch     = "uncertain_match"
)

// The causes of a Finding.
var (
	NeverCompleted = Cause{pendingRequest, "never completed"}
	Absent         = Cause{collectiveMismatch, "a member is absent"}
	OtherFunction  = Cause{collectiveMismatch, "members call different collectives"}
	OtherRoot      = Cause{collectiveMismatch, "members name different roots"}
	threadRace     = Cause{uncertainMatch, "threads share a channel"}
)

// Problem is the things with one cause, rank and peer. graph.Problem describes the fields.
type Problem struct {
	Cause
	Rank, Event, Count   int
	Site, Message, Ranks string
}

// LosesEvents reports whether the problem is that some of the run is not in the trace.
func (p Problem) LosesEvents() bool { return p.Kind == missingRank || p.Kind == truncated }

// explainer gathers the problems of one run.
type explainer struct {
	Facts
	problems []Problem
	places   map[problemKey]int

	endsEarly   map[int]bool // by rank
	tracerOmits bool         // the tracer is known to leave out some records
}

type problemKey struct {
	cause      Cause
	rank, peer int
}

// Explain returns the problems, ordered by rank and event.
func Explain(facts Facts) []Problem {
	e := &explainer{Facts: facts, places: map[problemKey]int{}, endsEarly: map[int]bool{}}
	e.tracerOmits = slices.ContainsFunc(e.Trace.Notes(), func(n trace.Note) bool { return n.Kind == trace.NoteOmitted })
	e.addMissingRanks()
	e.addNotes()
	e.addUnfinishedRanks()
	e.addFindings()
	e.addLooseEnds()
	slices.SortStableFunc(e.problems, func(a, b Problem) int { return cmp.Or(a.Rank-b.Rank, a.Event-b.Event) })
	return e.problems
}

// add counts a problem. It calls describe only for the first with the same cause, rank and peer.
func (e *explainer) add(cause Cause, at Call, peer, count int, describe func() string) {
	key := problemKey{cause, at.Rank.Number(), peer}
	if place, known := e.places[key]; known {
		e.problems[place].Count += count
		return
	}
	e.places[key] = len(e.problems)
	p := Problem{Cause: cause, Rank: at.Rank.Number(), Event: max(at.Rank.Offset()+at.Event, 0), Count: count, Message: describe()}
	if at.Event >= 0 {
		p.Site = at.Rank.Site(at.Event)
	}
	e.problems = append(e.problems, p)
}

// Remarks returns what a trace's reader noted for the user, and is no fault of the run.
// A note of a kind that this version does not know is among them, so that none is lost.
func Remarks(t *trace.Trace) []string {
	remarks := []string{}
	for _, n := range t.Notes() {
		if n.Kind != trace.NoteTruncated && n.Kind != trace.NoteUncertain && n.Kind != trace.NoteSkipped {
			remarks = append(remarks, n.Text)
		}
	}
	return remarks
}
