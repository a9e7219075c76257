package graphml

import "github.com/tracecomp/tracecomp/internal/decimal"

// convert sets one field of some nodes from every width-th value, and returns for how many that went well.
func (p *parser) convert(nodes []node, f field, values []extent, width int) int {
	switch {
	case f == ignored || f == runLength:
	case f == nodeID:
		for i := range nodes {
			nodes[i].id = p.idAt(values[i*width])
		}
	case f < wallTime:
		for i := range nodes {
			v := values[i*width]
			if n, ok := decimal.Short(p.text, int(v.start), int(v.end)); ok {
				nodes[i].whole[f] = n
			} else if p.set(&nodes[i], f, p.text[v.start:v.end]) != nil {
				return i
			}
		}
	case f == wallTime:
		for i := range nodes {
			v := values[i*width]
			if seconds, ok := decimal.PlainFloat(p.text, int(v.start), int(v.end)); ok {
				nodes[i].wallTime = seconds
			} else if p.set(&nodes[i], f, p.text[v.start:v.end]) != nil {
				return i
			}
		}
	default:
		return p.convertNames(nodes, f, values, width)
	}
	return len(nodes)
}

// convertNames looks up only a name that differs from the one before.
func (p *parser) convertNames(nodes []node, f field, values []extent, width int) int {
	var last []byte
	for i := range nodes {
		n, name := &nodes[i], p.text[values[i*width].start:values[i*width].end]
		switch {
		case len(name) == 0 || string(name) != string(last):
			if last = name; p.set(n, f, name) != nil {
				return i
			}
		case f == function:
			n.function = nodes[i-1].function
		case f == eventType:
			n.eventType = nodes[i-1].eventType
		default:
			n.stack = nodes[i-1].stack
		}
	}
	return len(nodes)
}

func (p *parser) idAt(v extent) id {
	start, letter := int(v.start), p.text[v.start]
	if isLetter(letter) {
		start++
	} else {
		letter = 0
	}
	if number, ok := decimal.Short(p.text, start, int(v.end)); ok && p.text[start] != '0' {
		return id(number*idStep + int64(letter))
	}
	return p.id(p.text[v.start:v.end])
}
