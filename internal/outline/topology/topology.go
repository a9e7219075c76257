// Package topology infers how the ranks of a run are arranged from their
// traffic, and names peers by that arrangement.
package topology

// Kind is a way in which ranks are arranged.
type Kind string

// The kinds.
const (
	Grid      Kind = "grid"
	Star      Kind = "star"
	Tree      Kind = "tree"
	AllToAll  Kind = "all_to_all"
	Irregular Kind = "irregular"
)

// nearlyAll is the share of the traffic, or of the expected links, that a shape must account for.
const (
	nearlyAll = 0.9
	rest      = 1 - nearlyAll
)

// Link is the messages from one rank to another.
type Link struct {
	Source, Dest int
	Messages     int
	Bytes        int64
}

// Shape is the arrangement of a run's ranks.
type Shape struct {
	Kind  Kind
	Ranks int
	// Dims are a grid's extents. The first coordinate changes fastest with the rank.
	Dims []int
	// Wraps says which dimensions join their ends. Traffic cannot show that for an extent of 2.
	Wraps []bool
	// Centre is the middle of a star.
	Centre int
}

// Traffic is what the ranks of a run sent to each other.
type Traffic struct {
	Ranks int
	// Links has each pair of different ranks at most once in each direction.
	Links []Link
	// Seen are the ranks whose traffic is known. A selection has only some.
	Seen []int
}

// weight is an amount of traffic.
type weight struct{ messages, bytes float64 }

func (w *weight) add(l Link) {
	w.messages += float64(l.Messages)
	w.bytes += float64(l.Bytes)
}

// negligibleIn reports whether w is a small part of the whole, by either measure.
func (w weight) negligibleIn(whole weight) bool {
	return w.messages <= rest*whole.messages || w.bytes < rest*whole.bytes
}

// size is the bytes, where the trace has them.
func (w weight) size() float64 { return w.bytes + w.messages }

// Infer returns the shape that accounts for nearly all the traffic.
// Stray messages, such as those of a program's start, count only if the rest has no shape.
func Infer(t Traffic) Shape {
	if regular := withoutStrays(t); len(regular.Links) < len(t.Links) {
		if shape := fit(regular); shape.Kind != Irregular {
			return shape
		}
	}
	return fit(t)
}

func totalOf(links []Link) (total weight) {
	for _, l := range links {
		total.add(l)
	}
	return total
}

// withoutStrays drops the links that have under a tenth of both the messages and the bytes of a usual link, if they add up to little.
func withoutStrays(t Traffic) Traffic {
	// The usual link is that of the average message, and of the average byte.
	var usual weight
	total := totalOf(t.Links)
	for _, l := range t.Links {
		usual.messages += float64(l.Messages) * float64(l.Messages) / total.messages
		usual.bytes += float64(l.Bytes) * float64(l.Bytes) / max(total.bytes, 1)
	}
	var regular []Link
	var strays weight
	for _, l := range t.Links {
		if float64(l.Messages) < rest*usual.messages && float64(l.Bytes) <= rest*usual.bytes {
			strays.add(l)
		} else {
			regular = append(regular, l)
		}
	}
	if strays.negligibleIn(total) {
		t.Links = regular
	}
	return t
}

func fit(t Traffic) Shape {
	shape := Shape{Kind: Irregular, Ranks: t.Ranks}
	if len(t.Links) == 0 {
		return shape
	}
	total := totalOf(t.Links)
	if grid, found := findRowsAndColumns(t, total); found {
		return grid
	}
	if grid, found := findGrid(t, total); found {
		return grid
	}
	if centre, found := findCentre(t, total); found {
		shape.Kind, shape.Centre = Star, centre
	} else if isAllToAll(t) {
		shape.Kind = AllToAll
	} else if isTree(t) {
		shape.Kind = Tree
	}
	return shape
}

// findCentre returns a rank that has most others as partners, and is at one end of nearly every message.
func findCentre(t Traffic, total weight) (centre int, found bool) {
	messages := map[int]int{}
	for _, l := range t.Links {
		messages[l.Source] += l.Messages
		messages[l.Dest] += l.Messages
	}
	for rank, n := range messages {
		if n > messages[centre] || n == messages[centre] && rank < centre {
			centre = rank
		}
	}
	partners := map[int]bool{}
	for _, l := range t.Links {
		if l.Source == centre || l.Dest == centre {
			partners[l.Source+l.Dest-centre] = true
		}
	}
	busy := float64(messages[centre]) >= nearlyAll*total.messages
	return centre, busy && len(partners) >= 2 && 2*len(partners) >= t.Ranks
}

// isAllToAll asks for equal counts too, because random partners also meet everyone in the end.
func isAllToAll(t Traffic) bool {
	links, usual := map[int]int{}, 0
	for _, l := range t.Links {
		links[l.Messages]++
		usual = max(usual, links[l.Messages])
	}
	unseen := t.Ranks - len(t.Seen)
	expected := float64(t.Ranks)*float64(t.Ranks-1) - float64(unseen)*float64(unseen-1)
	return float64(len(t.Links)) >= nearlyAll*expected && float64(usual) >= 0.75*expected
}

// isTree reports whether the links join all ranks without a cycle.
func isTree(t Traffic) bool {
	if len(t.Links) < t.Ranks-1 || len(t.Links) > 2*(t.Ranks-1) {
		return false
	}
	parent := make([]int, t.Ranks)
	for rank := range parent {
		parent[rank] = rank
	}
	root := func(rank int) int {
		for parent[rank] != rank {
			parent[rank] = parent[parent[rank]]
			rank = parent[rank]
		}
		return rank
	}
	joined := map[[2]int]bool{}
	for _, l := range t.Links {
		ends := [2]int{min(l.Source, l.Dest), max(l.Source, l.Dest)}
		if joined[ends] {
			continue
		}
		if root(l.Source) == root(l.Dest) {
			return false
		}
		joined[ends] = true
		parent[root(l.Source)] = root(l.Dest)
	}
	return len(joined) == t.Ranks-1
}
