package report

import (
	"bytes"
	"context"
	"encoding/json"
	"time"

	"github.com/klauspost/compress/gzip"

	"github.com/tracecomp/tracecomp/export/internal/timeline"
	"github.com/tracecomp/tracecomp/internal/profile/waits"
	"github.com/tracecomp/tracecomp/internal/text/words"
)

const (
	// mostBytes is for all packed parts. In base 64 they take a third more, and the page stays under 25 MB.
	mostBytes = 16_500_000
	// mostEvents can be drawn within a few frames.
	mostEvents = 1_000_000
)

// data is what the scripts need at once. The file scripts/data.js describes it.
type data struct {
	Name   string `json:"name"`
	Title  string `json:"title"`
	Letter string `json:"letter"`
	Key    string `json:"key"`
	Ranks  int    `json:"ranks"`
	Forms  []form `json:"forms"`

	Timed  bool          `json:"timed"`
	Second int64         `json:"second"`
	Start  time.Duration `json:"start"`
	Length time.Duration `json:"length"`
	Skew   time.Duration `json:"skew"`

	Rows      []timeline.Row     `json:"rows"`
	Stretches [][2]time.Duration `json:"stretches"`
	Bins      int                `json:"bins"`
	Columns   []string           `json:"columns"`
	Notes     []note             `json:"notes"`
	Cycles    [][]int            `json:"cycles"`
	Places    []placeText        `json:"places"`
	Comms     []string           `json:"comms"`
	WaitKinds []string           `json:"waitKinds"`
	HasTags   bool               `json:"hasTags"`
}

type placeText struct {
	Function string            `json:"function"`
	Site     string            `json:"site"`
	Where    string            `json:"where"`
	Activity timeline.Activity `json:"activity"`
	// Traffic is the kind of traffic, beside messages, that the function makes.
	Traffic string `json:"traffic,omitempty"`
}

// pack fills in Data and Parts. The timeline gets the bytes that the graphs leave.
func (r *run) pack(ctx context.Context, room, events int) error {
	r.Data = data{Name: r.Name, Title: r.Title(), Letter: r.Letter, Key: r.Key, Ranks: r.Stats.Ranks, Timed: r.Trace.HasTimes(), HasTags: r.execution.Known().Tags}
	for kind := range waits.Kinds {
		r.Data.WaitKinds = append(r.Data.WaitKinds, kind.String())
	}
	for _, c := range r.Trace.Comms() {
		r.Data.Comms = append(r.Data.Comms, words.Shorten(words.Plain(c.Name), longestDetail))
	}
	r.Parts["pairs"] = pack(trafficOf(r.Stats))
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
func pack(value any) []byte {
	text, _ := json.Marshal(value)
	return gzipped(text)
}

func gzipped(plain []byte) []byte {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write(plain)
	_ = w.Close()
	return packed.Bytes()
}

func column[T, V any](rows []T, of func(*T) V) []V {
	values := make([]V, len(rows))
	for i := range rows {
		values[i] = of(&rows[i])
	}
	return values
}
