package mpi

import (
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/tracecomp/tracecomp/internal/run/requestid"
	"github.com/tracecomp/tracecomp/trace"
)

// rank is the state of one rank that all its communicators share.
type rank struct {
	world      *world
	number     int
	transport  transport
	log        eventLog
	requestIDs requestid.Pool
	spare      []*Request
	active     []*Request // scratch for the wait and test calls

	calls, messages, bytes int64
	ended                  time.Duration

	call       row      // the row of the call in progress
	latest     function // the last call that the program made
	depth      int      // how many nested collectives the rank is in
	collective *row     // the collective that is being traced as one event
	outermost  row      // the storage that collective points to
	tag        int      // of the messages of the current collective
	blanks     int      // the length of the buffer that bytesOf saw last, if its elements take no memory
	blockedIn  string
}

// unwind is the panic that takes a rank out of its program once the run has failed.
type unwind struct{}

func (r *rank) main(program func(*Comm) error) {
	returned := false
	defer func() {
		r.ended = r.transport.now()
		switch value := recover().(type) {
		case unwind:
		case nil:
			if !returned {
				r.world.fail(fmt.Errorf("rank %d: its goroutine exited after %s", r.number, r.latest))
			}
		default:
			when := "after"
			if r.depth > 0 {
				when = "in"
			}
			r.world.fail(fmt.Errorf("rank %d panicked%s %s %s: %v", r.number, panicSite(), when, r.latest, value))
		}
	}()
	err := program(newComm(r, r.world.everyone, r.number))
	returned = true
	if err != nil {
		r.world.fail(fmt.Errorf("rank %d, after %s: %w", r.number, r.latest, err))
		return
	}
	r.record(r.enter(fnFinalize))
}

// panicSite names the line that panicked, when called from a deferred function.
func panicSite() string {
	var callers [16]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers[:])])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if !strings.HasPrefix(frame.Function, "runtime.") {
			return fmt.Sprintf(" at %s:%d", filepath.Base(frame.File), frame.Line)
		}
	}
	return ""
}

// enter starts a call, unless the run has failed. The row serves until the next call.
func (r *rank) enter(f function) *row {
	if r.world.failed.Load() {
		r.abandon()
	}
	return r.begin(f)
}

func (r *rank) begin(f function) *row {
	if r.depth == 0 {
		r.latest = f
	}
	if r.collective == nil {
		r.calls++
	}
	r.call.function, r.call.start = f, r.transport.now()
	r.call.reset(false)
	return &r.call
}

// record adds an event of the current call, and makes call ready for a further one.
func (r *rank) record(call *row) {
	if r.collective == nil {
		call.end = r.transport.now()
		r.log.add(call)
	}
	call.reset(true)
}

// block leaves a call that will never return, described for the error of the run.
func (r *rank) block(description string) {
	if r.blockedIn == "" && r.collective == nil {
		r.blockedIn = description
		if r.depth > 0 {
			r.blockedIn += " within " + r.latest.String()
		}
	}
	r.abandon()
}

// abandon unwinds the rank, and traces the collective that it was in.
func (r *rank) abandon() {
	if call := r.collective; call != nil {
		r.collective = nil
		r.blockedIn = call.function.String()
		call.status = trace.Blocked
		r.record(call)
	}
	panic(unwind{})
}

// misuse fails the run over a call that the program got wrong.
func (r *rank) misuse(f function, format string, args ...any) {
	if r.depth > 0 {
		f = r.latest
	}
	r.world.fail(fmt.Errorf("rank %d, %s: %w", r.number, f, fmt.Errorf(format, args...)))
	r.abandon()
}
