package waits

import "sort"

// settleNeeds lets the times decide which of a call's uncertain needs there were. A call did not wait for an entry after its own return.
// Nor is a send held up if it has at most eagerLimit bytes, since others of its size were delivered eagerly.
func (f *finder) settleNeeds(c *call, eagerLimit int64) {
	for i := range c.needs {
		n := &c.needs[i]
		if n.certain {
			continue
		}
		if n.group != nil && n.group.function.Neighbors {
			f.chooseNeighbour(c, n)
		}
		switch {
		case n.kind == LateReceiver && n.last.entry >= c.exit:
			n.kind = NoWait
		case n.kind == LateReceiver && n.last.entry <= c.entry && c.sentBytes(n) <= eagerLimit:
			n.kind = NoWait
		case n.last.entry <= c.exit:
		case n.group == nil:
			n.kind = NoWait
		default:
			*n = n.group.enteredBy(int(n.members), c.exit, n.kind)
		}
	}
}

// originOf returns the event that started the operation which has a need.
func (c *call) originOf(n *need) int { return c.first + int(n.row) - int(c.rows[n.row].origin) }

func (c *call) sentBytes(n *need) int64 { return c.events.Bytes(c.originOf(n)) }

// chooseNeighbour makes a neighbourhood collective whose sources the trace names need only the last of them.
// An alltoallv is left as it is, because libraries exchange its empty blocks too.
func (f *finder) chooseNeighbour(c *call, n *need) {
	members, last := n.group.members, moment{entry: never}
	for source := range c.events.Arguments(c.originOf(n)).From.All(f.graph.Run().WorldSize) {
		rank, _ := f.graph.RankIndex(source.Rank)
		if i, found := sort.Find(len(members), func(i int) int { return rank - members[i].Rank }); found && members[i].entry > last.entry {
			last = members[i].moment
		}
	}
	if last.entry != never {
		n.last, n.group = last, nil
	}
}
