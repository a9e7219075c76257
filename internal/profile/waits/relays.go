package waits

import (
	"time"

	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
)

// addRelay lets a member of a blocking collective with a root wait for other members than its data comes from.
// It returns how long a broadcast waits for that relay once its root has come.
//
// A library passes the data along a tree, and holds a large share back until its receiver has come.
// The trace does not show the tree. So the last member to enter counts, if the call returns soon after that.
func (f *finder) addRelay(c *call, m graphdata.Membership) (afterRoot time.Duration) {
	isTree := m.Size > 1 && m.Consistent && m.Root >= 0 && m.Sharers == m.Size && !c.function.NonBlocking
	if !isTree || len(c.rows) > 1 {
		return 0
	}
	ready, kind := c.entry, OtherCollective
	for _, n := range c.needs {
		if n.kind != NoWait && n.group != nil {
			return 0
		}
		if n.kind == LateBroadcast && n.last.entry > ready {
			ready, kind = n.last.entry, LateBroadcast
		}
	}
	relay := f.groupOf(m.Index).enteredBy(m.Size, c.exit, kind)
	if relay.kind == NoWait || !returnsSoonAfter(ready, relay.last.entry, c.exit) {
		return 0
	}
	c.needs = append(c.needs[:0], relay)
	if kind != LateBroadcast {
		return 0
	}
	return relay.last.entry - ready
}

// returnsSoonAfter reports whether a call that was ready at some time spent most of the rest before another's entry.
func returnsSoonAfter(ready, entry, exit time.Duration) bool {
	const waitOverRest = 4
	return entry-ready > waitOverRest*(exit-entry)
}
