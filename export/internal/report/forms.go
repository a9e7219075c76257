package report

import (
	"context"

	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/export/internal/layout"
	"github.com/tracecomp/tracecomp/export/internal/table"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/engine/pool"
)

const (
	// A graph with more than largestFirst nodes is first shown in a smaller form.
	largestFirst = 5000
	// A graph with more nodes or edges than these is left out.
	mostNodes = 500_000
	mostEdges = 4_000_000
)

// form is one form of the graph.
type form struct {
	Name  string `json:"name"`
	Nodes int    `json:"nodes"`
	Drawn bool   `json:"drawn"`
	// First marks the form that is shown unless the address names another.
	First bool `json:"first"`

	table *table.Table
	// nodeOf is nil for the outline, whose nodes hold calls without vertices too.
	nodeOf           func(vertex int) int
	picture, details []byte
	siteTexts        map[string]string
}

func formOf(t *table.Table, nodeOf func(vertex int) int) form {
	return form{Name: t.Form, Nodes: t.Len, table: t, nodeOf: nodeOf}
}

// formsOf returns the forms, the smallest first, and the index of the one that was asked for.
func (r *run) formsOf() (forms []form, asked int) {
	folded, condensed := form{Name: "folded", Nodes: r.Stats.FoldedNodes}, form{Name: "condensed", Nodes: r.Stats.CondensedNodes}
	if r.folded != nil {
		folded = formOf(table.Of(r.folded), func(v int) int { return r.folded.NodeOf(r.condensed.NodeOf(v)) })
		condensed = formOf(table.Of(r.condensed), r.condensed.NodeOf)
	}
	if r.marked != nil {
		condensed = formOf(table.OfMarked(r.marked, r.Key != ""), r.condensed.NodeOf)
	}
	forms = []form{formOf(table.Of(r.outlined), nil), folded, condensed}
	switch g := r.asked.(type) {
	case *compress.Outlined:
		return forms, 0
	case *compress.Folded:
		return forms, 1
	case *graph.Graph:
		forms = append(forms, formOf(table.Of(g), func(v int) int { return v }))
	}
	return forms, len(forms) - 1
}

// packForms leaves out those for which the room does not suffice.
func (r *run) packForms(ctx context.Context, room int) error {
	forms, first := r.formsOf()
	err := pool.Each(ctx, len(forms), func(i int) error {
		r.draw(&forms[i])
		return nil
	})
	for i := range forms {
		f := &forms[i]
		size := len(f.picture) + len(f.details)
		f.Drawn = size > 0 && size <= room
		if f.Drawn {
			r.Parts[f.Name+"-"+string(picturePart)], r.Parts[f.Name+"-"+string(detailsPart)] = f.picture, f.details
			room -= size
		}
	}
	for first > 0 && (!forms[first].Drawn || forms[first].Nodes > largestFirst) {
		first--
	}
	forms[first].First = true
	r.Data.Forms = forms
	return err
}

func (r *run) draw(f *form) {
	if f.Nodes == 0 || f.Nodes > mostNodes || f.table.HasMoreEdges(mostEdges) {
		return
	}
	f.siteTexts = map[string]string{}
	p := layout.Of(f.table)
	if r.marked != nil && f.Name == "folded" {
		r.markFolded(p)
	}
	f.picture, f.details = picturePart.pack(pictureOf(f.table, p)), detailsPart.pack(r.detailsOf(f))
}

func (r *run) markFolded(p *layout.Picture) {
	for id := range r.condensed.Len() {
		mark, _ := r.marked.Mark(id)
		n := &p.Nodes[r.folded.NodeOf(id)]
		n.Mark = max(n.Mark, mark)
	}
}
