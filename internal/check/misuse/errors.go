package misuse

import (
	"fmt"
	"strings"

	"github.com/tracecomp/tracecomp/internal/check/diagnose"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/internal/run/stream"
	"github.com/tracecomp/tracecomp/internal/text/words"
	"github.com/tracecomp/tracecomp/trace"
)

var aborted = diagnose.Cause{Kind: diagnose.FailedCall, Name: "MPI_Abort"}

// errorMeanings explain the classes of error whose names are short.
var errorMeanings = map[string]string{
	"comm": "an invalid communicator", "type": "an invalid datatype", "op": "an invalid operator", "rank": "an invalid rank",
	"root": "an invalid root", "tag": "an invalid tag", "count": "an invalid count", "arg": "an invalid argument",
	"win": "an invalid window", "rma_sync": "a one-sided call that its epoch does not allow", truncateError: "too little room",
}

func (f *finder) checkErrors(r *trace.Rank) {
	const reach = 64 // other threads may make some calls after an MPI_Abort
	for i := max(0, r.Len()-reach); i < r.Len(); i++ {
		if c := (diagnose.Call{Rank: r, Event: i}); c.Function().Name == "MPI_Abort" {
			f.Add(aborted, c, func() string { return fmt.Sprintf("rank %d called MPI_Abort", r.Number()) }).Fatal = true
		}
	}
	if !r.HasArguments() {
		return
	}
	for i, e := range stream.Rows(r, 0, r.Len()) {
		if e.Field(store.FieldArguments) != 0 && r.Arguments(i).Error != "" {
			f.checkError(diagnose.Call{Rank: r, Event: i}, r.Arguments(i).Error)
		}
	}
}

func (f *finder) checkError(c diagnose.Call, class string) {
	r := c.Rank
	neverReturned := r.Status(c.Event) == trace.Blocked
	isFatal := neverReturned || f.gaveUpAfter(c)
	v, isVertex := f.graph.VertexAt(r.Number(), c.Event)
	switch {
	case isFatal:
	case c.Function().Name == "MPI_File_open":
		return // that is how a program learns whether a file is there
	case class == truncateError && isVertex && f.pairsAreSure && f.graph.HasKnownEnd(v):
		return // checkMessage names both sizes
	}
	name := "MPI_ERR_" + strings.ToUpper(class)
	p := f.Add(diagnose.Cause{Kind: diagnose.FailedCall, Name: name}, c, func() string {
		text := fmt.Sprintf("rank %d's %s failed with %s", r.Number(), c.Function().Name, name)
		switch meaning := errorMeanings[class]; {
		case meaning == "":
			text += f.describeShortage(c)
		case neverReturned && strings.HasPrefix(meaning, "an invalid"):
			text = fmt.Sprintf("rank %d called %s with %s: %s", r.Number(), c.Function().Name, meaning, name)
		default:
			text += ", which means " + meaning
		}
		if isFatal && !neverReturned {
			text += ", and the rank communicated no more"
		}
		return text
	})
	p.Fatal = p.Fatal || isFatal
}

// gaveUpAfter reports whether a rank only cleaned up after a call, in a run that never finished.
// So it is when the error becomes an exception, at which an interpreter exits, aborts or hangs.
func (f *finder) gaveUpAfter(c diagnose.Call) bool {
	r := c.Rank
	// MPICH may let a rank run on for a moment after MPI_Abort.
	for i := c.Event + 1; i < r.Len() && r.Function(i).Name != "MPI_Abort"; i++ {
		function := r.Function(i)
		cleansUp := function.Frees || function.Class == trace.ClassFree || function.Class == trace.ClassFinalize || function.Name == "MPI_Cancel"
		isSameCall := function == c.Function() && r.Event(i).Continues
		if !cleansUp && !isSameCall {
			return false
		}
	}
	// A rank that runs on may well be at work, now that it knows that a file is not there.
	looksForFile := c.Function().Name == "MPI_File_open" && !r.HasStatus(trace.Blocked) && diagnose.HasNote(f.trace, trace.NoteRunning)
	return f.endsEarly && !looksForFile
}

// describeShortage names the call that made most communicators, if a rank failed to make one while it held very many.
func (f *finder) describeShortage(c diagnose.Call) string {
	const many = 256 // MPICH has room for 2,048
	if !c.Function().Makes {
		return ""
	}
	held := f.unfreedObjects(c.Rank, c.Event)
	if len(held) < many {
		return ""
	}
	bySite, most := map[string]int{}, held[0]
	for _, maker := range held {
		site := c.Rank.Site(maker.Event)
		if bySite[site]++; bySite[site] > bySite[c.Rank.Site(most.Event)] {
			most = maker
		}
	}
	count := words.Count(bySite[c.Rank.Site(most.Event)], most.Function().Product().String())
	return fmt.Sprintf(", probably because MPI ran out of communicators: %s made %s that were never freed", diagnose.Name(f.trace, most), count)
}
