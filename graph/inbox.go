package graph

import (
	"slices"
	"sort"

	"github.com/tracecomp/tracecomp/internal/annex"
	"github.com/tracecomp/tracecomp/internal/match"
	"github.com/tracecomp/tracecomp/trace"
)

// endRef is the vertex of a message's end or, for an end that is none, the state that its partner gets.
type endRef = int32

// open is the endRef of a post until its completion, which then says all about it.
const open = abandoned - 1

// inbox is the work of matching one destination's messages.
type inbox struct {
	matcher           match.Matcher
	sends, receives   []match.End
	sendRef, recvRef  []endRef
	postedAt, slotFor []int32
	arrivals          []arrival
}

func (in *inbox) gatherSends(g *Graph, l *lane, sends []int32, ghosts []ghostSend) {
	in.sends, in.sendRef = slices.Grow(in.sends[:0], len(sends)), slices.Grow(in.sendRef[:0], len(sends))
	in.arrivals = in.arrivals[:0]
	in.addArrivals(g, l, true)
	addGhosts := func(before int32) {
		for ; len(ghosts) > 0 && ghosts[0].before <= before; ghosts = ghosts[1:] {
			in.sends, in.sendRef = append(in.sends, ghosts[0].end), append(in.sendRef, outside)
		}
	}
	from := l
	for _, v := range sends {
		if len(ghosts) > 0 {
			addGhosts(v)
		}
		if v < from.first || v >= from.end {
			from = g.laneOf(int(v))
		}
		r, i := from.rank, int(g.event[v])
		envelope := match.Envelope{Source: int32(r.Number()), Comm: int32(r.Comm(i)), Tag: int32(r.Tag(i))}
		in.sends, in.sendRef = append(in.sends, match.End{Envelope: envelope, Count: 1}), append(in.sendRef, v)
	}
	addGhosts(int32(g.Len()))
	in.addArrivals(g, l, false)
}

// gatherReceives lists a rank's receives in the order of their posts.
func (in *inbox) gatherReceives(g *Graph, l *lane, commIndex map[string]int32) {
	r := l.rank
	likely := len(in.sends)
	in.receives, in.recvRef, in.postedAt = slices.Grow(in.receives[:0], likely), slices.Grow(in.recvRef[:0], likely), slices.Grow(in.postedAt[:0], likely)
	in.slotFor = slices.Grow(in.slotFor[:0], r.Len())[:r.Len()]
	var early []postedReceive
	v, unusual := l.first, r.HasStatus(trace.Blocked) || r.HasStatus(trace.Cancelled) || r.HasStatus(trace.Freed)
	for i := range r.Len() {
		in.slotFor[i] = -1
		kind := r.Kind(i)
		if kind != trace.Post && kind != trace.Recv && (!unusual || r.Origin(i) == i || r.Status(i) == trace.Returned) {
			continue
		}
		origin := r.Origin(i)
		for v < l.end && int(g.event[v]) < i {
			v++
		}
		end, ref := match.End{}, endRef(open)
		if kind != trace.Post || origin != i {
			end, ref = receiveEnd(r, i, kind, v)
		}
		switch {
		case origin == i:
			in.slotFor[i] = int32(len(in.receives))
			in.receives, in.recvRef, in.postedAt = append(in.receives, end), append(in.recvRef, ref), append(in.postedAt, int32(i))
		case origin < 0 && kind == trace.Recv:
			early = append(early, postedReceive{origin + r.Offset(), end, ref})
		case origin < 0 || in.slotFor[origin] < 0 || unusual && r.Status(i) == trace.Blocked:
		case unusual && r.Status(i) == trace.Freed:
			in.receives[in.slotFor[origin]], _ = receiveEnd(r, origin, trace.Post, v)
			in.recvRef[in.slotFor[origin]] = outside
		default:
			in.receives[in.slotFor[origin]], in.recvRef[in.slotFor[origin]] = end, ref
		}
	}
	if l.cut != nil {
		in.addGhostReceives(l, early, commIndex)
	}
	for slot, ref := range in.recvRef {
		if ref != open {
			continue
		}
		i := int(in.postedAt[slot])
		if in.receives[slot], in.recvRef[slot] = receiveEnd(r, i, trace.Post, v); in.recvRef[slot] == abandoned && r.Peer(i) != trace.NullPeer {
			g.report(finding{cause: neverCompleted, lane: l, event: i})
		}
	}
	in.dropVoidReceives()
}

