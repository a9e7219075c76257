package trace

import (
	"cmp"
	"slices"

	"github.com/tracecomp/tracecomp/internal/annex"
)

type phase uint8

const (
	before phase = iota
	within
	after
)

// minGhosts is the number of ghosts worth merging.
const minGhosts = 4096

// window decides which of a rank's events are stored, and reduces the others
// to counts from which matching gives the same result.
type window struct {
	selection *Selection
	selected  bool
	phase     phase
	cut       annex.Cut
	mergeAt   int

	// fences are the positions of stored events' posts that were not stored.
	fences      []int
	first, end  int // the positions of the stored events
	site        string
	hasRegions  bool
	pastMarkers bool
	callHasOne  bool // the current call has a vertex
}

// newWindow returns nil if every event is to be kept. A stored part brings its own cut.
func newWindow(s *Selection, rank int, stored *annex.Cut) *window {
	w := &window{selection: s, selected: s.HasRank(rank), mergeAt: minGhosts}
	if stored != nil {
		w.cut = *stored
		for _, origin := range stored.Origins {
			w.fences = append(w.fences, origin)
		}
	} else if w.selected && !s.timed() && s.Between.Marker == "" {
		return nil
	}
	return w
}

func (w *window) offset() int {
	if w == nil {
		return 0
	}
	return w.cut.Before.Events
}

func (w *window) enter(r *RankBuilder, region string) {
	w.hasRegions = true
	if region == w.selection.Between.Marker {
		w.countEntry(r)
	}
}

func (w *window) countEntry(r *RankBuilder) {
	r.markers++
	w.pastMarkers = w.pastMarkers || r.markers == w.selection.Between.Last
}

// advance moves the phase on at the start of a call.
func (w *window) advance(r *RankBuilder, e *Event, function string) {
	s := w.selection
	isMarker := function == s.Between.Marker
	if s.Between.Marker != "" && !w.hasRegions && !isMarker && e.Site != w.site {
		if w.site = e.Site; e.Site == s.Between.Marker {
			w.countEntry(r)
		}
	}
	late := w.pastMarkers || s.Until != 0 && e.Start >= s.Until
	if isMarker {
		w.countEntry(r)
	}
	early := !w.selected || s.From != 0 && e.Start < s.From ||
		s.Between.Marker != "" && r.markers < max(s.Between.First, 1)
	switch {
	case late && w.phase == within:
		w.phase = after
	case !late && !early && w.phase == before:
		w.phase, w.first = within, r.position
	}
}

// admit reports whether the event is to be stored, and otherwise counts it.
func (w *window) admit(r *RankBuilder, e *Event, function string, vertex bool, origin *started, distance *int) bool {
	if !e.Continues {
		w.advance(r, e, function)
	}
	if at, ok := w.cut.Origins[r.position]; ok && origin == nil {
		*distance = r.position - at
	}
	start := r.position - *distance
	if w.phase == within {
		w.end = r.position + 1
		if start < w.first {
			w.adopt(e, origin, start, r.position)
		}
		return true
	}
	delete(w.cut.Origins, r.position)
	w.count(e, vertex)
	w.addGhost(e, vertex, origin, start)
	if len(w.cut.Ghosts) >= w.mergeAt {
		w.merge(r)
	}
	return false
}

// adopt records that a stored event ends an operation that began before the window.
func (w *window) adopt(e *Event, origin *started, start, position int) {
	if w.cut.Origins == nil {
		w.cut.Origins = map[int]int{}
	}
	w.cut.Origins[position] = start
	w.fences = append(w.fences, start)
	if e.Kind != Recv {
		w.addGhost(e, false, origin, start)
	}
}

func (w *window) count(e *Event, vertex bool) {
	tally := &w.cut.Before
	if w.phase == after {
		tally = &w.cut.After
	}
	tally.Events++
	// A call's first event counts as its vertex until a true vertex takes that place.
	first := !e.Continues
	if first || vertex && w.callHasOne {
		tally.AllVertices++
	}
	w.callHasOne = vertex || w.callHasOne && !first
	if vertex {
		tally.Vertices++
	}
}

