package graph

import "slices"

// Known says which facts about the vertices the input gives. A trace always has
// tags, sizes and collectives; a graph file has what its writer chose to keep.
type Known struct {
	Times       bool // WallTime
	Sites       bool // the events' Site
	Tags        bool // the events' Tag
	Bytes       bool // Bytes
	Collectives bool // CollectiveID
}

// Known returns which facts the input gives.
func (g *Graph) Known() Known {
	k := Known{Times: g.trace.HasTimes(), Sites: g.trace.HasSites(), Tags: true, Bytes: true, Collectives: true}
	if given := g.given; given != nil {
		k.Times, k.Tags, k.Bytes, k.Collectives = given.WallTime != nil, given.HasTags, given.HasBytes, given.CollectiveID != nil
	}
	if s := g.share(); s != nil {
		k.Times, k.Sites = s.Times, s.Sites
	}
	return k
}

// WorldSize returns the number of ranks in the run.
func (g *Graph) WorldSize() int {
	if s := g.share(); s != nil {
		return s.WorldSize
	}
	return g.trace.WorldSize()
}

// Complete reports whether the graph shows the whole run: nothing is
// left out by a selection, and no rank is missing or cut off.
func (g *Graph) Complete() bool {
	if s := g.share(); s != nil {
		return s.Complete
	}
	return !g.trace.Partial() && !slices.ContainsFunc(g.Problems(), func(p Problem) bool { return p.Kind == MissingRank || p.Kind == Truncated })
}

// InNumberOrder reports whether the vertices' Numbers ascend with their IDs.
// They do unless a graph file lists its nodes in another order.
func (g *Graph) InNumberOrder() bool { return g.given == nil || g.given.Number == nil }
