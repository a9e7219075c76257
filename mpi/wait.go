package mpi

import "github.com/tracecomp/tracecomp/trace"

// Wait completes a request and returns its Status.
func (c *Comm) Wait(request *Request) Status {
	c.self.waitAll(fnWait, request)
	return request.Status()
}

// Waitall completes all the requests.
func (c *Comm) Waitall(requests ...*Request) { c.self.waitAll(fnWaitall, requests...) }

// Waitany completes the request that is done first and returns its index, or -1 if none was active.
func (c *Comm) Waitany(requests ...*Request) int {
	index, _ := firstOf(c.self.choose(fnWaitany, requests))
	return index
}

// Waitsome waits until a request is done, completes all that are, and returns
// their indices. It returns none only if none was active.
func (c *Comm) Waitsome(requests ...*Request) []int {
	indices, _ := c.self.choose(fnWaitsome, requests)
	return indices
}

// Test completes the request if it is done, and reports whether it is complete.
func (c *Comm) Test(request *Request) bool { return c.self.testAll(fnTest, request) }

// Testall completes the requests if all are done, and reports whether they are complete.
func (c *Comm) Testall(requests ...*Request) bool { return c.self.testAll(fnTestall, requests...) }

// Testany is a Waitany that does not wait. Where that would, it returns -1 and false.
func (c *Comm) Testany(requests ...*Request) (int, bool) {
	return firstOf(c.self.choose(fnTestany, requests))
}

// Testsome is a Waitsome that does not wait. Where that would, it returns nil and false.
func (c *Comm) Testsome(requests ...*Request) ([]int, bool) {
	return c.self.choose(fnTestsome, requests)
}

func firstOf(indices []int, ok bool) (int, bool) {
	if len(indices) == 0 {
		return -1, ok
	}
	return indices[0], ok
}

// activeOf returns the requests that are still to complete. The result is valid for this call.
func (r *rank) activeOf(f function, requests []*Request) []*Request {
	r.active = r.active[:0]
	for _, request := range requests {
		if request != nil && request.owner != r {
			r.misuse(f, "a request was not started by this rank")
		}
		if request != nil && !request.completed {
			r.active = append(r.active, request)
		}
	}
	return r.active
}

func (r *rank) waitAll(f function, requests ...*Request) {
	call := r.enter(f)
	active := r.activeOf(f, requests)
	r.completeAll(call, active, r.awaitAll(active))
}

func (r *rank) testAll(f function, requests ...*Request) bool {
	call := r.enter(f)
	active := r.activeOf(f, requests)
	alive := len(active) == 0 || r.transport.poll()
	for _, request := range active {
		if alive && !request.done() {
			return r.failPoll(call)
		}
	}
	r.completeAll(call, active, alive)
	return true
}

func (r *rank) failPoll(call *row) bool {
	call.status = trace.Failed
	r.record(call)
	return false
}

func (r *rank) choose(f function, requests []*Request) ([]int, bool) {
	call := r.enter(f)
	active := r.activeOf(f, requests)
	waits, justOne := f == fnWaitany || f == fnWaitsome, f == fnWaitany || f == fnTestany
	if alive := len(active) == 0 || r.transport.poll() && (!waits || r.transport.await(active)); !alive || len(active) == 0 {
		r.completeAll(call, active, alive)
		return nil, true
	}
	var indices []int
	chosen := active[:0]
	for i, request := range requests {
		switch {
		case request == nil || request.completed || !request.done():
		case !justOne || len(chosen) == 0:
			indices, chosen = append(indices, i), append(chosen, request)
		case request.doneAt() < chosen[0].doneAt():
			indices[0], chosen[0] = i, request
		}
	}
	if len(chosen) == 0 {
		return nil, r.failPoll(call)
	}
	r.completeAll(call, chosen, true)
	return indices, true
}