func (w *window) addGhost(e *Event, vertex bool, origin *started, start int) {
	g := annex.Ghost{Position: start, Peer: e.Peer, Tag: e.Tag, Comm: e.Comm, Count: 1}
	switch {
	case e.Status == Blocked && origin != nil:
		return // the request stays open
	case e.Kind == Collective:
		g.Role, g.Peer, g.Tag = annex.Collectives, 0, 0
	case e.Kind == Send && vertex && e.Status != Cancelled:
		g.Role = annex.Sends
	case origin != nil && origin.kind == Send && e.Status == Cancelled:
		g.Role, g.Peer, g.Tag, g.Comm, g.Count = annex.Sends, origin.peer, origin.tag, origin.comm, -1
		if w.stored(start) {
			g.Count = 0
		}
	case e.Kind == Recv && vertex:
		g.Role = annex.Receives
	case origin != nil && origin.kind == Post:
		g = postGhost(origin)
		if e.Status != Freed {
			g.Count = 0
		}
	default:
		return
	}
	if g.Count != 0 || w.stored(start) {
		w.cut.Ghosts = append(w.cut.Ghosts, g)
	}
}

// postGhost stands for a receive that never completed. It takes a message only if it is known which.
func postGhost(post *started) annex.Ghost {
	g := annex.Ghost{Position: post.position, Role: annex.Receives, Peer: post.peer, Tag: post.tag, Comm: post.comm}
	if post.peer >= 0 && post.tag >= 0 {
		g.Count = 1
	}
	return g
}

func (w *window) stored(position int) bool { return position >= w.first && position < w.end }

// merge adds up alike ghosts whose order among each other cannot matter: those
// with no fence between them, as a fence stands wherever another receive may yet come.
func (w *window) merge(r *RankBuilder) {
	fences := append(slices.Clone(w.fences), w.first)
	for post := range r.requests.posts() {
		fences = append(fences, post.position)
	}
	for _, g := range w.cut.Ghosts {
		if g.Peer < 0 || g.Tag < 0 {
			fences = append(fences, g.Position, g.Position+1)
		}
	}
	slices.Sort(fences)
	// A stored part's later ghosts lie beyond events that are still to come.
	seen := r.position
	places := map[annex.Ghost]int{}
	merged := w.cut.Ghosts[:0]
	for _, g := range w.cut.Ghosts {
		key := g
		key.Count = 0
		if !w.stored(g.Position) && g.Position <= seen {
			stretch, _ := slices.BinarySearch(fences, g.Position+1)
			if g.Role != annex.Receives && g.Position >= w.first {
				stretch = len(fences)
			} else if g.Role != annex.Receives {
				stretch = 0
			}
			key.Position = -1 - stretch
		}
		if at, ok := places[key]; ok {
			merged[at].Count += g.Count
			continue
		}
		places[key] = len(merged)
		merged = append(merged, g)
	}
	w.cut.Ghosts = merged
	w.mergeAt = 2*(len(merged)+len(fences)) + minGhosts
}

// close returns what was left out, or nil if that is nothing.
func (w *window) close(r *RankBuilder) *annex.Cut {
	if w.cut.Before.Events+w.cut.After.Events == 0 {
		return nil
	}
	blockedOn := map[int]bool{}
	for _, origin := range w.cut.Origins {
		blockedOn[origin] = true
	}
	for post := range r.requests.posts() {
		if g := postGhost(post); g.Count > 0 && !w.stored(post.position) && !blockedOn[post.position] {
			w.cut.Ghosts = append(w.cut.Ghosts, g)
		}
	}
	w.merge(r)
	cut := w.cut
	cut.Ghosts = slices.Clone(cut.Ghosts)
	slices.SortStableFunc(cut.Ghosts, func(a, b annex.Ghost) int { return cmp.Compare(a.Position, b.Position) })
	return &cut
}
