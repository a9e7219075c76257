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
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/tracecomp/tracecomp/export/internal/calls"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/engine"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/run/spool"
	"github.com/tracecomp/tracecomp/trace"
)

// writer keeps its first error in the buffered writer.
type writer struct {
	*bufio.Writer
	g *graph.Graph
	// threads and tracks are by the index of the rank. A track is the fields that say where a thread is drawn.
	threads [][]calls.Thread
	tracks  [][]string
	spareID int
	// names and sites hold the JSON of each, which is worked out once.
	names, sites map[string][]byte
	// earlyTracks are those for the messages that arrive before they are sent, by process.
	earlyTracks map[int]string
	// sent has the start of the slice of each receive's send, by vertex, and end is where stuck calls end.
	sent *spool.Column[time.Duration]
	end  time.Duration
	// process and track are those of the thread at hand.
	process  int
	track    string
	line     []byte
	arrivals []int
}

// Write matches a run and writes it as a stream, rank by rank.
// If the trace has no clocks, a step of logical time counts as a microsecond.
func Write(ctx context.Context, out io.Writer, t *trace.Trace) error {
	g, err := graph.Build(ctx, t)
	if err != nil {
		return err
	}
	w := &writer{
		Writer: bufio.NewWriterSize(out, 256<<10), names: map[string][]byte{}, sites: map[string][]byte{}, earlyTracks: map[int]string{},
		threads: make([][]calls.Thread, len(t.Ranks())), tracks: make([][]string, len(t.Ranks())), spareID: 2*t.WorldSize() + 1,
	}
	fmt.Fprint(w, `{"displayTimeUnit":"ns","traceEvents":[`)
	if err := w.writeRanks(ctx, g); err != nil {
		return err
	}
	fmt.Fprint(w, "\n]}\n")
	return w.Flush()
}

func (w *writer) writeRanks(ctx context.Context, g *graph.Graph) error {
	w.g = g
	for rank, r := range g.Trace().Ranks() {
		w.threads[rank] = calls.Threads(r)
	}
	starts := spool.NewColumn[time.Duration](graphdata.Of(g).Cache(), g.Len())
	stuckCalls := w.survey(starts)
	var err error
	if w.sent, err = engine.FromPartners(ctx, graphdata.Of(g), trace.Recv, func(send int) time.Duration { return *starts.At(send) }); err != nil {
		return err
	}
	starts.Free()
	for rank, r := range g.Trace().Ranks() {
		w.process = r.Number() + 1
		w.nameTracks(rank, r.Number())
		for i, track := range w.tracks[rank] {
			w.track = track
			if err := w.writeThread(ctx, &w.threads[rank][i], stuckCalls[rank][i]); err != nil {
				return err
			}
		}
	}
	return nil
}

// survey finds the start of each send's slice, and the run's end. For each thread it returns the first event of the call in which it is stuck, or -1.
func (w *writer) survey(starts *spool.Column[time.Duration]) (stuckCalls [][]int) {
	defer starts.Trim()
	w.end = math.MinInt64
	lastStuck := w.end
	stuckCalls = make([][]int, len(w.threads))
	for rank, threads := range w.threads {
		for _, thread := range threads {
			stuck, r := -1, thread.Rank
			for c := range thread.Calls(w.g) {
				stuck, w.end = -1, max(w.end, c.End)
				if c.Events[0]%spool.PageLength < len(c.Events) {
					starts.Trim()
				}
				for _, event := range c.Events {
					if r.Kind(event) == trace.Send {
						if vertex, is := w.g.VertexAt(r.Number(), event); is {
							*starts.Edit(vertex) = c.Start
						}
					}
					if r.Status(event) == trace.Blocked {
						stuck, lastStuck = c.Events[0], max(lastStuck, c.Start)
					}
				}
			}
			stuckCalls[rank] = append(stuckCalls[rank], stuck)
		}
	}
	if stopped, known := w.g.Trace().Ended(); known && !w.g.Trace().Partial() {
		w.end = max(w.end, stopped)
	}
	// Where the trace ends with the entry to a stuck call, that call still needs a length.
	w.end = max(w.end, lastStuck+time.Microsecond)
	return stuckCalls
}

// earlyTrack returns the track for the early arrivals of the process at hand, and names it the first time.
func (w *writer) earlyTrack() string {
	if w.earlyTracks[w.process] == "" {
		track := fmt.Sprintf(`"pid":%d,"tid":%d`, w.process, w.g.Trace().WorldSize()+w.process)
		w.earlyTracks[w.process] = track
		w.add(",\n", `{"ph":"M",`, track, `,"name":"thread_name","args":{"name":"received before sent (the clocks differ)"}}`)
	}
	return w.earlyTracks[w.process]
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

func (w *writer) writeThread(ctx context.Context, thread *calls.Thread, stuckCall int) error {
	for c := range thread.Calls(w.g) {
		if err := ctx.Err(); err != nil {
			return err
		}
		w.line = w.line[:0]
		drawn := *c
		if c.Events[0] == stuckCall {
			drawn.End = w.end
		}
		w.addSlice(thread.Rank, &drawn)
		w.addFlows(thread.Rank, &drawn)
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
	status := r.Status(first)
	if slices.ContainsFunc(c.Events, func(event int) bool { return r.Status(event) == trace.Blocked }) {
		status = trace.Blocked
	}
	if status != trace.Returned {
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
