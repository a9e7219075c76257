package table

import (
	"slices"

	"github.com/tracecomp/tracecomp/trace"
)

// call is the part of a condensed node that stays the same from one pass of a loop to the next.
type call struct {
	// key is the index of the rank, the number of the function and the kind.
	key uint64
	// ends has each vertex's peer, above a bit that is set if that is matched.
	ends     []int32
	rank     int
	function *trace.Function
	// label and text are empty until they are needed.
	label, text []byte
}

func (c *call) kind() trace.Kind { return trace.Kind(c.key) }

const callCacheBits = 9

// callCache remembers recent calls, because a program's loops make the same calls over and over.
// Each call has one slot, which its hash picks.
type callCache [1 << callCacheBits]call

// find returns the cache's copy of a call, unless that is too long to be worth one. A new one has no function yet.
func (c *callCache) find(wanted *call) *call {
	const mostPeers = 256
	if len(wanted.ends) > mostPeers {
		wanted.function, wanted.label = nil, wanted.label[:0]
		return wanted
	}
	hash := wanted.key
	for _, end := range wanted.ends {
		hash = hash*1021 + uint64(end)
	}
	slot := &c[hash*0x9e3779b97f4a7c15>>(64-callCacheBits)]
	if slot.key != wanted.key || !slices.Equal(slot.ends, wanted.ends) {
		*slot = call{key: wanted.key, ends: append(slot.ends[:0], wanted.ends...), label: slot.label[:0], text: slot.text[:0]}
	}
	return slot
}

// peersOf returns a call's peers, or only those that belong in isend_seq or recv_seq. They are valid until the next call.
func (r *Row) peersOf(c *call, onlyPartners bool) []int {
	r.peers = r.peers[:0]
	for _, end := range c.ends {
		peer := int(end >> 1)
		if isPartner := end&1 != 0 && peer >= 0 && peer != c.rank; isPartner || !onlyPartners && peer != trace.NoPeer {
			r.peers = append(r.peers, peer)
		}
	}
	return r.peers
}

func (r *Row) labelOf(c *call) []byte {
	if len(c.label) == 0 {
		c.label = appendLabel(c.label, c.function.Name, c.kind(), len(c.ends), r.peersOf(c, false), appendPeer)
	}
	return c.label
}

func (r *Row) addCall(c *call) {
	if len(c.text) > 0 {
		r.Text = append(r.Text, c.text...)
		return
	}
	start := len(r.Text)
	var sentTo, receivedFrom []int
	if c.kind() == trace.Recv {
		receivedFrom = r.peersOf(c, true)
	} else if c.kind() == trace.Send && c.function.NonBlocking {
		sentTo = r.peersOf(c, true)
	}
	r.addInt(ProcessID, int64(c.rank))
	r.addName(Function, c.function.Name)
	r.addInt(RunLength, int64(len(c.ends)))
	r.addList(IsendSeq, sentTo)
	r.addList(RecvSeq, receivedFrom)
	r.addList(PeerSeq, r.peersOf(c, false))
	r.addText(Label, string(r.labelOf(c)))
	if c != &r.described.own {
		c.text = append(c.text, r.Text[start:]...)
	}
}
