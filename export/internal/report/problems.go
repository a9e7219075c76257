package report

import (
	"fmt"
	"html/template"
	"strings"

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
type stuckCall struct{}

func (r *run) listProblems() {
	r.noteStuckCalls()
	r.noteLostMessages()
	r.Problems = r.problemRows("problem", r.Check.Problems)
}

func (r *run) problemRows(list string, problems []graph.Problem) (rows []problem) {
	const mostAnchored = 3
	for i, p := range listed(problems) {
		row := problem{Problem: p, ID: fmt.Sprint(list, r.Key, "-", i), Title: strings.ReplaceAll(string(p.Kind), "_", " "), Where: r.Where(p.Site)}
		if event, found := r.eventAt(p.Rank, p.Event); found {
			row.Link = address(r.choosing(event))
			r.addNote(problemNote, event, row.ID, row.Title, row.Title)
			if i < mostAnchored {
				r.addAnchor(event)
			}
		}
		rows = append(rows, row)
	}
	return rows
}
