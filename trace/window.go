package trace

import (
	"math"
	"strings"

	"github.com/tracecomp/tracecomp/internal/run/store"
)

// phase is where a rank's calls stand against the selected stretch. It only moves forward.
type phase uint8

const (
	before phase = iota
	within
	after
)

// window decides which of a rank's events are stored, and hands the others to an omissions.
//
// The stored events are always one unbroken stretch of whole calls, with the
// positions from first up to but without end. A rank that is not selected
// stores none, but still goes through the phases.
type window struct {
	builder    *Builder
	selection  *Selection
	rank       int
	selected   bool
	phase      phase
	first, end int
	stretch    Stretch
	omissions

	markers     int             // how often the marker has occurred
	pastLast    bool            // the marker that closes the stretch has occurred
	site        string          // that of the previous call
	markedSites map[string]bool // what inMarker has found
}

// newWindow returns nil if every event is to be kept. A stored part of a run brings what it omitted earlier.
func newWindow(b *Builder, rank int, earlier *store.Omitted) *window {
	s := &b.selection
	selected := s.HasRank(rank)
	if earlier == nil && selected && !s.HasWindow() {
		return nil
	}
	w := &window{builder: b, selection: s, rank: rank, selected: selected}
	if w.stretch = s.Stretches[rank]; s.Stretches == nil {
		w.stretch.End = math.MaxInt
	}
	w.resume(earlier)
	return w
}

// enter counts the marker among the regions that an event has entered.
func (w *window) enter(entered string) {
	if entered == "" {
		return
	}
	w.omitted.Regions = true
	if marker := w.selection.Between.Marker; marker != "" {
		w.countMarkers(entriesTo(marker, entered))
	}
}

func (w *window) countMarkers(n int) {
	w.markers += n
	last := w.selection.Between.Last
	w.pastLast = last > 0 && w.markers >= last
}

// inMarker reports whether a site lies in the function that is the marker.
func (w *window) inMarker(site string) bool {
	inside, known := w.markedSites[site]
	if !known {
		inside = w.builder.siteIsIn(site, w.selection.Between.Marker)
		if w.markedSites == nil {
			w.markedSites = map[string]bool{}
		}
		w.markedSites[strings.Clone(site)] = inside
	}
	return inside
}

// advance moves the phase on at the start of a call.
func (w *window) advance(e *Event, function string, position int) {
	s := w.selection
	marker := s.Between.Marker
	isMarker := function == marker
	// Where entries to regions are not recorded, changes of site stand in for them.
	if marker != "" && !w.omitted.Regions && !isMarker && e.Site != w.site {
		if w.inMarker(e.Site) && !w.inMarker(w.site) {
			w.countMarkers(1)
		}
		w.site = e.Site
	}
	// The call of a closing marker is still selected, so it is counted only after this test.
	late := w.pastLast || position >= w.stretch.End || s.Until != 0 && e.Start >= s.Until
	if isMarker {
		w.countMarkers(1)
	}
	early := position < w.stretch.First || s.From != 0 && e.Start < s.From || marker != "" && w.markers < max(s.Between.First, 1)
	switch {
	case w.phase == within && late:
		w.phase = after
	case w.phase == before && !late && !early:
		w.phase = within
		if w.selected {
			w.first = position
		}
	}
}

// admit reports whether an event is to be stored. It also returns the position
// of the event that started the operation, which for most events is their own.
func (w *window) admit(r *RankBuilder, e *Event, f *Function, vertex bool, origin *started) (stored bool, start int) {
	if !e.Continues {
		w.advance(e, f.Name, r.position)
	}
	start = r.position
	if origin != nil {
		start = origin.position
	} else if earlier, known := w.omitted.Origins[r.position]; known {
		start = earlier
	}
	if w.selected && w.phase == within {
		w.end = r.position + 1
		if start < w.first {
			w.keepOrigin(e, origin, start, r.position)
		}
		return true, start
	}
	delete(w.omitted.Origins, r.position)
	w.count(e, f, vertex)
	w.addOperation(e, vertex, origin, start)
	if len(w.receives) >= w.mergeAt {
		w.mergeReceives(r)
	}
	return false, start
}

// isStored reports whether the event at a position is in the window.
func (w *window) isStored(position int) bool { return position >= w.first && position < w.end }

// isLater reports whether the event at a position comes after the stored ones.
func (w *window) isLater(position int) bool { return w.end > 0 && position >= w.end }
