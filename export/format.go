package export

import (
	"context"
	"io"
	"sync"

	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/export/internal/table"
	"github.com/tracecomp/tracecomp/internal/engine"
	"github.com/tracecomp/tracecomp/internal/engine/progress"
)

// format is a text format: a head, the nodes, a middle, the edges and a tail.
type format struct {
	syntax *table.Syntax
	head   func(p *table.Row, t *table.Table)
	node   func(p *table.Row, t *table.Table, id int)
	// An edge is edgeStart, the name of its source, and what edgeRest appends.
	edgeStart    table.Literal
	edgeRest     func(p *table.Row, t *table.Table, e *compress.Edge)
	middle, tail string
	// Every node and edge starts with a separator of this many bytes, which is dropped from the first of each list.
	separator int
}

// formats has each by its name, by which other processes are told what to write.
var formats = map[string]func(*table.Table) *format{
	"graphml": func(*table.Table) *format { return &graphML },
	"json":    func(*table.Table) *format { return &nodeLink },
	"dot":     newDOT,
}

// document is a graph in a format. Another process gets the graph's parts, and makes the rest from those.
type document struct {
	Format string
	Parts  engine.Parts

	prepared sync.Once
	table    *table.Table
	format   *format
}

func (d *document) prepare(graph func() any) {
	d.prepared.Do(func() {
		d.table = table.Of(graph())
		d.format = formats[d.Format](d.table)
	})
}

func write(ctx context.Context, w io.Writer, format string, g any) error {
	d := &document{Format: format}
	d.prepare(func() any { return g })
	s := engine.Subject[document]{Args: d}
	if s.Graph, d.Parts = engine.Split(ctx, g); s.Graph != nil {
		s.Run = s.Graph.Trace()
	}
	progress.From(ctx).Expect(2*int64(d.table.Len), progress.Steps)
	head := &table.Row{Syntax: d.format.syntax}
	d.format.head(head, d.table)
	if err := writeList(ctx, w, s, string(head.Text), false); err != nil {
		return err
	}
	if err := writeList(ctx, w, s, d.format.middle, true); err != nil {
		return err
	}
	_, err := io.WriteString(w, d.format.tail)
	return err
}

// addEdges prints some edges that end at one node. An edge often differs from the one
// before only in its source, and then the rest of its text is copied.
func (f *format) addEdges(p *table.Row, t *table.Table, edges []compress.Edge) {
	var rest []byte
	for i := range edges {
		e := &edges[i]
		p.AddNumber(&f.edgeStart, t.Name(e.From))
		if i > 0 && e.Kind == edges[i-1].Kind && e.Messages == edges[i-1].Messages && e.Bytes == edges[i-1].Bytes {
			p.Text = append(p.Text, rest...)
			continue
		}
		start := len(p.Text)
		f.edgeRest(p, t, e)
		rest = p.Text[start:]
	}
}
