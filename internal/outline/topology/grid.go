package topology

import (
	"math/bits"
	"slices"
)

const mostDims = 4

// direction is the way from a rank to a neighbour: -1, 0 or 1 in each dimension.
type direction [mostDims]int8

// move is how one rank of a grid reaches another.
type move struct {
	direction
	// along has a bit for each dimension in which the two differ, and wrapped for each whose end is crossed.
	along, wrapped uint
	// near means that they differ by at most one in each dimension.
	near bool
}

func moveBetween(dims []int, from, to int) move {
	m := move{near: true}
	for d, extent := range dims {
		delta := to%extent - from%extent
		from, to = from/extent, to/extent
		if delta == 0 {
			continue
		}
		m.along |= 1 << d
		switch delta {
		case 1, -1:
			m.direction[d] = int8(delta)
		case extent - 1, 1 - extent:
			m.direction[d] = int8(-delta / (extent - 1))
			m.wrapped |= 1 << d
		default:
			m.near = false
		}
	}
	return m
}

// findGrid tries every grid whose strides occur in the traffic, and returns the one whose faces carry most.
func findGrid(t Traffic, total weight) (best Shape, found bool) {
	strides := map[int]bool{}
	for _, l := range t.Links {
		strides[max(l.Source-l.Dest, l.Dest-l.Source)] = true
	}
	bestFaces := 0.0
	var extend func(dims []int, stride int)
	extend = func(dims []int, stride int) {
		if stride == t.Ranks {
			shape, faces := fitGrid(t, dims, total)
			if faces > bestFaces {
				best, bestFaces = shape, faces
			}
			return
		}
		if len(dims) == mostDims || !strides[stride] {
			return
		}
		for _, extent := range extents(t.Ranks / stride) {
			extend(append(slices.Clip(dims), extent), stride*extent)
		}
	}
	extend(nil, 1)
	return best, bestFaces > 0
}

// extents returns the divisors of n other than 1, the largest first.
func extents(n int) []int {
	divisors := []int{n}
	for d := 2; d*d <= n; d++ {
		if n%d == 0 {
			divisors = append(divisors, d, n/d)
		}
	}
	slices.Sort(divisors)
	slices.Reverse(divisors)
	return slices.Compact(divisors)
}

// axis is the links between the ranks that share a face in one dimension.
type axis struct {
	// inner and outer hold the lower rank of each face within the grid, and across its end.
	inner, outer map[int]bool
	weight       weight
	links        int
}

// gridTraffic is the links of a run, sorted by what they would be in one grid.
type gridTraffic struct {
	axes          [mostDims]axis
	diagonal      weight
	diagonalLinks int
	far           weight
	// wrapped is the near links, by the ends that they cross.
	wrapped [1 << mostDims]weight
}

// sortLinks gives up as soon as too many links join ranks that are not neighbours.
func sortLinks(links []Link, dims []int, total weight) (g gridTraffic, fits bool) {
	for d := range dims {
		g.axes[d] = axis{inner: map[int]bool{}, outer: map[int]bool{}}
	}
	for _, l := range links {
		m := moveBetween(dims, l.Source, l.Dest)
		if !m.near {
			g.far.add(l)
			if !g.far.negligibleIn(total) {
				return g, false
			}
			continue
		}
		g.wrapped[m.wrapped].add(l)
		if bits.OnesCount(m.along) > 1 {
			g.diagonal.add(l)
			g.diagonalLinks++
			continue
		}
		a := &g.axes[bits.TrailingZeros(m.along)]
		a.weight.add(l)
		a.links++
		if m.wrapped != 0 {
			a.outer[min(l.Source, l.Dest)] = true
		} else {
			a.inner[min(l.Source, l.Dest)] = true
		}
	}
	return g, true
}

// fitGrid returns a grid with the traffic through its faces, which is zero if it does not fit.
func fitGrid(t Traffic, dims []int, total weight) (shape Shape, faces float64) {
	g, fits := sortLinks(t.Links, dims, total)
	if !fits {
		return shape, 0
	}
	shape = Shape{Kind: Grid, Ranks: t.Ranks, Dims: dims, Wraps: make([]bool, len(dims))}
	stride, wraps := 1, 0
	for d, extent := range dims {
		inner, outer := g.axes[d].coverage(t.Seen, stride, extent)
		if inner < nearlyAll {
			return shape, 0
		}
		if outer >= nearlyAll {
			shape.Wraps[d] = true
			wraps |= 1 << d
		}
		faces += g.axes[d].weight.size()
		stride *= extent
	}
	for crossed, w := range g.wrapped {
		if crossed&^wraps != 0 {
			g.far.messages += w.messages
			g.far.bytes += w.bytes
		}
	}
	if !g.far.negligibleIn(total) || shape.allAreNeighbours() && !g.facesStandOut(len(dims)) {
		return shape, 0
	}
	return shape, faces
}

// coverage returns the shares of the ranks' faces that have traffic, within the grid and across its end.
func (a *axis) coverage(ranks []int, stride, extent int) (inner, outer float64) {
	var inners, outers float64
	count := func(faces map[int]bool, lower int, covered, all *float64) {
		*all++
		if faces[lower] {
			*covered++
		}
	}
	for _, rank := range ranks {
		at := rank / stride % extent
		if at > 0 {
			count(a.inner, rank-stride, &inner, &inners)
		}
		if at < extent-1 {
			count(a.inner, rank, &inner, &inners)
		}
		if at == 0 || at == extent-1 {
			count(a.outer, rank-at*stride, &outer, &outers)
		}
	}
	return inner / max(inners, 1), outer / max(outers, 1)
}

// allAreNeighbours reports whether a grid is so small that any traffic would fit it.
func (s Shape) allAreNeighbours() bool {
	for d, extent := range s.Dims {
		if extent > 3 || extent == 3 && !s.Wraps[d] {
			return false
		}
	}
	return true
}

// facesStandOut reports whether a face carries well more than an edge or a corner, as in a halo exchange.
func (g *gridTraffic) facesStandOut(dims int) bool {
	diagonal := 2 * g.diagonal.size() / float64(max(g.diagonalLinks, 1))
	if g.diagonal.bytes == 0 {
		diagonal *= 0.75 // counts differ less than sizes do
	}
	return !slices.ContainsFunc(g.axes[:dims], func(a axis) bool { return a.weight.size() < diagonal*float64(a.links) })
}

// Periodic reports whether a grid wraps in every dimension in which the traffic can show that.
func (s Shape) Periodic() bool {
	for d, extent := range s.Dims {
		if extent > 2 && !s.Wraps[d] {
			return false
		}
	}
	return slices.Contains(s.Wraps, true)
}
