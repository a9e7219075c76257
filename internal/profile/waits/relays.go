package waits

import (
	"sort"
	"time"
)

// findRelays lets a member of a collective with a root wait for other members than its data comes from.
// A library passes the data along a tree, and holds a large share back until its receiver has come.
// The trace does not show the tree. So the last member to enter counts, if the call returns soon after that.
func (r *Run) findRelays() {
	g, sorted := &r.groups, false
	for group := range int32(r.graph.Collectives()) {
		root, mayRelay := r.rootOfTree(group)
		if !mayRelay {
			continue
		}
		members := g.membersOf(group)
		r.sortByEntry(members)
		sorted = true
		for _, c := range members {
			last := sort.Search(len(members), func(i int) bool { return r.entry[members[i]] > r.exit[c] }) - 1
			needs, ready, kind := r.needsOf(c), r.entry[c], OtherCollective
			if len(needs) > 1 || needs[0].shared {
				continue
			}
			if needs[0].kind == LateBroadcast && r.entry[root] > ready {
				ready, kind = r.entry[root], LateBroadcast
			}
			if r.returnsSoonAfter(c, members[last], ready) {
				needs[0] = need{on: g.firstSeat[group] + int32(last), kind: kind, shared: true}
			}
		}
	}
	if sorted {
		r.findLatest()
	}
}

// returnsSoonAfter reports whether a call that was ready at some time spent most of the rest before another's entry.
func (r *Run) returnsSoonAfter(c, other Call, ready time.Duration) bool {
	const waitOverRest = 4
	return r.entry[other]-ready > waitOverRest*(r.exit[c]-r.entry[other])
}

// rootOfTree returns the root of a blocking collective in which every member has a share.
func (r *Run) rootOfTree(group int32) (Call, bool) {
	vertices := r.graph.AppendMembers(nil, int(group))
	if len(vertices) < 2 {
		return None, false
	}
	m, _ := r.graph.MembershipOf(vertices[0])
	if !m.Consistent || m.Root < 0 || m.Sharers < m.Size || r.graph.Function(vertices[0]).NonBlocking {
		return None, false
	}
	root := r.graph.CallOf(vertices[m.Root])
	return r.CallOf(root.Rank, root.Event), true
}

// AddWait adds a call's wait to the totals by kind. What a broadcast waits for a relay, once its root has come, is OtherCollective.
func (r *Run) AddWait(totals *[Kinds]time.Duration, c Call) {
	kind, waited := r.kind[c], r.Waited(c)
	if n := r.needsOf(c)[0]; kind == LateBroadcast && n.shared {
		root, _ := r.rootOfTree(r.groups.groupAt[n.on])
		totals[OtherCollective] += r.waitEnd(c) - r.entry[root]
		waited = r.entry[root] - r.entry[c]
	}
	totals[kind] += waited
}
