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

// isMPI reports whether the place is a call of MPI. A trace may also have calls of the program's own functions.
func (p *Place) isMPI() bool {
	return p.Function.Class != trace.ClassUnknown || strings.HasPrefix(strings.TrimPrefix(strings.ToLower(p.Function.Name), "p"), "mpi")
}

// Communicates reports whether the place's calls involve other ranks, apart from starting and ending the run.
func (p *Place) Communicates() bool {
	class := p.Function.Class
	return p.isMPI() && class != trace.ClassInit && class != trace.ClassFinalize && (class != trace.ClassLocal || p.Function.On != trace.ObjectComm)
}

// interruptsPolling reports whether a call shows that the thread was not just waiting for its polls to succeed.
func (p *Place) interruptsPolling() bool {
	return !p.Failed && (p.Function.Class != trace.ClassLocal || p.Function.Joint || p.Function.Peeks || p.Function.Epoch != trace.EpochNone)
}
