package report

import (
	"fmt"
	"html/template"
	"math"
	"slices"
	"strings"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/graph"
)

// problem is a row of the problems or the warnings.
type problem struct {
	graph.Problem
	ID, Title, Where string
	// Link is empty if the trace lacks the call.
	Link template.URL
}

// stuckCall is a row of the calls that never returned.
type stuckCall struct {
	analyze.BlockedCall
	ID, Where string
	Link      template.URL
}

func (r *run) listProblems() {
	r.listStuckCalls()
	r.noteLostMessages()
	for _, row := range r.problemRows(problemNote, r.Check.Problems) {
		if row.Follows {
			r.Effects = append(r.Effects, row)
		} else {
			r.Problems = append(r.Problems, row)
		}
	}
	r.Warnings = r.problemRows(warningNote, r.Check.Warnings)
}

// listStuckCalls puts those in a cycle first.
func (r *run) listStuckCalls() {
	calls := slices.Clone(r.Check.Blocked)
	inCycle := slices.DeleteFunc(slices.Clone(calls), func(c analyze.BlockedCall) bool { return !c.InCycle })
	calls = slices.Concat(inCycle, slices.DeleteFunc(calls, func(c analyze.BlockedCall) bool { return c.InCycle }))
	awaited := r.awaitedCalls()
	for i, c := range calls[:min(len(calls), mostNotes)] {
		event, found := r.eventAt(c.Rank, c.Event)
		if !found {
			continue
		}
		row := stuckCall{BlockedCall: c}
		if i < mostListed {
			row.ID, row.Where, row.Link = fmt.Sprint("stuck", r.Key, "-", i), r.Where(c.Site), r.address(r.choosing(event))
			r.Stuck = append(r.Stuck, row)
		}
		text := "never returned"
		if c.WaitsFor != "" {
			text += ", waiting for " + c.WaitsFor
		}
		note := r.addNote(stuckNote, event, row.ID, text, "never returned")
		note.Lasted, note.awaited = c.Lasted, awaited[event]
	}
}

// awaitedCalls maps each stuck call to the next of its cycle, or else to the last call of the rank that it needs.
func (r *run) awaitedCalls() map[graph.Call]*graph.Call {
	awaited := map[graph.Call]*graph.Call{}
	for _, c := range r.Check.Blocked {
		event, _ := r.eventAt(c.Rank, c.Event)
		if last, found := r.eventAt(c.Awaited, math.MaxInt); found {
			awaited[event] = &last
		}
	}
	for _, cycle := range r.Check.Cycles {
		for i, event := range cycle {
			awaited[event] = &cycle[(i+1)%len(cycle)]
		}
	}
	return awaited
}

func (r *run) problemRows(kind noteKind, problems []graph.Problem) (rows []problem) {
	const mostAnchored = 3
	for i, p := range listed(problems) {
		row := problem{Problem: p, ID: fmt.Sprint(string(kind), r.Key, "-", i), Title: strings.ReplaceAll(string(p.Kind), "_", " "), Where: r.Where(p.Site)}
		if strings.Contains(r.Check.Summary, strings.TrimPrefix(p.Message, p.Cause+": ")) {
			row.Message = p.Cause // the verdict, just above, has said it all
		}
		if event, found := r.eventAt(p.Rank, p.Event); found {
			row.Link = r.address(r.choosing(event))
			r.addNote(kind, event, row.ID, row.Title, row.Title)
			if i < mostAnchored && kind == problemNote {
				r.addAnchor(event)
			}
		}
		rows = append(rows, row)
	}
	return rows
}
