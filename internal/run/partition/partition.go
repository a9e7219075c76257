// Package partition divides the ranks of a run among processes.
package partition

// Partition is one of Count stretches of a run's ranks. The zero value is the whole run.
type Partition struct {
	Index, Count int
	// Team is set if the partitions are read at the same time. What a reader says of the run is then about all of it.
	Team *Team
}

// IsWhole reports whether the run is not divided.
func (p Partition) IsWhole() bool { return p.Count == 0 }

// SeesAll reports whether reading gives the whole run: it is not divided, or a team puts its partitions together.
func (p Partition) SeesAll() bool { return p.IsWhole() || p.Team != nil }

// Of returns the partition's stretch of some items, which are in the order of
// their ranks. The stretches of all partitions have about the same weight.
func Of[T any](p Partition, items []T, weight func(T) int64) []T {
	if p.IsWhole() {
		return items
	}
	middles := make([]float64, len(items))
	total := 0.0
	for i, item := range items {
		w := float64(max(weight(item), 1))
		middles[i] = total + w/2
		total += w
	}
	first, end := 0, 0
	for _, middle := range middles {
		owner := min(int(middle/total*float64(p.Count)), p.Count-1)
		if owner < p.Index {
			first++
		}
		if owner <= p.Index {
			end++
		}
	}
	return items[first:end]
}
