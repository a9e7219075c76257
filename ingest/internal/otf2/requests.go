package otf2

import (
	"github.com/tracecomp/tracecomp/internal/run/requestid"
	"github.com/tracecomp/tracecomp/trace"
)

// pending counts the live operations that have one request id. There is usually just one.
type pending struct {
	id      uint64
	request trace.Request
	count   int
}

const slotBits = 6

// requests gives small numbers to a rank's live request ids. The zero value has none.
type requests struct {
	requestIDs requestid.Pool
	// An id has the slot that its hash picks, unless another has that. A map alone takes a tenth of the reader's time.
	slots  [1 << slotBits]pending
	others map[uint64]*pending
	live   int
}

func (r *requests) slotOf(id uint64) *pending { return &r.slots[id*0x9E3779B97F4A7C15>>(64-slotBits)] }

func (r *requests) find(id uint64) *pending {
	if p := r.slotOf(id); p.count > 0 && p.id == id {
		return p
	}
	return r.others[id]
}

func (r *requests) begin(id uint64) trace.Request {
	p := r.find(id)
	if p == nil {
		p = r.slotOf(id)
		if p.count > 0 {
			p = r.addOther(id)
		}
		p.id, p.request = id, r.requestIDs.Take()
	}
	p.count++
	r.live++
	return p.request
}

func (r *requests) addOther(id uint64) *pending {
	if r.others == nil {
		r.others = map[uint64]*pending{}
	}
	r.others[id] = &pending{}
	return r.others[id]
}

// end returns the request that a record completes, or none if its start is not in the trace.
func (r *requests) end(id uint64) trace.Request {
	p := r.find(id)
	if p == nil {
		return trace.NoRequest
	}
	p.count--
	r.live--
	if p.count == 0 {
		r.requestIDs.Release(p.request)
		delete(r.others, id)
	}
	return p.request
}
