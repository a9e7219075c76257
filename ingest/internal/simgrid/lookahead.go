package simgrid

import (
	"slices"

	"github.com/tracecomp/tracecomp/trace"
)

// maxPerEnvelope is how many requests with one envelope a wait may reach back over.
const maxPerEnvelope = 1 << 17

// flags is a growing list of bits.
type flags []uint64

func (f flags) has(i int) bool { return i/64 < len(f) && f[i/64]&(1<<(i%64)) != 0 }

func (f *flags) set(i int, on bool) {
	for len(*f) <= i/64 {
		*f = append(*f, 0)
	}
	(*f)[i/64] &^= 1 << (i % 64)
	if on {
		(*f)[i/64] |= 1 << (i % 64)
	}
}

// lookahead is what later lines reveal about a rank's requests. A waitall does not say which
// requests it completes, and a test does not say whether it succeeded. But if a later
// line names a request, that request must still have been pending.
type lookahead struct {
	// named has a bit for each request, set if a wait or test names it.
	// succeeds has a bit for each wait or test, set if it completes something.
	named, succeeds flags
}

type pendingRequest struct {
	request int
	// arrayCalls counts the waits and tests of arrays before the request. test is the last test that named it, or -1.
	arrayCalls, test int
}

// lookaheadBuilder fills a lookahead from a rank's calls.
type lookaheadBuilder struct {
	lookahead
	requests, waits, arrayCalls int
	byEnvelope                  map[envelope][]pendingRequest
	// polling means that the last call was a test of an array.
	polling bool
}

func (f *lookaheadBuilder) observe(c *call, d dialect) {
	polling := c.Class == trace.ClassComplete && c.NonBlocking && !namesRequest(c.action)
	if f.polling && c.Class != trace.ClassComplete {
		f.succeeds.set(f.waits-1, true) // the program has moved on
	}
	f.polling = polling
	switch {
	case c.starts:
		if f.byEnvelope == nil {
			f.byEnvelope = map[envelope][]pendingRequest{}
		}
		list := f.byEnvelope[c.envelope]
		if len(list) == 2*maxPerEnvelope {
			list = slices.Delete(list, 0, maxPerEnvelope)
		}
		f.byEnvelope[c.envelope] = append(list, pendingRequest{f.requests, f.arrayCalls, -1})
		f.requests++
	case c.Class == trace.ClassComplete:
		if namesRequest(c.action) {
			f.name(c, d)
		} else {
			f.arrayCalls++
		}
		f.waits++
	}
}

// name decides which request a wait or test means. Of the latest requests with its envelope,
// those with no call on an array between them, it takes the oldest. Earlier requests may
// have completed in such a call, which does not name them.
func (f *lookaheadBuilder) name(c *call, d dialect) {
	key := c.envelope.among(func(e envelope) bool { return len(f.byEnvelope[e]) > 0 })
	list := f.byEnvelope[key]
	if len(list) == 0 {
		return
	}
	at := len(list) - 1
	if !d.old {
		at, _ = slices.BinarySearchFunc(list, list[at].arrayCalls, func(u pendingRequest, arrayCalls int) int { return u.arrayCalls - arrayCalls })
	}
	u := &list[at]
	if u.test >= 0 {
		f.succeeds.set(u.test, false)
	}
	f.named.set(u.request, true)
	f.succeeds.set(f.waits, true)
	u.test = f.waits
	switch {
	case c.NonBlocking:
	case len(list) == 1:
		delete(f.byEnvelope, key)
	case at == 0:
		f.byEnvelope[key] = list[1:]
	default:
		f.byEnvelope[key] = slices.Delete(list, at, at+1)
	}
}

// among returns the envelope under which a wait's request is known. That of a persistent receive lacks the source.
func (e envelope) among(known func(envelope) bool) envelope {
	if open := (envelope{trace.AnyPeer, e.dest, e.tag}); !known(e) && known(open) {
		return open
	}
	return e
}
