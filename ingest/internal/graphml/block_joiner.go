package graphml

import (
	"bytes"

	"github.com/tracecomp/tracecomp/internal/inputerr"
)

// blockJoiner joins the blocks in file order, and passes on only what it has confirmed.
type blockJoiner struct {
	parser
	graph   *assembler
	carry   []byte // what is not parsed yet; it starts between two elements
	line    int    // of the start of carry
	retryAt int    // the length of carry at which parsing it again is worth the time
	ended   bool   // carry is what follows the graph
}

func newBlockJoiner(h *header, graph *assembler) *blockJoiner {
	s := &blockJoiner{graph: graph, line: h.line, ended: h.empty}
	s.header = h
	return s
}

func (s *blockJoiner) join(k *block) error {
	if k.failed != nil {
		return k.failed
	}
	s.carry = append(s.carry, k.text[:k.start]...)
	if err := s.parseCarry(false); err != nil {
		return err
	}
	guessed := k.text[k.start:]
	if len(s.carry) > 0 || s.ended {
		s.carry = append(s.carry, guessed...)
		return s.parseCarry(false)
	}
	return s.accept(&k.parser, guessed)
}

func (s *blockJoiner) parseCarry(last bool) error {
	if !s.ended && (last || len(s.carry) >= min(s.retryAt, maxElement)) {
		s.parse(s.carry)
		if err := s.accept(&s.parser, s.carry); err != nil {
			return err
		}
		s.retryAt = 0
		if len(s.carry) > blockSize {
			s.retryAt = 2 * len(s.carry)
		}
	}
	if len(s.carry) > maxElement {
		return inputerr.AtLine(s.line, errTooLong)
	}
	return nil
}

// accept takes what p made of text, which starts where the confirmed part of the file ends.
func (s *blockJoiner) accept(p *parser, text []byte) error {
	at, err := s.graph.add(&p.batch)
	if err == nil {
		at, err = p.errorAt, p.err
	}
	if err != nil {
		return inputerr.AtLine(s.line+newlines(text[:at]), err)
	}
	s.line, s.ended = s.line+p.lines, p.closed
	s.carry = append(s.carry[:0], text[p.consumed:]...)
	return nil
}

func (s *blockJoiner) finish() error {
	if err := s.parseCarry(true); err != nil {
		return err
	}
	if !s.ended {
		return inputerr.AtLine(s.line+newlines(s.carry), errCutOff)
	}
	return s.readTrailer(s.carry, s.line)
}

func newlines(text []byte) int { return bytes.Count(text, []byte{'\n'}) }
