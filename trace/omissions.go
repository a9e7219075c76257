package trace

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/tracecomp/tracecomp/internal/run/store"
)

// omissions reduces the events outside a window to counts, from which matching gives the same result.
//
// MPI pairs the n-th send on a channel with the n-th receive that was posted for it.
// So a send or a collective needs only a count on each side of the window. With
// 100 sends to rank 1 before it, the first stored one meets rank 1's 101st receive.
//
// Receives are harder, because a post can stay open while later ones complete,
// and a wildcard competes with every channel. Two alike receives are merged
// only if no such post lies between them; see mergeReceives.
type omissions struct {
	omitted store.Omitted

	counted     []countedOp // the sends and collectives
	countedAt   channelPlaces
	laterStored []store.OmittedOp // those that a stored part omitted after its own events

	receives []store.OmittedOp
	// mergedReceives is how many were left by the last merge.
	mergedReceives int
	mergeAt        int // the length of receives at which merging is next worth its time
	// earlyStarts are the positions of the omitted events whose operations end in the window.
	earlyStarts []int

	callHasVertex bool
}

// channelSide is what the operations of one count have in common.
type channelSide struct {
	role      store.Role
	peer, tag int
	comm      string
	// side tells apart the stretches of the run whose operations must not be merged.
	side int
}

func channelOf(op *store.OmittedOp, side int) channelSide {
	return channelSide{op.Role, op.Peer, op.Tag, op.Comm, side}
}

// channelPlaces has the places of some channels in a list. The zero value has none.
type channelPlaces struct {
	all map[channelSide]int
	// recent saves the hashing for the few channels that a loop uses.
	recent [32]struct {
		key   channelSide
		place int // plus one
	}
}

// placeOf returns a channel's place. One that has none yet gets the next.
func (p *channelPlaces) placeOf(key channelSide, next int) int {
	recent := &p.recent[uint32(key.peer+key.tag<<10+len(key.comm)<<20+int(key.role)<<24)*0x9E3779B1>>27]
	if recent.place > 0 && recent.key == key {
		return recent.place - 1
	}
	place, known := p.all[key]
	if !known {
		if p.all == nil {
			p.all = map[channelSide]int{}
		}
		p.all[key], place = next, next
	}
	recent.key, recent.place = key, place+1
	return place
}

const fewestToMerge = 4096

// resume starts from what a stored part of a run omitted, which may be nil.
func (o *omissions) resume(earlier *store.Omitted) {
	o.mergeAt = fewestToMerge
	if earlier == nil {
		return
	}
	o.omitted = *earlier
	o.earlyStarts = slices.Collect(maps.Values(earlier.Origins))
	for _, op := range earlier.Ops {
		switch {
		case op.Role == store.Receives:
			o.receives = append(o.receives, op)
		case op.Position < earlier.Before.Events:
			o.countedAt.placeOf(channelOf(&op, 0), len(o.counted))
			o.counted = append(o.counted, countedOp{OmittedOp: op})
		default:
			o.laterStored = append(o.laterStored, op)
		}
	}
}

// keepOrigin records that a stored event ends an operation that began before the window.
func (w *window) keepOrigin(e *Event, origin *started, start, position int) {
	if w.omitted.Origins == nil {
		w.omitted.Origins = map[int]int{}
	}
	w.omitted.Origins[position] = start
	w.earlyStarts = append(w.earlyStarts, start)
	if e.Kind != Recv {
		w.addOperation(e, false, origin, start)
	}
}

func (w *window) count(e *Event, f *Function, vertex bool) {
	counts := &w.omitted.Before
	if w.selected && w.phase == after {
		counts = &w.omitted.After
	}
	if w.selected && f.Class == ClassInit && counts.Vertices == 0 && w.phase == before {
		w.omitted.Init = [2]time.Duration{e.Start, e.End}
	}
	counts.Events++
	// A call's first event counts as its vertex until a true vertex takes that place.
	first := !e.Continues
	if first || vertex && w.callHasVertex {
		counts.AllVertices++
	}
	w.callHasVertex = vertex || w.callHasVertex && !first
	if vertex {
		counts.Vertices++
	}
}

