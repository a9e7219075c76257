package match

import "cmp"

// Ranks make calls at different rates: a master may make a hundred for each of a worker's.
// If all read equally many, the workers' sends would pile up at the master. So the size
// of each inbox decides who reads in the next round.

// pace is what decides whether a rank reads in a round.
type pace struct {
	ended bool
	// tolerated is the waiting sends that reading did not remove. They may never be received.
	tolerated int
	// backlog is the waiting sends when the rank last read to catch up, or 0.
	backlog int
}

// roundEvents returns how many events all ranks together read in a round. Few enough stay
// in the processor's cache, but each rank must get enough to be worth its turn.
func roundEvents(ranks, largest int) int {
	const fewest, most, goodTurn, leastTurn = 1 << 15, 1 << 20, 512, 8
	events := max(fewest, min(goodTurn*ranks, most), leastTurn*ranks)
	return min(events, cmp.Or(largest, events))
}

// turnOf returns how many events a rank reads, in a round in which so many are due.
func (m *matcher) turnOf(rank, due int) int {
	const longTurn = 1 << 13
	events := min(m.round/due, max(longTurn, len(m.ranks)))
	if m.events > 0 && due == len(m.ranks) {
		events = int(float64(events*due) * float64(m.ranks[rank].Events) / float64(m.events))
	}
	return max(1, events)
}

// appendDue appends the ranks that read in the next round: those that are behind their
// senders if there are any, else those that are not ahead of theirs, else all.
func (m *matcher) appendDue(due []int) []int {
	slack := m.round / max(len(m.ranks), 1)
	for i := range m.ranks {
		r := &m.ranks[i]
		if r.backlog > 0 && r.inbox.sends >= r.backlog {
			r.tolerated = 2 * r.inbox.sends
		}
		r.tolerated = min(r.tolerated, 2*r.inbox.sends)
		r.backlog = 0
		if !r.ended && r.inbox.sends > slack+r.tolerated {
			r.backlog = r.inbox.sends
			due = append(due, i)
		}
	}
	for _, mayBeAhead := range []bool{false, true} {
		if len(due) > 0 {
			break
		}
		for i := range m.ranks {
			if r := &m.ranks[i]; !r.ended && (mayBeAhead || r.inbox.receives <= slack) {
				due = append(due, i)
			}
		}
	}
	return due
}
