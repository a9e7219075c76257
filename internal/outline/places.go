package outline

import (
	"slices"

	"github.com/tracecomp/tracecomp/trace"
)

// place is all that a call shows of where in the program it was made.
type place struct {
	function *trace.Function
	// siteID depends on scheduling, and so must never show.
	siteID int32
	marks
}

// marks tell the calls of one function apart where sites do not.
type marks struct {
	// comm numbers a rank's communicators in the order in which it uses them. The world is 0.
	tag, comm int32
	// size is the number of bits in the count of bytes.
	size int8
	// side is the sign of the peer's rank less the caller's.
	side int8
}

// placeSet numbers places in the order in which they are added. Most sites
// have one place, so a site's first place is found by the site alone.
type placeSet struct {
	places []place
	// leader is, for each place, the first that has its site.
	leader []int32
	// bySite is the same for each siteID, plus one.
	bySite []int32
	others map[place]int32
}

func newPlaceSet(room int) placeSet {
	return placeSet{
		places: make([]place, 0, room), leader: make([]int32, 0, room),
		others: map[place]int32{},
	}
}

// add returns the number of a place, which is that of an equal one if the set has it.
func (s *placeSet) add(p place) int32 {
	id := int32(len(s.places))
	if missing := int(p.siteID) + 1 - len(s.bySite); missing > 0 {
		s.bySite = append(s.bySite, make([]int32, missing)...)
	}
	leader := s.bySite[p.siteID] - 1
	switch {
	case leader < 0:
		s.bySite[p.siteID], leader = id+1, id
	case s.places[leader] == p:
		return leader
	default:
		if other, found := s.others[p]; found {
			return other
		}
		s.others[p] = id
	}
	if len(s.places) == cap(s.places) {
		s.places = slices.Grow(s.places, len(s.places)) // append would copy a large set far more often
	}
	s.places, s.leader = append(s.places, p), append(s.leader, leader)
	return id
}

// placeTable numbers the places of some ranks.
type placeTable struct {
	placeSet
	// next is the place that last followed each. In a loop it saves the look-up.
	next []int32
	// global is each place's number in the whole run, plus one.
	global []int32
}

func (t *placeTable) find(p place, previous int32) int32 {
	if previous >= 0 && t.places[t.next[previous]] == p {
		return t.next[previous]
	}
	id := t.add(p)
	if int(id) == len(t.next) {
		t.next = append(t.next, id)
	}
	if previous >= 0 {
		t.next[previous] = id
	}
	return id
}

// lookUp returns the number of a place, or -1.
func (t *placeTable) lookUp(p place) int32 {
	if int(p.siteID) >= len(t.bySite) || t.bySite[p.siteID] == 0 {
		return -1
	}
	if id := t.bySite[p.siteID] - 1; t.places[id] == p {
		return id
	}
	if id, found := t.others[p]; found {
		return id
	}
	return -1
}
