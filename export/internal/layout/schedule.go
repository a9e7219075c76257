package layout

import (
	"slices"

	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/graph"
)

// schedule gives each node the highest row below its predecessor and its
// senders, and the members of a collective one row where their lanes allow it.
type schedule struct {
	*Picture
	causes       []compress.Edge
	above, below []int // the room that loops take beside each node
	firstEdge    []int
	group        []int // for each node, the lowest member of its collective
	expected     []int // by group: the members that have not arrived
	arrived      map[int][]int
	held         []int // the groups in arrived, oldest first

	next, edge []int // by lane: the node to place, and how far its edges are seen to
	waiting    map[int][]int
	ready      []int
}

func newSchedule(p *Picture, causes []compress.Edge, above, below []int) *schedule {
	s := &schedule{Picture: p, causes: causes, above: above, below: below, firstEdge: make([]int, len(p.Nodes)+1), arrived: map[int][]int{}, waiting: map[int][]int{}}
	for _, e := range causes {
		s.firstEdge[e.To+1]++
	}
	for id := range p.Nodes {
		s.firstEdge[id+1] += s.firstEdge[id]
	}
	for i, lane := range p.Lanes {
		s.next, s.edge, s.ready = append(s.next, lane.First), append(s.edge, s.firstEdge[lane.First]), append(s.ready, i)
		p.Nodes[lane.First].Y = TitleHeight + boxPadding + above[lane.First]
	}
	s.findGroups()
	return s
}

// findGroups joins nodes by their collective, or by collective edges where a graph file names none.
func (s *schedule) findGroups() {
	s.group, s.expected = make([]int, len(s.Nodes)), make([]int, len(s.Nodes))
	find := func(id int) int {
		for s.group[id] != id {
			id, s.group[id] = s.group[id], s.group[s.group[id]]
		}
		return id
	}
	join := func(a, b int) {
		a, b = find(a), find(b)
		s.group[max(a, b)] = min(a, b)
	}
	lowest := map[int]int{}
	for id, n := range s.Nodes {
		s.group[id] = id
		if first, known := lowest[n.Collective]; known {
			join(first, id)
		} else if n.Collective != 0 {
			lowest[n.Collective] = id
		}
	}
	for _, e := range s.causes {
		if e.Kind == graph.CollectiveEdge && s.Nodes[e.To].Collective == 0 {
			join(e.From, e.To)
		}
	}
	for id := range s.Nodes {
		s.group[id] = find(id)
		s.expected[s.group[id]]++
	}
}

func (s *schedule) run() {
	for stuck := 0; stuck < len(s.Lanes); {
		switch last := len(s.ready) - 1; {
		case last >= 0:
			lane := s.ready[last]
			s.ready = s.ready[:last]
			s.advance(lane)
		case len(s.held) > 0: // a row is a nicety, so it gives way before a message does
			s.release(s.held[0])
			s.held = s.held[1:]
		case s.next[stuck] == s.Lanes[stuck].End:
			stuck++
		default: // a cycle
			sender := s.causes[s.edge[stuck]].From
			s.waiting[sender] = slices.DeleteFunc(s.waiting[sender], func(lane int) bool { return lane == stuck })
			s.edge[stuck]++
			s.ready = append(s.ready, stuck)
		}
	}
}

// advance brings a lane's next node to its collective, if all its senders are placed.
func (s *schedule) advance(lane int) {
	id := s.next[lane]
	for ; s.edge[lane] < s.firstEdge[id+1]; s.edge[lane]++ {
		e := s.causes[s.edge[lane]]
		from := &s.Nodes[e.From]
		if e.Kind != graph.MessageEdge || from.Lane == lane {
			continue
		}
		if e.From >= s.next[from.Lane] {
			s.waiting[e.From] = append(s.waiting[e.From], lane)
			return
		}
		s.Nodes[id].Y = max(s.Nodes[id].Y, from.Y+rowHeight)
	}
	group := s.group[id]
	if s.expected[group]--; s.expected[group] == 0 && len(s.arrived[group]) == 0 {
		s.place(id)
		return
	}
	if s.arrived[group] = append(s.arrived[group], id); s.expected[group] == 0 {
		s.release(group)
	} else if len(s.arrived[group]) == 1 {
		s.held = append(s.held, group)
	}
}

// release puts the members that have arrived in one row.
func (s *schedule) release(group int) {
	members, row := s.arrived[group], 0
	delete(s.arrived, group)
	slices.Sort(members)
	for _, id := range members {
		row = max(row, s.Nodes[id].Y)
	}
	for i, id := range members {
		s.Nodes[id].Y = row
		if s.place(id); i > 0 {
			s.Ties = append(s.Ties, [2]int{members[i-1], id})
		}
	}
}

func (s *schedule) place(id int) {
	lane := s.Nodes[id].Lane
	if s.next[lane]++; id+1 < s.Lanes[lane].End {
		s.Nodes[id+1].Y = s.Nodes[id].Y + rowHeight + max(0, s.below[id]+s.above[id+1]-boxPadding)
		s.ready = append(s.ready, lane)
	}
	s.ready = append(s.ready, s.waiting[id]...)
	delete(s.waiting, id)
}
