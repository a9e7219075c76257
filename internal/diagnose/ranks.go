package diagnose

import (
	"fmt"

	"github.com/tracecomp/tracecomp/internal/store"
	"github.com/tracecomp/tracecomp/trace"
)

var (
	noEvents   = Cause{missingRank, "no events"}
	cutFile    = Cause{truncated, "the file is cut off"}
	noFinalize = Cause{truncated, "no MPI_Finalize"}
	assumption = Cause{uncertainMatch, "the tracer's record is ambiguous"}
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
	p := Problem{Cause: noEvents, Rank: first, Count: end - first}
	p.Message = fmt.Sprintf("rank %d of %d left no events: its file is missing or empty", first, e.WorldSize)
	if p.Count > 1 {
		p.Ranks = fmt.Sprintf("%d-%d", first, end-1)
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
		e.problems = append(e.problems, Problem{Cause: cause, Rank: max(n.Rank, 0), Event: max(n.Event, 0), Count: 1, Message: n.Text})
	}
}

func (e *explainer) addUnfinishedRanks() {
	for _, r := range e.Trace.Ranks() {
		if e.endsEarly[r.Number()] || !lacksFinalize(r) {
			continue
		}
		e.endsEarly[r.Number()] = true
		last := r.Len() - 1
		e.add(noFinalize, Call{r, last}, trace.NoPeer, 1, func() string {
			return fmt.Sprintf("rank %d ends at %s, without MPI_Finalize: it crashed, was killed or still runs", r.Number(), r.Function(last).Name)
		})
	}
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
