package trace

import "github.com/tracecomp/tracecomp/internal/run/store"

// mostChannels of a rank are counted outside a window in a first reading.
const mostChannels = 1 << 13

// counts reports whether an omitted message to a rank is to be counted.
func (w *window) counts(dest int, comm string, tag int) bool {
	f := w.builder.trace.data.Filter
	switch {
	case f == nil:
		return true
	case f.Needed != nil:
		return f.Needed[store.Channel{Dest: dest, Comm: comm, Tag: tag}] || f.Needed[store.Channel{Dest: dest, Tag: AnyTag}]
	case len(w.counted)+w.mergedReceives > mostChannels:
		f.Overflowed.Store(true)
	}
	return !f.Overflowed.Load()
}
