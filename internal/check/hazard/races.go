package hazard

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/tracecomp/tracecomp/internal/check/diagnose"
	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/internal/text/words"
	"github.com/tracecomp/tracecomp/trace"
)

var race = diagnose.Cause{Kind: diagnose.MessageRace, Name: "another send could have come first"}

// FindRaces returns the receives from any source that could have met another send, and a remark if only some ranks were searched.
// It fails only if ctx ends.
//
// A send is a receive's rival if it fits, comes from another rank than the receive's message, was not taken
// by a receive that was posted earlier, and does not follow from the receive's return.
func FindRaces(ctx context.Context, g *graphdata.Graph) (problems []diagnose.Problem, remark string, err error) {
	inboxes, err := contestedInboxes(ctx, g)
	if err != nil || len(inboxes) == 0 {
		return nil, "", err
	}
	// Each rank that is searched adds a number to every message's clock.
	const fewestRanks, budget = 64, 1 << 26
	if most := max(fewestRanks, budget/(g.Len()+1)); len(inboxes) > most {
		remark = fmt.Sprintf("races were looked for on %d of the %s that may have them", most, words.Count(len(inboxes), "rank"))
		inboxes = chooseInboxes(inboxes, most)
	}
	knows, err := findKnowledge(ctx, g, inboxes)
	if err != nil {
		return nil, "", err
	}
	var list diagnose.List
	for _, in := range inboxes {
		for _, r := range slices.Backward(in.rivals(func(send int) int32 { return *knows.At(send) })) {
			list.Add(race, diagnose.Call{Rank: in.rank, Event: g.Event(r.receive)}, func() string { return describeRace(g, r) })
		}
	}
	return list.Problems(), remark, nil
}

// inbox is the messages to a rank that receives from any source.
type inbox struct {
	graph *graphdata.Graph
	rank  *trace.Rank
	// receives are vertices that have a send, in the order of their posts. Nobody received the sends in lost.
	receives, lost []int
	site           string // of the first receive that may have a rival
}

// contestedInboxes returns those in which a receive has a rival, unless causality rules that out.
func contestedInboxes(ctx context.Context, g *graphdata.Graph) ([]*inbox, error) {
	ranks := g.Trace().Ranks()
	lost := map[int][]int{}
	for end := range g.LooseEnds {
		if v, _ := g.VertexAt(end.Rank.Number(), end.Event); end.Kind == trace.Send && !end.Uncertain {
			lost[end.Peer] = append(lost[end.Peer], v)
		}
	}
	inboxes := make([]*inbox, len(ranks))
	err := pool.Each(ctx, len(ranks), func(i int) error {
		in := newInbox(g, ranks[i], lost[ranks[i].Number()])
		if found := in.rivals(func(int) int32 { return 0 }); len(found) > 0 {
			in.site = ranks[i].Site(g.Event(found[len(found)-1].receive))
			inboxes[i] = in
		}
		return nil
	})
	return slices.DeleteFunc(inboxes, func(in *inbox) bool { return in == nil }), err
}

// chooseInboxes prefers ranks that receive at different sites.
func chooseInboxes(all []*inbox, most int) []*inbox {
	seen, turn := map[string]int{}, map[*inbox]int{}
	for _, in := range all {
		turn[in] = seen[in.site]
		seen[in.site]++
	}
	slices.SortStableFunc(all, func(a, b *inbox) int { return turn[a] - turn[b] })
	slices.SortFunc(all[:most], func(a, b *inbox) int { return a.rank.Number() - b.rank.Number() })
	return all[:most]
}

func newInbox(g *graphdata.Graph, r *trace.Rank, lost []int) *inbox {
	in := &inbox{graph: g, rank: r, lost: lost}
	first, end := g.OnRank(r.Number())
	hasWildcards := store.Of(r).NamesAnySource
	for v := first; v < end && hasWildcards; v++ {
		if _, matched := g.Partner(v); matched && g.Kind(v) == trace.Recv {
			in.receives = append(in.receives, v)
		}
	}
	slices.SortStableFunc(in.receives, func(a, b int) int { return cmp.Compare(r.Origin(g.Event(a)), r.Origin(g.Event(b))) })
	return in
}

// openPartsOf returns what a receive left open. One that takes what a probe has just found is as open as that.
func openPartsOf(r *trace.Rank, i int) trace.Wildcard {
	wildcardOf := func(i int) trace.Wildcard {
		open := trace.Wildcard(store.Of(r).Events.At(i, store.FieldFlags)>>store.WildcardShift) & trace.WildBoth
		if r.Peer(i) == trace.AnyPeer {
			open |= trace.WildSource
		}
		if r.Tag(i) == trace.AnyTag {
			open |= trace.WildTag
		}
		return open
	}
	open, post := wildcardOf(i), r.Origin(i)
	if post >= 0 && post != i {
		open |= wildcardOf(post)
	}
	if probe := post - 1; probe >= 0 && r.Kind(probe) == trace.Local && r.Peer(probe) == r.Peer(i) && r.Function(probe).Class == trace.ClassProbe {
		open |= wildcardOf(probe)
	}
	return open
}

func takesAnySource(r *trace.Rank, i int) bool { return openPartsOf(r, i)&trace.WildSource != 0 }

// rivalry is the vertices of a receive, and of a send that it could have met.
type rivalry struct{ receive, send int }

// candidate is a send. knows is one more than the last wildcard receive of its destination that it follows from.
type candidate struct {
	send   int
	knows  int32
	source *trace.Rank
}

// candidates are the two sends from different sources that know least. The first knows no more than the second.
type candidates [2]candidate

func (best *candidates) add(c candidate) {
	switch {
	case best[0].source == nil || c.knows <= best[0].knows:
		if best[0].source != c.source {
			best[1] = best[0]
		}
		best[0] = c
	case c.source != best[0].source && (best[1].source == nil || c.knows <= best[1].knows):
		best[1] = c
	}
}

// rivals goes through the receives from the last post to the first, and returns those that have a rival.
func (in *inbox) rivals(knows func(send int) int32) (found []rivalry) {
	if len(in.receives) == 0 {
		return nil
	}
	type envelope struct{ comm, tag int }
	g, later := in.graph, map[envelope]candidates{}
	add := func(send int) {
		r, event := g.Locate(send)
		for _, tag := range []int{r.Tag(event), trace.AnyTag} {
			best := later[envelope{r.Comm(event), tag}]
			best.add(candidate{send, knows(send), r})
			later[envelope{r.Comm(event), tag}] = best
		}
	}
	for _, send := range in.lost {
		add(send)
	}
	for _, receive := range slices.Backward(in.receives) {
		send, _ := g.Partner(receive)
		source, sent := g.Locate(send)
		event := g.Event(receive)
		open, wanted := openPartsOf(in.rank, event), envelope{source.Comm(sent), source.Tag(sent)}
		if open&trace.WildTag != 0 {
			wanted.tag = trace.AnyTag
		}
		for _, c := range later[wanted] {
			if open&trace.WildSource != 0 && c.source != nil && c.source != source && int(c.knows) <= event {
				found = append(found, rivalry{receive, c.send})
				break
			}
		}
		add(send)
	}
	return found
}

func describeRace(g *graphdata.Graph, r rivalry) string {
	receiver, _ := g.Locate(r.receive)
	sender, event := g.Locate(r.send)
	return fmt.Sprintf("rank %d received from any source and met rank %d, but rank %d's %s could have come first",
		receiver.Number(), g.Peer(r.receive), sender.Number(), diagnose.Name(g.Trace(), diagnose.Call{Rank: sender, Event: event}))
}
