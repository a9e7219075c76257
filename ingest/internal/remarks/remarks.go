// Package remarks turns what a reader finds again and again into one note for the run.
package remarks

import (
	"fmt"
	"strings"

	"github.com/tracecomp/tracecomp/internal/run/partition"
	"github.com/tracecomp/tracecomp/internal/text/words"
	"github.com/tracecomp/tracecomp/trace"
)

// maxRemarks is how many different remarks a Log keeps.
const maxRemarks = 64

// remark is put into words only at the end, so that repeating it allocates nothing.
type remark struct {
	Kind      trace.NoteKind
	Format    string
	Arguments [2]string
}

type occurrence struct{ Rank, Event, Count int }

// Log counts the remarks on one rank. The zero value is empty.
type Log struct{ seen map[remark]occurrence }

// Add counts a remark on an event. The format has a %s for each of up to two arguments.
func (l *Log) Add(kind trace.NoteKind, rank, event int, format string, arguments ...string) {
	r := remark{Kind: kind, Format: format}
	copy(r.Arguments[:], arguments)
	if _, known := l.seen[r]; known || len(l.seen) < maxRemarks {
		l.count(r, occurrence{rank, event, 1})
	}
}

// Merge takes in the remarks on a later rank.
func (l *Log) Merge(other *Log) {
	for r, o := range other.seen {
		l.count(r, o)
	}
}

func (l *Log) count(r remark, o occurrence) {
	if first, known := l.seen[r]; known {
		o = occurrence{first.Rank, first.Event, first.Count + o.Count}
	} else if l.seen == nil {
		l.seen = map[remark]occurrence{}
	}
	l.seen[r] = o
}

// Write gives each remark of all partitions one note.
// A note of an uncertainty or a truncation names the place where it first arose.
func (l *Log) Write(b *trace.Builder, team *partition.Team) {
	var all Log
	for _, seen := range partition.Gather(team, l.seen) {
		all.Merge(&Log{seen})
	}
	for r, o := range all.seen {
		text := fmt.Sprintf(r.Format, []any{r.Arguments[0], r.Arguments[1]}[:strings.Count(r.Format, "%s")]...)
		if o.Count > 1 {
			text += " (" + words.Count(o.Count, "time") + ")"
		}
		if r.Kind != trace.NoteUncertain && r.Kind != trace.NoteTruncated {
			o.Rank, o.Event = trace.AnyPeer, 0
		}
		b.Note(trace.Note{Kind: r.Kind, Rank: o.Rank, Event: o.Event, Text: text})
	}
}
