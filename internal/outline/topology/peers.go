package topology

import (
	"maps"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/tracecomp/tracecomp/trace"
)

const (
	axisNames = "xyzw"
	// mostOffsets is the length of the longest list of offsets that reads as a rule.
	mostOffsets = 6
)

// Pair is a rank and one of its peers.
type Pair struct{ Rank, Peer int32 }

// Name returns a rule that gives each rank its peers, such as "±x", "+1" or
// "xor 4", or else the set of the peers. The pairs are distinct.
func (s Shape) Name(pairs []Pair) string {
	if len(pairs) == 0 {
		return ""
	}
	if !slices.ContainsFunc(pairs, func(p Pair) bool { return p.Peer != p.Rank }) {
		return "itself"
	}
	onePeer := !slices.ContainsFunc(pairs, func(p Pair) bool { return p.Peer != pairs[0].Peer })
	if onePeer && (len(pairs) > 1 || s.Kind != Grid || s.Ranks == 2) {
		return "rank " + strconv.Itoa(int(pairs[0].Peer))
	}
	if s.Ranks == 2 && len(pairs) == 2 && pairs[0].Rank != pairs[1].Rank {
		return "the other rank"
	}
	for _, rule := range []func([]Pair) string{s.byDirection, s.byEveryone, s.byLine, s.byDistance} {
		if name := rule(pairs); name != "" {
			return name
		}
	}
	if onePeer {
		return "rank " + Peers(pairs).String()
	}
	return "ranks " + Peers(pairs).String()
}

// Peers returns the set of the pairs' peers.
func Peers(pairs []Pair) trace.RankSet {
	peers := make([]int, len(pairs))
	for i, p := range pairs {
		peers[i] = int(p.Peer)
	}
	return trace.NewRankSet(peers...)
}

func countRanks(pairs []Pair) int {
	ranks := map[int32]bool{}
	for _, p := range pairs {
		ranks[p.Rank] = true
	}
	return len(ranks)
}

// byDirection names the neighbours in a grid. Those in a line or a ring read better as offsets.
func (s Shape) byDirection(pairs []Pair) string {
	if len(s.Dims) < 2 {
		return ""
	}
	directions, diagonal, itself := map[direction]bool{}, false, false
	for _, p := range pairs {
		m := moveBetween(s.Dims, int(p.Rank), int(p.Peer))
		if !m.near || s.crossesOpenEnd(m) {
			return ""
		}
		if m.along == 0 {
			itself = true
			continue
		}
		directions[m.direction] = true
		diagonal = diagonal || bits.OnesCount(m.along) > 1
	}
	name := s.nameFaces(directions)
	if diagonal {
		name = s.nameNeighbours(pairs, len(directions))
	}
	if itself {
		name += ", itself"
	}
	return name
}

func (s Shape) crossesOpenEnd(m move) bool {
	for d, wraps := range s.Wraps {
		if !wraps && m.wrapped&(1<<d) != 0 {
			return true
		}
	}
	return false
}

func (s Shape) nameFaces(directions map[direction]bool) string {
	var names []string
	for d := range s.Dims {
		var up, down direction
		up[d], down[d] = 1, -1
		if sign := signs(directions[up], directions[down]); sign != "" {
			names = append(names, sign+axisNames[d:d+1])
		}
	}
	return strings.Join(names, " ")
}

func (s Shape) nameNeighbours(pairs []Pair, used int) string {
	around := 1
	for range s.Dims {
		around *= 3
	}
	switch {
	case used == around-1:
		return "all neighbours"
	case !slices.ContainsFunc(pairs, func(p Pair) bool { return p.Peer < p.Rank }):
		return "higher neighbours"
	case !slices.ContainsFunc(pairs, func(p Pair) bool { return p.Peer > p.Rank }):
		return "lower neighbours"
	}
	return "some neighbours"
}

func signs(up, down bool) string {
	switch {
	case up && down:
		return "±"
	case up:
		return "+"
	case down:
		return "-"
	}
	return ""
}

func (s Shape) byEveryone(pairs []Pair) string {
	if s.Ranks < 4 || len(pairs) < s.Ranks-1 {
		return ""
	}
	ranks := countRanks(pairs)
	if len(pairs) == ranks*s.Ranks {
		return "all"
	}
	if len(pairs) == ranks*(s.Ranks-1) && !slices.ContainsFunc(pairs, func(p Pair) bool { return p.Rank == p.Peer }) {
		return "all others"
	}
	return ""
}

// byDistance names offsets round the ring of all ranks, or flipped bits. Most
// ranks must use most of them, since any few peers are at some distances.
func (s Shape) byDistance(pairs []Pair) string {
	offsets, masks := map[int]bool{}, map[int]bool{}
	for _, p := range pairs {
		offset := (int(p.Peer-p.Rank) + s.Ranks) % s.Ranks
		if 2*offset > s.Ranks {
			offset -= s.Ranks
		}
		offsets[offset] = true
		masks[int(p.Peer^p.Rank)] = true
	}
	ranks := countRanks(pairs)
	if ranks < 2 && s.Kind != Grid {
		return ""
	}
	usedByMost := func(distances map[int]bool) bool { return 2*len(pairs) > ranks*len(distances) }
	opposite := len(offsets) == 1 && offsets[s.Ranks/2]
	if (len(masks) < len(offsets) || opposite && len(masks) == 1) && len(masks) <= bits.Len(uint(s.Ranks)) && usedByMost(masks) {
		return "xor " + trace.NewRankSet(slices.Collect(maps.Keys(masks))...).String()
	}
	if len(offsets) > mostOffsets || !usedByMost(offsets) {
		return ""
	}
	var sizes []int
	for offset := range offsets {
		sizes = append(sizes, max(offset, -offset))
	}
	slices.Sort(sizes)
	var names []string
	for _, size := range slices.Compact(sizes) {
		if size == 0 {
			names = append(names, "itself,")
		} else {
			names = append(names, signs(offsets[size], offsets[-size])+strconv.Itoa(size))
		}
	}
	return strings.Join(names, " ")
}

// byLine names peers that all lie in the rank's row or column of a grid.
func (s Shape) byLine(pairs []Pair) string {
	var along uint
	for _, p := range pairs {
		m := moveBetween(s.Dims, int(p.Rank), int(p.Peer))
		if len(s.Dims) < 2 || bits.OnesCount(m.along) > 1 {
			return ""
		}
		along |= m.along
	}
	if along == 0 {
		return ""
	}
	var axes []string
	for d := range s.Dims {
		if along&(1<<d) != 0 {
			axes = append(axes, axisNames[d:d+1])
		}
	}
	return "along " + strings.Join(axes, " or ")
}
