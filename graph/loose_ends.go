package graph

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/tracecomp/tracecomp/trace"
)

// looseEnd is the envelope of a send or receive that met nothing.
type looseEnd struct {
	kind                    trace.Kind
	source, dest, comm, tag int32
}

// nearMisses are the ways in which two loose ends can differ and still have been meant for each other.
var nearMisses = []struct {
	name string
	blur func(looseEnd) looseEnd
}{
	{"the tags differ", func(e looseEnd) looseEnd { e.tag = blurred; return e }},
	{"the communicators differ", func(e looseEnd) looseEnd { e.comm = blurred; return e }},
	{"the destination is another", func(e looseEnd) looseEnd { e.dest = blurred; return e }},
	{"the source is another", func(e looseEnd) looseEnd { e.source = blurred; return e }},
}

const blurred = -9

func (g *Graph) looseEnd(v int) looseEnd {
	r, i := g.Locate(v)
	e := looseEnd{g.kind[v], int32(r.Number()), g.peer[v], int32(r.Comm(i)), int32(r.Tag(i))}
	if e.kind == trace.Recv {
		e.source, e.dest = e.dest, e.source
	}
	return e
}

// listLooseEnds lists the sends and receives without a partner, each with its likely cause.
func (g *Graph) listLooseEnds(list *problemList, ended map[int]bool, omitted bool) {
	var loose []int32
	var kinds [trace.Other + 1]bool
	for v, link := range g.link {
		if (link == unmatched || link == abandoned || link == uncertain) && g.isMessageEnd(v) {
			loose = append(loose, int32(v))
			kinds[g.kind[v]] = true
		}
	}
	near := map[looseEnd]int32{}
	if kinds[trace.Send] && kinds[trace.Recv] && g.given == nil && !omitted {
		for i := len(loose) - 1; i >= 0; i-- {
			for _, miss := range nearMisses {
				if g.link[loose[i]] == unmatched {
					near[miss.blur(g.looseEnd(int(loose[i])))] = loose[i]
				}
			}
		}
	}
	for _, v := range loose {
		r, i := g.Locate(int(v))
		if g.link[v] == uncertain && g.kind[v] == trace.Send {
			continue // its receive tells the story
		}
		c, reason := g.explain(int(v), near, ended, omitted)
		list.add(c, r, i, int(g.peer[v]), 1, func() string { return g.act(int(v)) + reason() })
	}
}

func (g *Graph) explain(v int, near map[looseEnd]int32, ended map[int]bool, omitted bool) (cause, func() string) {
	c, peer, sends := cause{kind: UnmatchedReceive}, int(g.peer[v]), g.kind[v] == trace.Send
	if sends {
		c.kind = UnmatchedSend
	}
	because := func(name, format string) (cause, func() string) {
		c.name = name
		return c, func() string { return strings.ReplaceAll(format, "PEER", strconv.Itoa(peer)) }
	}
	switch {
	case g.link[v] == uncertain && peer < 0:
		return *unknownSource, func() string { return "; the source was not recorded, and several senders fit" }
	case g.link[v] == uncertain:
		return *afterWildcard, func() string { return "; an earlier wildcard with no recorded source may have taken that message" }
	case g.given != nil:
		return because("the graph file has no edge", ", and the graph file has no edge for it")
	case peer >= g.trace.WorldSize():
		return because("the peer is outside the world", "; the run has no rank PEER")
	case peer >= 0 && g.laneOfRank(peer) < 0 && g.share() == nil:
		return because("the peer is missing", "; rank PEER left no events")
	case omitted:
		return because("the tracer left out the other end", "; the other end is not in the trace, and the tracer leaves some out")
	case g.link[v] == abandoned:
		return because("its receive never completed", "; rank PEER posted a receive for it and never completed that")
	}
	opposite := g.looseEnd(v)
	opposite.kind = trace.Send + trace.Recv - opposite.kind
	for i, miss := range nearMisses {
		if other, ok := near[miss.blur(opposite)]; ok && (i == 0 || !ended[peer]) {
			c.name = miss.name
			return c, func() string { return "; " + g.contrast(int(other), i == 0) }
		}
	}
	switch {
	case ended[peer]:
		return because("the peer's trace ends early", "; the trace of rank PEER ends before the other end")
	case sends:
		return because("never received", "; rank PEER never received it")
	case peer < 0:
		return because("never sent", "; no rank sent such a message")
	}
	return because("never sent", "; rank PEER sent no such message, or fewer")
}

// act says what a send or receive did.
func (g *Graph) act(v int) string {
	e, rank := g.Event(v), g.laneOf(v).rank.Number()
	switch {
	case g.given != nil:
		return fmt.Sprintf("rank %d called %s", rank, e.Function)
	case e.Kind == trace.Send:
		return fmt.Sprintf("rank %d sent to %s", rank, envelope(g.Peer(v), e))
	}
	return fmt.Sprintf("rank %d received from %s", rank, envelope(g.Peer(v), e))
}

// contrast says what the loose end did that may have been meant as the partner.
func (g *Graph) contrast(v int, onlyTag bool) string {
	r, i := g.Locate(v)
	switch {
	case !onlyTag:
		return g.act(v)
	case g.kind[v] == trace.Send:
		return fmt.Sprintf("rank %d sent tag %d", r.Number(), r.Tag(i))
	}
	return fmt.Sprintf("rank %d received tag %d", r.Number(), r.Tag(i))
}
