package compress

import (
	"cmp"
	"slices"

	"github.com/tracecomp/tracecomp/internal/topology"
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
	step int32
	role role
	topology.Pair
}

// habit is what a step's messages have in common, beside their peers.
type habit struct {
	// sends and receives count those with a peer. Of them, answers go to, and
	// sequels come from, the rank that sent last, and open ones would take any source.
	sends, answers          int
	receives, sequels, open int
	// lastRank and named say that this rank's call at the step named its source.
	lastRank int32
	named    bool
}

// peerTally collects the distinct peers of each step on each rank.
type peerTally struct {
	peers  []stepPeer
	habits []habit
	// recent drops most repeats as they come, and compact the rest.
	recent    *[1 << 12]stepPeer
	rankStart int
	compactAt int

	rank *trace.Rank
	// lastSender is the source of the last message that the rank received or found, if it would have taken any.
	lastSender int
}

func newPeerTally(steps int) peerTally {
	t := peerTally{habits: make([]habit, steps), recent: new([1 << 12]stepPeer)}
	for i := range t.recent {
		t.recent[i].step = -1
	}
	return t
}

func (t *peerTally) beginRank(r *trace.Rank) {
	t.compact()
	t.rank, t.rankStart, t.lastSender = r, len(t.peers), trace.NoPeer
}

// compact removes the repeats among the peers of the rank at hand.
func (t *peerTally) compact() {
	own := t.peers[t.rankStart:]
	slices.SortFunc(own, func(a, b stepPeer) int {
		return cmp.Or(cmp.Compare(a.step, b.step), cmp.Compare(a.role, b.role), cmp.Compare(a.Peer, b.Peer))
	})
	own = slices.Compact(own)
	t.peers = t.peers[:t.rankStart+len(own)]
	t.compactAt = len(t.peers) + 4*len(own) + len(t.recent)
}

func (t *peerTally) add(step int32, event int, kind trace.Kind, peer int) {
	if kind == trace.Collective {
		t.addNeighbours(step, t.rank.Arguments(event))
	}
	if peer < 0 && peer != trace.AnyPeer {
		return
	}
	h, as := &t.habits[step], source
	switch kind {
	case trace.Send:
		as = destination
		h.sends++
		if peer == t.lastSender {
			h.answers++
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
func (t *peerTally) addNeighbours(step int32, a *trace.Arguments) {
	for as, partners := range [...][]trace.Partner{destination: a.To, source: a.From} {
		for _, p := range partners {
			if p.Rank >= 0 {
				t.remember(stepPeer{step, role(as), topology.Pair{Rank: int32(t.rank.Number()), Peer: int32(p.Rank)}})
			}
		}
	}
}

// addSource reports whether the event would have taken any source.
func (t *peerTally) addSource(h *habit, event, peer int) (open bool) {
	h.receives++
	open = t.isOpen(h, event, peer)
	switch {
	case open:
		h.open++
	case peer == t.lastSender:
		h.sequels++
	}
	return open
}

// hearFrom notes a message that arrived. One from a named rank ends the exchange with whoever sent last.
func (t *peerTally) hearFrom(peer int, open bool) {
	switch {
	case peer < 0:
	case open:
		t.lastSender = peer
	case peer != t.lastSender:
		t.lastSender = trace.NoPeer
	}
}

// isOpen reports whether a receive or a probe would have taken any source.
// Reading that is slow, so a step that names its source once is taken to do so throughout the rank.
func (t *peerTally) isOpen(h *habit, event, peer int) bool {
	r := t.rank
	if peer == trace.AnyPeer {
		return true
	}
	if h.named && int(h.lastRank) == r.Number() {
		return false
	}
	post := r.Origin(event)
	open := post >= 0 && (r.Peer(post) == trace.AnyPeer || r.Event(post).Wildcard&trace.WildSource != 0)
	h.lastRank, h.named = int32(r.Number()), !open
	return open
}

func (t *peerTally) remember(p stepPeer) {
	slot := &t.recent[(uint32(p.step)*0x9e3779b1>>16+uint32(p.Peer)*3+uint32(p.role))%uint32(len(t.recent))]
	if *slot == p {
		return
	}
	*slot = p
	t.peers = append(t.peers, p)
	if len(t.peers) >= t.compactAt {
		t.compact()
	}
}

func (t *peerTally) merge(other *peerTally) {
	t.compact()
	other.compact()
	t.peers = append(t.peers, other.peers...)
	t.rankStart = len(t.peers)
	for id, more := range other.habits {
		h := &t.habits[id]
		h.sends += more.sends
		h.answers += more.answers
		h.receives += more.receives
		h.sequels += more.sequels
		h.open += more.open
	}
}

// name fills in the steps' peers.
func (t *peerTally) name(steps []Step, shape topology.Shape) {
	const roles = 3
	t.compact()
	starts := make([]int32, roles*len(steps)+1)
	for _, p := range t.peers {
		starts[roles*int(p.step)+int(p.role)]++
	}
	for i := range starts[1:] {
		starts[i+1] += starts[i]
	}
	pairs := make([]topology.Pair, len(t.peers))
	for _, p := range t.peers {
		start := &starts[roles*int(p.step)+int(p.role)]
		*start--
		pairs[*start] = p.Pair
	}
	for id := range steps {
		of := func(r role) []topology.Pair { return pairs[starts[roles*id+int(r)]:starts[roles*id+int(r)+1]] }
		s, h := &steps[id], &t.habits[id]
		s.To = cmp.Or(byLastSender(h.answers, h.sends, of(destination)), shape.Name(of(destination)))
		s.From = cmp.Or(byLastSender(h.sequels, h.receives, of(source)), shape.Name(of(source)))
		if 2*h.open > h.receives {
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
