package trace

import (
	"iter"
	"slices"
)

// started is a non-blocking operation that has not completed.
type started struct {
	position  int
	peer, tag int
	bytes     int64
	comm      string
	kind      Kind // Auto marks a free entry
	// shared means that later operations have the same request.
	shared bool
}

// set fills in place, which is several times faster than copying a fresh value.
func (s *started) set(position int, e *Event) {
	s.position, s.kind, s.peer, s.tag, s.comm, s.bytes = position, e.Kind, e.Peer, e.Tag, e.Comm, e.Bytes
}

// Values up to smallRequests, and beyond if that many are live, are found without hashing.
const smallRequests = 1024

// requestTable holds a rank's live operations.
type requestTable struct {
	// small and large have the oldest of each request, and later has the others in order.
	small []started
	large map[Request]*started
	later map[Request][]started
	spare []*started
	live  int
}

// oldest returns the operation that r completes next, or nil. It is valid until the next change.
func (t *requestTable) oldest(r Request) *started {
	if r >= Request(len(t.small)) {
		return t.large[r]
	}
	if t.small[r].kind == Auto {
		return nil
	}
	return &t.small[r]
}

// open adds an operation, which the caller must set.
func (t *requestTable) open(r Request) *started {
	if t.live++; r < Request(len(t.small)) && t.small[r].kind == Auto {
		return &t.small[r]
	}
	return t.makeRoom(r)
}

func (t *requestTable) makeRoom(r Request) *started {
	if t.large == nil {
		t.large, t.later = map[Request]*started{}, map[Request][]started{}
	}
	if oldest := t.oldest(r); oldest != nil {
		oldest.shared, t.later[r] = true, append(t.later[r], started{})
		return &t.later[r][len(t.later[r])-1]
	}
	// The list grows only while the map is empty, so that no value is in the range of one and a key of the other.
	if len(t.large) == 0 && r < Request(smallRequests+2*t.live) {
		t.small = append(t.small, make([]started, int(r)+1-len(t.small))...)
		return &t.small[r]
	}
	if len(t.spare) == 0 {
		t.spare = append(t.spare, new(started))
	}
	s := t.spare[len(t.spare)-1]
	t.large[r], t.spare = s, t.spare[:len(t.spare)-1]
	return s
}

// close ends the oldest operation of r.
func (t *requestTable) close(r Request, oldest *started) {
	t.live--
	if oldest.kind = Auto; oldest.shared || r >= Request(len(t.small)) {
		t.replace(r, oldest)
	}
}

func (t *requestTable) replace(r Request, ended *started) {
	if !ended.shared {
		delete(t.large, r)
		t.spare = append(t.spare, ended)
		return
	}
	later := t.later[r]
	*ended, t.later[r] = later[0], later[1:]
	if ended.shared = len(later) > 1; !ended.shared {
		delete(t.later, r)
	}
}

// posts yields the receives that are still open, in the order of their positions.
func (t *requestTable) posts() iter.Seq[*started] {
	all := slices.Clone(t.small)
	for _, s := range t.large {
		all = append(all, *s)
	}
	for _, later := range t.later {
		all = append(all, later...)
	}
	var posts []*started
	for i := range all {
		if all[i].kind == Post {
			posts = append(posts, &all[i])
		}
	}
	slices.SortFunc(posts, func(a, b *started) int { return a.position - b.position })
	return slices.Values(posts)
}
