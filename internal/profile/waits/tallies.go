package waits

import (
	"time"

	"github.com/tracecomp/tracecomp/internal/engine"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/internal/saturate"
	"github.com/tracecomp/tracecomp/trace"
)

// rankTallies is those of one rank, while its calls are read.
type rankTallies struct {
	list   []*openTally
	byKey  map[tallyKey]*openTally
	recent *recentTallies
	// hasExtras means that the rank may have repeated polls, or calls on files and windows.
	hasExtras bool
}

type openTally struct {
	Tally
	key   tallyKey
	place Place
	id    int32
}

// tallyKey is a thread and a place, as the rank's columns have that.
type tallyKey struct{ thread, functionAndFailure, site int32 }

// recentTallies saves most lookups in byKey.
type recentTallies [256]*openTally

func (t *rankTallies) begin(p engine.Piece, recent *recentTallies) {
	clear(recent[:])
	t.recent, t.hasExtras = recent, p.Events.HasStatus(trace.Failed) || p.Events.HasArguments()
	if t.byKey == nil {
		t.byKey = map[tallyKey]*openTally{}
	}
}

// count adds a call and the work before it to their tally, and returns the index of that.
func (w *recorder) count(own *rankTallies, c *call, work time.Duration) int32 {
	t := w.tallyOf(own, c)
	t.Calls++
	t.Time += c.exit - c.entry
	t.Work += work
	t.Longest = max(t.Longest, c.exit-c.entry)
	for i := range c.rows {
		event := c.first + i
		if kind := c.rows[i].kind(); kind == trace.Send || kind == trace.Recv || kind == trace.Collective {
			if v, isVertex := w.graph.VertexFrom(c.rank, event); isVertex {
				t.Bytes = saturate.Add(t.Bytes, w.graph.BytesOf(v, w.graph.At(v)))
			}
		}
		if own.hasExtras {
			t.Calls += c.events.Repeat(event) - 1
			if c.function.Reads || c.function.Writes {
				t.Bytes = saturate.Add(t.Bytes, c.events.Bytes(event))
			}
		}
	}
	return t.id
}

func (w *recorder) tallyOf(own *rankTallies, c *call) *openTally {
	key := tallyKey{int32(c.thread), int32(c.rows[0].function << 1), int32(store.Of(c.events).Events.At(c.first, store.FieldSite))}
	if c.failed {
		key.functionAndFailure++
	}
	recent := &own.recent[uint8(key.functionAndFailure*29+key.site+key.thread)]
	if *recent != nil && (*recent).key == key {
		return *recent
	}
	t := own.byKey[key]
	if t == nil {
		t = &openTally{key: key, place: Place{c.function, c.events.Site(c.first), c.failed}, id: w.tallies.Add(1) - 1}
		t.Thread = int32(w.ranks[c.rank].firstThread + c.thread)
		own.byKey[key], own.list = t, append(own.list, t)
	}
	*recent = t
	return t
}

// listTallies gives the ranks one list of tallies, and one of places. The order of the tallies depends on the jobs, so nothing may depend on it.
func (w *recorder) listTallies() {
	w.Tallies = make([]Tally, w.tallies.Load())
	index := map[Place]int32{}
	for rank := range w.recordings {
		for _, t := range w.recordings[rank].tallies.list {
			place, known := index[t.place]
			if !known {
				place, index[t.place] = int32(len(w.Places)), int32(len(w.Places))
				w.Places = append(w.Places, t.place)
			}
			t.Place = place
			w.Tallies[t.id], w.ranks[rank].tallies = t.Tally, append(w.ranks[rank].tallies, t.id)
		}
	}
}
