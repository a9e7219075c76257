package simgrid

import (
	"github.com/tracecomp/tracecomp/ingest/internal/remarks"
	"github.com/tracecomp/tracecomp/trace"
)

// mostEnvelopes of a rank are counted. Beyond that, its tags are not inferred.
const mostEnvelopes = 1 << 16

// untagged stands for the tag of an MPI_Sendrecv, which SimGrid does not write.
const untagged = -2

// balance is a rank's sends less its receives, for each envelope.
type balance struct {
	surplus map[envelope]int
	// isVague means that some receive has no source or tag, or that there are too many envelopes.
	isVague                  bool
	sends, receives          int
	hasPosts, hasSendReceive bool
}

func (b *balance) observe(rank int, c *call) {
	switch {
	case c.Class == trace.ClassSendrecv:
		b.hasSendReceive = true
		b.add(envelope{rank, c.peer, untagged}, 1)
		b.add(envelope{c.source, rank, untagged}, -1)
	case c.kind == trace.Send:
		b.add(envelope{rank, c.peer, c.tag}, 1)
	case c.kind == trace.Recv || c.kind == trace.Post:
		b.hasPosts = b.hasPosts || c.kind == trace.Post
		b.add(envelope{c.peer, rank, c.tag}, -1)
	}
}

func (b *balance) add(e envelope, n int) {
	if e.source == trace.NullPeer || e.dest == trace.NullPeer {
		return
	}
	b.sends, b.receives = b.sends+max(n, 0), b.receives+max(-n, 0)
	if e.source == trace.AnyPeer || e.tag == trace.AnyTag || len(b.surplus) == mostEnvelopes {
		b.isVague = true
		return
	}
	if b.surplus == nil {
		b.surplus = map[envelope]int{}
	}
	b.surplus[e] += n
}

// pair is a source and a destination.
type pair struct{ source, dest int }

// inferTags gives the tag of the MPI_Sendrecv halves between two ranks, where their other ends are plain
// sends or receives that all have one tag. It remarks on the messages that the counts leave without an end.
func (t *run) inferTags(log *remarks.Log) {
	var all balance
	total, isWhole := map[envelope]int{}, len(t.ranks) == t.size
	for _, r := range t.ranks {
		for e, n := range r.balance.surplus {
			total[e] += n
		}
		all.sends, all.receives = all.sends+r.balance.sends, all.receives+r.balance.receives
		all.hasPosts, all.hasSendReceive = all.hasPosts || r.balance.hasPosts, all.hasSendReceive || r.balance.hasSendReceive
		all.isVague, isWhole = all.isVague || r.balance.isVague, isWhole && r.finalized
		r.balance = balance{}
	}
	oddTags := map[pair][]int{}
	for e, n := range total {
		if n != 0 && e.tag != untagged {
			oddTags[pair{e.source, e.dest}] = append(oddTags[pair{e.source, e.dest}], e.tag)
		}
	}
	t.sendrecvTags = map[pair]int{}
	isUnsettled := all.sends != all.receives
	for p, tags := range oddTags {
		switch halves := total[envelope{p.source, p.dest, untagged}]; {
		case halves == 0:
		case len(tags) == 1 && total[envelope{p.source, p.dest, tags[0]}]*halves < 0:
			t.sendrecvTags[p] = tags[0]
		default:
			isUnsettled = true
		}
	}
	if isWhole && isUnsettled && all.hasSendReceive {
		log.Add(trace.NoteOmitted, 0, 0, "some messages lack an end; SimGrid writes no tags for MPI_Sendrecv, and no line if one of its peers is MPI_PROC_NULL")
	}
	if isWhole && all.receives > all.sends && all.hasPosts {
		log.Add(trace.NoteOmitted, 0, 0, "there are more receives than sends; SimGrid writes no line for MPI_Cancel")
	}
}
