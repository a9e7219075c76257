package trace

import "iter"

// started is a non-blocking operation that has not completed.
type started struct {
	position  int
	peer, tag int
	bytes     int64
	comm      string
	next      int32
	kind      Kind // Auto marks a free entry
}

// set fills in place, which is several times faster than copying a fresh value.
func (s *started) set(position int, e *Event) {
	s.position, s.kind, s.peer, s.tag, s.comm, s.bytes = position, e.Kind, e.Peer, e.Tag, e.Comm, e.Bytes
}

// queue links the live operations that share a request value. Zero is the end.
type queue struct{ head, tail int32 }

// Values up to smallRequests, and beyond if that many are live, are found without hashing.
const smallRequests = 1024

// requestTable holds a rank's live operations, oldest first for each request value.
type requestTable struct {
	small   []queue
	large   map[Request]queue
	entries []started // numbered from 1
	free    int32
}

func (t *requestTable) queue(r Request) queue {
	if r < Request(len(t.small)) {
		return t.small[r]
	}
	return t.large[r]
}

func (t *requestTable) setQueue(r Request, q queue) {
	// The list grows only while the map is empty, so that no value is in the range of one and a key of the other.
	for r >= Request(len(t.small)) && len(t.large) == 0 && r < Request(smallRequests+2*len(t.entries)) {
		t.small = append(t.small, queue{})
	}
	switch {
	case r < Request(len(t.small)):
		t.small[r] = q
	case q.head == 0:
		delete(t.large, r)
	case t.large == nil:
		t.large = map[Request]queue{r: q}
	default:
		t.large[r] = q
	}
}

// oldest returns the operation that r completes next, or nil. It is valid until the next change.
func (t *requestTable) oldest(r Request) *started {
	if q := t.queue(r); q.head != 0 {
		return &t.entries[q.head-1]
	}
	return nil
}

// open adds an operation, which the caller must set.
func (t *requestTable) open(r Request) *started {
	entry := t.free
	if entry == 0 {
		t.entries = append(t.entries, started{})
		entry = int32(len(t.entries))
	} else {
		t.free = t.entries[entry-1].next
		t.entries[entry-1].next = 0
	}
	q := t.queue(r)
	if q.head == 0 {
		q.head = entry
	} else {
		t.entries[q.tail-1].next = entry
	}
	q.tail = entry
	t.setQueue(r, q)
	return &t.entries[entry-1]
}

// close ends the oldest operation of r, which must have one.
func (t *requestTable) close(r Request) {
	q := t.queue(r)
	entry := q.head
	q.head = t.entries[entry-1].next
	t.entries[entry-1].next, t.entries[entry-1].kind = t.free, Auto
	t.free = entry
	t.setQueue(r, q)
}

// posts yields the receives that are still open.
func (t *requestTable) posts() iter.Seq[*started] {
	return func(yield func(*started) bool) {
		for i := range t.entries {
			if t.entries[i].kind == Post && !yield(&t.entries[i]) {
				return
			}
		}
	}
}
