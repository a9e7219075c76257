package parquet

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/outline"
	"github.com/tracecomp/tracecomp/internal/profile/measured"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/internal/run/stream"
	"github.com/tracecomp/tracecomp/internal/saturate"
	"github.com/tracecomp/tracecomp/trace"
)

// callRow has nulls for the times of a run without clocks, and for a step or a pass that the call is not in.
type callRow struct {
	Rank      int32    `parquet:"rank"`
	Call      int64    `parquet:"call,delta"`
	Thread    int32    `parquet:"thread"`
	Function  string   `parquet:"function,dict"`
	Site      string   `parquet:"site,dict,optional"`
	Bytes     int64    `parquet:"bytes"`
	Repeat    int64    `parquet:"repeat"`
	Step      *int32   `parquet:"step"`
	Pass      *int64   `parquet:"pass"`
	Start     *float64 `parquet:"start"`
	End       *float64 `parquet:"end"`
	StartNS   *int64   `parquet:"start_ns"`
	EndNS     *int64   `parquet:"end_ns"`
	TimeNS    *int64   `parquet:"time_ns"`
	WaitNS    *int64   `parquet:"wait_ns"`
	ComputeNS *int64   `parquet:"compute_ns"`
}

type siteRow struct {
	Site     string   `parquet:"site"`
	Source   string   `parquet:"source"`
	Function string   `parquet:"function,optional"`
	File     string   `parquet:"file,optional"`
	Line     int32    `parquet:"line,optional"`
	Module   string   `parquet:"module,optional"`
	Callers  []string `parquet:"callers,list"`
}

// callTable is what the rows of all ranks are made from.
type callTable struct{ *measured.Run }

func addCalls(ctx context.Context, g *graph.Graph, add func(callRow) error) error {
	found, _, err := measured.Find(ctx, graphdata.Of(g))
	if err != nil {
		return err
	}
	table := callTable{found}
	for rank, r := range g.Trace().Ranks() {
		if err := table.addRank(rank, r, func(row callRow) error { return cmp.Or(add(row), ctx.Err()) }); err != nil {
			return err
		}
	}
	return nil
}

// openCall is a thread's last call, to which further events may add.
type openCall struct {
	callRow
	passes outline.PassCounter
}

func (t *callTable) addRank(rank int, r *trace.Rank, add func(callRow) error) error {
	calls, open := int64(0), map[int]*openCall{}
	for i, e := range r.Events() {
		c := open[e.Thread]
		begins := c == nil || !e.Continues
		if begins {
			calls++
		}
		// A file without the column "call" has a row for each request of an MPI_Waitall.
		if c == nil || begins && (t.Waits == nil || int(t.Waits.At(t.Waits.CallOf(rank, i)).Event) == i) {
			if c == nil {
				c = &openCall{passes: t.MainLoop.Counter()}
				open[e.Thread] = c
			} else if err := add(c.callRow); err != nil {
				return err
			}
			c.callRow = callRow{Rank: int32(r.Number()), Call: calls - 1, Thread: int32(e.Thread), Function: text(e.Function), Site: text(e.Site)}
			t.describe(c, rank, r, i)
		}
		c.Repeat = max(c.Repeat, int64(e.Repeat))
		if f := r.Function(i); r.IsVertex(i) || f.Reads || f.Writes {
			c.Bytes = saturate.Add(c.Bytes, e.Bytes)
		}
	}
	for _, thread := range slices.Sorted(maps.Keys(open)) {
		if err := add(open[thread].callRow); err != nil {
			return err
		}
	}
	return nil
}

func (t *callTable) describe(c *openCall, rank int, r *trace.Rank, event int) {
	step := outline.StepOf(t.Labels, r, event)
	if step != outline.NoStep {
		c.Step = &step
	}
	if pass := c.passes.Next(step); pass > 0 {
		c.Pass = new(int64(pass))
	}
	if t.Waits == nil {
		return
	}
	start, end := r.Times(event)
	c.Start, c.End, c.StartNS, c.EndNS = new(start.Seconds()), new(end.Seconds()), new(int64(start)), new(int64(end))
	call := t.Waits.CallOf(rank, event)
	x := t.Waits.At(call)
	c.TimeNS, c.WaitNS, c.ComputeNS = new(int64(x.Exit-x.Entry)), new(int64(x.Wait)), new(int64(t.Waits.Work(call)))
}

func addSites(ctx context.Context, g *graph.Graph, add func(siteRow) error) error {
	t, seen := g.Trace(), map[int64]bool{}
	for _, r := range t.Ranks() {
		for i, e := range stream.Rows(r, 0, r.Len()) {
			if number := e.Field(store.FieldSite); number != 0 && !seen[number] {
				seen[number] = true
				if err := add(siteRowOf(t, r.Site(i))); err != nil {
					return err
				}
			}
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return nil
}

func siteRowOf(t *trace.Trace, site string) siteRow {
	row := siteRow{Site: text(site), Source: text(t.SiteText(site))}
	if frames := t.OwnFrames(site); len(frames) > 0 {
		row.Function, row.File, row.Line, row.Module = text(frames[0].Function), text(frames[0].File), int32(frames[0].Line), text(frames[0].Module)
	}
	for _, caller := range t.Callers(site) {
		row.Callers = append(row.Callers, text(caller))
	}
	return row
}
