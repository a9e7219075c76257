package export

import (
	"context"
	"io"
	"sync/atomic"

	"github.com/tracecomp/tracecomp/export/internal/table"
	"github.com/tracecomp/tracecomp/internal/engine"
	"github.com/tracecomp/tracecomp/internal/engine/progress"
)

const (
	// chunkSize bytes stay in a core's cache between formatting and writing.
	chunkSize = 256 << 10
	// A printer stops once it has mostText bytes, and looks at that after edgesAtOnce. One node may have millions of edges.
	mostText, edgesAtOnce = 4 * chunkSize, 1 << 12
)

// chunk is the nodes from First up to but without End, or the edges into them.
type chunk struct {
	First, End int
	Edges      bool
	// Printed counts the edges into First that an earlier chunk has.
	Printed int
}

// printout is the text of a chunk, and what was too much for it.
type printout struct {
	Text []byte
	Rest chunk
}

// printer is a row for one table.
type printer struct {
	table.Row
	table *table.Table
	// edgesOf is the node whose edges the row has.
	edgesOf int
}

var printChunk = engine.NewTask("print", func(_ context.Context, s engine.Subject[document], p *printer, k chunk) (printout, error) {
	s.Args.prepare(func() any { return s.Args.Parts.Join(s.Graph) })
	return p.print(s.Args, k), nil
})

func (p *printer) print(d *document, k chunk) printout {
	if p.table != d.table { // it remembers the text of earlier rows
		*p = printer{table.Row{Syntax: d.format.syntax, Text: make([]byte, 0, chunkSize+chunkSize/4)}, d.table, -1}
	}
	for p.Text = p.Text[:0]; k.First < k.End && len(p.Text) < mostText; {
		id := k.First
		if d.table.Order != nil {
			id = int(d.table.Order[id])
		}
		if !k.Edges {
			d.format.node(&p.Row, d.table, id)
			k.First++
			continue
		}
		if p.edgesOf != id {
			d.table.EdgesInto(&p.Row, id)
			p.edgesOf = id
		}
		end := min(k.Printed+edgesAtOnce, len(p.Edges))
		d.format.addEdges(&p.Row, d.table, p.Edges[k.Printed:end])
		if k.Printed = end; end == len(p.Edges) {
			k.First, k.Printed = k.First+1, 0
		}
	}
	return printout{p.Text, k}
}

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
	var finisher printer
	return printChunk.InOrder(ctx, s, next, func(k chunk, out printout) error {
		rows := out.Rest.First - k.First
		rowsInChunk.Store(int64(max(1, min(2*rows, 1+rows*chunkSize/(len(out.Text)+1)))))
		progress.From(ctx).Add(int64(k.End - k.First))
		for ; len(out.Text) > 0 && ctx.Err() == nil; out = finisher.print(s.Args, out.Rest) {
			if _, err := w.Write(out.Text[skip:]); err != nil {
				return err
			}
			skip = 0
		}
		return ctx.Err()
	})
}
