package align

// search is Myers's algorithm, stopped after a number of edits. It adds the
// matches on the best path to l.path, and returns what is left of the span and
// whether that is done. If it is all or nothing, it adds only a whole path.
func (l *Aligner) search(s span, edits, spare int, allOrNothing bool) (rest span, done bool) {
	a, b := l.sides[0].symbols[s.x:s.endX], l.sides[1].symbols[s.y:s.endY]
	if len(a) == 0 || len(b) == 0 {
		return s, true
	}
	// Row d has the furthest x on each diagonal x-y = -d, -d+2, …, d, or -1 where that leaves the span.
	l.reach = l.reach[:0]
	budget, d := stepsPerElement*(len(a)+len(b))+spare, 0
	for ; ; d++ {
		previous := l.row(d - 1)
		for i := 0; i <= d; i++ {
			x, _ := entry(previous, i, len(a), len(b))
			y := x - (2*i - d)
			for start := x; start >= 0 && x < len(a) && y < len(b) && a[x] == b[y]; x, y = x+1, y+1 {
				budget--
			}
			l.reach = append(l.reach, int32(x))
			if x == len(a) && y == len(b) {
				l.addPath(s, d, i)
				return s, true
			}
		}
		budget -= d
		if d == edits || budget < 0 {
			break
		}
	}
	if allOrNothing {
		return s, false
	}
	i := furthest(l.row(d), len(a)-len(b))
	l.addPath(s, d, i)
	x := int(l.row(d)[i])
	return span{s.x + x, s.y + x - (2*i - d), s.endX, s.endY}, false
}

func (l *Aligner) row(d int) []int32 {
	if d < 0 {
		return nil
	}
	start := d * (d + 1) / 2
	return l.reach[start:min(start+d+1, len(l.reach))]
}

// entry returns the x at which one more edit enters the i-th diagonal of the next row, and where in this row it comes from.
func entry(row []int32, i, lengthA, lengthB int) (x, from int) {
	if len(row) == 0 {
		return 0, 0
	}
	x = -1
	if i < len(row) && row[i] >= 0 && int(row[i])-(2*i-len(row)) <= lengthB {
		x, from = int(row[i]), i
	}
	if i > 0 && row[i-1] >= 0 && int(row[i-1]) < lengthA && int(row[i-1]) >= x {
		x, from = int(row[i-1])+1, i-1
	}
	return x, from
}

// furthest returns the diagonal that got furthest, and of equals the one nearest to where the path must end.
func furthest(row []int32, goal int) (best int) {
	bestProgress, bestMiss := -1, 0
	for i, x := range row {
		diagonal := 2*i - (len(row) - 1)
		progress, miss := 2*int(x)-diagonal, max(goal-diagonal, diagonal-goal)
		if x >= 0 && (progress > bestProgress || progress == bestProgress && miss < bestMiss) {
			best, bestProgress, bestMiss = i, progress, miss
		}
	}
	return best
}

// addPath follows the path that ends on the i-th diagonal of row d back to the start.
func (l *Aligner) addPath(s span, d, i int) {
	for ; d >= 0; d-- {
		start, from := entry(l.row(d-1), i, s.endX-s.x, s.endY-s.y)
		for x := start; x < int(l.row(d)[i]); x++ {
			l.path = append(l.path, match{int32(s.x + x), int32(s.y + x - (2*i - d))})
		}
		i = from
	}
}
