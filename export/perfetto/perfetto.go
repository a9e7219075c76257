// Package perfetto writes a run in Chrome's trace-event format, for Perfetto and chrome://tracing.
//
// A rank is a process, a thread is a track, a call is a slice, and a message is a flow between two slices.
package perfetto

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/tracecomp/tracecomp/export/internal/calls"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/segment"
	"github.com/tracecomp/tracecomp/trace"
)

// writer keeps its first error in the buffered writer.
type writer struct {
	*bufio.Writer
	// g is the segment at hand, and earlier counts the vertices of those before it.
	g       *graph.Graph
	earlier int
	// threads and tracks are by the index of the rank. A track is the fields that say where a thread is drawn.
	threads [][]calls.Thread
	tracks  [][]string
	spareID int
	// names and sites hold the JSON of each, which is worked out once.
	names, sites map[string][]byte
	// track is that of the thread at hand.
	track string
	line  []byte
}

// Write matches a run and writes it as a stream, a stretch of time after another.
// If the trace has no clocks, a step of logical time counts as a microsecond.
func Write(ctx context.Context, out io.Writer, t *trace.Trace) error {
	return write(ctx, out, t, segment.UsualEvents(t))
}

func write(ctx context.Context, out io.Writer, t *trace.Trace, segmentEvents int) error {
	w := &writer{
		Writer: bufio.NewWriterSize(out, 256<<10), names: map[string][]byte{}, sites: map[string][]byte{},
		threads: make([][]calls.Thread, len(t.Ranks())), tracks: make([][]string, len(t.Ranks())), spareID: t.WorldSize() + 1,
	}
	fmt.Fprint(w, `{"displayTimeUnit":"ns","traceEvents":[`)
	if err := calls.EachSegment(ctx, t, segmentEvents, w.writeSegment); err != nil {
		return err
	}
	fmt.Fprint(w, "\n]}\n")
	return w.Flush()
}

func (w *writer) writeSegment(ctx context.Context, g *graph.Graph, _ bool) error {
	w.g = g
	for rank, r := range g.Trace().Ranks() {
		w.threads[rank] = calls.Resume(w.threads[rank], r)
		if w.tracks[rank] == nil {
			w.nameTracks(rank, r.Number())
		}
		for i, track := range w.tracks[rank] {
			w.track = track
			if err := w.writeThread(ctx, &w.threads[rank][i]); err != nil {
				return err
			}
		}
	}
	w.earlier += g.Len()
	return nil
}

// nameTracks takes a rank's index and its number.
// Viewers take 0 for the system's idle process, and expect a thread's id to be unique among all processes.
func (w *writer) nameTracks(rank, number int) {
	if rank > 0 {
		fmt.Fprint(w, ",")
	}
	pid := number + 1
	fmt.Fprintf(w, "\n"+`{"ph":"M","pid":%d,"name":"process_name","args":{"name":"rank %d"}}`, pid, number)
	fmt.Fprintf(w, ",\n"+`{"ph":"M","pid":%d,"name":"process_sort_index","args":{"sort_index":%d}}`, pid, number)
	for i, thread := range w.threads[rank] {
		tid := pid
		if i > 0 {
			tid = w.spareID
			w.spareID++
		}
		track := fmt.Sprintf(`"pid":%d,"tid":%d`, pid, tid)
		fmt.Fprintf(w, ",\n"+`{"ph":"M",%s,"name":"thread_name","args":{"name":"thread %d"}}`, track, thread.Number)
		w.tracks[rank] = append(w.tracks[rank], track)
	}
}

func (w *writer) writeThread(ctx context.Context, thread *calls.Thread) error {
	for c := range thread.Calls(w.g) {
		if err := ctx.Err(); err != nil {
			return err
		}
		w.line = w.line[:0]
		w.addSlice(thread.Rank, c)
		for _, event := range c.Events {
			w.addFlow(thread.Rank, event, c)
		}
		if _, err := w.Write(w.line); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) add(texts ...string) {
	for _, text := range texts {
		w.line = append(w.line, text...)
	}
}

func (w *writer) addNumber(key string, n int64) {
	w.add(`,"`, key, `":`)
	w.line = strconv.AppendInt(w.line, n, 10)
}

// addTime adds microseconds, with every nanosecond kept.
func (w *writer) addTime(key string, t time.Duration) {
	w.add(`,"`, key, `":`)
	if t < 0 {
		w.add("-")
	}
	whole, part := int64(t.Abs()/time.Microsecond), t.Abs()%time.Microsecond
	w.line = append(strconv.AppendInt(w.line, whole, 10), '.', '0'+byte(part/100), '0'+byte(part/10%10), '0'+byte(part%10))
}

func (w *writer) addText(known map[string][]byte, key string, spell func(string) string) {
	if known[key] == nil {
		known[key], _ = json.Marshal(spell(key)) // a string always has a JSON form
	}
	w.line = append(w.line, known[key]...)
}

func asItIs(text string) string { return text }

func (w *writer) addSlice(r *trace.Rank, c *calls.Call) {
	first := c.Events[0]
	w.add(",\n", `{"ph":"X","cat":"mpi",`, w.track, `,"name":`)
	w.addText(w.names, r.Function(first).Name, asItIs)
	w.addTime("ts", c.Start)
	w.addTime("dur", c.End-c.Start)
	w.add(`,"args":{"event":`, strconv.Itoa(r.Offset()+first))
	if site := r.Site(first); site != "" {
		w.add(`,"site":`)
		w.addText(w.sites, site, w.g.Trace().SiteText)
	}
	if len(c.Events) > 1 {
		w.addNumber("operations", int64(len(c.Events)))
	} else {
		w.addEnvelope(r, first)
	}
	if status := r.Status(first); status != trace.Returned {
		w.add(`,"status":"`, status.String(), `"`)
	}
	if r.Repeat(first) > 1 {
		w.addNumber("repeat", int64(r.Repeat(first)))
	}
	w.add("}}")
}

func (w *writer) addEnvelope(r *trace.Rank, event int) {
	peer, kind := r.Peer(event), r.Kind(event)
	switch {
	case peer >= 0 && kind == trace.Collective:
		w.addNumber("root", int64(peer))
	case peer >= 0:
		w.addNumber("peer", int64(peer))
	}
	if peer >= 0 && r.Tag(event) >= 0 && r.Function(event).PointToPoint() {
		w.addNumber("tag", int64(r.Tag(event)))
	}
	if r.Bytes(event) > 0 {
		w.addNumber("bytes", r.Bytes(event))
	}
	if comm := r.Comm(event); comm > 0 {
		w.add(`,"comm":`)
		w.addText(w.names, w.g.Trace().Comms()[comm].Name, asItIs)
	}
}

// addFlow adds one end of a message. A viewer binds it to the slice around it, so it stays off the slice's edges.
func (w *writer) addFlow(r *trace.Rank, event int, c *calls.Call) {
	kind := r.Kind(event)
	if kind != trace.Send && kind != trace.Recv {
		return
	}
	vertex, is := w.g.VertexAt(r.Number(), event)
	if !is {
		return
	}
	other, matched := w.g.Partner(vertex)
	if !matched {
		return
	}
	phase, id, inset := `"s"`, vertex, min(time.Nanosecond, (c.End-c.Start)/2)
	at := c.Start + inset
	if kind == trace.Recv {
		phase, id, at = `"f","bp":"e"`, other, c.End-inset
	}
	w.add(",\n", `{"ph":`, phase, `,"cat":"mpi","name":"message",`, w.track)
	w.addNumber("id", int64(w.earlier+id)+1)
	w.addTime("ts", at)
	w.add("}")
}
