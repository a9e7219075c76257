package compress

import (
	"math"
	"sort"
	"time"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/trace"
)

// never is earlier than any call.
const never = time.Duration(math.MinInt64)

// waitRules says how long a call waited for the calls of other ranks to begin.
// They are Scalasca's: late sender, late receiver, and the waits in blocking collectives.
type waitRules struct {
	g *graph.Graph
	// needed holds, for each collective, when the last call began that its members wait for.
	// A scan has one time for each member, from firstNeeded on.
	needed      []time.Duration
	firstNeeded []int
	scanners    map[int]int // the position of each vertex of a scan among its members
}

// newWaitRules returns nil for a run without clocks.
func newWaitRules(g *graph.Graph) *waitRules {
	if !g.Trace().HasTimes() || g.Trace().IsGraph() {
		return nil
	}
	w := &waitRules{g: g, scanners: map[int]int{}}
	for c := range g.Collectives() {
		flow, last := trace.Lookup(c.Function).Flow, never
		w.firstNeeded = append(w.firstNeeded, len(w.needed))
		for i, member := range c.Members {
			r, event := g.Locate(member)
			if flow != trace.FlowFromRoot || r.Number() == c.Root {
				start, _ := r.Times(event)
				last = max(last, start)
			}
			if flow == trace.FlowPrefix {
				w.scanners[member] = i
				w.needed = append(w.needed, last)
			}
		}
		w.needed = append(w.needed, last)
	}
	return w
}

// of returns how long a call waited on account of one of its events, which may have a vertex.
func (w *waitRules) of(r *trace.Rank, event, vertex int, c *call) time.Duration {
	if w == nil {
		return 0
	}
	f, until := r.Function(event), never
	switch kind := r.Kind(event); {
	case f.NonBlocking:
	case kind == trace.Recv && vertex != noVertex:
		until = w.sendBegins(vertex)
	case kind == trace.Collective && vertex != noVertex:
		until = w.membersArrive(r, f, vertex)
	case kind == trace.Send && f.Class == trace.ClassSend:
		until = w.postBegins(vertex, c)
	case kind == trace.Local && f.Class == trace.ClassComplete:
		until = w.postBegins(w.sendVertex(r, r.Origin(event)), c)
	}
	if until <= c.start {
		return 0
	}
	return min(until, c.end) - c.start
}

func (w *waitRules) sendBegins(recv int) time.Duration {
	send, matched := w.g.Partner(recv)
	if !matched {
		return never
	}
	sender, event := w.g.Locate(send)
	start, _ := sender.Times(event)
	return start
}

// postBegins returns when a send's receive was posted. A send that returned before then did not wait for it.
func (w *waitRules) postBegins(send int, c *call) time.Duration {
	if send == noVertex {
		return never
	}
	recv, matched := w.g.Partner(send)
	if !matched {
		return never
	}
	receiver, event := w.g.Locate(recv)
	post := receiver.Origin(event)
	if post < 0 {
		return never
	}
	start, _ := receiver.Times(post)
	if start >= c.end {
		return never
	}
	return start
}

// sendVertex returns the vertex of an event that is a send, or else noVertex.
func (w *waitRules) sendVertex(r *trace.Rank, event int) int {
	if event < 0 || r.Kind(event) != trace.Send {
		return noVertex
	}
	first, end := w.g.OnRank(r.Number())
	vertex := first + sort.Search(end-first, func(i int) bool { return w.g.EventIndex(first+i) >= event })
	if vertex == end || w.g.EventIndex(vertex) != event {
		return noVertex
	}
	return vertex
}

func (w *waitRules) membersArrive(r *trace.Rank, f *trace.Function, vertex int) time.Duration {
	id, known := w.g.CollectiveID(vertex)
	if !known || id >= len(w.firstNeeded) || f.Flow == trace.FlowToRoot && w.g.Peer(vertex) != r.Number() {
		return never
	}
	if f.Flow == trace.FlowPrefix {
		return w.needed[w.firstNeeded[id]+w.scanners[vertex]]
	}
	return w.needed[w.firstNeeded[id]]
}
