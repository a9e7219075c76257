package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/tracecomp/tracecomp/archive"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/ingest"
	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/trace"
)

// lengthened returns an archive of a recorded run whose middle is repeated until it has about so many events.
func (b *bench) lengthened(name string, events int) string {
	return b.input(fmt.Sprintf("%s-%d.tcz", name, events), func(path string) {
		ctx := context.Background()
		run, longer := must(ingest.Open(ctx, b.shared("traces/recorded/"+name+".tcz"))), trace.NewBuilder()
		check(longer.LoadManifest(must(run.Manifest())))
		g, lead := graphdata.Of(must(graph.Build(ctx, run))), run.Ranks()[0].Len()
		first, last := closedCut(g, lead/4), closedCut(g, lead*3/4)
		middle, lasts := 0, time.Duration(0)
		for i, r := range run.Ranks() {
			began, _ := r.Times(first[i])
			_, ended := r.Times(last[i] - 1)
			middle, lasts = middle+last[i]-first[i], max(lasts, ended-began)
		}
		repeats := (events - run.Len()) / middle
		check(pool.Each(ctx, len(run.Ranks()), func(i int) error {
			r := run.Ranks()[i]
			add := func(from, to, pass int) {
				for at := from; at < to; at++ {
					e, shift := r.Event(at), time.Duration(pass)*lasts
					e.Start, e.End = e.Start+shift, e.End+shift
					check(longer.Rank(r.Number()).Append(e))
				}
			}
			add(0, last[i], 0)
			for pass := range repeats {
				add(first[i], last[i], pass+1)
			}
			add(last[i], r.Len(), repeats)
			return nil
		}))
		check(archive.WriteFile(ctx, path, must(longer.Finish())))
	})
}

// closedCut returns how many events each rank has before the first cut that no call, request, message or collective crosses.
// Rank 0 has at least so many.
func closedCut(g *graphdata.Graph, least int) []int {
	ranks := g.Trace().Ranks()
	cut, seen := make([]int, len(ranks)), make([]int, len(ranks))
	include := func(v int) {
		r, event := g.Locate(v)
		cut[r.Number()] = max(cut[r.Number()], event+1)
	}
	for cut[0] = least; !slices.Equal(cut, seen); {
		for i, r := range ranks {
			for ; seen[i] < cut[i]; seen[i]++ {
				event := seen[i]
				if end, completes := r.Completion(event); completes {
					cut[i] = max(cut[i], end+1)
				}
				if event+1 < r.Len() && r.Continues(event+1) {
					cut[i] = max(cut[i], event+2)
				}
				v, isVertex := g.VertexAt(i, event)
				if !isVertex {
					continue
				}
				if partner, matched := g.Partner(v); matched {
					include(partner)
				}
				if m, isMember := g.MembershipOf(v); isMember {
					for _, member := range g.AppendMembers(nil, m.Index) {
						include(member)
					}
				}
			}
		}
	}
	return cut
}
