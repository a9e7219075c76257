package graph

import "iter"

// Message is a send and the receive that it met.
type Message struct {
	// Send and Recv are the IDs of the two vertices.
	Send, Recv int
	// Source and Dest are world ranks.
	Source, Dest int
	Tag          int
	Comm         string
	Bytes        int64
}

// Messages yields the matched messages in the order of their receives' IDs.
func (g *Graph) Messages() iter.Seq[Message] {
	return func(yield func(Message) bool) {
		var edges []Edge
		for id := range g.Len() {
			if !g.data().MayReceive(id) {
				continue
			}
			edges = g.AppendEdgesInto(edges[:0], id)
			for _, e := range edges {
				if e.Kind == MessageEdge && !yield(g.message(e)) {
					return
				}
			}
		}
	}
}

func (g *Graph) message(e Edge) Message {
	r, i := g.Locate(e.From)
	dest, _ := g.Locate(e.To)
	return Message{
		Send: e.From, Recv: e.To, Source: r.Number(), Dest: dest.Number(),
		Tag: r.Tag(i), Comm: g.Trace().Comms()[r.Comm(i)].Name, Bytes: e.Bytes,
	}
}
