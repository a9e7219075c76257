package graphml

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/tracecomp/tracecomp/ingest/internal/source"
	"github.com/tracecomp/tracecomp/internal/inputerr"
	"github.com/tracecomp/tracecomp/internal/run/intern"
	"github.com/tracecomp/tracecomp/trace"
)

// header is what stands before the graph's content, and the names that the blocks share.
type header struct {
	length int64
	line   int
	root   string // the root element, as spelled
	prefix string // of the graph element, with its colon
	empty  bool   // the graph element closes itself
	keys   map[string]field
	blank  node // a node with the keys' defaults
	stated [fields]bool
	timed  bool // a selection needs the events to have times

	functions  intern.Table[trace.Function]
	eventTypes intern.Table[trace.Kind]
	stacks     intern.Table[struct{}]
}

var declaredEncoding = regexp.MustCompile(`^\s*<\?xml[^>]*encoding\s*=\s*["']([^"']+)`)

// decode applies the encoding that the file declares. UTF-16 has been undone by its byte order mark.
func decode(text *source.Text) (r io.Reader, recoded bool, err error) {
	found := declaredEncoding.FindSubmatch(text.Head)
	if found == nil || bytes.HasPrefix(bytes.ToLower(found[1]), []byte("utf")) {
		return text.Fastest(), false, nil
	}
	encoding, err := htmlindex.Get(string(found[1]))
	if err != nil {
		return nil, false, inputerr.AtLine(1, fmt.Errorf("the encoding %.40q is unknown; save the file as UTF-8", found[1]))
	}
	return encoding.NewDecoder().Reader(text), true, nil
}

// bounded lets an xml.Decoder read byte by byte, so that it stops exactly at the graph's content.
type bounded struct {
	*bufio.Reader
	left int
	last [2]byte
}

func (b *bounded) ReadByte() (byte, error) {
	b.left--
	if b.left < 0 {
		return 0, errTooLong
	}
	c, err := b.Reader.ReadByte()
	b.last = [2]byte{b.last[1], c}
	return c, err
}

// outerReader reads the XML around the graph's content.
type outerReader struct {
	*xml.Decoder
	open      []xml.Name
	firstLine int
}

func newOuterReader(r io.Reader, firstLine int) *outerReader {
	d := xml.NewDecoder(r)
	d.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	return &outerReader{Decoder: d, firstLine: firstLine}
}

// next returns the next token, with prefixes as they are spelled.
func (r *outerReader) next() (xml.Token, error) {
	token, err := r.RawToken()
	switch t := token.(type) {
	case xml.StartElement:
		r.open = append(r.open, t.Name)
		if len(r.open) > maxDepth {
			err = errTooDeep
		}
	case xml.EndElement:
		if len(r.open) == 0 || r.open[len(r.open)-1] != t.Name {
			return nil, r.fail(fmt.Errorf("</%.40s> closes no open element", t.Name.Local))
		}
		r.open = r.open[:len(r.open)-1]
	}
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
		err = errors.New(syntax.Msg)
	}
	if err != nil && (errors.Is(err, io.EOF) || strings.Contains(err.Error(), "unexpected EOF")) {
		err = errCutOff
	}
	if err != nil {
		return nil, r.fail(err)
	}
	return token, nil
}

func (r *outerReader) line() int {
	line, _ := r.InputPos()
	return r.firstLine + line - 1
}

func (r *outerReader) fail(err error) error { return inputerr.AtLine(r.line(), err) }

func attribute(e xml.StartElement, name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name && a.Name.Space != "xmlns" {
			return a.Value
		}
	}
	return ""
}

func spelled(name xml.Name) string { return strings.TrimPrefix(name.Space+":"+name.Local, ":") }

func readHeader(text *bufio.Reader) (*header, error) {
	h := &header{keys: map[string]field{}, blank: blankNode}
	h.functions.Derive, h.eventTypes.Derive = trace.Lookup, kindOfEventType
	h.eventTypes.Get("")
	h.stacks.Get("")
	from := &bounded{Reader: text, left: maxElement}
	r := newOuterReader(from, 1)
	var key field
	var content []byte
	for {
		token, err := r.next()
		if err != nil {
			return nil, err
		}
		switch t := token.(type) {
		case xml.CharData:
			content = append(content, t...)
		case xml.EndElement:
			if len(r.open) == 0 {
				err = errors.New("the file has no <graph>")
			} else if t.Name.Local == "default" && len(r.open) == 2 {
				err = h.set(&h.blank, key, content)
			}
		case xml.StartElement:
			content = content[:0]
			switch {
			case len(r.open) == 1 && t.Name.Local != "graphml":
				err = fmt.Errorf("this XML file is not GraphML: its root is <%.40s>", t.Name.Local)
			case len(r.open) == 1:
				h.root = spelled(t.Name)
			case len(r.open) > 2:
			case t.Name.Local == "key":
				key = h.declare(t)
			case t.Name.Local == "graph" && attribute(t, "edgedefault") == "undirected":
				err = errUndirected
			case t.Name.Local == "graph":
				h.length, h.line, h.empty = r.InputOffset(), r.line(), from.last[0] == '/'
				h.prefix = strings.TrimSuffix(spelled(t.Name), "graph")
				return h, nil
			}
		}
		if err != nil {
			return nil, r.fail(err)
		}
	}
}

var errUndirected = errors.New("the graph is undirected, so its edges do not say who sent to whom; write it as a directed graph")

func fieldOfKey(e xml.StartElement) field {
	if scope := attribute(e, "for"); scope != "" && scope != "node" && scope != "all" {
		return ignored
	}
	if name := attribute(e, "attr.name"); name != "" {
		return fieldNamed(name)
	}
	return fieldNamed(attribute(e, "id"))
}

func (h *header) declare(e xml.StartElement) field {
	f := fieldOfKey(e)
	h.keys[attribute(e, "id")], h.stated[f] = f, true
	return f
}

// readTrailer checks what follows the graph.
func (h *header) readTrailer(text []byte, line int) error {
	r := newOuterReader(io.MultiReader(strings.NewReader("<"+h.root+">"), bytes.NewReader(text)), line)
	for started := false; ; started = true {
		token, err := r.next()
		if err != nil {
			if started && len(r.open) == 0 && errors.Is(err, errCutOff) {
				return nil
			}
			return err
		}
		switch e, ok := token.(xml.StartElement); {
		case !ok || !started || len(r.open) > 2:
		case len(r.open) == 1 || e.Name.Local == "graph":
			return r.fail(errors.New("the file holds more than one graph; keep one"))
		case e.Name.Local == "key" && fieldOfKey(e) != fieldNamed(attribute(e, "id")):
			return r.fail(errLateKey)
		}
	}
}

var errLateKey = errors.New("a <key> must stand before the <graph>")
