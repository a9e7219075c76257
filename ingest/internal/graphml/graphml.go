// Package graphml reads event graphs in GraphML, from any writer.
//
// encoding/xml reads what stands before and after the graph's content. The
// content is cut into blocks that are parsed in parallel, each from its first
// node or edge on the guess that this is not inside a comment or the like. The
// text between the blocks is then parsed in order. That either confirms the guess,
// or shows that the block must be parsed again.
package graphml

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/tracecomp/tracecomp/ingest/internal/source"
	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/engine/progress"
	"github.com/tracecomp/tracecomp/trace"
)

const (
	formatName = "GraphML"
	// blockSize bytes stay in a core's cache between reading and parsing.
	blockSize = 256 << 10
	// maxElement is the length of the longest node, edge, comment, header or trailer.
	maxElement = 16 << 20
	maxDepth   = 256
)

var (
	errTooLong = fmt.Errorf("an element or comment is longer than the limit of %d bytes, or is never closed", maxElement)
	errTooDeep = fmt.Errorf("elements are nested deeper than the limit of %d", maxDepth)
	errCutOff  = errors.New("the file ends before </graphml>: it is cut off")
)

// Format is GraphML.
var Format = source.Format{
	Name: formatName,
	Recognise: func(in *source.Input) bool {
		if in.IsFolder() || !bytes.HasPrefix(bytes.TrimSpace(in.Text.Head), []byte("<")) {
			return false
		}
		return rootElement.Match(in.Text.Head) || bytes.Contains(in.Text.Head, []byte("<!--")) || bytes.Contains(in.Text.Head, []byte("<?xml"))
	},
	ReadGraph: func(ctx context.Context, in *source.Input, selection trace.Selection) (*trace.Builder, error) {
		b, err := read(ctx, in.Text, selection, blockSize)
		if err != nil && ctx.Err() == nil {
			return nil, source.Describe(in.Path, err)
		}
		return b, err
	},
}

var rootElement = regexp.MustCompile(`<(\w+:)?graphml\b`)

// block is a piece of the file, and what was parsed of it.
type block struct {
	parser
	text   []byte
	offset int64 // where to read it, if a worker is to
	start  int   // of its first node or edge
	failed error
}

func read(ctx context.Context, text *source.Text, selection trace.Selection, size int) (*trace.Builder, error) {
	decoded, recoded, err := decode(text)
	if err != nil {
		return nil, err
	}
	rest := bufio.NewReader(decoded)
	h, err := readHeader(rest)
	if err != nil {
		return nil, err
	}
	h.timed = selection.From != 0 || selection.Until != 0
	meter := progress.From(ctx)
	meter.Expect(text.Size, progress.Bytes)
	s := newBlockJoiner(h, newAssembler(h, selection))
	// The list of ids then takes at most a quarter of the file's size.
	s.graph.index.mostListed = uint64(max(text.Size/16, 1<<10))
	direct, next, counted := text.Plain != nil && !recoded, h.length, int64(0)
	fetch := func(k *block) (bool, error) {
		if k.text == nil {
			k.text, k.header = make([]byte, size), h
		}
		if direct {
			k.offset, next = next, next+int64(size)
			meter.Add(int64(size))
			return k.offset < text.Size, nil
		}
		n, err := fill(rest, k.text[:size])
		meter.Add(text.Consumed() - counted)
		k.text, counted = k.text[:n], text.Consumed()
		return n > 0, err
	}
	work := func(k *block) {
		if direct {
			n, err := fill(io.NewSectionReader(text.Plain, k.offset, int64(size)), k.text[:size])
			k.text, k.failed = k.text[:n], err
		}
		k.start = firstElement(k.text, h.prefix)
		k.parse(k.text[k.start:])
	}
	if err := pool.Ordered(ctx, fetch, work, s.join); err != nil {
		return nil, err
	}
	if err := s.finish(); err != nil {
		return nil, err
	}
	return s.graph.finish(ctx)
}

// fill reads as much as there is. A cut in compressed data shows as a cut in the XML.
func fill(r io.Reader, buffer []byte) (int, error) {
	n, err := io.ReadFull(r, buffer)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = nil
	}
	return n, err
}

// firstElement returns where the first node or edge seems to start, or the length of text.
func firstElement(text []byte, prefix string) int {
	for at := 0; ; at++ {
		skip := bytes.IndexByte(text[at:], '<')
		if skip < 0 {
			return len(text)
		}
		at += skip
		name := bytes.TrimPrefix(text[at+1:], []byte(prefix))
		if bytes.HasPrefix(name, []byte("node")) || bytes.HasPrefix(name, []byte("edge")) {
			return at
		}
	}
}
