package misuse

import (
	"fmt"
	"strings"

	"github.com/tracecomp/tracecomp/internal/diagnose"
	"github.com/tracecomp/tracecomp/trace"
)

var aborted = diagnose.Cause{Kind: diagnose.FailedCall, Name: "MPI_Abort"}

// errorMeanings explain the classes of error whose names are short.
var errorMeanings = map[string]string{
	"comm": "an invalid communicator", "type": "an invalid datatype", "op": "an invalid operator", "rank": "an invalid rank",
	"root": "an invalid root", "tag": "an invalid tag", "count": "an invalid count", "arg": "an invalid argument",
	"win": "an invalid window", "rma_sync": "no open epoch", truncateError: "too little room",
}

func (f *finder) checkErrors(r *trace.Rank) {
	const reach = 64 // other threads may make some calls after an MPI_Abort
	for i := max(0, r.Len()-reach); i < r.Len(); i++ {
		if c := (diagnose.Call{Rank: r, Event: i}); c.Function().Name == "MPI_Abort" {
			f.Add(aborted, c, func() string { return fmt.Sprintf("rank %d called MPI_Abort", r.Number()) }).Fatal = true
		}
	}
	for i := 0; i < r.Len() && r.HasArguments(); i++ {
		if class := r.Arguments(i).Error; class != "" {
			f.checkError(diagnose.Call{Rank: r, Event: i}, class)
		}
	}
}

func (f *finder) checkError(c diagnose.Call, class string) {
	r := c.Rank
	isFatal := r.Status(c.Event) == trace.Blocked
	v, isVertex := f.graph.VertexAt(r.Number(), c.Event)
	switch {
	case c.Function().Name == "MPI_File_open" && !isFatal:
		return // that is how a program learns whether a file is there
	case class == truncateError && isVertex && f.pairsAreSure && f.graph.HasKnownEnd(v):
		return // checkMessage names both sizes
	}
	name := "MPI_ERR_" + strings.ToUpper(class)
	p := f.Add(diagnose.Cause{Kind: diagnose.FailedCall, Name: name}, c, func() string {
		switch meaning := errorMeanings[class]; {
		case meaning == "":
			return fmt.Sprintf("rank %d's %s failed with %s", r.Number(), c.Function().Name, name)
		case isFatal:
			return fmt.Sprintf("rank %d called %s with %s: %s", r.Number(), c.Function().Name, meaning, name)
		default:
			return fmt.Sprintf("rank %d's %s failed with %s, which means %s", r.Number(), c.Function().Name, name, meaning)
		}
	})
	p.Fatal = p.Fatal || isFatal
}
