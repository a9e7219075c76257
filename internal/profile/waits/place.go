package waits

import (
	"strings"

	"github.com/tracecomp/tracecomp/trace"
)

// Place is one function at one site. Failed polls have a place of their own.
type Place struct {
	Function *trace.Function
	Site     string
	Failed   bool
}

// isMPI reports whether a function is MPI's. A trace may also have calls of the program's own functions.
func isMPI(f *trace.Function) bool {
	return f.Class != trace.ClassUnknown || strings.HasPrefix(strings.TrimPrefix(strings.ToLower(f.Name), "p"), "mpi")
}

// Communicates reports whether the place's calls involve other ranks, apart from starting and ending the run.
func (p *Place) Communicates() bool {
	class := p.Function.Class
	return isMPI(p.Function) && class != trace.ClassInit && class != trace.ClassFinalize && (class != trace.ClassLocal || p.Function.On != trace.ObjectComm)
}

// isActive reports whether a call shows that the thread was not just waiting for its polls to succeed.
func (c *call) isActive() bool {
	f := c.function
	return !c.failed && (f.Class != trace.ClassLocal || f.Joint || f.Peeks || f.Epoch != trace.EpochNone)
}
