package source

import (
	"time"

	"github.com/tracecomp/tracecomp/internal/run/rankmeta"
	"github.com/tracecomp/tracecomp/trace"
)

// Horizon is the moment up to which a running job is read. It is nil for any other input.
//
// The ranks' files are read one after another, while their ends change. Up to a moment that lies
// a little in the past they change no more, and a call that is still blocked has been so ever since.
type Horizon struct{ at time.Duration }

// FindHorizon tells the builder if a folder's job still runs. Call it after LoadManifest.
func FindHorizon(in *Input, b *trace.Builder) *Horizon {
	delay, running := rankmeta.Running(in.Path, in.Files)
	if !running {
		return nil
	}
	return &Horizon{b.SetRunning(time.Now()) - delay}
}

// Watch returns a function that takes a rank's events in the order of its file, and reports whether one lies past the horizon.
func (h *Horizon) Watch() func(*trace.Event, *trace.Function) bool {
	lastPolled := map[*trace.Function]time.Duration{}
	return func(e *trace.Event, f *trace.Function) bool {
		switch {
		case f.Class == trace.ClassInit:
			return false // so that the youngest job has events
		case e.Status == trace.Failed:
			lastPolled[f] = max(lastPolled[f], e.End)
			return e.Start > h.at
		case e.Status == trace.Blocked:
			// A thread that has given up polling cannot say so until its next call.
			last, isPoll := lastPolled[f]
			return e.Start > h.at || isPoll && last < h.at
		case e.Repeat > 1: // tests of null requests
			return e.Start > h.at
		}
		return max(e.Start, e.End) > h.at
	}
}
