// Package script turns a rank's events into the calls that make the same communication again.
//
// Nothing in a script depends on timing. A wildcard has the source and tag that it met, and a poll that
// succeeded is a call that waits. The time of all calls that are left out counts as work.
package script

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/trace"
)

// Call is one of a script.
type Call struct {
	Function *trace.Function
	// Event is the one that it comes from, and Work the time before it.
	Event int
	Work  time.Duration
	// Envelope is that of a message or a collective. Second is what MPI_Sendrecv receives.
	Envelope
	Second Envelope
	// Requests has the one that the call starts, or those that it ends in ascending order. Each has the lowest number that is free.
	Requests []int
}

// Envelope has the fields of a trace.Event, with the communicator as an index. MPI_Comm_create_group has the one that it makes.
type Envelope struct {
	Comm, Peer, Tag int
	Bytes           int64
}

// The functions that scripts have in place of others.
var (
	Wait    = named("Wait")
	Waitall = named("Waitall")
	// Release lets go of sends that the run only polled for. To wait for them could deadlock.
	Release  = named("Request_free")
	Make     = named("Comm_create_group")
	Free     = named("Comm_free")
	Recv     = named("Recv")
	Irecv    = named("Irecv")
	Sendrecv = named("Sendrecv")
	Probe    = named("Probe")
)

func named(stem string) *trace.Function { return new(trace.Lookup(stem)) }

// Run gives the scripts of a run's ranks. It is not safe for concurrent use.
type Run struct {
	Graph *graphdata.Graph
	// MadeInPlace marks the communicators for which the script of each member has a Make. The others are to be made at the start.
	MadeInPlace []bool

	index   map[string]int // of each communicator
	forms   map[form]*trace.Function
	remarks map[string]bool
	// hasGaps means that a message without a receive may have had one, which the tracer left out.
	hasGaps bool
}

// New refuses a run that cannot be made again.
func New(ctx context.Context, g *graph.Graph) (*Run, error) {
	t := g.Trace()
	switch {
	case t.IsGraph():
		return nil, trace.ErrNotATrace
	case t.Partial():
		return nil, errors.New("this is only a part of a run, so some calls would wait for ever; give the whole run")
	}
	report, err := analyze.Survey(ctx, g)
	if err != nil {
		return nil, err
	}
	for _, kind := range []graph.ProblemKind{graph.Blocked, graph.WaitCycle, graph.MissingRank, graph.Truncated, graph.UnmatchedReceive, graph.CollectiveMismatch} {
		if i := slices.IndexFunc(report.Problems, func(p graph.Problem) bool { return p.Kind == kind }); i >= 0 {
			return nil, fmt.Errorf("the run is not complete: %s", report.Problems[i].Message)
		}
	}
	r := &Run{Graph: graphdata.Of(g), index: map[string]int{}, forms: map[form]*trace.Function{}, remarks: map[string]bool{}}
	for i, c := range t.Comms() {
		r.index[c.Name] = i
	}
	r.hasGaps = slices.ContainsFunc(report.Problems, func(p graph.Problem) bool { return p.Kind == graph.UncertainMatch })
	r.findMakers()
	if !t.HasTimes() {
		r.Remark("The trace has no times, so there is no work between the calls.")
	}
	return r, nil
}

func (r *Run) findMakers() {
	t := r.Graph.Trace()
	makers := make([]int, len(t.Comms()))
	for _, group := range r.Graph.JointGroups() {
		for _, c := range group.Calls {
			// MPI_Comm_idup does not wait, and a call that does in its place could deadlock.
			if made, isNamed := r.madeBy(c.Rank, c.Event); isNamed && !strings.Contains(c.Rank.Function(c.Event).Name, "idup") {
				makers[made]++
			}
		}
	}
	for i, c := range t.Comms() {
		r.MadeInPlace = append(r.MadeInPlace, makers[i] > 0 && makers[i] == len(c.Members)+len(c.Remote))
	}
}

func (r *Run) madeBy(events *trace.Rank, event int) (comm int, isNamed bool) {
	comm, isNamed = r.index[events.Arguments(event).Made]
	return comm, isNamed && comm > 0 && r.Graph.Trace().Comms()[comm].Object == trace.ObjectComm
}

// Remark notes a sentence on how the scripts differ from the run.
func (r *Run) Remark(text string) { r.remarks[text] = true }

// Remarks returns those so far.
func (r *Run) Remarks() (remarks []string) {
	for text := range r.remarks {
		remarks = append(remarks, text)
	}
	slices.Sort(remarks)
	return remarks
}

type form struct {
	of          *trace.Function
	nonBlocking bool
}

// formOf returns the blocking or the non-blocking form of a send or a collective, or of the call that prepares one.
func (r *Run) formOf(f *trace.Function, nonBlocking bool) *trace.Function {
	if known := r.forms[form{f, nonBlocking}]; known != nil {
		return known
	}
	stem := strings.ToLower(strings.TrimSuffix(strings.TrimPrefix(f.Name, "MPI_"), "_init"))
	if f.NonBlocking {
		stem = strings.TrimPrefix(stem, "i")
	}
	if class := trace.Lookup(stem).Class; class != trace.ClassSend && class != trace.ClassCollective {
		stem = "send"
	}
	if nonBlocking {
		stem = "i" + stem
	}
	r.forms[form{f, nonBlocking}] = named(stem)
	return r.forms[form{f, nonBlocking}]
}