// addOperation records what an event does to matching, if anything. The operation began at the position start.
func (w *window) addOperation(e *Event, vertex bool, origin *started, start int) {
	op := store.OmittedOp{Position: start, Peer: e.Peer, Tag: e.Tag, Comm: e.Comm, Count: 1}
	switch {
	case e.Status == Blocked && origin != nil:
		// The request stays open.
	case e.Kind == Collective:
		op.Role, op.Peer, op.Tag = store.Collectives, 0, 0
		w.countedLike(&op).Count++
	case e.Kind == Send && vertex && e.Status != Cancelled:
		if !w.counts(e.Peer, e.Comm, e.Tag) {
			return
		}
		op.Role = store.Sends
		sends := w.countedLike(&op)
		if w.selection.HasRank(e.Peer) {
			sends.addSize(e.Bytes, start, w.phase)
		}
		sends.Count++
	case origin != nil && origin.kind == Send && e.Status == Cancelled:
		w.cancelSend(origin)
	case e.Kind == Recv && vertex:
		op.Role = store.Receives
		if w.isStored(start) || e.Peer < 0 || e.Tag < 0 || w.counts(w.rank, e.Comm, e.Tag) {
			w.receives = append(w.receives, op)
		}
	case origin != nil && origin.kind == Post:
		op = uncompleted(origin)
		if e.Status != Freed {
			op.Count = 0
		}
		if op.Count != 0 || w.isStored(start) {
			w.receives = append(w.receives, op)
		}
	}
}

// countedLike returns the count that a send or a collective belongs to.
func (w *window) countedLike(op *store.OmittedOp) *countedOp {
	key := channelOf(op, 0)
	if w.isLater(op.Position) {
		key.side = 1
	}
	at := w.countedAt.placeOf(key, len(w.counted))
	if at == len(w.counted) {
		w.counted = append(w.counted, countedOp{OmittedOp: *op})
		w.counted[at].Count = 0
	}
	return &w.counted[at]
}

func (w *window) cancelSend(send *started) {
	op := store.OmittedOp{Position: send.position, Role: store.Sends, Peer: send.peer, Tag: send.tag, Comm: send.comm}
	if w.isStored(send.position) {
		w.counted = append(w.counted, countedOp{OmittedOp: op})
		return
	}
	if !w.counts(op.Peer, op.Comm, op.Tag) {
		return
	}
	sends := w.countedLike(&op)
	sends.Count--
	sends.removeSize(send.position)
}

// uncompleted stands for a receive that never completed. It takes a message only if its envelope says which.
func uncompleted(post *started) store.OmittedOp {
	op := store.OmittedOp{Position: post.position, Role: store.Receives, Peer: post.peer, Tag: post.tag, Comm: post.comm}
	if post.peer >= 0 && post.tag >= 0 {
		op.Count = 1
	}
	return op
}

// mergeBarriers returns the positions, in order, across which receives must not be merged:
// wherever a receive stands that is not settled yet, or that is stored.
func (w *window) mergeBarriers(r *RankBuilder) []int {
	barriers := append(slices.Clone(w.earlyStarts), w.first)
	for post := range r.requests.posts() {
		barriers = append(barriers, post.position)
	}
	for _, op := range w.receives {
		if op.Peer < 0 || op.Tag < 0 {
			barriers = append(barriers, op.Position, op.Position+1)
		}
	}
	slices.Sort(barriers)
	return barriers
}

// mergeReceives adds up the alike receives that have no barrier between them.
func (w *window) mergeReceives(r *RankBuilder) {
	barriers := w.mergeBarriers(r)
	var places channelPlaces
	merged := w.receives[:0]
	for _, op := range w.receives {
		key := channelOf(&op, op.Position)
		// A stored part's later receives lie beyond events that are still to come.
		if !w.isStored(op.Position) && op.Position <= r.position {
			stretch, _ := slices.BinarySearch(barriers, op.Position+1)
			key.side = -1 - stretch
		}
		if at := places.placeOf(key, len(merged)); at < len(merged) {
			merged[at].Count += op.Count
			continue
		}
		merged = append(merged, op)
	}
	w.receives, w.mergedReceives = merged, len(merged)
	w.mergeAt = 2*(len(merged)+len(barriers)) + fewestToMerge
}

// close returns what was left out, or nil if that is nothing.
func (w *window) close(r *RankBuilder) *store.Omitted {
	if w.omitted.Before.Events+w.omitted.After.Events == 0 {
		return nil
	}
	blockedOn := map[int]bool{}
	for _, origin := range w.omitted.Origins {
		blockedOn[origin] = true
	}
	for post := range r.requests.posts() {
		op := uncompleted(post)
		if op.Count > 0 && !w.isStored(post.position) && !blockedOn[post.position] {
			w.receives = append(w.receives, op)
		}
	}
	w.mergeReceives(r)
	omitted := w.omitted
	omitted.Regions = omitted.Regions && w.end > 0 // only stored events need it, and a summary lacks it
	omitted.Ops = make([]store.OmittedOp, 0, len(w.counted)+len(w.laterStored)+len(w.receives))
	for i := range w.counted {
		omitted.Ops = append(omitted.Ops, w.counted[i].finish())
	}
	omitted.Ops = append(omitted.Ops, w.laterStored...)
	omitted.Ops = append(omitted.Ops, w.receives...)
	slices.SortStableFunc(omitted.Ops, func(a, b store.OmittedOp) int { return cmp.Compare(a.Position, b.Position) })
	return &omitted
}
