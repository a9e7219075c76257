package otf2

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tracecomp/tracecomp/internal/run/partition"
	"github.com/tracecomp/tracecomp/internal/text/words"
	"github.com/tracecomp/tracecomp/trace"
)

// totals counts what did not become events.
type totals struct {
	Skipped map[string]int // records, by topic
	foreign int            // the records of locations that are no thread of a rank
	// Bare counts, by function, the calls that lack the record of what they did.
	Bare                  map[string]int
	LostReceives, Garbled int
	// Unrecorded counts the same for the functions that Score-P knows only by name.
	Unrecorded      map[string]int
	UnrecordedOn    []int // the ranks that make those calls
	Paused, EndsOff bool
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

func (t *totals) countBare(function string, n int) { count(&t.Bare, function, n) }

func (t *totals) addLocation(l *location) {
	t.Paused, t.EndsOff = t.Paused || l.paused, t.EndsOff || l.isOff
	topic := 0
	for id, n := range l.skipped {
		if id > int(topics[topic].last) {
			topic++
		}
		if n > 0 {
			count(&t.Skipped, topics[topic].name, n)
		}
	}
}

func (t *totals) add(other *totals) {
	for topic, n := range other.Skipped {
		count(&t.Skipped, topic, n)
	}
	for function, n := range other.Bare {
		t.countBare(function, n)
	}
	for function, n := range other.Unrecorded {
		count(&t.Unrecorded, function, n)
	}
	t.UnrecordedOn = append(t.UnrecordedOn, other.UnrecordedOn...)
	t.EndsOff = t.EndsOff || other.EndsOff
	t.LostReceives, t.Garbled, t.Paused = t.LostReceives+other.LostReceives, t.Garbled+other.Garbled, t.Paused || other.Paused
}

// list returns words such as "3 metric, 20 thread".
func list(counts map[string]int) string {
	var parts []string
	for _, key := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, words.Number(counts[key])+" "+key)
	}
	return strings.Join(parts, ", ")
}

func (a *archive) writeNotes(b *trace.Builder, team *partition.Team) {
	note := func(kind trace.NoteKind, text string) {
		b.Note(trace.Note{Kind: kind, Rank: trace.AnyPeer, Text: text})
	}
	t := &totals{foreign: a.totals.foreign}
	for _, part := range partition.Gather(team, a.totals) {
		t.add(&part)
	}
	if a.cutAt >= 0 {
		note(trace.NoteTruncated, fmt.Sprintf("%s.def is cut off at byte %d, so calls and communicators may be missing", filepath.Base(a.stem), a.cutAt))
	}
	if t.foreign > 0 {
		count(&t.Skipped, "on locations that are not threads", t.foreign)
	}
	if len(t.Skipped) > 0 {
		note(trace.NoteSkipped, "skipped the records that are not MPI: "+list(t.Skipped))
	}
	if t.Paused {
		note(trace.NoteOmitted, "measurement was switched off for a part of the run, whose calls are missing")
	}
	if t.EndsOff {
		note(trace.NoteNoEnd, "measurement was off at the end, so the trace does not show whether the run finished")
	}
	unrecorded := "the tracer wrote no record of what these calls did, so their messages and collectives are inferred or missing: " + list(t.Unrecorded)
	for _, rank := range t.UnrecordedOn {
		b.Note(trace.Note{Kind: trace.NoteOmitted, Rank: rank, Text: unrecorded})
	}
	if a.eztrace == nil {
		if len(t.Bare) > 0 {
			note(trace.NoteRemark, "collectives with no record of their communicator are kept as local calls: "+list(t.Bare))
		}
		return
	}
	var gaps []string
	if t.LostReceives > 0 {
		gaps = append(gaps, "the completion of "+words.Count(t.LostReceives, "non-blocking receive"))
	}
	if len(t.Bare) > 0 {
		gaps = append(gaps, "the peers of "+list(t.Bare))
	}
	if len(gaps) == 0 && t.Garbled == 0 {
		return
	}
	text := "EZTrace left out " + strings.Join(gaps, " and ")
	if len(gaps) == 0 {
		text += "nothing"
	}
	if t.Garbled > 0 {
		text += ", and wrote " + words.Count(t.Garbled, "garbled completion") + ", which are ignored"
	}
	note(trace.NoteOmitted, text+"; the messages concerned have no partner")
}
