package table

import (
	"math"
	"strconv"

	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/internal/decimal"
	"github.com/tracecomp/tracecomp/trace"
)

// Syntax is how a format spells attributes.
type Syntax struct {
	open, close [attributeCount]string
	// Escape appends text as it may stand in a string.
	Escape func(dst []byte, text string) []byte
	// Split, if set, rewrites an escaped string that is longer than LongString.
	Split func(escaped []byte) []byte
}

// LongString is below the 16,384 bytes that some versions of Graphviz accept.
const LongString = 16000

// NewSyntax returns the syntax that has each value between what around returns.
func NewSyntax(around func(Attribute) (before, after string), escape func(dst []byte, text string) []byte) *Syntax {
	s := &Syntax{Escape: escape}
	for a := range attributeCount {
		s.open[a], s.close[a] = around(a)
	}
	return s
}

// Cells formats attributes into Text. It holds one goroutine's working memory.
type Cells struct {
	*Syntax
	Text  []byte
	Edges []compress.Edge

	vertices, numbers []int
	calls             recentCalls
	label             []byte
	into              []graphEdge
}

// Literal appends text as it is.
func (c *Cells) Literal(text string) { c.Text = append(c.Text, text...) }

// Number appends a number that is no attribute.
func (c *Cells) Number(n int) { c.Text = decimal.AppendInt(c.Text, int64(n)) }

// Int appends an attribute.
func (c *Cells) Int(a Attribute, n int64) {
	c.Text = append(decimal.AppendInt(append(c.Text, c.open[a]...), n), c.close[a]...)
}

// Word appends an attribute whose value needs no escaping.
func (c *Cells) Word(a Attribute, word string) {
	c.Text = append(append(append(c.Text, c.open[a]...), word...), c.close[a]...)
}

// String appends an attribute.
func (c *Cells) String(a Attribute, text string) {
	c.Literal(c.open[a])
	start := len(c.Text)
	c.Text = c.Escape(c.Text, text)
	c.finish(a, start)
}

// seconds appends an attribute, unless it is unknown.
func (c *Cells) seconds(a Attribute, value float64) {
	if !math.IsNaN(value) {
		c.Text = append(decimal.AppendFloat(append(c.Text, c.open[a]...), value), c.close[a]...)
	}
}

// sequence appends ranks or vertex numbers, joined by underscores.
func (c *Cells) sequence(a Attribute, numbers []int) {
	c.Literal(c.open[a])
	text, start := c.Text, len(c.Text)
	for i, n := range numbers {
		if i > 0 {
			text = append(text, '_')
		}
		text = appendPeer(text, n)
	}
	c.Text = text
	c.finish(a, start)
}

func (c *Cells) finish(a Attribute, start int) {
	if len(c.Text)-start > LongString && c.Split != nil {
		c.Text = append(c.Text[:start], c.Split(c.Text[start:])...)
	}
	c.Literal(c.close[a])
}

func appendPeer(text []byte, peer int) []byte {
	switch peer {
	case trace.AnyPeer:
		return append(text, "any"...)
	case trace.NullPeer:
		return append(text, "null"...)
	}
	return decimal.AppendInt(text, int64(peer))
}

// Edge appends the attributes of an edge.
func (c *Cells) Edge(t *Table, e *compress.Edge) {
	c.Word(EdgeKind, e.Kind.String())
	if t.CountsMessages {
		c.Int(EdgeMessages, int64(e.Messages))
	}
	if t.HasBytes {
		c.Int(EdgeBytes, e.Bytes)
	}
}

// Graph appends the attributes of the whole graph.
func (c *Cells) Graph(t *Table) {
	c.Word(GraphForm, t.Form)
	c.Int(WorldSize, int64(t.WorldSize))
	c.Word(Complete, strconv.FormatBool(t.Complete))
}
