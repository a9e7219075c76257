package parquet

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/engine"
	"github.com/tracecomp/tracecomp/internal/engine/progress"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/run/intern"
	"github.com/tracecomp/tracecomp/trace"
)

// eventRow has nulls where the CSV has empty cells. An optional string is null if it is empty.
type eventRow struct {
	Rank      int32    `parquet:"rank"`
	Call      int64    `parquet:"call,delta"`
	Function  string   `parquet:"function,dict"`
	Kind      string   `parquet:"kind,dict"`
	Peer      *int32   `parquet:"peer"`
	Tag       *int32   `parquet:"tag"`
	Bytes     int64    `parquet:"bytes"`
	Wildcard  string   `parquet:"wildcard,dict,optional"`
	Status    string   `parquet:"status,dict,optional"`
	Comm      string   `parquet:"comm,dict"`
	Request   *int64   `parquet:"request"`
	Start     *float64 `parquet:"start"`
	End       *float64 `parquet:"end"`
	Site      string   `parquet:"site,dict,optional"`
	Thread    int32    `parquet:"thread"`
	Repeat    int64    `parquet:"repeat"`
	Capacity  int64    `parquet:"recv_capacity,optional"`
	Offset    int64    `parquet:"file_offset"`
	Arguments string   `parquet:"mpi_arguments,dict,optional"`
	Entered   string   `parquet:"regions_entered,dict,optional"`
	StartNS   *int64   `parquet:"start_ns"`
	EndNS     *int64   `parquet:"end_ns"`
}

// messageRow has nulls for the receive of a message that the trace does not show to arrive.
type messageRow struct {
	Source      int32    `parquet:"source"`
	Destination int32    `parquet:"destination"`
	Tag         int32    `parquet:"tag"`
	Bytes       int64    `parquet:"bytes"`
	Comm        string   `parquet:"comm,dict"`
	Matched     bool     `parquet:"matched"`
	SendStart   *float64 `parquet:"send_start"`
	SendEnd     *float64 `parquet:"send_end"`
	SendSite    string   `parquet:"send_site,dict,optional"`
	RecvStart   *float64 `parquet:"recv_start"`
	RecvEnd     *float64 `parquet:"recv_end"`
	RecvSite    string   `parquet:"recv_site,dict,optional"`
}

// text keeps a column valid UTF-8, without which readers refuse the whole file.
func text(s string) string { return strings.ToValidUTF8(s, "\ufffd") }

func addEvents(ctx context.Context, g *graph.Graph, add func(eventRow) error) error {
	t := g.Trace()
	timed, meter := t.HasTimes(), progress.From(ctx)
	for _, r := range t.Ranks() {
		calls, callOfThread := int64(0), map[int]int64{}
		for _, e := range r.Events() {
			call, known := callOfThread[e.Thread]
			if !e.Continues || !known {
				call, callOfThread[e.Thread] = calls, calls
				calls++
			}
			row := rowOf(&e, timed)
			row.Rank, row.Call = int32(r.Number()), call
			if err := cmp.Or(add(row), ctx.Err()); err != nil {
				return err
			}
			meter.Add(1)
		}
	}
	return nil
}

func rowOf(e *trace.Event, timed bool) eventRow {
	row := eventRow{
		Function: text(e.Function), Kind: e.Kind.String(), Bytes: e.Bytes, Wildcard: e.Wildcard.String(), Status: e.Status.String(),
		Comm: text(e.Comm), Site: text(e.Site), Thread: int32(e.Thread), Repeat: int64(max(1, e.Repeat)),
		Capacity: e.Capacity, Offset: e.Offset, Arguments: text(e.Arguments), Entered: text(e.Entered),
	}
	if e.Peer != trace.NoPeer {
		row.Peer, row.Tag = new(int32(e.Peer)), new(int32(e.Tag))
	}
	if e.Request != trace.NoRequest {
		row.Request = new(int64(e.Request - 1))
	}
	if timed {
		row.Start, row.End = new(e.Start.Seconds()), new(e.End.Seconds())
		row.StartNS, row.EndNS = new(int64(e.Start)), new(int64(e.End))
	}
	return row
}

func addMessages(ctx context.Context, g *graph.Graph, add func(messageRow) error) error {
	timed := g.Trace().HasTimes()
	type messageEnd struct {
		start, end time.Duration
		site       int
	}
	var sites intern.Table[struct{}]
	endOf := func(vertex int) messageEnd {
		r, event := g.Locate(vertex)
		start, end := r.Times(event)
		return messageEnd{start, end, sites.Get(r.Site(event)).ID}
	}
	cellsOf := func(e messageEnd) (start, end *float64, site string) {
		if timed {
			start, end = new(e.start.Seconds()), new(e.end.Seconds())
		}
		return start, end, text(sites.Entries()[e.site].Name)
	}
	receives, err := engine.FromPartners(ctx, graphdata.Of(g), trace.Send, endOf)
	if err != nil {
		return err
	}
	for send := range g.Len() {
		if g.Kind(send) != trace.Send || g.Peer(send) < 0 {
			continue
		}
		r, event := g.Locate(send)
		row := messageRow{
			Source: int32(r.Number()), Destination: int32(g.Peer(send)), Tag: int32(r.Tag(event)), Bytes: g.Bytes(send),
			Comm: text(g.Trace().Comms()[r.Comm(event)].Name), Matched: g.Matched(send),
		}
		row.SendStart, row.SendEnd, row.SendSite = cellsOf(endOf(send))
		if _, known := g.Partner(send); known {
			row.RecvStart, row.RecvEnd, row.RecvSite = cellsOf(*receives.At(send))
		}
		if err := cmp.Or(add(row), ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}
