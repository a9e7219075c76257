package graphml

import "math"

// keepColumns appends the latest nodes' values to the columns. A column is allocated only when a node has a value for it.
func (a *assembler) keepColumns(nodes []node) {
	g := a.file
	g.Follows = reserved(g.Follows, cap(a.ranks))[:len(a.ranks)]
	keep(a, &g.EventType, nodes, 0, func(n *node) (uint16, bool) {
		return uint16(n.eventType.ID), n.eventType.ID != 0 || a.stated[eventType]
	})
	keep(a, &g.LogicalTime, nodes, unknown, func(n *node) (int64, bool) { return n.whole[logicalTime], n.whole[logicalTime] >= 0 })
	keep(a, &g.CollectiveID, nodes, unknown, func(n *node) (int64, bool) { return n.whole[collectiveID], n.whole[collectiveID] >= 0 })
	keep(a, &g.WallTime, nodes, math.NaN(), func(n *node) (float64, bool) { return n.wallTime, !math.IsNaN(n.wallTime) })
}

func keep[T any](a *assembler, column *[]T, nodes []node, absent T, of func(*node) (value T, known bool)) {
	first := len(a.ranks) - len(nodes)
	for i := 0; *column == nil; i++ {
		if i == len(nodes) {
			return
		}
		if _, known := of(&nodes[i]); known {
			for *column = make([]T, 0, cap(a.ranks)); len(*column) < first; {
				*column = append(*column, absent)
			}
		}
	}
	*column = reserved(*column, cap(a.ranks))[:len(a.ranks)]
	for i, values := 0, (*column)[first:]; i < len(nodes); i++ {
		values[i], _ = of(&nodes[i])
	}
}

// reserved returns items with some capacity. Unlike slices.Grow, it leaves the spare memory untouched, which then costs nothing.
func reserved[T any](items []T, capacity int) []T {
	if capacity <= cap(items) {
		return items
	}
	return append(make([]T, 0, max(capacity, cap(items)+cap(items)/2)), items...)
}
