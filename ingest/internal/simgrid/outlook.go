package simgrid

import (
	"slices"

	"github.com/tracecomp/tracecomp/trace"
)

// maxAlike is how many requests with one envelope a wait may reach back over.
const maxAlike = 1 << 17

// flags is a growing list of bits.
type flags []uint64

func (f flags) has(i int) bool { return i/64 < len(f) && f[i/64]&(1<<(i%64)) != 0 }

func (f *flags) set(i int, on bool) {
	for len(*f) <= i/64 {
		*f = append(*f, 0)
	}
	if (*f)[i/64] &^= 1 << (i % 64); on {
		(*f)[i/64] |= 1 << (i % 64)
	}
}

// outlook is what later lines say about a rank's requests. A waitall does not say which it
// completes, nor a test whether it does; but one that a later line names was still pending.
type outlook struct {
	// named has a bit for each request, and succeeds for each wait or test.
	named, succeeds flags
}

type unnamed struct {
	request int
	// era is the number of waits and tests of arrays before it, and test the last that named it, or -1.
	era, test int
}

// foresight builds an outlook.
type foresight struct {
	outlook
	requests, waits, era int
	alike                map[envelope][]unnamed
	// polling means that the last call was a test of an array.
	polling bool
}

func (f *foresight) observe(c *call, d dialect) {
	polling := c.Class == trace.ClassComplete && c.NonBlocking && !namesRequest(c.action)
	if f.polling && c.Class != trace.ClassComplete {
		f.succeeds.set(f.waits-1, true) // the program has moved on
	}
	f.polling = polling
	switch {
	case c.starts:
		if f.alike == nil {
			f.alike = map[envelope][]unnamed{}
		}
		list := f.alike[c.envelope]
		if len(list) == 2*maxAlike {
			list = slices.Delete(list, 0, maxAlike)
		}
		f.alike[c.envelope] = append(list, unnamed{f.requests, f.era, -1})
		f.requests++
	case c.Class == trace.ClassComplete:
		if namesRequest(c.action) {
			f.name(c, d)
		} else {
			f.era++
		}
		f.waits++
	}
}

// name gives a wait or test the oldest of the latest requests with its envelope. Earlier ones
// have had the chance to complete in a call that did not name them.
func (f *foresight) name(c *call, d dialect) {
	key := c.envelope.among(func(e envelope) bool { return len(f.alike[e]) > 0 })
	list := f.alike[key]
	if len(list) == 0 {
		return
	}
	at := len(list) - 1
	if !d.old {
		at, _ = slices.BinarySearchFunc(list, list[at].era, func(u unnamed, era int) int { return u.era - era })
	}
	u := &list[at]
	if u.test >= 0 {
		f.succeeds.set(u.test, false)
	}
	f.named.set(u.request, true)
	f.succeeds.set(f.waits, true)
	switch u.test = f.waits; {
	case c.NonBlocking:
	case len(list) == 1:
		delete(f.alike, key)
	case at == 0:
		f.alike[key] = list[1:]
	default:
		f.alike[key] = slices.Delete(list, at, at+1)
	}
}

// among returns the envelope under which a wait's request is known. That of a persistent receive lacks the source.
func (e envelope) among(known func(envelope) bool) envelope {
	if open := (envelope{trace.AnyPeer, e.dest, e.tag}); !known(e) && known(open) {
		return open
	}
	return e
}
