package misuse

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tracecomp/tracecomp/internal/check/diagnose"
	"github.com/tracecomp/tracecomp/internal/run/stream"
	"github.com/tracecomp/tracecomp/trace"
)

func leakOf(object string) diagnose.Cause {
	return diagnose.Cause{Kind: diagnose.Leak, Name: object + " is never freed"}
}

func describeLeak(r *trace.Rank, object, function string) string {
	return fmt.Sprintf("rank %d made %s with %s and never freed it", r.Number(), object, function)
}

func (f *finder) checkLeaks(r *trace.Rank) {
	if !r.HasArguments() || !diagnose.HasFinished(r) {
		return
	}
	add := func(c diagnose.Call, object string) {
		f.Add(leakOf(object), c, func() string { return describeLeak(r, object, c.Function().Name) })
	}
	for _, c := range f.unfreedObjects(r, r.Len()) {
		add(c, "a "+c.Function().Product().String())
	}
	for _, c := range unfreedRequests(r) {
		add(c, "a persistent request")
	}
}

// unfreedObjects returns the calls that made the communicators, windows and files which a rank holds before some event.
func (f *finder) unfreedObjects(r *trace.Rank, end int) []diagnose.Call {
	makers := map[string]int{}
	for i, e := range stream.Rows(r, 0, end) {
		switch function := e.Function(); {
		case function.Frees:
			delete(makers, f.trace.Comms()[r.Comm(i)].Name)
		case function.Makes && r.Arguments(i).Made != "":
			makers[r.Arguments(i).Made] = i
		}
	}
	return inOrder(r, makers)
}

func unfreedRequests(r *trace.Rank) []diagnose.Call {
	makers := map[trace.Request]int{}
	for i, e := range stream.Rows(r, 0, r.Len()) {
		switch function := e.Function(); {
		case function.Class == trace.ClassFree:
			delete(makers, r.Event(i).Request)
		case strings.HasSuffix(function.Name, "_init") && r.Event(i).Request != trace.NoRequest:
			makers[r.Event(i).Request] = i
		}
	}
	if len(makers) == 0 || hasUnnamedFree(r) {
		return nil
	}
	return inOrder(r, makers)
}

func inOrder[Key comparable](r *trace.Rank, events map[Key]int) (calls []diagnose.Call) {
	for _, i := range slices.Sorted(maps.Values(events)) {
		calls = append(calls, diagnose.Call{Rank: r, Event: i})
	}
	return calls
}

// notedLeaks returns the groups, datatypes and operators that a rank never freed.
// No event makes them, so each finding is placed at the rank's last event, with the site of the call that made them.
func (f *finder) notedLeaks(r *trace.Rank) (leaks []diagnose.Problem) {
	if !diagnose.HasFinished(r) {
		return nil
	}
	for _, n := range diagnose.NotesOf(f.trace, r.Number(), trace.NoteLeak) {
		object := handleMadeBy(n.Text)
		p := diagnose.NewProblem(leakOf(object), diagnose.Call{Rank: r, Event: r.Len() - 1}, describeLeak(r, object, n.Text))
		p.Function, p.Site, p.Count = n.Text, n.Site, max(n.Count, 1)
		leaks = append(leaks, p)
	}
	return leaks
}

func handleMadeBy(function string) string {
	switch {
	case strings.HasPrefix(function, "MPI_Type_"):
		return "a datatype"
	case strings.HasPrefix(function, "MPI_Op_"):
		return "an operator"
	}
	return "a group"
}
