package report

import (
	"fmt"
	"html/template"
	"math"
	"strings"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/graph"
)

// differences is a Difference with its rows linked to both runs.
type differences struct {
	*analyze.Difference
	OriginRows, RankRows []difference
	SiteRows             []differingSite
}

type difference struct {
	analyze.RankDifference
	ID, Cause    string
	SiteA, SiteB string
	Link         template.URL
}

type differingSite struct {
	analyze.SiteShare
	Where string
	Link  template.URL
}

func listDifferences(d *analyze.Difference, a, b *run) *differences {
	const mostAnchored = 3
	c := &differences{Difference: d}
	isOrigin := map[int]bool{}
	for i, o := range listed(d.Origins) {
		row := linkDifference(fmt.Sprint("origin-", i), o.RankDifference, a, b)
		row.Cause = o.Cause.Describe()
		row.note("Origin", a, b, i < mostAnchored)
		c.OriginRows, isOrigin[o.Rank] = append(c.OriginRows, row), true
	}
	for i, first := range listed(d.Ranks) {
		row := linkDifference(fmt.Sprint("first-", i), first, a, b)
		if !isOrigin[first.Rank] {
			row.note("First difference", a, b, false)
		}
		c.RankRows = append(c.RankRows, row)
	}
	for _, s := range listed(d.Sites) {
		link := address(a.showing("site", a.Place(s.Function, s.Site)), b.showing("site", b.Place(s.Function, s.Site)))
		c.SiteRows = append(c.SiteRows, differingSite{s, a.Where(s.Site), link})
	}
	return c
}

func linkDifference(id string, d analyze.RankDifference, a, b *run) difference {
	row := difference{RankDifference: d, ID: id}
	var inA, inB string
	inA, row.SiteA = a.linkStep(d.Rank, d.A)
	inB, row.SiteB = b.linkStep(d.Rank, d.B)
	row.Link = address(inA, inB)
	return row
}

// linkStep returns the part of an address that chooses what the run did at a difference, and its site.
func (r *run) linkStep(rank int, step *analyze.Step) (part, site string) {
	event, found := r.eventOfStep(rank, step)
	switch {
	case !found:
		return "call" + r.Key + "=", ""
	case step == nil:
		return r.choosing(event), ""
	}
	return r.choosing(event), r.Where(step.Site)
}

// eventOfStep takes a rank's last event if it has no more vertices. That is where it got stuck or was cut off.
func (r *run) eventOfStep(rank int, step *analyze.Step) (graph.Call, bool) {
	if step != nil {
		return r.eventOf(step.Vertex), true
	}
	return r.eventAt(rank, math.MaxInt)
}

// note says in both runs what each did.
func (d *difference) note(name string, a, b *run, anchored bool) {
	pair := fmt.Sprintf("A: %s · B: %s", d.A, d.B)
	for r, step := range map[*run]*analyze.Step{a: d.A, b: d.B} {
		event, found := r.eventOfStep(d.Rank, step)
		if found {
			r.addNote(differenceNote, event, d.ID, fmt.Sprintf("%s, at vertex %d. %s", name, d.Event, pair), strings.ReplaceAll(pair, "MPI_", ""))
		}
		if found && anchored {
			r.anchors = append(r.anchors, event)
		}
	}
}
