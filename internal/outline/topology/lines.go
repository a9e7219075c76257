package topology

// findRowsAndColumns finds the process grid of dense linear algebra, in which
// a rank talks to its whole row or column and not just to its neighbours.
func findRowsAndColumns(t Traffic, total weight) (Shape, bool) {
	// In a shorter line everyone is a neighbour.
	const shortest = 4
	// A ring of four joins two thirds of its pairs.
	const mostPairs = 0.75
	for _, width := range extents(t.Ranks)[1:] {
		dims := []int{width, t.Ranks / width}
		var across weight
		pairs := [2]map[[2]int]bool{{}, {}}
		for _, l := range t.Links {
			ends := [2]int{min(l.Source, l.Dest), max(l.Source, l.Dest)}
			switch {
			case l.Source/width == l.Dest/width:
				pairs[0][ends] = true
			case l.Source%width == l.Dest%width:
				pairs[1][ends] = true
			default:
				across.add(l)
			}
			if across.messages > rest*total.messages {
				break
			}
		}
		whole, joined := false, across.messages <= rest*total.messages
		for d, extent := range dims {
			share := float64(len(pairs[d])) / (float64(t.Ranks) * float64(extent-1) / 2)
			whole = whole || extent >= shortest && share >= mostPairs
			joined = joined && share >= nearlyAll*2/float64(extent)
		}
		if whole && joined {
			return Shape{Kind: Grid, Ranks: t.Ranks, Dims: dims, Wraps: make([]bool, len(dims))}, true
		}
	}
	return Shape{}, false
}
