package export

import (
	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/export/internal/table"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/text/decimal"
)

// syntax is how a format spells attributes.
type syntax struct {
	before, after [table.AttributeCount]string
	// escape appends text as it may stand in a string.
	escape func(dst []byte, text string) []byte
	// split, if set, rewrites the escaped string at text[start:], which is longer than table.LongString.
	split func(text []byte, start int) []byte
}

// newSyntax returns the syntax that puts each value between the two strings that around returns.
func newSyntax(around func(table.Attribute) (before, after string), escape func(dst []byte, text string) []byte) *syntax {
	s := &syntax{escape: escape}
	for a := range table.AttributeCount {
		s.before[a], s.after[a] = around(a)
	}
	return s
}

// printer turns a table's rows into the text of one format. Each goroutine has its own.
type printer struct {
	*syntax
	table *table.Table
	text  []byte
	row   table.Row

	calls     callCache
	lastEdges [graph.CollectiveEdge + 1]struct { // by kind
		messages int
		bytes    int64
		text     []byte
	}
}

func (p *printer) literal(text string) { p.text = append(p.text, text...) }

func (p *printer) number(n int) { p.text = decimal.AppendInt(p.text, int64(n)) }

func (p *printer) graph(t *table.Table) {
	t.GraphRow(&p.row)
	p.attributes(p.row.Attributes)
}

func (p *printer) node(t *table.Table, id int) {
	t.NodeRow(&p.row, id)
	own := p.row.Attributes
	if p.row.HasCall {
		p.call()
	}
	p.attributes(own)
}

func (p *printer) call() {
	cached := p.calls.slot(&p.row.Call)
	if cached.holds(&p.row.Call) {
		p.text = append(p.text, cached.text...)
		return
	}
	start := len(p.text)
	p.attributes(p.row.AddCall())
	cached.store(&p.row.Call, p.text[start:])
}

// edge prints an edge's attributes. Most edges have those of the last edge of their kind.
func (p *printer) edge(t *table.Table, e *compress.Edge) {
	last := &p.lastEdges[e.Kind]
	if len(last.text) > 0 && last.messages == e.Messages && last.bytes == e.Bytes {
		p.text = append(p.text, last.text...)
		return
	}
	start := len(p.text)
	t.EdgeRow(&p.row, e)
	p.attributes(p.row.Attributes)
	last.messages, last.bytes, last.text = e.Messages, e.Bytes, append(last.text[:0], p.text[start:]...)
}

// label prints a label that is not among the row's attributes.
func (p *printer) label(text string) {
	p.literal(p.before[table.Label])
	start := len(p.text)
	p.text = p.splitIfLong(p.escape(p.text, text), start)
	p.literal(p.after[table.Label])
}

// attributes prints some of the row's attributes.
func (p *printer) attributes(attributes []table.Attribute) {
	text := p.text
	for _, a := range attributes {
		text = append(text, p.before[a]...)
		start := len(text)
		switch v := p.row.Value(a); v.Kind {
		case table.IntValue:
			text = decimal.AppendInt(text, v.Int)
		case table.TextValue:
			text = p.splitIfLong(p.escape(text, v.Text), start)
		default:
			text = p.splitIfLong(v.Append(text), start)
		}
		text = append(text, p.after[a]...)
	}
	p.text = text
}

// splitIfLong splits the string at text[start:], if the format needs that.
func (s *syntax) splitIfLong(text []byte, start int) []byte {
	if len(text)-start > table.LongString && s.split != nil {
		return s.split(text, start)
	}
	return text
}
