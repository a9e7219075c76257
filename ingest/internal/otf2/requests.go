package otf2

import (
	"github.com/tracecomp/tracecomp/internal/requestid"
	"github.com/tracecomp/tracecomp/trace"
)

// pending counts the live operations that have one request id. There is usually just one.
type pending struct {
	request trace.Request
	count   int
}

// requests gives small numbers to a rank's live request ids. The zero value has none.
type requests struct {
	requestIDs requestid.Pool
	live       map[uint64]pending
}

func (r *requests) begin(id uint64) trace.Request {
	if r.live == nil {
		r.live = map[uint64]pending{}
	}
	p := r.live[id]
	if p.count == 0 {
		p.request = r.requestIDs.Take()
	}
	p.count++
	r.live[id] = p
	return p.request
}

// end returns the request that a record completes, or none if its start is not in the trace.
func (r *requests) end(id uint64) trace.Request {
	p := r.live[id]
	switch p.count {
	case 0:
		return trace.NoRequest
	case 1:
		r.requestIDs.Release(p.request)
		delete(r.live, id)
	default:
		r.live[id] = pending{p.request, p.count - 1}
	}
	return p.request
}
