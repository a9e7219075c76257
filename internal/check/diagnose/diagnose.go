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

// Finding is something wrong with a request or a collective.
type Finding struct {
	Cause Cause
	At    Call
	// Other is the member of a collective that the call is set against.
	Other Call
	// Count is how many collectives a rank is absent from. Zero means one.
	Count int
}

// The causes of a Finding.
var (
	NeverCompleted = Cause{PendingRequest, "never completed"}
	Absent         = Cause{CollectiveMismatch, "a member is absent"}
	OtherFunction  = Cause{CollectiveMismatch, "members call different collectives"}
	OtherRoot      = Cause{CollectiveMismatch, "members name different roots"}
	ThreadRace     = Cause{UncertainMatch, "threads share a channel"}
)

// explainer gathers the problems of one run.
type explainer struct {
	Facts
	problems []Problem
	places   map[problemKey]int

	endsEarly map[int]bool // by rank
	// omitsOn has the ranks on which the tracer is known to leave out some records, and trace.AnyPeer if on all.
	omitsOn map[int]bool
}

type problemKey struct {
	cause          Cause
	rank, peer     int
	function, site string
}

// Explain returns the problems, ordered by rank and event.
func Explain(facts Facts) []Problem {
	e := &explainer{Facts: facts, places: map[problemKey]int{}, endsEarly: map[int]bool{}, omitsOn: map[int]bool{}}
	for _, n := range e.Trace.Notes() {
		if n.Kind == trace.NoteOmitted {
			e.omitsOn[n.Rank] = true
		}
	}
	e.addMissingRanks()
	e.addNotes()
	e.addUnfinishedRanks()
	e.addFindings()
	e.addLooseEnds()
	slices.SortStableFunc(e.problems, func(a, b Problem) int { return cmp.Or(a.Rank-b.Rank, a.Event-b.Event) })
	return e.problems
}

// add counts a problem. It calls describe only for the first with the same cause, rank, peer, function and site.
// The result is valid until the next call.
func (e *explainer) add(cause Cause, at Call, peer, count int, describe func() string) *Problem {
	key := problemKey{cause: cause, rank: at.Rank.Number(), peer: peer}
	if at.Event >= 0 {
		key.function, key.site = at.Function().Name, at.Rank.Site(at.Event)
	}
	place, known := e.places[key]
	if !known {
		place = len(e.problems)
		e.places[key] = place
		e.problems = append(e.problems, NewProblem(cause, at, describe()))
		e.problems[place].Count = 0
	}
	e.problems[place].Count += count
	return &e.problems[place]
}

// tracerOmits reports whether records of a rank may be missing. A negative one stands for any.
func (e *explainer) tracerOmits(rank int) bool {
	return e.omitsOn[trace.AnyPeer] || e.omitsOn[rank] || rank < 0 && len(e.omitsOn) > 0
}

// HasNote reports whether a trace has a note of some kind.
func HasNote(t *trace.Trace, kind trace.NoteKind) bool {
	return slices.ContainsFunc(t.Notes(), func(n trace.Note) bool { return n.Kind == kind })
}

// NotesOf returns the notes of one kind on a rank.
func NotesOf(t *trace.Trace, rank int, kind trace.NoteKind) (found []trace.Note) {
	notes := t.Notes()
	first, _ := slices.BinarySearchFunc(notes, rank, func(n trace.Note, rank int) int { return cmp.Compare(n.Rank, rank) })
	for i := first; i < len(notes) && notes[i].Rank == rank; i++ {
		if notes[i].Kind == kind {
			found = append(found, notes[i])
		}
	}
	return found
}

// noRemarks are the kinds of note that become findings, or that nobody needs to hear of.
var noRemarks = []trace.NoteKind{trace.NoteTruncated, trace.NoteUncertain, trace.NoteSkipped, trace.NoteLeak, trace.NoteThreads, trace.NoteSimulated, trace.NoteHost}

// Remarks returns what a trace's reader noted for the user, and is no fault of the run.
// A note of a kind that this version does not know is among them, so that none is lost.
func Remarks(t *trace.Trace) []string {
	remarks, seen := []string{}, map[string]bool{}
	for _, n := range t.Notes() {
		if !slices.Contains(noRemarks, n.Kind) && !seen[n.Text] {
			remarks, seen[n.Text] = append(remarks, n.Text), true
		}
	}
	return remarks
}
