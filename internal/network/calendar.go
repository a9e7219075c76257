package network

import (
	"slices"
	"time"
)

// calendar has the latest stretches in which a link is busy, in order.
//
// A transfer fills the free time from its start on. So the last of several ends at the same moment, in whatever order they are booked.
type calendar []stretch

type stretch struct{ start, end time.Duration }

// A calendar forgets its older half once it has so many stretches. Ranks that share a link may be far apart in a replay.
const ownStretches, sharedStretches = 16, 4096

// book returns when a transfer of some length ends.
func (c *calendar) book(start, length time.Duration, shared bool) time.Duration {
	busy, last := *c, len(*c)-1
	switch {
	case last >= 0 && start < busy[last].start:
		return c.bookEarlier(start, length)
	case last >= 0 && start <= busy[last].end:
		busy[last].end = min(busy[last].end+length, EndOfTime)
		return busy[last].end
	case length == 0:
		return start
	case len(busy) >= sharedStretches || len(busy) >= ownStretches && !shared:
		busy = busy[:copy(busy, busy[len(busy)/2:])]
	}
	end := min(start+length, EndOfTime)
	busy = append(busy, stretch{start, end})
	*c = busy
	return end
}

// bookEarlier is for a transfer that starts before the last stretch. It joins those that it runs into.
func (c *calendar) bookEarlier(start, length time.Duration) time.Duration {
	busy := *c
	first, _ := slices.BinarySearchFunc(busy, start, func(s stretch, t time.Duration) int { return int(s.end - t) })
	joined, next := stretch{start, start}, first
	for ; next < len(busy) && (busy[next].start <= joined.end || busy[next].start < joined.end+length); next++ {
		length -= max(0, busy[next].start-joined.end)
		joined = stretch{min(joined.start, busy[next].start), busy[next].end}
	}
	joined.end = min(joined.end+length, EndOfTime)
	if joined.start < joined.end {
		*c = slices.Replace(busy, first, next, joined)
	}
	return joined.end
}
