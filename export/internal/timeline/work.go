package timeline

import (
	"time"

	"github.com/tracecomp/tracecomp/internal/profile/waits"
)

// WorkIn returns, for the first event of each held call, the code that its main thread's samples mostly show in the work
// before it. The function numbers a stack's code from 1. Zero stands for none, there and here.
func (h *Held) WorkIn(codeOf func(stack string) int) []int32 {
	type work struct{ event, code int }
	codes := make([]int32, len(h.Events))
	for index, rank := range h.ranks {
		if h.measured == nil || !rank.HasSamples() || len(h.measured.ThreadsOf(index)) == 0 {
			continue
		}
		times := map[work]time.Duration{}
		for s := range rank.Samples() {
			code := codeOf(s.Stack)
			if s.Thread != 0 || code == 0 {
				continue
			}
			if event, found := h.find(h.callAfter(index, s.Time)); found {
				times[work{event, code}] += s.CPU
				if times[work{event, code}] > times[work{event, int(codes[event])}] {
					codes[event] = int32(code)
				}
			}
		}
	}
	return codes
}

// callAfter returns the call that ends the work at a time on a rank's own clock, and its first event.
// That is None if the main thread is in a call then.
func (h *Held) callAfter(rank int, at time.Duration) (c waits.Call, event int) {
	if corrections := h.measured.Clocks.Corrections; corrections != nil {
		at = corrections[rank].Apply(at)
	}
	main := h.measured.ThreadsOf(rank)[0]
	calls := h.during(main, Stretch{at, at})
	if calls.First < calls.End || calls.First == main.First || calls.First == main.End {
		return waits.None, 0
	}
	return calls.First, int(h.At(calls.First).Event)
}
