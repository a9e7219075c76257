package compress

import (
	"cmp"
	"slices"

	"github.com/tracecomp/tracecomp/internal/graph/causal"
	"github.com/tracecomp/tracecomp/internal/outline/topology"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/trace"
)

// role is what a peer is to a step.
type role uint8

const (
	destination role = iota
	source
	root
)

// stepPeer is a peer that a rank has at a step.
type stepPeer struct {
	Step int32
	Role role
	topology.Pair
}

// habit is what a step's messages have in common, beside their peers.
type habit struct {
	// Sends and Receives count those with a peer. Of them, Answers go to, and
	// Sequels come from, the rank that sent last, and Open ones would take any source.
	Sends, Answers          int
	Receives, Sequels, Open int
}

// rankPeers is the peers of each step on one rank, with few repeats.
type rankPeers struct {
	List      []stepPeer
	compactAt int
	// lastSender is the source of the last message that the rank received or found, if it would have taken any. A meeting ends that.
	lastSender int
}

// peerTally collects the peers and the habits of the steps.
type peerTally struct {
	Habits []habit
	// recent drops most repeats as they come, and compact the rest.
	recent *[1 << 12]stepPeer

	run  *trace.Trace
	rank *trace.Rank
	own  *rankPeers
}

func newPeerTally(steps int) peerTally {
	t := peerTally{Habits: make([]habit, steps), recent: new([1 << 12]stepPeer)}
	for i := range t.recent {
		t.recent[i].Step = -1
	}
	return t
}

func (r *rankPeers) add(peers ...stepPeer) {
	r.List = append(r.List, peers...)
	if len(r.List) >= r.compactAt {
		r.compact()
	}
}

// compact removes the repeats.
func (r *rankPeers) compact() {
	const slack = 64
	slices.SortFunc(r.List, func(a, b stepPeer) int {
		return cmp.Or(cmp.Compare(a.Step, b.Step), cmp.Compare(a.Role, b.Role), cmp.Compare(a.Peer, b.Peer))
	})
	r.List = slices.Compact(r.List)
	r.compactAt = 5*len(r.List) + slack
}

func (t *peerTally) add(step int32, event int, kind trace.Kind, peer int) {
	if kind == trace.Collective {
		t.addNeighbours(step, event)
		if t.own.lastSender != trace.NoPeer && causal.IsMeeting(t.run, t.rank, event) {
			t.own.lastSender = trace.NoPeer
		}
	}
	if peer < 0 && peer != trace.AnyPeer {
		return
	}
	h, as := &t.Habits[step], source
	switch kind {
	case trace.Send:
		as = destination
		h.Sends++
		if peer == t.own.lastSender {
			h.Answers++
		}
	case trace.Collective:
		as = root
	case trace.Post:
		t.addSource(h, event, peer)
	case trace.Recv:
		t.hearFrom(peer, t.addSource(h, event, peer))
	default:
		switch f := t.rank.Function(event); {
		case f.Class == trace.ClassProbe:
			t.hearFrom(peer, t.addSource(h, event, peer))
		case f.HasTarget() && f.Reads && !f.Writes:
		case f.HasTarget():
			as = destination
		default:
			return
		}
	}
	if peer >= 0 {
		t.remember(stepPeer{step, as, topology.Pair{Rank: int32(t.rank.Number()), Peer: int32(peer)}})
	}
}

// addNeighbours notes the partners of a neighbourhood collective.
func (t *peerTally) addNeighbours(step int32, event int) {
	to, from := t.rank.Neighbors(event)
	for as, partners := range [...]trace.Partners{destination: to, source: from} {
		for p := range partners.All(t.run.WorldSize()) {
			t.remember(stepPeer{step, role(as), topology.Pair{Rank: int32(t.rank.Number()), Peer: int32(p.Rank)}})
		}
	}
}

// addSource reports whether the event would have taken any source.
func (t *peerTally) addSource(h *habit, event, peer int) (open bool) {
	h.Receives++
	open = peer == trace.AnyPeer || takesAnySource(t.rank, event)
	switch {
	case open:
		h.Open++
	case peer == t.own.lastSender:
		h.Sequels++
	}
	return open
}

// hearFrom notes a message that arrived. One from a named rank ends the exchange with whoever sent last.
func (t *peerTally) hearFrom(peer int, open bool) {
	switch {
	case peer < 0:
	case open:
		t.own.lastSender = peer
	case peer != t.own.lastSender:
		t.own.lastSender = trace.NoPeer
	}
}

// takesAnySource reports whether a receive or a probe was posted for any source.
func takesAnySource(r *trace.Rank, event int) bool {
	post := r.Origin(event)
	if post < 0 {
		return false
	}
	wildcard := trace.Wildcard(store.Of(r).Events.At(post, store.FieldFlags) >> store.WildcardShift)
	return wildcard&trace.WildSource != 0 || r.Peer(post) == trace.AnyPeer
}

func (t *peerTally) remember(p stepPeer) {
	slot := &t.recent[(uint32(p.Step)*0x9e3779b1>>16+uint32(p.Peer)*3+uint32(p.Role))%uint32(len(t.recent))]
	if *slot == p {
		return
	}
	*slot = p
	t.own.add(p)
}

func (t *peerTally) merge(habits []habit) {
	for id, more := range habits {
		h := &t.Habits[id]
		h.Sends += more.Sends
		h.Answers += more.Answers
		h.Receives += more.Receives
		h.Sequels += more.Sequels
		h.Open += more.Open
	}
}

// namePeers fills in the steps' peers, from the distinct ones of each rank.
func namePeers(steps []Step, shape topology.Shape, peers [][]stepPeer, habits []habit) {
	const roles = 3
	starts := make([]int32, roles*len(steps)+1)
	for _, own := range peers {
		for _, p := range own {
			starts[roles*int(p.Step)+int(p.Role)]++
		}
	}
	for i := range starts[1:] {
		starts[i+1] += starts[i]
	}
	pairs := make([]topology.Pair, starts[len(starts)-1])
	for _, own := range peers {
		for _, p := range own {
			start := &starts[roles*int(p.Step)+int(p.Role)]
			*start--
			pairs[*start] = p.Pair
		}
	}
	for id := range steps {
		of := func(r role) []topology.Pair { return pairs[starts[roles*id+int(r)]:starts[roles*id+int(r)+1]] }
		s, h := &steps[id], &habits[id]
		s.To = cmp.Or(byLastSender(h.Answers, h.Sends, of(destination)), shape.Name(of(destination)))
		s.From = cmp.Or(byLastSender(h.Sequels, h.Receives, of(source)), shape.Name(of(source)))
		if 2*h.Open > h.Receives {
			s.From = "anyone"
		}
		if roots := of(root); len(roots) > 0 {
			s.Root = "root " + topology.Peers(roots).String()
		}
	}
}

// byLastSender names the peers of a step at which hits of all messages had the rank that sent last as their peer.
func byLastSender(hits, all int, pairs []topology.Pair) string {
	varies := slices.ContainsFunc(pairs, func(p topology.Pair) bool { return p.Peer != pairs[0].Peer })
	switch {
	case !varies || 10*hits < 9*all || all == 0:
		return ""
	case hits < all:
		return "mostly whoever sent last"
	}
	return "whoever sent last"
}
