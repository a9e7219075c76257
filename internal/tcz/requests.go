package tcz

import (
	"slices"

	"github.com/tracecomp/tracecomp/trace"
)

// recentRequests turns requests into numbers that repeat from pass to pass,
// whether a library counts its handles up or hands out the last one freed.
type recentRequests struct {
	list    [32]trace.Request // the latest first
	lastNew trace.Request
}

// encode returns a request's place in the list, from 1, or else its distance from the last that had none.
func (r *recentRequests) encode(request trace.Request) (place, distance int64) {
	if place = int64(slices.Index(r.list[:], request)) + 1; place == 0 {
		distance = int64(request - r.lastNew)
	}
	r.decode(place, distance)
	return place, distance
}

func (r *recentRequests) decode(place, distance int64) trace.Request {
	at := uint64(place-1) % uint64(len(r.list))
	request := r.list[at]
	if place == 0 {
		r.lastNew += trace.Request(distance)
		request = r.lastNew
	}
	copy(r.list[1:], r.list[:at])
	r.list[0] = request
	return request
}