// receiveEnd describes a post or receive, which is vertex v if it is one. One
// that never completed takes a message only if its envelope says which.
func receiveEnd(r *trace.Rank, i int, kind trace.Kind, v int32) (match.End, endRef) {
	end := match.End{Envelope: match.Envelope{Source: int32(r.Peer(i)), Comm: int32(r.Comm(i)), Tag: int32(r.Tag(i))}}
	if kind == trace.Recv && r.IsVertex(i) {
		end.Count = 1
		return end, v
	}
	if status := r.Status(i); kind == trace.Recv && status != trace.Blocked || status == trace.Cancelled || status == trace.Failed {
		return end, withdrawn
	}
	if end.Source >= 0 && end.Tag >= 0 {
		end.Count = 1
	}
	return end, abandoned
}

type postedReceive struct {
	position int
	end      match.End
	ref      endRef
}

// addGhostReceives puts the receives that were posted or completed outside the selection in their places.
func (in *inbox) addGhostReceives(l *lane, others []postedReceive, commIndex map[string]int32) {
	for _, ghost := range l.ghosts() {
		if ghost.Role != annex.Receives {
			continue
		}
		end := ghostEnd(ghost, ghost.Peer, commIndex)
		if i := ghost.Position - l.rank.Offset(); i >= 0 && i < len(in.slotFor) && in.slotFor[i] >= 0 {
			in.receives[in.slotFor[i]], in.recvRef[in.slotFor[i]] = end, outside
		} else {
			others = append(others, postedReceive{ghost.Position, end, outside})
		}
	}
	slices.SortStableFunc(others, func(a, b postedReceive) int { return a.position - b.position })
	early := sort.Search(len(others), func(i int) bool { return others[i].position >= l.rank.Offset() })
	ends, refs, unknown := make([]match.End, len(others)), make([]endRef, len(others)), slices.Repeat([]int32{-1}, len(others))
	for i, o := range others {
		ends[i], refs[i] = o.end, o.ref
	}
	in.receives = slices.Concat(ends[:early], in.receives, ends[early:])
	in.recvRef = slices.Concat(refs[:early], in.recvRef, refs[early:])
	in.postedAt = slices.Concat(unknown[:early], in.postedAt, unknown[early:])
}

func (in *inbox) dropVoidReceives() {
	kept := 0
	for i, end := range in.receives {
		if end.Count > 0 {
			in.receives[kept], in.recvRef[kept] = end, in.recvRef[i]
			kept++
		}
	}
	in.receives, in.recvRef = in.receives[:kept], in.recvRef[:kept]
}

func (in *inbox) apply(g *Graph, l *lane) {
	linkTo := func(with int32, refs []endRef, peer int32) int32 {
		switch {
		case with >= 0:
			return refs[with]
		case with == match.Uncertain:
			return uncertain
		}
		if other := g.laneOfRank(int(peer)); other >= 0 && g.lanes[other].unread() {
			return outside
		}
		return unmatched
	}
	for i, v := range in.sendRef {
		if v >= 0 {
			g.link[v] = linkTo(in.sends[i].With, in.recvRef, int32(l.rank.Number()))
		}
	}
	for _, a := range in.arrivals {
		if a.With = linkTo(in.sends[a.place].With, in.recvRef, a.Dest); a.With >= 0 {
			g.sizes[a.With] = uint32(min(a.Bytes, hugeSize))
		}
	}
	for i, v := range in.recvRef {
		if v < 0 {
			continue
		}
		with := in.receives[i].With
		if g.link[v] = linkTo(with, in.sendRef, g.peer[v]); with >= 0 {
			g.peer[v] = in.sends[with].Source
		}
		if send := g.link[v]; send >= 0 {
			g.sizes[v] = g.sizes[send]
		}
	}
}
