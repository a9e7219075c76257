package report

import (
	"strconv"
	"strings"

	"github.com/tracecomp/tracecomp/export/internal/table"
	"github.com/tracecomp/tracecomp/internal/text/decimal"
	"github.com/tracecomp/tracecomp/internal/text/words"
)

// longestDetail is the number of characters at which a value is cut. A list of ranks never is.
const longestDetail = 400

// unshown are the attributes that the page does not list, since others say the same.
var unshown = map[table.Attribute]bool{
	table.Label: true, table.IsendSeq: true, table.RecvSeq: true, table.EventType: true, table.Peer: true, table.DiffOther: true,
	table.Source: true,
}

// counting are the attributes that every node has and that mostly grow by one. They are written as steps, which pack to almost nothing.
var counting = map[table.Attribute]bool{table.Level: true, table.LogicalTime: true}

// attribute has a value for each node, on a line of its own.
type attribute struct {
	Name    string `json:"name"`
	Lines   string `json:"lines"`
	InSteps bool   `json:"inSteps"`
}

func (r *run) detailsOf(f *form) (details []attribute) {
	var values [table.AttributeCount]strings.Builder
	var before [table.AttributeCount]int64
	var row table.Row
	for id := range f.table.Len {
		for a, value := range f.table.Values(&row, id) {
			if counting[a] {
				n, _ := strconv.ParseInt(value, 10, 64)
				values[a].WriteString(strconv.FormatInt(n-before[a], 10))
				before[a] = n
			} else if !unshown[a] {
				values[a].WriteString(r.detail(f, id, a, value))
			}
		}
		for _, a := range f.table.Attributes {
			values[a].WriteByte('\n')
		}
	}
	for _, a := range f.table.Attributes {
		if !unshown[a] {
			details = append(details, attribute{a.Name(), values[a].String(), counting[a]})
		}
	}
	return details
}

func (r *run) detail(f *form, id int, a table.Attribute, value string) string {
	switch a {
	case table.WallTime:
		// The attribute counts from MPI_Init, and --time compares it only in a graph file.
		if r.Trace.IsGraph() {
			break
		}
		if f.Name == "condensed" {
			id = r.condensed.Node(id).First
		}
		rank, event := r.execution.Locate(id)
		start, _ := rank.Times(event)
		return string(decimal.AppendSeconds(nil, start))
	case table.Callstack, table.Site:
		return words.Shorten(words.Plain(r.siteText(f, value)), longestDetail)
	case table.Ranks:
		return value
	}
	return words.Shorten(words.Plain(strings.TrimSpace(value)), longestDetail)
}

// siteText remembers its results, since demangling is slow.
func (r *run) siteText(f *form, site string) string {
	text, known := f.siteTexts[site]
	if !known {
		text = r.Trace.SiteText(site)
		f.siteTexts[site] = text
	}
	return text
}
