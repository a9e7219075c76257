package proxy

import (
	"github.com/tracecomp/tracecomp/internal/outline/loops"
)

// series is the values that one argument of one statement takes.
type series struct {
	// Unless it varies, it is always value, on every rank.
	isSeen, varies bool
	value          int32
	// number names it in the C, from 1 on. It has none if it stands in the code.
	number int

	// These are of the rank at hand.
	values []int32
	work   []float64
}

// row is a series on one rank: its values as the C reads them, or else nanoseconds of work.
type row struct {
	series *series
	tokens []int32
	work   []float64
}

// tabulator goes through the code as a rank does, and gives each series its values.
type tabulator struct {
	*rank
	passes map[instance]int32
	next   int // call
	used   []*series
}

func (r *rank) tabulate(main *body, passes map[instance]int32) (rows []row) {
	t := &tabulator{rank: r, passes: passes}
	t.follow(main)
	for _, s := range t.used {
		if s.values == nil {
			rows = append(rows, row{series: s, work: encodeWork(s.work, spanOf(r.events))})
			s.varies = s.varies || sum(s.work) > 0
		} else {
			tokens := encode(s.values)
			rows = append(rows, row{series: s, tokens: tokens})
			s.varies = s.varies || len(tokens) > 1 || s.isSeen && s.value != tokens[0]
			s.isSeen, s.value = true, tokens[0]
		}
		s.values, s.work = nil, nil
	}
	return rows
}

func (t *tabulator) add(s *series, values ...int32) {
	if s.values == nil && s.work == nil {
		t.used = append(t.used, s)
	}
	s.values = append(s.values, values...)
}

func (t *tabulator) follow(b *body) {
	for i, number := range b.items {
		var s *statement
		if b.statements != nil {
			s = b.statements[i]
		} else {
			s = t.cases[t.caseOf[number]]
			t.add(&t.order, t.caseOf[number])
		}
		if s.body == nil {
			t.addCall(s)
			continue
		}
		passes := t.passes[instance{number, int32(t.next)}]
		t.add(&s.series[0], passes)
		for range passes {
			t.follow(s.body)
		}
	}
}

func (t *tabulator) addCall(s *statement) {
	values := t.values
	if t.next > 0 {
		values = values[t.calls[t.next-1].end:]
	}
	for i, p := range s.wrapper.parameters {
		length := int32(1)
		if p.isList {
			length += values[0]
		}
		t.add(&s.series[i], values[:length]...)
		values = values[length:]
	}
	work := &s.series[len(s.series)-1]
	t.add(work)
	work.work = append(work.work, float64(t.calls[t.next].work))
	t.next++
}

// encode returns values with their repetitions as loops. A series starts again at its end, so the outermost needs no count.
func encode(values []int32) []int32 {
	nodes := loops.Find(values)
	if len(nodes) == 1 && nodes[0].Body != nil {
		nodes = nodes[0].Body
	}
	return appendTokens(nil, nodes, values)
}

// appendTokens follows the body of a loop with isRoot less its length, and with its passes.
func appendTokens(tokens []int32, nodes []loops.Node, values []int32) []int32 {
	for _, n := range nodes {
		first := len(tokens)
		if n.Body == nil {
			tokens = append(tokens, values[n.At])
			continue
		}
		tokens = appendTokens(tokens, n.Body, values)
		if length := len(tokens) - first; length*(n.Count-1) > 2 {
			tokens = append(tokens, int32(isRoot-length), int32(n.Count))
			continue
		}
		for range n.Count - 1 {
			tokens = appendTokens(tokens, n.Body, values)
		}
	}
	return tokens
}
