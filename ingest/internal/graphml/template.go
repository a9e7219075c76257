package graphml

import "slices"

// A writer spells all its nodes alike, and all its edges. So an element that
// the tokenizer has read becomes a template: the text between its values.
// Later elements that have the same text there need no tokenizing: a scan finds
// their values, and then each field is converted for all of them in turn.

const (
	maxTemplates      = 6
	maxTemplateLength = 8 << 10
)

// slot is a value within an element.
type slot struct {
	field field
	span
}

// template is an element with its values left out.
type template struct {
	isNode bool
	pattern
	values []value
	lines  int // in the pieces
}

// value is a field that follows one of a template's pieces. An id's letter is part of the piece.
type value struct {
	field  field
	piece  int
	letter byte
}

// learnTemplate makes a template of the element from start to here, with the blanks after it.
func (p *parser) learnTemplate(start int) {
	p.skipSpace()
	if p.at-start > maxTemplateLength || p.at == len(p.text) {
		return
	}
	t := &template{isNode: p.element.isNode}
	for _, s := range p.element.slots {
		if slices.ContainsFunc(t.values, func(v value) bool { return v.field == s.field }) {
			return
		}
		how, letter := readingOf(s.field), byte(0)
		if own, isNumbered := numberedID(p.bytes(s.span)); s.field >= nodeID && isNumbered {
			if how, letter = asWhole, own.letter(); letter != 0 {
				s.start++
			}
		}
		t.add(p.text[start:s.start], p.text[s.end], how)
		if start = s.end; s.field != ignored {
			t.values = append(t.values, value{s.field, len(t.pieces) - 1, letter})
		}
	}
	t.add(p.text[start:p.at], 0, asEnd)
	for _, fixed := range t.pieces {
		t.lines += newlines(fixed.text[:])
	}
	p.templates = slices.Insert(p.templates[:min(len(p.templates), maxTemplates-1)], 0, t)
}

func readingOf(f field) reading {
	switch {
	case f == wallTime:
		return asSeconds
	case f > ignored && f < wallTime:
		return asWhole
	}
	return asExtent
}

// followTemplates reads elements for as long as some template fits.
func (p *parser) followTemplates() {
	for i := 0; i < len(p.templates); {
		if t := p.templates[i]; p.follow(t) {
			p.templates[0], p.templates[i], i = t, p.templates[0], 1
		} else {
			i++
		}
	}
}

// follow reports whether it read any element. It stops before one with a value
// that is wrong in any way, for the tokenizer to say why.
func (p *parser) follow(t *template) bool {
	start := p.at
	p.found = slices.Grow(p.found[:0], len(t.pieces))[:len(t.pieces)]
	for count := scanElements; count == scanElements; {
		if count = t.scan(p.text, p.at, p.found); count == 0 {
			break
		}
		if t.isNode {
			count = p.addNodes(t, count)
		} else {
			p.addEdges(t, count)
		}
		if count > 0 {
			var lines int
			lines, p.at = halves(p.found[len(t.pieces)-1][count-1])
			p.lines += lines + count*t.lines
		}
	}
	return p.at > start
}

func (p *parser) addEdges(t *template, count int) {
	for _, v := range t.values {
		p.convertIDs(p.extend(v.field, p.edges, count), &p.found[v.piece], v.letter)
	}
	p.edges += count
}

// addNodes returns how many of the nodes that a scan has found are good.
func (p *parser) addNodes(t *template, count int) int {
	for _, v := range t.values {
		switch f, values := v.field, &p.found[v.piece]; f {
		case runLength:
		case nodeID:
			p.convertIDs(p.extend(f, p.nodes, count), values, v.letter)
		case wallTime:
			count = p.convertTimes(p.extend(wallTime, p.nodes, count), p.extend(wallBits, p.nodes, count), values)
		case function, eventType, callstack:
			count = p.convertNames(p.extend(f, p.nodes, count), values, f)
		default:
			count = p.convertWholes(p.extend(f, p.nodes, count), values, f)
		}
	}
	if starts := p.extend(nodeStart, p.nodes, count); count > 0 {
		starts[0] = int64(p.at)
		copy(starts[1:], p.found[len(t.pieces)-1][:])
	}
	p.nodes += count
	if count < scanElements {
		p.dropUnfinished()
	}
	return count
}
