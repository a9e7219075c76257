package graph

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
	run := g.data().Run()
	return Known{Times: run.Times, Sites: run.Sites, Tags: run.Tags, Bytes: run.Bytes, Collectives: run.Collectives}
}

// WorldSize returns the number of ranks in the run.
func (g *Graph) WorldSize() int { return g.data().Run().WorldSize }

// Complete reports whether the graph shows the whole run: nothing is
// left out by a selection, and no rank is missing or cut off.
func (g *Graph) Complete() bool { return g.data().Complete() }

// InNumberOrder reports whether the vertices' Numbers ascend with their IDs.
// They do unless a graph file lists its nodes in another order.
func (g *Graph) InNumberOrder() bool { return g.data().InNumberOrder() }
