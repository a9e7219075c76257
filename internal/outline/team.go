package outline

import (
	"github.com/tracecomp/tracecomp/internal/partition"
	"github.com/tracecomp/tracecomp/trace"
)

// portablePlace is a place in terms that mean the same in every partition.
type portablePlace struct {
	Function, Site string
	Tag, Comm      int32
	Size, Side     int8
}

// joinPlaces gives every process the places of the whole run, with the numbers that one process would give them.
func (c *calls) joinPlaces() {
	own := make([]portablePlace, len(c.places))
	for i, p := range c.places {
		own[i] = portablePlace{p.function.Name, p.site, p.tag, p.comm, p.size, p.side}
	}
	c.placeSet = newPlaceSet(len(own))
	functions, siteIDs, renumbered := map[string]*trace.Function{}, map[string]int32{}, make([]int32, len(own))
	for process, places := range partition.Gather(c.team, own) {
		for i, p := range places {
			if functions[p.Function] == nil {
				functions[p.Function] = new(trace.Lookup(p.Function))
			}
			if _, known := siteIDs[p.Site]; !known {
				siteIDs[p.Site] = int32(len(siteIDs))
			}
			id := c.add(place{functions[p.Function], p.Site, siteIDs[p.Site], marks{p.Tag, p.Comm, p.Size, p.Side}})
			if c.team.IsOwn(process) {
				renumbered[i] = id
			}
		}
	}
	c.bySite, c.others = nil, nil
	for _, labels := range c.labels {
		for event, label := range labels {
			if label >= 0 {
				labels[event] = renumbered[label]
			}
		}
	}
}

// countThreads places this process's threads among those of the whole run.
func (c *calls) countThreads() {
	for process, count := range partition.Gather(c.team, len(c.threads)) {
		if c.team.IsOwn(process) {
			c.firstThread = c.allThreads
		}
		c.allThreads += count
	}
}

// join makes one list of the distinct sequences of all processes, and returns the new number of each of this one's.
func (s *spellings) join(team *partition.Team) (renumbered []int32) {
	parts := partition.Gather(team, s.list)
	*s = spellings{byHash: map[uint64]int32{}}
	for process, part := range parts {
		for i := range part {
			if k := s.add(&part[i]); team.IsOwn(process) {
				renumbered = append(renumbered, k)
			}
		}
	}
	return renumbered
}

// sumCounts adds up the counts of all processes.
func sumCounts[K comparable](team *partition.Team, own map[K]int) map[K]int {
	sums := map[K]int{}
	for _, counts := range partition.Gather(team, own) {
		for key, n := range counts {
			sums[key] += n
		}
	}
	return sums
}
