package trace

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"
)

// Selection is a part of a run: some ranks, and on each one stretch of calls.
// The zero value selects everything, and a call must meet all that is set.
//
// Messages still match as in the whole run, and vertices keep its numbers.
type Selection struct {
	// Ranks are the ranks to keep. Empty means all.
	Ranks RankSet
	// From and Until keep each rank's calls from the first that starts at From
	// or later up to, but without, the first that starts at Until or later.
	// Zero sets no bound.
	From, Until time.Duration
	// Between keeps the calls between two occurrences of a marker.
	Between Between
	// Stretches keeps, unless it is nil, only the calls that begin within a rank's own. A rank without one keeps none.
	Stretches map[int]Stretch
}

// Stretch is a rank's events at the positions from First up to but without End.
type Stretch struct{ First, End int }

// HasWindow reports whether the selection may leave out some calls of a rank that it keeps.
func (s Selection) HasWindow() bool { return s.timed() || s.Between.Marker != "" || s.Stretches != nil }

// Between is the stretch from one occurrence of a marker to another, counted
// from 1 on each rank. A Last of zero means the end of the run.
//
// If Marker is a function, the stretch includes both of its calls. If it is a
// user region, the stretch runs from one entry to the other. A trace that
// does not record entries has one wherever the events' Site changes to Marker,
// or to a place in a function of that name, such as "solve+0x4c". A function's name
// needs no namespace or class, and may be that of any of a site's Frames. See Trace.SiteIsIn.
type Between struct {
	Marker      string
	First, Last int
}

// HasRank reports whether a rank is selected.
func (s Selection) HasRank(number int) bool {
	return len(s.Ranks.ranges) == 0 || s.Ranks.Contains(number)
}

func (s *Selection) timed() bool { return s.From != 0 || s.Until != 0 }

// check refuses a selection that kept nothing, which is a mistake more often than not.
func (s *Selection) check(t *Trace, ranks []*RankBuilder) error {
	stored, timed, markers := false, false, 0
	for _, r := range ranks {
		stored = stored || r.storedEnd > 0
		timed = timed || r.timed
		markers = max(markers, r.markers)
	}
	switch {
	case stored && s.timed() && !timed:
		return errors.New("the trace has no times to select by; select between markers instead")
	case stored || !t.partial:
		return nil
	case len(s.Ranks.ranges) > 0 && s.Ranks.ranges[0].first >= t.worldSize:
		return fmt.Errorf("ranks %s are not in this run of %d ranks", s.Ranks, t.worldSize)
	case s.Between.Marker != "" && markers < max(s.Between.First, 1):
		return fmt.Errorf("the marker %q occurs %d times on a rank at most, so the window never opens", s.Between.Marker, markers)
	}
	return errors.New("the selection holds no event")
}

// doubt returns a warning if the ranks' stretches between markers are not one stretch of the run.
// That happens where ranks with different jobs call the marker on different communicators.
// The warning names no time, since an archive without times keeps it.
func (s *Selection) doubt(ranks []*RankBuilder) string {
	ranks = slices.DeleteFunc(slices.Clone(ranks), func(r *RankBuilder) bool { return r.rank.Len() == 0 })
	if s.Between.Marker == "" || len(ranks) == 0 {
		return ""
	}
	const advice = "each rank counts its own markers, so choose ranks with the same job, or another marker"
	latest := slices.MaxFunc(ranks, func(a, b *RankBuilder) int { return cmp.Compare(a.begins, b.begins) })
	earliest := slices.MinFunc(ranks, func(a, b *RankBuilder) int { return cmp.Compare(a.ends, b.ends) })
	most := slices.MaxFunc(ranks, func(a, b *RankBuilder) int { return a.markers - b.markers })
	fewest := slices.MinFunc(ranks, func(a, b *RankBuilder) int { return a.markers - b.markers })
	switch {
	case most.markers == fewest.markers:
		return ""
	case earliest.ends < latest.begins:
		return fmt.Sprintf("the window is not one stretch of the run: it ends on rank %d before it begins on rank %d; %s",
			earliest.rank.number, latest.rank.number, advice)
	case !most.timed && Lookup(s.Between.Marker).Class == ClassCollective:
		return fmt.Sprintf("the window may not be one stretch of the run: rank %d calls %s %d times, and rank %d calls it %d times; %s",
			most.rank.number, s.Between.Marker, most.markers, fewest.rank.number, fewest.markers, advice)
	}
	return ""
}
