package export

import (
	"context"
	"io"
	"sync/atomic"

	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/export/internal/table"
	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/engine/progress"
)

// format is a text format: a head, the nodes, a middle, the edges and a tail.
type format struct {
	syntax *syntax
	head   func(p *printer, t *table.Table)
	node   func(p *printer, t *table.Table, id int)
	// An edge is edgeStart, the name of its source, and what edgeRest appends.
	edgeStart    string
	edgeRest     func(p *printer, t *table.Table, e *compress.Edge)
	middle, tail string
	// Every node and edge starts with a separator of this many bytes, which is dropped from the first of each list.
	separator int
}

func (f *format) write(ctx context.Context, w io.Writer, t *table.Table) error {
	progress.From(ctx).Expect(2*int64(t.Len), progress.Steps)
	head := &printer{syntax: f.syntax}
	f.head(head, t)
	if err := f.writeList(ctx, w, t, string(head.text), f.node); err != nil {
		return err
	}
	if err := f.writeList(ctx, w, t, f.middle, f.edgesInto); err != nil {
		return err
	}
	_, err := io.WriteString(w, f.tail)
	return err
}

// edgesInto prints the edges that end at a node. An edge often differs from the one
// before only in its source, and then the rest of its text is copied.
func (f *format) edgesInto(p *printer, t *table.Table, id int) {
	t.EdgesInto(&p.row, id)
	edges := p.row.Edges
	var rest []byte
	for i := range edges {
		e := &edges[i]
		p.literal(f.edgeStart)
		p.number(t.Name(e.From))
		if i > 0 && e.Kind == edges[i-1].Kind && e.Messages == edges[i-1].Messages && e.Bytes == edges[i-1].Bytes {
			p.text = append(p.text, rest...)
			continue
		}
		start := len(p.text)
		f.edgeRest(p, t, e)
		rest = p.text[start:]
	}
}

// chunkSize bytes stay in a core's cache between formatting and writing.
const chunkSize = 256 << 10

// chunk is the text of the nodes from first to end-1, or of the edges into them.
type chunk struct {
	printer
	first, end int
}

// writeList writes the opening, and then what printRow appends for each node.
func (f *format) writeList(ctx context.Context, w io.Writer, t *table.Table, opening string, printRow func(*printer, *table.Table, int)) error {
	if _, err := io.WriteString(w, opening); err != nil {
		return err
	}
	// A clique or a long run makes a row huge, so the number of rows in a chunk adapts to their size.
	var rowsInChunk atomic.Int64
	rowsInChunk.Store(16)
	next, skip := 0, f.separator
	fetch := func(k *chunk) (bool, error) {
		k.first, k.end = next, min(next+int(rowsInChunk.Load()), t.Len)
		next = k.end
		return k.first < k.end, nil
	}
	work := func(k *chunk) {
		k.syntax, k.text = f.syntax, k.text[:0]
		for id := k.first; id < k.end; id++ {
			if t.Order != nil {
				printRow(&k.printer, t, int(t.Order[id]))
			} else {
				printRow(&k.printer, t, id)
			}
		}
		rows := k.end - k.first
		rowsInChunk.Store(int64(min(2*rows, 1+rows*chunkSize/(len(k.text)+1))))
	}
	deliver := func(k *chunk) error {
		progress.From(ctx).Add(int64(k.end - k.first))
		if len(k.text) == 0 {
			return nil
		}
		_, err := w.Write(k.text[skip:])
		skip = 0
		return err
	}
	return pool.Ordered(ctx, fetch, work, deliver)
}
