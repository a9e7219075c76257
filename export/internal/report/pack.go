package report

import (
	"bytes"
	"context"
	"encoding/json"

	"github.com/klauspost/compress/gzip"

	"github.com/tracecomp/tracecomp/internal/profile/waits"
	"github.com/tracecomp/tracecomp/internal/text/words"
	"github.com/tracecomp/tracecomp/trace"
)

const (
	// mostBytes is for all packed parts. In base 64 they take a third more, and the page stays under 25 MB.
	mostBytes = 16_500_000
	// mostEvents can be drawn within a few frames.
	mostEvents = 1_000_000
)

// pack fills in Data and Parts. The timeline gets the bytes that the graphs leave.
func (r *run) pack(ctx context.Context, room, events int) error {
	r.Data = data{Name: r.Name, Title: r.Title(), Letter: r.Letter, Key: r.Key, Ranks: r.Stats.Ranks, Timed: r.Trace.HasTimes(), HasTags: r.execution.Known().Tags}
	for kind := range waits.Kinds {
		r.Data.WaitKinds = append(r.Data.WaitKinds, kind.String())
	}
	r.Data.Comms = column(r.Trace.Comms(), func(c *trace.Comm) string { return words.Shorten(words.Plain(c.Name), longestDetail) })
	r.Data.Codes = r.sampled.texts()
	pairsPart.put(r.Parts, trafficOf(r.Stats))
	passesPart.put(r.Parts, r.chartPasses())
	r.addTotals()
	totalsPart.put(r.Parts, r.totals)
	summary, err := r.timeline.Summary(ctx)
	if err != nil {
		return err
	}
	r.Parts["summary"] = gzipped(summary)
	if err := r.packForms(ctx, room*5/6-r.packedBytes()); err != nil {
		return err
	}
	return r.packTimeline(ctx, room-r.packedBytes(), events)
}

func (r *run) packedBytes() (n int) {
	for _, part := range r.Parts {
		n += len(part)
	}
	return n
}

// pack returns gzipped JSON. It cannot fail: it writes plain values to memory.
func (part[T]) pack(value T) []byte {
	text, _ := json.Marshal(value)
	return gzipped(text)
}

func (p part[T]) put(parts map[string][]byte, value T) { parts[string(p)] = p.pack(value) }

func gzipped(plain []byte) []byte {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write(plain)
	_ = w.Close()
	return packed.Bytes()
}

// column is never nil, which JSON would spell as null.
func column[T, V any](rows []T, of func(*T) V) []V {
	values := make([]V, len(rows))
	for i := range rows {
		values[i] = of(&rows[i])
	}
	return values
}
