package trace

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
)

// RankSet is a set of ranks, kept as ranges. The zero value is empty.
type RankSet struct{ ranges []rankRange }

type rankRange struct{ first, last int }

// NewRankSet returns the set of the given ranks.
func NewRankSet(ranks ...int) RankSet {
	ranges := make([]rankRange, len(ranks))
	for i, rank := range ranks {
		ranges[i] = rankRange{rank, rank}
	}
	return mergeRanges(ranges)
}

// RankRange returns the set of the ranks from first to last. It is empty if last is less.
func RankRange(first, last int) RankSet {
	if last < first {
		return RankSet{}
	}
	return RankSet{[]rankRange{{first, last}}}
}

// Union returns the set of the ranks that are in s or in any of the others.
func (s RankSet) Union(others ...RankSet) RankSet {
	ranges := slices.Clone(s.ranges)
	for _, other := range others {
		ranges = append(ranges, other.ranges...)
	}
	return mergeRanges(ranges)
}

// ParseRankSet reads ranks and inclusive ranges, such as "0-7,12".
func ParseRankSet(text string) (RankSet, error) {
	var ranges []rankRange
	for item := range strings.SplitSeq(text, ",") {
		from, to, isRange := strings.Cut(item, "-")
		if !isRange {
			to = from
		}
		first, errFirst := strconv.Atoi(strings.TrimSpace(from))
		last, errLast := strconv.Atoi(strings.TrimSpace(to))
		if errFirst != nil || errLast != nil || last < first {
			return RankSet{}, fmt.Errorf("%q is not a rank or an ascending range; write a set such as 0-7,12", item)
		}
		if err := checkRank("rank", last); err != nil {
			return RankSet{}, err
		}
		ranges = append(ranges, rankRange{first, last})
	}
	return mergeRanges(ranges), nil
}

func mergeRanges(ranges []rankRange) RankSet {
	slices.SortFunc(ranges, func(a, b rankRange) int { return cmp.Compare(a.first, b.first) })
	var merged []rankRange
	for _, r := range ranges {
		if n := len(merged); n > 0 && r.first <= merged[n-1].last+1 {
			merged[n-1].last = max(merged[n-1].last, r.last)
		} else {
			merged = append(merged, r)
		}
	}
	return RankSet{merged}
}

// Len returns the number of ranks in the set.
func (s RankSet) Len() int {
	total := 0
	for _, r := range s.ranges {
		total += r.last - r.first + 1
	}
	return total
}

// Contains reports whether a rank is in the set.
func (s RankSet) Contains(rank int) bool {
	i, _ := slices.BinarySearchFunc(s.ranges, rank, func(r rankRange, n int) int { return cmp.Compare(r.last, n) })
	return i < len(s.ranges) && s.ranges[i].first <= rank
}

// All yields the ranks in ascending order.
func (s RankSet) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for _, r := range s.ranges {
			for rank := r.first; rank <= r.last; rank++ {
				if !yield(rank) {
					return
				}
			}
		}
	}
}

// String returns the set as ParseRankSet reads it.
func (s RankSet) String() string {
	items := make([]string, len(s.ranges))
	for i, r := range s.ranges {
		items[i] = strconv.Itoa(r.first)
		if r.last > r.first {
			items[i] += "-" + strconv.Itoa(r.last)
		}
	}
	return strings.Join(items, ",")
}
