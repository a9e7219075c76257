package dumpi

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tracecomp/tracecomp/trace"
)

// maxFindings is how many different findings a rank keeps apart.
const maxFindings = 64

// finding is a remark on a rank's records. Its text is a format, which is filled in once.
type finding struct {
	kind          trace.NoteKind
	format        string
	first, second string
}

type occurrence struct{ rank, event, count int }

type findings map[finding]occurrence

func (t *translator) find(kind trace.NoteKind, format, first, second string) {
	f := finding{kind, format, first, second}
	o, seen := t.findings[f]
	if !seen {
		if len(t.findings) == maxFindings {
			return
		}
		if t.findings == nil {
			t.findings = findings{}
		}
		o = occurrence{rank: t.process.rank, event: t.out.Position()}
	}
	o.count++
	t.findings[f] = o
}

func (f finding) text(count int) string {
	text := fmt.Sprintf(f.format, []any{f.first, f.second}[:strings.Count(f.format, "%s")]...)
	if count > 1 {
		text += fmt.Sprintf(" (%d times)", count)
	}
	return text
}

// writeNotes gives each finding one note for the run, placed at its first occurrence.
func (w *world) writeNotes(b *trace.Builder) {
	all := findings{}
	var unrecorded []string
	for _, p := range w.processes {
		for f, o := range p.findings {
			if first, seen := all[f]; seen {
				o = occurrence{first.rank, first.event, first.count + o.count}
			}
			all[f] = o
		}
		for number, n := range p.unrecorded {
			if l := layouts()[number]; n != 0 && l != nil && l.Class != trace.ClassLocal && !slices.Contains(unrecorded, l.Name) {
				unrecorded = append(unrecorded, l.Name)
			}
		}
	}
	for f, o := range all {
		if f.kind != trace.NoteUncertain {
			o.rank, o.event = trace.AnyPeer, 0
		}
		b.Note(trace.Note{Kind: f.kind, Rank: o.rank, Event: o.event, Text: f.text(o.count)})
	}
	if slices.Sort(unrecorded); len(unrecorded) > 0 {
		b.Note(trace.Note{Kind: trace.NoteOmitted, Rank: trace.AnyPeer,
			Text: "DUMPI was paused or set to leave out calls of " + strings.Join(unrecorded, ", ")})
	}
}
