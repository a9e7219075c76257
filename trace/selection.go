package trace

import (
	"errors"
	"fmt"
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
}

// Between is the stretch from one occurrence of a marker to another, counted
// from 1 on each rank. A Last of zero means the end of the run.
//
// If Marker is a function, the stretch includes both of its calls. If it is a
// user region, the stretch runs from one entry to the other. A format that
// does not record entries has one wherever the events' Site changes to Marker.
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
func (s *Selection) check(t *Trace, markers int) error {
	switch {
	case t.Len() > 0 && s.timed() && !t.HasTimes():
		return errors.New("the trace has no times to select by; select between markers instead")
	case t.Len() > 0 || !t.partial:
		return nil
	case len(s.Ranks.ranges) > 0 && s.Ranks.ranges[0].first >= t.worldSize:
		return fmt.Errorf("ranks %s are not in this run of %d ranks", s.Ranks, t.worldSize)
	case s.Between.Marker != "" && markers < max(s.Between.First, 1):
		return fmt.Errorf("the marker %q occurs %d times on a rank at most, so the window never opens", s.Between.Marker, markers)
	}
	return errors.New("the selection holds no event")
}
