// Package export writes graphs as GraphML, DOT and JSON, and reports as HTML.
//
// Each of the three formats is a stream that is formatted in parallel, and its bytes do not
// depend on the number of jobs. Package export/render draws pictures.
package export

import (
	"context"
	"io"
	"sync/atomic"
	"unicode/utf8"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/export/internal/table"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/decimal"
	"github.com/tracecomp/tracecomp/internal/pool"
	"github.com/tracecomp/tracecomp/internal/progress"
)

// Graph is any graph that can be exported: execution, condensed, folded, or condensed with differences marked.
type Graph interface {
	*graph.Graph | *compress.Graph | *compress.Folded | *analyze.Marked
}

// format is a text format: a head, the nodes, a middle, the edges and a tail.
type format struct {
	syntax *table.Syntax
	head   func(c *table.Cells, t *table.Table)
	node   func(c *table.Cells, t *table.Table, id int)
	// An edge is edgeStart, the name of its source, and what edgeRest appends.
	edgeStart    string
	edgeRest     func(c *table.Cells, t *table.Table, e *compress.Edge)
	middle, tail string
	// separator is how many bytes at the start of each node and edge the first goes without.
	separator int
}

func (f *format) write(ctx context.Context, w io.Writer, t *table.Table) error {
	progress.From(ctx).Expect(2 * int64(t.Len))
	head := &table.Cells{Syntax: f.syntax}
	f.head(head, t)
	if err := f.section(ctx, w, t, string(head.Text), f.node); err != nil {
		return err
	}
	if err := f.section(ctx, w, t, f.middle, f.edgesInto); err != nil {
		return err
	}
	endSection(w)
	_, err := io.WriteString(w, f.tail)
	return err
}

func endSection(w io.Writer) {
	if parts, ok := w.(interface{ EndSection() }); ok {
		parts.EndSection()
	}
}

func (f *format) edgesInto(c *table.Cells, t *table.Table, id int) {
	t.EdgesInto(c, id)
	var rest []byte // of the last edge, which the next often shares
	for i := range c.Edges {
		e := &c.Edges[i]
		c.Text = decimal.AppendInt(append(c.Text, f.edgeStart...), int64(t.Name(e.From)))
		if i > 0 && e.Kind == c.Edges[i-1].Kind && e.Messages == c.Edges[i-1].Messages && e.Bytes == c.Edges[i-1].Bytes {
			c.Text = append(c.Text, rest...)
			continue
		}
		start := len(c.Text)
		f.edgeRest(c, t, e)
		rest = c.Text[start:]
	}
}

// chunkSize bytes stay in a core's cache between formatting and writing.
const chunkSize = 256 << 10

type chunk struct {
	table.Cells
	first, end int
}

// section writes the opening, and then what row appends for each node.
func (f *format) section(ctx context.Context, w io.Writer, t *table.Table, opening string, row func(*table.Cells, *table.Table, int)) error {
	if _, err := io.WriteString(w, opening); err != nil {
		return err
	}
	endSection(w)
	var rowsInChunk atomic.Int64 // follows the size of the rows, which a clique or a long run makes huge
	rowsInChunk.Store(16)
	next, skip := 0, f.separator
	fetch := func(k *chunk) (bool, error) {
		k.first, k.end = next, min(next+int(rowsInChunk.Load()), t.Len)
		next = k.end
		return k.first < k.end, nil
	}
	work := func(k *chunk) {
		k.Syntax, k.Text = f.syntax, k.Text[:0]
		for id := k.first; id < k.end; id++ {
			if t.Order != nil {
				row(&k.Cells, t, int(t.Order[id]))
			} else {
				row(&k.Cells, t, id)
			}
		}
		rows := k.end - k.first
		rowsInChunk.Store(int64(min(2*rows, 1+rows*chunkSize/(len(k.Text)+1))))
	}
	return pool.Ordered(ctx, fetch, work, func(k *chunk) error {
		if progress.From(ctx).Add(int64(k.end - k.first)); len(k.Text) == 0 {
			return nil
		}
		_, err := w.Write(k.Text[skip:])
		skip = 0
		return err
	})
}

// escaper returns a function that appends plain text as it is, and leaves any other to escape.
func escaper(escape func(dst []byte, text string) []byte) func([]byte, string) []byte {
	return func(dst []byte, text string) []byte {
		var found byte
		for i := range len(text) {
			found |= byteClass[text[i]]
		}
		if found&special != 0 || found&notASCII != 0 && !utf8.ValidString(text) {
			return escape(dst, text)
		}
		return append(dst, text...)
	}
}

const (
	special = 1 << iota
	notASCII
)

var byteClass = func() (class [256]byte) {
	for c := range class {
		switch {
		case c < ' ', c == '"', c == '&', c == '<', c == '>', c == '\\', c == 0xef: // 0xef starts the characters that XML forbids
			class[c] = special
		case c >= utf8.RuneSelf:
			class[c] = notASCII
		}
	}
	return class
}()
