package waits

import (
	"context"
	"time"

	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/run/column"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/trace"
)

// threadSize is how many calls and events a thread has.
type threadSize struct{ calls, events int32 }

// readCalls is step 1.
func (r *Run) readCalls(ctx context.Context) error {
	ranks := r.graph.Trace().Ranks()
	r.ranks = make([]rank, len(ranks))
	sizes := make([][]threadSize, len(ranks))
	err := pool.EachWith(ctx, len(ranks), func(rows *rows, i int) error {
		sizes[i] = r.ranks[i].numberCalls(ranks[i], rows)
		return nil
	})
	if err != nil {
		return err
	}
	r.allocate(sizes)
	places := make([][]Place, len(ranks))
	err = pool.EachWith(ctx, len(ranks), func(reader *callReader, i int) error {
		places[i] = reader.read(r, i)
		return nil
	})
	if err != nil {
		return err
	}
	return r.mergePlaces(ctx, places)
}

// rows is some fields of consecutive events.
type rows struct {
	flags, threads, functions, sites, starts, durations []int64
	room                                                [6]column.Run
}

// read takes as many events from first on as one block has.
func (w *rows) read(events *trace.Rank, first int) {
	table, end := &store.Of(events).Events, events.Len()
	w.flags, w.threads = table.Read(store.FieldFlags, first, end, &w.room[0]), table.Read(store.FieldThread, first, end, &w.room[1])
	w.functions, w.sites = table.Read(store.FieldFunction, first, end, &w.room[2]), table.Read(store.FieldSite, first, end, &w.room[3])
	w.starts, w.durations = table.Read(store.FieldStart, first, end, &w.room[4]), table.Read(store.FieldDuration, first, end, &w.room[5])
}

// numberCalls sets each event's call, counted from 0 within its thread. The threads are in the order of their first events.
//
// A file without the column "call" has a row for each request of an MPI_Waitall. Those rows fill the same time, so they are one call too.
func (own *rank) numberCalls(events *trace.Rank, w *rows) (threads []threadSize) {
	type span struct{ function, start, duration int64 }
	var lastSpans []span // by thread
	own.callOf, own.threadIndex = make([]Call, events.Len()), map[int64]int{}
	thread, number := -1, int64(0)
	for first := 0; first < events.Len(); first += len(w.flags) {
		w.read(events, first)
		for i, flags := range w.flags {
			if thread < 0 || number != w.threads[i] {
				number = w.threads[i]
				if _, known := own.threadIndex[number]; !known {
					own.threadIndex[number] = len(threads)
					threads, lastSpans = append(threads, threadSize{}), append(lastSpans, span{})
				}
				thread = own.threadIndex[number]
			}
			t, s := &threads[thread], span{w.functions[i], w.starts[i], w.durations[i]}
			if t.calls == 0 || flags&store.ContinuesFlag == 0 && (s != lastSpans[thread] || s.duration == 0) {
				t.calls++
			}
			t.events++
			own.callOf[first+i], lastSpans[thread] = t.calls-1, s
		}
	}
	return threads
}

func (r *Run) allocate(sizes [][]threadSize) {
	var calls, events int32
	var firstNeeds []int32
	for i, threads := range sizes {
		r.ranks[i].firstThread = len(r.Threads)
		for _, t := range threads {
			r.Threads = append(r.Threads, Thread{Rank: i, First: calls, End: calls + t.calls})
			firstNeeds = append(firstNeeds, events)
			calls += t.calls
			events += t.events
		}
		r.ranks[i].endThread = len(r.Threads)
	}
	r.entry, r.exit = make([]time.Duration, calls), make([]time.Duration, calls)
	r.place, r.thread = make([]int32, calls), make([]int32, calls)
	r.cause, r.kind = make([]Call, calls), make([]Kind, calls)
	r.firstNeed, r.needs = make([]int32, calls+1), make([]need, events)
	for i, t := range r.Threads {
		r.firstNeed[t.First] = firstNeeds[i]
	}
	r.firstNeed[calls] = events
}

// callReader fills in the calls of one rank after another.
type callReader struct {
	rows
	// places are those of the rank at hand, and placeOf their indexes.
	places  []Place
	placeOf map[placeKey]int32
	// recent saves most lookups in placeOf. An entry holds its place plus one.
	recent [256]struct {
		key   placeKey
		place int32
	}
}

// placeKey is a place as the columns have it.
type placeKey struct{ functionAndFailure, site int64 }

// read numbers a rank's calls within the run, and returns the rank's places. The calls refer to those until mergePlaces.
func (c *callReader) read(r *Run, index int) []Place {
	events, own, threads := r.graph.Trace().Ranks()[index], &r.ranks[index], r.ThreadsOf(index)
	c.places, c.placeOf = nil, map[placeKey]int32{}
	clear(c.recent[:])
	type cursor struct{ call, need int32 }
	cursors := make([]cursor, len(threads))
	for i, t := range threads {
		cursors[i] = cursor{t.First, r.firstNeed[t.First]}
	}
	thread, number := -1, int64(0)
	for first := 0; first < events.Len(); first += len(c.flags) {
		c.rows.read(events, first)
		for i, flags := range c.flags {
			if thread < 0 || number != c.threads[i] {
				number, thread = c.threads[i], own.threadIndex[c.threads[i]]
			}
			next, call := &cursors[thread], threads[thread].First+own.callOf[first+i]
			if call == next.call {
				key := placeKey{c.functions[i] << 1, c.sites[i]}
				if trace.Status(flags>>store.StatusShift) == trace.Failed {
					key.functionAndFailure++
				}
				r.entry[call], r.exit[call] = time.Duration(c.starts[i]), time.Duration(c.starts[i]+c.durations[i])
				r.place[call], r.thread[call] = c.find(key, events, first+i), int32(own.firstThread+thread)
				if call > threads[thread].First {
					r.firstNeed[call] = next.need
				}
				next.call++
			}
			own.callOf[first+i] = call
			next.need++
		}
	}
	own.threadIndex = nil
	r.tidyTimes(index, c.places)
	return c.places
}

func (c *callReader) find(key placeKey, events *trace.Rank, event int) int32 {
	recent := &c.recent[uint8(key.functionAndFailure*29+key.site)]
	if recent.key == key && recent.place > 0 {
		return recent.place - 1
	}
	place, known := c.placeOf[key]
	if !known {
		place = int32(len(c.places))
		c.placeOf[key] = place
		c.places = append(c.places, Place{events.Function(event), events.Site(event), events.Status(event) == trace.Failed})
	}
	recent.key, recent.place = key, place+1
	return place
}

// mergePlaces gives the ranks one list of places.
func (r *Run) mergePlaces(ctx context.Context, places [][]Place) error {
	index, merged := map[Place]int32{}, make([][]int32, len(places))
	for rank, own := range places {
		merged[rank] = make([]int32, len(own))
		for i, p := range own {
			id, known := index[p]
			if !known {
				id = int32(len(r.Places))
				index[p] = id
				r.Places = append(r.Places, p)
			}
			merged[rank][i] = id
		}
	}
	return r.eachThread(ctx, func(t Thread) {
		for i, place := range r.place[t.First:t.End] {
			r.place[int(t.First)+i] = merged[t.Rank][place]
		}
	})
}
