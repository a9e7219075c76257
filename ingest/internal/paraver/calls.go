package paraver

import (
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/tracecomp/tracecomp/internal/run/column"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/trace"
)

type rank struct {
	number             int
	isOwn, isFinalized bool
	threads            map[int]*thread
	rooted             map[*comm]int // how many collectives with a root it has made
}

// thread has its calls in order, and the ends of its messages in the order of their records.
type thread struct {
	calls, ends column.Table

	// These describe the call that it is in, or else its last.
	isInCall   bool
	function   int
	start, end int64
	line       int
	details
}

// details is what the events at the time of a call's entry say about it.
type details struct {
	time                 int64
	sent, received, comm int64
	isRoot               bool
	callers              []caller
}

// The fields of a call.
const (
	callStart = iota
	callDuration
	callLine
	callFunction
	callSite
	callBytes
	callComm
	callRooted // its place among the communicator's collectives with a root
)

// blocked is the end of a call that never returned.
const blocked = -1

// end is one of a message's three moments: its send, its post or its receive.
type end struct{ time, kind, peer, tag, bytes, message int64 }

func (r *rank) thread(number int, b *trace.Builder) *thread {
	t := r.threads[number]
	if t == nil {
		if r.threads == nil {
			r.threads, r.rooted = map[int]*thread{}, map[*comm]int{}
		}
		t = new(thread)
		t.calls.SpoolTo(store.Of(b).Cache)
		t.ends.SpoolTo(store.Of(b).Cache)
		r.threads[number] = t
	}
	return t
}

func (r *rank) addEnd(t *thread, e end, kind trace.Kind, time int64, peer *rank) {
	if r.isOwn {
		*t.ends.Add() = column.Row{time, int64(kind), int64(peer.number), e.tag, e.bytes, e.message}
	}
}

func endOf(row *column.Row) end { return end{row[0], row[1], row[2], row[3], row[4], row[5]} }

// addDetail reports whether an event is about a call. It may come before the call's entry, or after it.
func (t *thread) addDetail(time, eventType, value int64) bool {
	if t.isInCall && time != t.start {
		return false
	}
	if time != t.time {
		t.details = details{time: time, callers: t.callers[:0]}
	}
	callerAt := func(level int64) *caller {
		for int64(len(t.callers)) < level {
			t.callers = append(t.callers, caller{})
		}
		return &t.callers[level-1]
	}
	switch {
	case eventType == sentType, eventType == fileBytesType, eventType == accessBytesType:
		t.sent = sizeOf(value)
	case eventType == receivedType:
		t.received = sizeOf(value)
	case eventType == rootType:
		t.isRoot = value != 0
	case eventType == commType:
		t.comm = value
	case eventType > callerType && eventType <= callerType+mostCallers:
		callerAt(eventType - callerType).function = value
	case eventType > callerLineType && eventType <= callerLineType+mostCallers:
		callerAt(eventType - callerLineType).line = value
	default:
		return false
	}
	return true
}

// readCall takes an entry or a return. An entry also ends a call whose return is missing.
func (p *parser) readCall(r *rank, t *thread, time, eventType, value int64) error {
	if time < t.end {
		return fmt.Errorf("this call's time, %d ns, lies before %d ns, which its thread has reached; the records must be in order of time", time, t.end)
	}
	p.endCall(r, t, time)
	if t.end = time; value == 0 {
		return nil
	}
	number, known := p.functionNumbers[[2]int64{eventType, value}]
	if !known {
		f := trace.Lookup(p.labels.values[eventType][value])
		if f.Name == "" {
			return fmt.Errorf("%s does not name the value %d of the type %d; it is cut off, or belongs to another trace", p.labels.name, value, eventType)
		}
		number, p.functions = len(p.functions), append(p.functions, f)
		p.functionNumbers[[2]int64{eventType, value}] = number
	}
	t.isInCall, t.function, t.start, t.line = true, number, time, p.line
	return nil
}

// endCall stores the call that a thread is in, if any.
func (p *parser) endCall(r *rank, t *thread, time int64) {
	if !t.isInCall {
		return
	}
	if t.time != t.start {
		t.details = details{callers: t.callers[:0]}
	}
	f := &p.functions[t.function]
	call := column.Row{
		callStart: t.start, callDuration: max(time-t.start, blocked), callLine: int64(t.line),
		callFunction: int64(t.function), callSite: int64(p.siteOf(t.callers)), callBytes: t.sent, callComm: t.comm,
	}
	if c := p.comms[t.comm]; c != nil && f.Class == trace.ClassCollective {
		c.isUsed, call[callBytes] = true, t.share(f, c)
		if f.Rooted() {
			call[callRooted] = int64(c.addRooted(r, t.evidenceOfRoot(f)))
		}
	}
	if f.Class == trace.ClassSend {
		p.sends++
	}
	if r.isOwn {
		*t.calls.Add() = call
	}
	r.isFinalized = r.isFinalized || f.Class == trace.ClassFinalize && time != blocked
	t.isInCall, t.details = false, details{callers: t.callers[:0]}
}

// share returns what a rank gives to a collective, or takes from a broadcast or scatter.
func (d *details) share(f *trace.Function, c *comm) int64 {
	switch {
	case strings.Contains(f.Name, "catter") && f.Rooted():
		return d.received
	case strings.HasSuffix(f.Name, "lltoall") && !f.Neighbors: // Extrae gives one block
		return d.sent * int64(len(c.Members))
	case f.HasOneSignature() && f.Rooted(): // a broadcast or a reduction, whose root has only the other side
		return max(d.sent, d.received)
	}
	return d.sent
}

// evidenceOfRoot prefers the sizes of a gather or scatter. Extrae's mark on those is right only if the communicator is the world.
func (d *details) evidenceOfRoot(f *trace.Function) int8 {
	switch {
	case !f.HasOneSignature() && (f.Flow == trace.FlowToRoot && d.received > 0 || f.Flow == trace.FlowFromRoot && d.sent > 0):
		return 2
	case d.isRoot:
		return 1
	}
	return 0
}

// addRooted counts a rank's next collective with a root, and returns its place.
func (c *comm) addRooted(r *rank, evidence int8) int {
	place := r.rooted[c]
	r.rooted[c]++
	if place == len(c.roots) {
		c.roots = append(c.roots, root{rank: trace.NoPeer})
	}
	if evidence > c.roots[place].evidence {
		c.roots[place] = root{int32(r.number), evidence}
	}
	return place
}

// siteOf returns the number of a stack's site, which is spelled as its frames are.
func (p *parser) siteOf(callers []caller) int {
	p.key = p.key[:0]
	for _, c := range callers {
		p.key = binary.AppendVarint(binary.AppendVarint(p.key, c.function), c.line)
	}
	number, known := p.siteNumbers[string(p.key)]
	if !known {
		frames := p.labels.frames(callers)
		var spelled []string
		for _, f := range frames {
			spelled = append(spelled, f.String())
		}
		number, p.sites = len(p.sites), append(p.sites, strings.Join(spelled, " < "))
		p.siteNumbers[string(p.key)] = number
		p.builder.DefineSite(p.sites[number], frames)
	}
	return number
}
