package graphml

import (
	"math"
	"slices"
)

// keepColumns appends the latest nodes to the columns, of which each starts to exist with its first known value.
func (a *assembler) keepColumns(nodes []node) {
	g, first := a.given, len(a.ranks)-len(nodes)
	g.Follows = grown(a, g.Follows, false)
	for i := range nodes {
		n := &nodes[i]
		if n.eventType.ID != 0 || a.stated[eventType] {
			g.EventType = grown(a, g.EventType, 0)
			g.EventType[first+i] = uint16(n.eventType.ID)
		}
		if n.whole[logicalTime] >= 0 {
			g.LogicalTime = grown(a, g.LogicalTime, unknown)
			g.LogicalTime[first+i] = n.whole[logicalTime]
		}
		if n.whole[collectiveID] >= 0 {
			g.CollectiveID = grown(a, g.CollectiveID, unknown)
			g.CollectiveID[first+i] = n.whole[collectiveID]
		}
		if !math.IsNaN(n.wallTime) {
			g.WallTime = grown(a, g.WallTime, math.NaN())
			g.WallTime[first+i] = n.wallTime
		}
	}
}

// fillColumns gives those that exist their full length.
func (a *assembler) fillColumns() {
	g := a.given
	g.EventType, g.WallTime = filled(a, g.EventType, 0), filled(a, g.WallTime, math.NaN())
	g.LogicalTime, g.CollectiveID = filled(a, g.LogicalTime, unknown), filled(a, g.CollectiveID, unknown)
}

func filled[T any](a *assembler, column []T, absent T) []T {
	if column == nil {
		return nil
	}
	return grown(a, column, absent)
}

// grown returns a column with a value for each node so far.
func grown[T any](a *assembler, column []T, absent T) []T {
	if len(column) == len(a.ranks) {
		return column
	}
	return extended(column, len(a.ranks), cap(a.ranks), absent)
}

func extended[T any](column []T, length, room int, absent T) []T {
	old := len(column)
	column = slices.Grow(column, room-old)[:length]
	for i := old; i < length; i++ {
		column[i] = absent
	}
	return column
}
