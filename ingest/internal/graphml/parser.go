package graphml

import (
	"bytes"
	"errors"
	"fmt"
)

// parser reads whole elements of a graph's content.
type parser struct {
	tokenizer
	batch
	consumed int  // the length of the whole elements
	lines    int  // their newlines
	closed   bool // they end with </graph>
	err      error
	errorAt  int

	templates []*template
	found     []found
	recent    [1 << recentBits]recentName
	element   element
	value     []byte
	open      []span
}

// element is the node or edge being read.
type element struct {
	isNode bool
	node   node
	ends   [fields - nodeID]id
	given  [fields - nodeID]bool
	slots  []slot
	plain  bool // each value is one stretch of text, so that it can serve as a template
	fault  error
}

// parse reads text, which starts between two elements, as far as its elements are whole.
func (p *parser) parse(text []byte) {
	p.reset()
	defer p.finish()
	p.text, p.at, p.lines, p.closed, p.err = text, 0, 0, false, nil
	for !p.closed {
		p.followTemplates()
		start := p.at
		p.skipSpace()
		p.consumed = p.at
		err := p.item()
		if err == nil {
			p.consumed = p.at
		}
		p.lines += newlines(text[start:p.consumed])
		if err != nil {
			if !errors.Is(err, errIncomplete) {
				p.err, p.errorAt = err, p.at
			}
			return
		}
	}
}

func (p *parser) item() error {
	start := p.at
	if err := p.next(); err != nil {
		return err
	}
	switch p.kind {
	case characters:
		p.at = start
		return fmt.Errorf("broken XML: the text %.20q stands between the graph's elements", p.bytes(p.content))
	case endTag:
		p.closed = view(p.bytes(p.content)) == p.prefix+"graph"
		if !p.closed {
			return fmt.Errorf("broken XML: </%.40s> closes no open element", p.bytes(p.content))
		}
		return nil
	case startTag:
		return p.child(start)
	default:
		return nil
	}
}

func (p *parser) child(start int) error {
	e := &p.element
	*e = element{node: p.blank, slots: e.slots[:0], plain: true}
	name := p.localName(p.content)
	e.isNode = name == "node"
	switch name {
	case "hyperedge":
		return errors.New("the graph has a hyperedge, which an event graph cannot have")
	case "graph":
		return errNested
	case "key":
		return errLateKey
	}
	if err := p.readElement(name == "edge"); err != nil {
		return err
	}
	end := p.at
	p.at = start // errors about the whole element point at its start
	if e.isNode && e.fault == nil {
		e.fault = p.check(&e.node)
	}
	switch {
	case e.isNode && !e.given[0]:
		return errors.New("a node has no id")
	case e.isNode && e.fault != nil:
		return fmt.Errorf("node %.40q: %w", p.spell(e.ends[0]), e.fault)
	case e.isNode:
		e.node[nodeID], e.node[nodeStart] = int64(e.ends[0]), int64(start)
		p.addNode(&e.node)
	case name != "edge":
		e.plain = false
	case !e.given[edgeSource-nodeID] || !e.given[edgeTarget-nodeID]:
		return errors.New("an edge lacks its source or its target")
	default:
		p.addEdge(e.ends[edgeSource-nodeID], e.ends[edgeTarget-nodeID])
	}
	p.at = end
	if e.plain {
		p.learnTemplate(start)
	}
	return nil
}

func (p *parser) spell(local id) string {
	if local < 0 {
		return string(p.name(local))
	}
	return new(index).spell(local)
}

var errNested = errors.New("the graph has a graph nested in it; ungroup its nodes")

// readElement reads from the start tag that was just read to the matching end tag.
func (p *parser) readElement(isEdge bool) error {
	e := &p.element
	if err := p.readAttributes(isEdge); err != nil || p.selfClosing {
		return err
	}
	p.open = append(p.open[:0], p.content)
	for len(p.open) > 0 {
		if err := p.next(); err != nil {
			return err
		}
		switch p.kind {
		case startTag:
			if err := p.descend(); err != nil {
				return err
			}
		case endTag:
			if err := p.ascend(); err != nil {
				return err
			}
		case characters:
			if len(bytes.TrimSpace(p.bytes(p.content))) > 0 {
				e.slots = append(e.slots, slot{ignored, p.content})
			}
		default:
			e.plain = false
		}
	}
	return nil
}

func (p *parser) ascend() error {
	if opened := p.bytes(p.open[len(p.open)-1]); !bytes.Equal(opened, p.bytes(p.content)) {
		return fmt.Errorf("broken XML: <%.40s> is closed by </%.40s>", opened, p.bytes(p.content))
	}
	p.open = p.open[:len(p.open)-1]
	return nil
}

func (p *parser) descend() error {
	name, f := p.localName(p.content), ignored
	if len(p.open) == 1 && (name == "graph" || name == "node" || name == "edge") {
		if name == "graph" {
			return errNested
		}
		return fmt.Errorf("broken XML: <%s> starts before <%.40s> is closed", name, p.bytes(p.open[0]))
	}
	isData := name == "data" && len(p.open) == 1 && p.element.isNode
	for _, a := range p.attributes {
		if !isData || view(p.bytes(a.name)) != "key" {
			p.element.slots = append(p.element.slots, slot{ignored, a.value})
			continue
		}
		key, err := p.decode(a.value)
		if err != nil {
			return err
		}
		var declared bool
		f, declared = p.keys[view(key)]
		if !declared {
			f = fieldNamed(view(key))
		}
	}
	if p.selfClosing {
		return nil
	}
	p.open = append(p.open, p.content)
	if len(p.open)+2 > maxDepth {
		return errTooDeep
	}
	if f == ignored {
		return nil
	}
	return p.readValue(f)
}

// readValue reads the content and the end tag of a data element.
func (p *parser) readValue(f field) (err error) {
	e, whole := &p.element, span{p.at, p.at}
	p.value = p.value[:0]
	for err == nil {
		if err = p.next(); err != nil {
			break
		}
		switch p.kind {
		case endTag:
			e.slots = append(e.slots, slot{f, whole})
			if err := p.set(&e.node, f, p.value); err != nil && e.fault == nil {
				e.fault = err
			}
			return p.ascend()
		case startTag:
			return fmt.Errorf("the value of %s holds the element <%.40s>; write < as &lt;", fieldNames[f], p.bytes(p.content))
		case characters:
			whole.end = p.content.end
			p.value, err = appendText(p.value, p.bytes(p.content), false)
		case cdata:
			e.plain = false
			p.value, err = appendText(p.value, p.bytes(p.content), true)
		default:
			e.plain = false
		}
	}
	return err
}

func (p *parser) readAttributes(isEdge bool) error {
	e := &p.element
	for _, a := range p.attributes {
		value, err := p.decode(a.value)
		if err != nil {
			return err
		}
		f := ignored
		switch name := view(p.bytes(a.name)); {
		case e.isNode && name == "id":
			f = nodeID
		case isEdge && name == "source":
			f = edgeSource
		case isEdge && name == "target":
			f = edgeTarget
		case isEdge && name == "directed" && (view(value) == "false" || view(value) == "0"):
			return errUndirected
		case isEdge && name == "directed":
			continue // it stays part of the template
		}
		if f != ignored {
			e.ends[f-nodeID], e.given[f-nodeID] = p.id(value), true
		}
		e.slots = append(e.slots, slot{f, a.value})
	}
	return nil
}

func (p *parser) decode(s span) (value []byte, err error) {
	p.value, err = appendText(p.value[:0], p.bytes(s), false)
	return p.value, err
}
