package otf2

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tracecomp/tracecomp/internal/words"
	"github.com/tracecomp/tracecomp/trace"
)

// totals counts what did not become events.
type totals struct {
	skipped map[string]int // records, by topic
	foreign int            // the records of locations that are no thread of a rank
	// bare counts, by function, the calls that lack the record of what they did.
	bare                  map[string]int
	lostReceives, garbled int
	// unrecorded counts the same for the functions that Score-P knows only by name.
	unrecorded      map[string]int
	unrecordedOn    []int // the ranks that make those calls
	paused, endsOff bool
}

// topics name the kinds of record that are skipped, each up to a last id.
var topics = []struct {
	last byte
	name string
}{
	{9, "unknown"}, {10, "buffer flush"}, {30, "thread"}, {31, "metric"}, {34, "parameter"}, {52, "remote memory"},
	{65, "thread"}, {68, "sample"}, {82, "I/O"}, {84, "program"}, {255, "unknown"},
}

func count(counts *map[string]int, key string, n int) {
	if *counts == nil {
		*counts = map[string]int{}
	}
	(*counts)[key] += n
}

func (t *totals) countBare(function string, n int) { count(&t.bare, function, n) }

func (t *totals) addLocation(l *location) {
	t.paused, t.endsOff = t.paused || l.paused, t.endsOff || l.isOff
	topic := 0
	for id, n := range l.skipped {
		if id > int(topics[topic].last) {
			topic++
		}
		if n > 0 {
			count(&t.skipped, topics[topic].name, n)
		}
	}
}

func (t *totals) add(other *totals) {
	for topic, n := range other.skipped {
		count(&t.skipped, topic, n)
	}
	for function, n := range other.bare {
		t.countBare(function, n)
	}
	for function, n := range other.unrecorded {
		count(&t.unrecorded, function, n)
	}
	t.endsOff = t.endsOff || other.endsOff
	t.lostReceives, t.garbled, t.paused = t.lostReceives+other.lostReceives, t.garbled+other.garbled, t.paused || other.paused
}

// list returns words such as "3 metric, 20 thread".
func list(counts map[string]int) string {
	var parts []string
	for _, key := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, words.Number(counts[key])+" "+key)
	}
	return strings.Join(parts, ", ")
}

func (a *archive) writeNotes(b *trace.Builder) {
	note := func(kind trace.NoteKind, text string) {
		b.Note(trace.Note{Kind: kind, Rank: trace.AnyPeer, Text: text})
	}
	t := &a.totals
	if a.cutAt >= 0 {
		note(trace.NoteTruncated, fmt.Sprintf("%s.def is cut off at byte %d, so calls and communicators may be missing", filepath.Base(a.stem), a.cutAt))
	}
	if t.foreign > 0 {
		count(&t.skipped, "on locations that are not threads", t.foreign)
	}
	if len(t.skipped) > 0 {
		note(trace.NoteSkipped, "skipped the records that are not MPI: "+list(t.skipped))
	}
	if t.paused {
		note(trace.NoteOmitted, "measurement was switched off for a part of the run, whose calls are missing")
	}
	if t.endsOff {
		note(trace.NoteNoEnd, "measurement was off at the end, so the trace does not show whether the run finished")
	}
	unrecorded := "the tracer wrote no record of what these calls did, so their messages and collectives are inferred or missing: " + list(t.unrecorded)
	for _, rank := range t.unrecordedOn {
		b.Note(trace.Note{Kind: trace.NoteOmitted, Rank: rank, Text: unrecorded})
	}
	if a.eztrace == nil {
		if len(t.bare) > 0 {
			note(trace.NoteSkipped, "collectives with no record of their communicator are kept as local calls: "+list(t.bare))
		}
		return
	}
	var gaps []string
	if t.lostReceives > 0 {
		gaps = append(gaps, "the completion of "+words.Count(t.lostReceives, "non-blocking receive"))
	}
	if len(t.bare) > 0 {
		gaps = append(gaps, "the peers of "+list(t.bare))
	}
	if len(gaps) == 0 && t.garbled == 0 {
		return
	}
	text := "EZTrace left out " + strings.Join(gaps, " and ")
	if len(gaps) == 0 {
		text += "nothing"
	}
	if t.garbled > 0 {
		text += ", and wrote " + words.Count(t.garbled, "garbled completion") + ", which are ignored"
	}
	note(trace.NoteOmitted, text+"; the messages concerned have no partner")
}
