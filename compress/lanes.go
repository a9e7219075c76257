package compress

import (
	"encoding/binary"
	"math"
	"slices"
)

// alike is the programs of one lane, by rank, with the peers that hold for all of them.
type alike struct {
	programs []*program
	peers    []Peer
}

// mergeRounds bounds how often the ranks left on their own are tried again among themselves.
const mergeRounds = 4

// mergeRanks returns the lanes, ordered by their lowest ranks.
func mergeRanks(programs []*program, worldSize int, members map[int32][]int) []alike {
	m := merger{worldSize: worldSize, members: members, places: map[int32]map[int32]int{}}
	var lanes []alike
	for _, rest := range groupBy(programs, func(p *program) *shape { return p.shape }) {
		if rest[0].nodes == 0 {
			continue
		}
		for round, before := 0, 0; round < mergeRounds && len(rest) > 1 && len(rest) != before; round++ {
			before = len(rest)
			var merged []alike
			merged, rest = m.split(rest)
			lanes = append(lanes, merged...)
		}
		for _, p := range rest {
			lanes = append(lanes, alike{[]*program{p}, m.peersOf(p, make([]Basis, len(p.distances)))})
		}
	}
	slices.SortFunc(lanes, func(a, b alike) int { return a.programs[0].rank - b.programs[0].rank })
	return lanes
}

// groupBy keeps the order within each group, and orders the groups by their first members.
func groupBy[K comparable](programs []*program, key func(*program) K) (groups [][]*program) {
	place := map[K]int{}
	for _, p := range programs {
		k := key(p)
		if _, known := place[k]; !known {
			place[k], groups = len(groups), append(groups, nil)
		}
		groups[place[k]] = append(groups[place[k]], p)
	}
	return groups
}

type merger struct {
	worldSize int
	members   map[int32][]int
	places    map[int32]map[int32]int // for each communicator, the inverse of its members
	values    []int
}

// split divides programs of one shape into lanes of several ranks, and those left alone.
func (m *merger) split(programs []*program) (lanes []alike, alone []*program) {
	bases := make([]Basis, len(programs[0].distances))
	for slot := range bases {
		fewest := math.MaxInt
		for _, basis := range []Basis{Absolute, Relative, Member} {
			if n := m.distinct(programs, slot, basis); n < fewest {
				fewest, bases[slot] = n, basis
			}
			if fewest == 1 {
				break
			}
		}
	}
	var key []byte
	spelling := func(p *program) string {
		key = key[:0]
		for slot, basis := range bases {
			value, _ := m.value(p, slot, basis)
			key = binary.AppendVarint(key, int64(value))
		}
		return string(key)
	}
	for _, group := range groupBy(programs, spelling) {
		if len(group) == 1 {
			alone = append(alone, group[0])
		} else {
			lanes = append(lanes, alike{group, m.peersOf(group[0], bases)})
		}
	}
	return lanes, alone
}

// distinct counts the values of a slot on a basis, which is hopeless if it does not serve some rank.
func (m *merger) distinct(programs []*program, slot int, basis Basis) int {
	m.values = m.values[:0]
	for _, p := range programs {
		value, ok := m.value(p, slot, basis)
		if !ok {
			return math.MaxInt
		}
		m.values = append(m.values, value)
	}
	slices.Sort(m.values)
	return len(slices.Compact(m.values))
}

func (m *merger) value(p *program, slot int, basis Basis) (int, bool) {
	peer := moved(int(p.distances[slot]), p.rank, m.worldSize)
	switch {
	case basis == Absolute:
		return peer, true
	case peer < 0 || peer >= m.worldSize:
		return 0, false
	case basis == Member:
		place, ok := m.placesIn(p.roles[p.slotRoles[slot]])[int32(peer)]
		return place, ok
	}
	distance := (peer - p.rank + m.worldSize) % m.worldSize
	if 2*distance > m.worldSize {
		distance -= m.worldSize
	}
	return distance, true
}

func (m *merger) placesIn(comm int32) map[int32]int {
	places, known := m.places[comm]
	if !known {
		places = map[int32]int{}
		for place, rank := range m.members[comm] {
			places[int32(rank)] = place
		}
		m.places[comm] = places
	}
	return places
}

func (m *merger) peersOf(p *program, bases []Basis) []Peer {
	peers := make([]Peer, len(bases))
	for slot, basis := range bases {
		peers[slot].Basis = basis
		peers[slot].Value, _ = m.value(p, slot, basis)
	}
	return peers
}
