package diagnose

import (
	"fmt"
	"slices"

	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/trace"
)

// NoFinalize is the cause of a rank that ends early although its file is whole.
var NoFinalize = Cause{Truncated, "no MPI_Finalize"}

var (
	noEvents   = Cause{MissingRank, "no events"}
	cutFile    = Cause{Truncated, "the file is cut off"}
	assumption = Cause{UncertainMatch, "the tracer's record is ambiguous"}
)

func (e *explainer) addMissingRanks() {
	next := 0
	for _, rank := range e.Ranks {
		e.addGap(next, rank)
		next = rank + 1
	}
	e.addGap(next, e.WorldSize)
}

// addGap reports that the ranks from first up to but without end left no events.
func (e *explainer) addGap(first, end int) {
	if first >= end {
		return
	}
	p := Problem{Cause: noEvents, Rank: first, Count: end - first, Ranks: trace.RankRange(first, end-1)}
	p.Message = fmt.Sprintf("rank %d of %d left no events: its file is missing or empty", first, e.WorldSize)
	if p.Count > 1 {
		p.Message = fmt.Sprintf("ranks %s of %d left no events: their files are missing or empty", p.Ranks, e.WorldSize)
	}
	e.problems = append(e.problems, p)
}

// addNotes reports the files that the reader found cut off, and its doubts.
func (e *explainer) addNotes() {
	for _, n := range e.Trace.Notes() {
		cause := assumption
		if n.Kind == trace.NoteTruncated {
			cause = cutFile
			e.endsEarly[n.Rank] = true
		} else if n.Kind != trace.NoteUncertain {
			continue
		}
		rank := max(n.Rank, 0)
		e.problems = append(e.problems, Problem{Cause: cause, Rank: rank, Ranks: trace.RankRange(rank, rank), Event: max(n.Event, 0), Count: 1, Message: n.Text})
	}
}

func (e *explainer) addUnfinishedRanks() {
	if HasNote(e.Trace, trace.NoteNoEnd) {
		return
	}
	for _, r := range e.Trace.Ranks() {
		if e.endsEarly[r.Number()] || !lacksFinalize(r) {
			continue
		}
		e.endsEarly[r.Number()] = true
		last := r.Len() - 1
		e.add(NoFinalize, Call{r, last}, trace.NoPeer, 1, func() string {
			return fmt.Sprintf("rank %d ends at %s, without MPI_Finalize: it crashed, was killed or still runs", r.Number(), r.Function(last).Name)
		})
	}
	// A trace without MPI_Init shows only by a blocked call that its run did not end.
	if slices.ContainsFunc(e.Trace.Ranks(), func(r *trace.Rank) bool { return r.HasStatus(trace.Blocked) }) {
		for _, r := range e.Trace.Ranks() {
			e.endsEarly[r.Number()] = e.endsEarly[r.Number()] || !HasFinished(r)
		}
	}
}

// IsWhole reports whether a rank's events are all there: none is left out, and it did not stop before MPI_Finalize.
func IsWhole(t *trace.Trace, r *trace.Rank) bool {
	omitted := store.Of(r).Omitted
	isSelected := omitted != nil && omitted.Before.Events+omitted.After.Events > 0
	if isSelected || r.Len() == 0 {
		return false
	}
	return HasFinished(r) || !beginsWithInit(r) && !r.HasStatus(trace.Blocked) && !HasNote(t, trace.NoteTruncated)
}

// lacksFinalize reports whether a rank's events are stored to their end, and have MPI_Init but no MPI_Finalize.
func lacksFinalize(r *trace.Rank) bool {
	if omitted := store.Of(r).Omitted; omitted != nil && omitted.After.Events > 0 || !beginsWithInit(r) {
		return false
	}
	for i := r.Len() - 1; i >= 0; i-- {
		if r.Function(i).Class == trace.ClassFinalize {
			return false
		}
	}
	return true
}

func beginsWithInit(r *trace.Rank) bool {
	const reach = 64 // vertices: little can come before MPI_Init
	for i, vertices := 0, 0; i < r.Len() && vertices < reach; i++ {
		if r.Function(i).Class == trace.ClassInit {
			return true
		}
		if r.IsVertex(i) {
			vertices++
		}
	}
	return false
}
