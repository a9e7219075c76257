package export

import (
	"context"
	"io"
	"sync"
	"sync/atomic"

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

// edgesInto prints the edges that end at a node. An edge often differs from the one
// before only in its source, and then the rest of its text is copied.
func (f *format) edgesInto(p *table.Row, t *table.Table, id int) {
	t.EdgesInto(p, id)
	edges := p.Edges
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

// chunkSize bytes stay in a core's cache between formatting and writing.
const chunkSize = 256 << 10

// chunk is the nodes from First up to but without End, or the edges into them.
type chunk struct {
	First, End int
	Edges      bool
}

// printer is a row for one table.
type printer struct {
	table.Row
	table *table.Table
}

var printChunk = engine.NewTask("print", func(_ context.Context, s engine.Subject[document], p *printer, k chunk) ([]byte, error) {
	d := s.Args
	d.prepare(func() any { return d.Parts.Join(s.Graph) })
	if p.table != d.table { // it remembers the text of earlier rows
		*p = printer{table.Row{Syntax: d.format.syntax, Text: make([]byte, 0, chunkSize+chunkSize/4)}, d.table}
	}
	p.Text = p.Text[:0]
	printRow := d.format.node
	if k.Edges {
		printRow = d.format.edgesInto
	}
	for id := k.First; id < k.End; id++ {
		if d.table.Order != nil {
			printRow(&p.Row, d.table, int(d.table.Order[id]))
		} else {
			printRow(&p.Row, d.table, id)
		}
	}
	return p.Text, nil
})

// writeList writes the opening, and then the nodes or the edges.
func writeList(ctx context.Context, w io.Writer, s engine.Subject[document], opening string, edges bool) error {
	if _, err := io.WriteString(w, opening); err != nil {
		return err
	}
	// A clique or a long run makes a row huge, so the number of rows in a chunk adapts to their size.
	var rowsInChunk atomic.Int64
	rowsInChunk.Store(16)
	k, length, skip := chunk{Edges: edges}, s.Args.table.Len, s.Args.format.separator
	next := func() (chunk, bool) {
		k.First, k.End = k.End, min(k.End+int(rowsInChunk.Load()), length)
		return k, k.First < k.End
	}
	return printChunk.InOrder(ctx, s, next, func(k chunk, text []byte) error {
		rows := k.End - k.First
		rowsInChunk.Store(int64(min(2*rows, 1+rows*chunkSize/(len(text)+1))))
		progress.From(ctx).Add(int64(rows))
		if len(text) == 0 {
			return nil
		}
		_, err := w.Write(text[skip:])
		skip = 0
		return err
	})
}
