package graphml

import "slices"

// A writer spells all its nodes alike, and all its edges. So an element that
// the tokenizer has read becomes a template: the text between its values.
// Later elements that have the same text there need no tokenizing: a scan finds
// their values, and then each field is converted for all of them in turn.

const (
	maxTemplates      = 6
	maxTemplateLength = 8 << 10
	// scanElements and their values stay in the first-level cache.
	scanElements = 64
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
	fields []field // of the value after each piece but the last
}

// learnTemplate makes a template of the element from start to here, with the blanks after it.
func (p *parser) learnTemplate(start int) {
	p.skipSpace()
	if p.at-start > maxTemplateLength || p.at == len(p.text) {
		return
	}
	t := &template{isNode: p.element.isNode}
	for _, s := range p.element.slots {
		t.add(p.text[start:s.start], p.text[s.end])
		t.fields, start = append(t.fields, s.field), s.end
	}
	t.add(p.text[start:p.at], noValue)
	p.templates = slices.Insert(p.templates[:min(len(p.templates), maxTemplates-1)], 0, t)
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
	start, width := p.at, len(t.pieces)
	p.found = slices.Grow(p.found[:0], scanElements*width)[:scanElements*width]
	for count := scanElements; count == scanElements; {
		count = t.scan(p.text, p.at, p.found)
		if count == 0 {
			break
		}
		if t.isNode {
			count = p.addNodes(t, count)
		} else {
			p.addEdges(t, count)
		}
		if count > 0 {
			p.at = int(p.found[count*width-1].end)
		}
	}
	return p.at > start
}

func (p *parser) addEdges(t *template, count int) {
	first, width := len(p.edges), len(t.pieces)
	p.edges = slices.Grow(p.edges, count)[:first+count]
	sources := p.ids(0, p.found[slices.Index(t.fields, edgeSource):], width, count)
	for i, target := range p.ids(1, p.found[slices.Index(t.fields, edgeTarget):], width, count) {
		p.edges[first+i] = edge{sources[i], target}
	}
}

func (p *parser) addNodes(t *template, count int) int {
	first, width, at := len(p.nodes), len(t.pieces), p.at
	p.nodes = slices.Grow(p.nodes, count)
	nodes := p.nodes[first : first+count]
	for i := range nodes {
		nodes[i] = p.blank
		nodes[i].at, at = at, int(p.found[(i+1)*width-1].end)
	}
	for k, f := range t.fields {
		nodes = nodes[:p.convert(nodes, f, p.found[k:], width)]
	}
	p.nodes = p.nodes[:first+len(nodes)]
	return len(nodes)
}
