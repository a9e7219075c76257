package report

import (
	"context"
	"encoding/binary"
	"maps"
	"slices"
	"time"

	"github.com/tracecomp/tracecomp/export/internal/timeline"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/text/words"
	"github.com/tracecomp/tracecomp/trace"
)

// packTimeline holds up to some events, and fewer if they take more bytes than there is room for.
func (r *run) packTimeline(ctx context.Context, room, events int) error {
	const attempts = 3
	var pins []graph.Call
	for attempt := 1; ; attempt++ {
		if pins == nil && r.Trace.Len() > events {
			pins = r.pins()
		}
		held := r.timeline.Hold(events, r.anchors, pins)
		before := r.packedBytes()
		parts, err := r.packColumns(ctx, held)
		if err != nil {
			return err
		}
		maps.Copy(r.Parts, parts)
		size := r.packedBytes() - before
		if size <= room || attempt == attempts {
			r.describeTimeline(held)
			return nil
		}
		maps.DeleteFunc(r.Parts, func(name string, _ []byte) bool { return parts[name] != nil })
		events = int(0.9 * float64(min(events, r.Trace.Len())) * share(room, size))
	}
}

func (r *run) packColumns(ctx context.Context, held *timeline.Held) (map[string][]byte, error) {
	placeOf := column(held.Events, func(e *timeline.Event) int { return r.Place(e.Rank.Function(e.Index).Name, e.Rank.Site(e.Index)) })
	codeOf := held.WorkIn(func(stack string) int { return r.sampled.codeOf[stack] })
	r.Data.Columns = slices.Concat(held.Columns(), r.nodeColumns(held.Events), []timeline.Column{
		{Name: "place", Of: func(i int) int64 { return int64(placeOf[i]) }},
		{Name: "code", Of: func(i int) int64 { return int64(codeOf[i]) - 1 }},
	})
	packed := make([][]byte, len(r.Data.Columns))
	err := pool.Each(ctx, len(packed), func(c int) error {
		packed[c] = packColumn(r.Data.Columns[c], len(held.Events))
		return nil
	})
	parts := map[string][]byte{}
	pathPart.put(parts, held.Path())
	for i, c := range r.Data.Columns {
		parts["column-"+c.Name] = packed[i]
	}
	return parts, err
}

// packColumn writes varints, which unpack several times faster than JSON.
func packColumn(c timeline.Column, length int) []byte {
	values, before := make([]byte, 0, length), int64(0)
	for i := range length {
		value := c.Of(i)
		values = binary.AppendVarint(values, value-before)
		if c.InSteps {
			before = value
		}
	}
	return gzipped(values)
}

// nodeColumns returns each event's node in each form that is drawn. An event without a vertex has the node that it
// follows, or else its rank's first. Its "vertex" is the number of the one that it follows, as diff counts, or else -1.
func (r *run) nodeColumns(events []timeline.Event) []timeline.Column {
	g, data := r.execution, graphdata.Of(r.execution)
	vertices := column(events, func(e *timeline.Event) int {
		first, end := g.OnRank(e.Rank.Number())
		if first == end {
			return -1
		}
		rank, _ := data.RankIndex(e.Rank.Number())
		next, _ := data.VertexFrom(rank, e.Index+1)
		return max(first, next-1)
	})
	columns := []timeline.Column{
		{Name: "step", Of: func(i int) int64 { return int64(r.stepOf(events[i].Rank.Number(), events[i].Index)) }},
		{Name: "isVertex", Of: func(i int) int64 {
			if vertices[i] >= 0 && g.EventIndex(vertices[i]) == events[i].Index {
				return 1
			}
			return 0
		}},
		{Name: "vertex", InSteps: true, Of: func(i int) int64 {
			if vertices[i] < 0 || g.EventIndex(vertices[i]) > events[i].Index {
				return -1
			}
			return int64(g.Position(vertices[i]))
		}},
	}
	for _, f := range r.Data.Forms {
		if !f.Drawn || f.nodeOf == nil {
			continue
		}
		columns = append(columns, timeline.Column{Name: f.Name, InSteps: true, Of: func(i int) int64 {
			if vertices[i] < 0 {
				return -1
			}
			return int64(f.nodeOf(vertices[i]))
		}})
	}
	return columns
}

func (r *run) stepOf(rank, event int) int {
	if step, found := r.outlined.StepOf(rank, event); found {
		return step
	}
	return -1
}

func (r *run) describeTimeline(held *timeline.Held) {
	d := &r.Data
	// A clock that counts from 1970 has more digits than JavaScript's numbers.
	d.Second = int64(max(held.Start, 0) / time.Second)
	d.Start, d.Length, d.Skew = held.Start-time.Duration(d.Second)*time.Second, held.End-held.Start, held.Skew
	if d.Wall = d.Length; r.Profile != nil {
		d.Wall = r.Profile.Wall
	}
	d.Rows, d.Bins = held.Rows, held.Bins()
	d.Stretches = column(held.Stretches, func(s *timeline.Stretch) [2]time.Duration {
		return [2]time.Duration{s.From - held.Start, s.Until - held.Start}
	})
	d.Notes = column(r.notes, func(n *note) note {
		if n.Event, n.Awaited = held.IndexOf(n.event), -1; n.awaited != nil {
			n.Awaited = held.IndexOf(*n.awaited)
		}
		return *n
	})
	d.Cycles = column(r.Check.Cycles, func(cycle *[]graph.Call) []int {
		return column(*cycle, func(event *graph.Call) int { return held.IndexOf(*event) })
	})
	d.Places = column(r.places.list, func(p *place) placeText {
		f := trace.Lookup(p.function)
		return placeText{words.Plain(p.function), words.Plain(r.Trace.SiteText(p.site)), words.Plain(r.Where(p.site)), timeline.ActivityOf(&f), trafficKind(&f)}
	})
}
