package report

import (
	"fmt"
	"html/template"
	"net/url"
	"strings"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/outline"
	"github.com/tracecomp/tracecomp/internal/text/words"
)

// address leads to the timeline. Its parts hold only numbers and escaped names.
func address(parts ...string) template.URL {
	text := "#view=timeline"
	for _, part := range parts {
		text += "&" + part
	}
	return template.URL(text)
}

// address is for a link that is about this run alone.
func (r *run) address(parts ...string) template.URL {
	if r.Key != "" {
		parts = append(parts, "run="+r.Key)
	}
	return address(parts...)
}

// setName names a set of calls, as the address and the totals do.
func setName(kind string, value any) string { return kind + ":" + words.Plain(fmt.Sprint(value)) }

// showing is the part of an address that marks a set of calls.
func (r *run) showing(kind string, value any) string {
	return "show" + r.Key + "=" + strings.Replace(url.QueryEscape(setName(kind, value)), "%3A", ":", 1)
}

// choosing is the part of an address that chooses an event, by its rank and its position in the whole run.
func (r *run) choosing(event graph.Call) string {
	return fmt.Sprintf("call%s=%d:%d", r.Key, event.Rank, r.Trace.Rank(event.Rank).Offset()+event.Event)
}

// Whole returns the address of the whole timeline.
func (r *run) Whole() template.URL { return r.address() }

// Show returns the address of the calls of a function or a rank.
func (r *run) Show(kind string, value any) template.URL { return r.address(r.showing(kind, value)) }

// ShowSite returns the address of a function's calls at a site.
func (r *run) ShowSite(function, site string) template.URL {
	return r.Show("site", r.Place(function, site))
}

// Place returns the number by which the scripts know a function at a site.
func (r *run) Place(function, site string) int { return r.places.add(place{function, site}) }

// Where returns a site as briefly as a table needs it.
func (r *run) Where(site string) string { return outline.Where(r.Trace, site) }

// eventAt returns the event at a position in the whole run. Past a rank's end, that is its last one.
func (r *run) eventAt(rank, position int) (graph.Call, bool) {
	events := r.Trace.Rank(rank)
	if events == nil || events.Len() == 0 || position < events.Offset() {
		return graph.Call{}, false
	}
	return graph.Call{Rank: rank, Event: min(position-events.Offset(), events.Len()-1)}, true
}

func (r *run) eventOf(vertex int) graph.Call {
	rank, event := r.execution.Locate(vertex)
	return graph.Call{Rank: rank.Number(), Event: event}
}

type place struct{ function, site string }

// numbering numbers values as they are asked for.
type numbering[T comparable] struct {
	list  []T
	index map[T]int
}

func (n *numbering[T]) add(value T) int {
	i, known := n.index[value]
	if known {
		return i
	}
	if n.index == nil {
		n.index = map[T]int{}
	}
	n.index[value] = len(n.list)
	n.list = append(n.list, value)
	return len(n.list) - 1
}
