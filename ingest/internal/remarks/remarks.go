// Package remarks turns what a reader finds again and again into one note for the run.
package remarks

import (
	"fmt"
	"strings"

	"github.com/tracecomp/tracecomp/internal/words"
	"github.com/tracecomp/tracecomp/trace"
)

// maxRemarks is how many different remarks a Log keeps.
const maxRemarks = 64

// remark is put into words only at the end, so that repeating it allocates nothing.
type remark struct {
	kind      trace.NoteKind
	format    string
	arguments [2]string
}

type occurrence struct{ rank, event, count int }

// Log counts the remarks on one rank. The zero value is empty.
type Log struct{ seen map[remark]occurrence }

// Add counts a remark on an event. The format has a %s for each of up to two arguments.
func (l *Log) Add(kind trace.NoteKind, rank, event int, format string, arguments ...string) {
	r := remark{kind: kind, format: format}
	copy(r.arguments[:], arguments)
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
		o = occurrence{first.rank, first.event, first.count + o.count}
	} else if l.seen == nil {
		l.seen = map[remark]occurrence{}
	}
	l.seen[r] = o
}

// Write gives each remark one note. A note of an uncertainty or a truncation names the place where it first arose.
func (l *Log) Write(b *trace.Builder) {
	for r, o := range l.seen {
		text := fmt.Sprintf(r.format, []any{r.arguments[0], r.arguments[1]}[:strings.Count(r.format, "%s")]...)
		if o.count > 1 {
			text += " (" + words.Count(o.count, "time") + ")"
		}
		if r.kind != trace.NoteUncertain && r.kind != trace.NoteTruncated {
			o.rank, o.event = trace.AnyPeer, 0
		}
		b.Note(trace.Note{Kind: r.kind, Rank: o.rank, Event: o.event, Text: text})
	}
}
