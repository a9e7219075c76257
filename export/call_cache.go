package export

import (
	"slices"

	"github.com/tracecomp/tracecomp/export/internal/table"
)

const (
	callCacheBits = 7
	// A call with more peers than this is not worth a copy.
	mostCachedPeers = 256
)

// callCache remembers the text of recent calls, because a program's loops make the same calls over and over.
// Without it, the condensed graphs of BenchmarkLAMMPS and BenchmarkHalo take 25% to 40% longer to write.
// Each call has one slot, which its hash picks.
type callCache [1 << callCacheBits]cachedCall

type cachedCall struct {
	table.Call
	text []byte
}

func (c *callCache) slot(call *table.Call) *cachedCall {
	hash := uint64((len(call.Function)*31+int(call.Kind))*31 + call.Rank)
	for _, peer := range call.Peers[:min(len(call.Peers), mostCachedPeers)] {
		hash = hash*31 + uint64(peer)
	}
	return &c[hash*0x9e3779b97f4a7c15>>(64-callCacheBits)]
}

func (c *cachedCall) holds(call *table.Call) bool {
	return len(c.text) > 0 && c.Rank == call.Rank && c.Count == call.Count && c.Kind == call.Kind && c.Function == call.Function &&
		slices.Equal(c.Peers, call.Peers) && slices.Equal(c.Partners, call.Partners)
}

func (c *cachedCall) store(call *table.Call, text []byte) {
	if len(call.Peers) > mostCachedPeers {
		return
	}
	peers, partners := c.Peers[:0], c.Partners[:0] // the call's own slices are reused by its row
	c.Call = *call
	c.Peers = slices.Insert(peers, 0, call.Peers...)
	c.Partners = slices.Insert(partners, 0, call.Partners...)
	c.text = append(c.text[:0], text...)
}
