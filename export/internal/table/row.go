package table

import (
	"math"

	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/graph"
)

// Kind says which field of a Value is set.
type Kind uint8

// The kinds of value.
const (
	IntValue Kind = iota
	FloatValue
	BoolValue
	TextValue
	// ListValue is a sequence of ranks or vertex numbers. It may hold trace.AnyPeer and trace.NullPeer.
	ListValue
)

// Value is the value of one attribute, not yet formatted.
type Value struct {
	Kind  Kind
	Bool  bool
	Int   int64
	Float float64
	Text  string
	List  []int
}

// Row holds the attributes of one node, edge or graph. A goroutine fills one
// Row over and over, so the values are valid only until it is filled again.
type Row struct {
	// Attributes are those that have a value, in the order in which they are written.
	Attributes []Attribute
	// HasCall is set for a condensed node. Its first attributes are those of Call, which are left out of
	// Attributes until AddCall, so that a format that has written the same call before can skip them.
	HasCall bool
	Call    Call
	// Edges is the result of EdgesInto.
	Edges []compress.Edge

	values [AttributeCount]Value

	// Buffers that are kept between rows, so that a row costs no allocation.
	vertices, peers []int
	label           []byte
	vertexEdges     []graph.Edge
}

// Value returns the value of one of r.Attributes.
func (r *Row) Value(a Attribute) *Value { return &r.values[a] }

func (r *Row) reset() { r.Attributes, r.HasCall = r.Attributes[:0], false }

func (r *Row) add(a Attribute, kind Kind) *Value {
	r.Attributes = append(r.Attributes, a)
	v := &r.values[a]
	v.Kind = kind
	return v
}

func (r *Row) addInt(a Attribute, n int64)        { r.add(a, IntValue).Int = n }
func (r *Row) addBool(a Attribute, b bool)        { r.add(a, BoolValue).Bool = b }
func (r *Row) addText(a Attribute, text string)   { r.add(a, TextValue).Text = text }
func (r *Row) addList(a Attribute, numbers []int) { r.add(a, ListValue).List = numbers }

// addFloat leaves out NaN, which stands for an unknown value.
func (r *Row) addFloat(a Attribute, value float64) {
	if !math.IsNaN(value) {
		r.add(a, FloatValue).Float = value
	}
}
