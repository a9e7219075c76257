package report

import (
	"fmt"
	"time"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/text/words"
	"github.com/tracecomp/tracecomp/trace"
)

// noteKind says how the pictures mark a note's call.
type noteKind string

const (
	stuckNote      noteKind = "stuck"
	lostNote       noteKind = "lost"
	problemNote    noteKind = "problem"
	warningNote    noteKind = "warning"
	differenceNote noteKind = "difference"
	findingNote    noteKind = "finding"
)

// mostNotes stuck calls, and as many lost messages, are marked.
const mostNotes = 5000

// note is something to say about one event, wherever that is shown.
type note struct {
	Kind noteKind `json:"kind"`
	Text string   `json:"text"`
	// Brief is what a picture has room for.
	Brief string `json:"brief"`
	// Row is the ID of the row in the page that names the event, if there is one.
	Row string `json:"row"`
	// Event is the place among the held events.
	Event int `json:"event"`
	// A stuck call has Lasted at least so long. Awaited is the event at which the rank that it needs is, or -1.
	Lasted  time.Duration `json:"lasted"`
	Awaited int           `json:"awaited"`

	event   graph.Call
	awaited *graph.Call
}

func (r *run) addNote(kind noteKind, event graph.Call, row, text, brief string) *note {
	r.notes = append(r.notes, note{Kind: kind, Text: words.Plain(text), Brief: words.Plain(brief), Row: row, event: event})
	return &r.notes[len(r.notes)-1]
}

// addAnchor keeps only the first few, so that each gets a stretch worth looking at.
func (r *run) addAnchor(event graph.Call) {
	const mostAnchors = 9
	if len(r.anchors) < mostAnchors {
		r.anchors = append(r.anchors, event)
	}
}

func (r *run) noteLostMessages() {
	g, left := r.execution, min(r.Stats.UnmatchedSends, mostNotes)
	for vertex := 0; vertex < g.Len() && left > 0; vertex++ {
		if g.Kind(vertex) != trace.Send || g.Peer(vertex) < 0 || g.Matched(vertex) || g.Event(vertex).Status == trace.Blocked {
			continue
		}
		text, brief := fmt.Sprintf("rank %d never received it", g.Peer(vertex)), "not received"
		if g.Known().Tags {
			text = fmt.Sprintf("rank %d never received tag %d", g.Peer(vertex), g.Event(vertex).Tag)
			brief = fmt.Sprintf("tag %d not received", g.Event(vertex).Tag)
		}
		r.addNote(lostNote, r.eventOf(vertex), "", text, brief)
		left--
	}
}
