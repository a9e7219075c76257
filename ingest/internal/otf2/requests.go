package otf2

import (
	"github.com/tracecomp/tracecomp/internal/requestid"
	"github.com/tracecomp/tracecomp/trace"
)

// pending counts the live operations that have one request id. There is usually just one.
type pending struct {
	id      uint64
	request trace.Request
	count   int
}

// requests gives small numbers to a rank's live request ids.
type requests struct {
	requestIDs requestid.Pool
	// near is indexed by the id's low bits. Tracers count ids up, so live ones seldom collide; those that do go to others.
	near   [256]pending
	others map[uint64]*pending
}

func (r *requests) find(id uint64) *pending {
	if p := &r.near[id%uint64(len(r.near))]; p.count > 0 && p.id == id {
		return p
	} else if len(r.others) == 0 {
		return nil
	}
	return r.others[id]
}

func (r *requests) begin(id uint64) trace.Request {
	p := r.find(id)
	if p == nil {
		p = &r.near[id%uint64(len(r.near))]
		if p.count > 0 {
			if r.others == nil {
				r.others = map[uint64]*pending{}
			}
			p = new(pending)
			r.others[id] = p
		}
		p.id, p.request = id, r.requestIDs.Take()
	}
	p.count++
	return p.request
}

// end returns the request that a record completes, or none if its start is not in the trace.
func (r *requests) end(id uint64) trace.Request {
	p := r.find(id)
	if p == nil {
		return trace.NoRequest
	}
	p.count--
	if p.count == 0 {
		r.requestIDs.Release(p.request)
		if len(r.others) > 0 {
			delete(r.others, id)
		}
	}
	return p.request
}
