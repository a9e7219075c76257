package graphml

import "github.com/tracecomp/tracecomp/internal/decimal"

// A writer spells all its nodes alike, and all its edges. So an element that
// the tokenizer has read becomes a template: the text between its values.
// Later elements that have the same text there need no tokenizing.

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
	isNode  bool
	opening string
	steps   []step
}

// step is a value, and the text that follows it.
type step struct {
	field field
	after string
}

// learn makes a template of the element from start to here, with the blanks after it.
func (p *parser) learn(start int) {
	p.skipSpace()
	slots := p.element.slots
	if p.at-start > maxTemplateLength || p.at == len(p.text) {
		return
	}
	text := string(p.text[start:p.at])
	t := &template{isNode: p.element.isNode, opening: text[:slots[0].start-start], steps: make([]step, len(slots))}
	for i, s := range slots {
		end := p.at
		if i+1 < len(slots) {
			end = slots[i+1].start
		}
		t.steps[i] = step{s.field, text[s.end-start : end-start]}
	}
	if len(p.templates) < maxTemplates {
		p.templates = append(p.templates, nil)
	}
	copy(p.templates[1:], p.templates)
	p.templates[0] = t
}

// followTemplates reads elements for as long as some template fits.
func (p *parser) followTemplates() {
	for i := 0; i < len(p.templates); {
		t, start := p.templates[i], p.at
		if t.isNode {
			p.followNodes(t)
		} else {
			p.followEdges(t)
		}
		if p.at == start {
			i++
		} else {
			p.templates[0], p.templates[i], i = t, p.templates[0], 1
		}
	}
}

func has(text []byte, at int, literal string) bool {
	return len(text)-at >= len(literal) && string(text[at:at+len(literal)]) == literal
}

func (p *parser) followEdges(t *template) {
	text := p.text
	for has(text, p.at, t.opening) {
		var e edge
		at := p.at + len(t.opening)
		for i := range t.steps {
			s := &t.steps[i]
			switch s.field {
			case edgeSource:
				e.source, at = p.plainID(at, s.after[0])
			case edgeTarget:
				e.target, at = p.plainID(at, s.after[0])
			default:
				at = plainEnd(text, at, s.after[0])
			}
			if !has(text, at, s.after) {
				return
			}
			at += len(s.after)
		}
		p.edges, p.at = append(p.edges, e), at
	}
}

func (p *parser) followNodes(t *template) {
	text := p.text
	for has(text, p.at, t.opening) {
		p.nodes = append(p.nodes, p.blank)
		n := &p.nodes[len(p.nodes)-1]
		at := p.at + len(t.opening)
		for i := range t.steps {
			s := &t.steps[i]
			if s.field == nodeID {
				n.id, at = p.plainID(at, s.after[0])
			} else {
				at = p.plainValue(n, s, at)
			}
			if !has(text, at, s.after) {
				p.nodes = p.nodes[:len(p.nodes)-1]
				return
			}
			at += len(s.after)
		}
		n.at, p.at = p.at, at
	}
}

// plainValue reads a node's value and returns where it ends. If it is wrong in
// any way, that is the end of the text, and the tokenizer says why.
func (p *parser) plainValue(n *node, s *step, at int) int {
	text := p.text
	if s.field != ignored && s.field < wallTime {
		if value, end := decimal.Digits(text, at); end > at && end-at <= decimal.MaxDigits && end < len(text) && text[end] == '<' {
			n.whole[s.field] = value
			return end
		}
	}
	end := plainEnd(text, at, s.after[0])
	if end == len(text) || text[end] != s.after[0] || p.set(n, s.field, text[at:end]) != nil {
		return len(text)
	}
	return end
}

func (p *parser) plainID(at int, quote byte) (id, int) {
	if value, end := numberedID(p.text, at); end > at && end < len(p.text) && p.text[end] == quote {
		return value, end
	}
	end := plainEnd(p.text, at, quote)
	return p.id(p.text[at:end]), end
}

// plainEnd returns where a value meets its closer, or anything that the tokenizer must deal with.
func plainEnd(text []byte, at int, closer byte) int {
	for ; at < len(text); at++ {
		if c := text[at]; c == closer || c == '<' || c == '&' || c < ' ' && c != '\n' && c != '\t' {
			break
		}
	}
	return at
}
