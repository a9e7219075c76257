package graphml

import (
	"bytes"
	"encoding/binary"

	"github.com/tracecomp/tracecomp/internal/text/decimal"
)

// A tag precedes every value, so the functions here can always load the 8 bytes that end where a value ends.

// convert sets one field of some nodes from every width-th value. It stops at a
// bad value, and returns the number of nodes before it.
func (p *parser) convert(nodes []node, f field, values []extent, width int) int {
	text := p.text
	switch {
	case f == ignored || f == runLength:
	case f == nodeID:
		for i, converted := range p.ids(0, values, width, len(nodes)) {
			nodes[i].id = converted
		}
	case f < wallTime:
		for i := range nodes {
			v := values[i*width]
			n, ok := decimal.Value(decimal.Word(text, int(v.end), int(v.end-v.start)))
			if ok && v.end-v.start-1 < decimal.WordSize {
				nodes[i].whole[f] = n
			} else if p.set(&nodes[i], f, text[v.start:v.end]) != nil {
				return i
			}
		}
	case f == wallTime:
		for i := range nodes {
			v := values[i*width]
			if seconds, ok := decimal.PlainFloat(text, int(v.start), int(v.end)); ok {
				nodes[i].wallTime = seconds
			} else if p.set(&nodes[i], f, text[v.start:v.end]) != nil {
				return i
			}
		}
	default:
		return p.convertNames(nodes, f, values, width)
	}
	return len(nodes)
}

// ids converts every width-th value into one of the parser's two lists.
func (p *parser) ids(list int, values []extent, width, count int) []id {
	text, ids := p.text, p.converted[list][:count]
	for i := range ids {
		v := values[i*width]
		letter := text[v.start]
		if isLetter(letter) {
			v.start++
		} else {
			letter = 0
		}
		number, ok := decimal.Value(decimal.Word(text, int(v.end), int(v.end-v.start)))
		ids[i] = id(number*idStep + int64(letter))
		if !ok || v.end-v.start-1 >= decimal.WordSize || text[v.start] == '0' {
			ids[i] = p.id(text[values[i*width].start:v.end])
		}
	}
	return ids
}

// recentName caches the lookup of a name of up to 16 bytes, which its first and last 8 bytes identify.
type recentName struct {
	head, tail uint64
	length     uint32
	field      field
	names
}

const recentBits = 6

func (p *parser) convertNames(nodes []node, f field, values []extent, width int) int {
	text := p.text
	for i := range nodes {
		n, v := &nodes[i], values[i*width]
		length := v.end - v.start
		if length-1 >= 2*decimal.WordSize || int(v.start)+decimal.WordSize > len(text) {
			if p.set(n, f, text[v.start:v.end]) != nil {
				return i
			}
			continue
		}
		head, tail := binary.LittleEndian.Uint64(text[v.start:]), binary.LittleEndian.Uint64(text[v.end-decimal.WordSize:])
		recent := &p.recent[(head*31+tail)*0x9e3779b97f4a7c15>>(64-recentBits)]
		switch {
		case recent.head != head || recent.tail != tail || recent.length != length || recent.field != f:
			if p.set(n, f, text[v.start:v.end]) != nil {
				return i
			}
			if len(bytes.TrimSpace(text[v.start:v.end])) > 0 { // a blank leaves the node as it was
				*recent = recentName{head, tail, length, f, n.names}
			}
		case f == function:
			n.function = recent.function
		case f == eventType:
			n.eventType = recent.eventType
		default:
			n.stack = recent.stack
		}
	}
	return len(nodes)
}
