package report

import (
	"fmt"
	"html/template"

	"github.com/tracecomp/tracecomp/analyze"
)

// finding is a row of the profile's findings.
type finding struct {
	analyze.Finding
	ID   string
	Link template.URL
}

func (r *run) listFindings() {
	if r.Profile == nil {
		return
	}
	for i, f := range r.Profile.Findings {
		row := finding{Finding: f, ID: fmt.Sprint("finding", r.Key, "-", i), Link: r.ShowSite(f.Function, f.Site)}
		entry, text := f.Example.End, "the work before it is the worst case of finding %d"
		if !f.Example.IsWork {
			entry, text = f.Example.Start, "the worst case of finding %d"
		}
		if event, found := r.timeline.Entered(f.Example.Rank, f.Function, entry); found {
			row.Link = r.address(r.choosing(event), r.showing("site", r.Place(f.Function, f.Site)))
			r.addNote(findingNote, event, row.ID, fmt.Sprintf(text, i+1), "")
			r.addAnchor(event)
		}
		r.Findings = append(r.Findings, row)
	}
}
