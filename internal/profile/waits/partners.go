package waits

import (
	"github.com/tracecomp/tracecomp/trace"
)

// partners has, for the messages' ends of one kind among some vertices in a row, the entries that they may wait for.
// Looking one up misses the processor's cache several times. In short loops over many, the misses overlap.
type partners struct {
	first, end int
	// A moment's Rank is negative if there is none.
	moments [batch]moment
}

const batch = 64

// partnerOf returns the send of a receive, or the post that a send met. That is valid until the next use of p.
func (f *finder) partnerOf(c *call, p *partners, kind trace.Kind, v int) *moment {
	if v < p.first || v >= p.end {
		_, end := f.graph.OnRank(c.events.Number())
		// Requests may complete in any order, and then a batch would be wasted.
		if isNext := v >= p.end && v < p.end+batch; !isNext {
			end = v + 1
		}
		p.first, p.end = v, min(v+batch, end)
		f.findPartners(p, kind)
	}
	return &p.moments[v-p.first]
}

func (f *finder) findPartners(p *partners, kind trace.Kind) {
	var vertices [batch]int
	var places [batch]uint8
	n := 0
	for v, x := range f.graph.Vertices(p.first, p.end) {
		p.moments[v-p.first].Rank = -1
		if partner, matched := x.Partner(); matched && x.Kind == kind {
			vertices[n], places[n] = partner, uint8(v-p.first)
			n++
		}
	}
	found := places[:n]
	for i, place := range found {
		p.moments[place].Event = int(f.graph.At(vertices[i]).Event)
	}
	for i, place := range found {
		p.moments[place].Rank = f.graph.RankIndexOf(vertices[i])
	}
	if kind == trace.Send {
		found = found[:0]
		for i, place := range places[:n] {
			if post, known := f.graph.PostOf(vertices[i]); known {
				p.moments[place].Call, found = post, append(found, place)
			} else {
				p.moments[place].Rank = -1
			}
		}
	}
	for _, place := range found {
		m := &p.moments[place]
		m.start = startOf(f.ranks[m.Rank], m.Event)
	}
	for _, place := range found {
		m := &p.moments[place]
		m.entry = f.entryOf(m.Rank, f.ranks[m.Rank], m.Event, m.start)
	}
}
