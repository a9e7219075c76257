package csvtrace

import (
	"maps"
	"slices"

	"github.com/tracecomp/tracecomp/internal/run/partition"
	"github.com/tracecomp/tracecomp/internal/text/words"
	"github.com/tracecomp/tracecomp/trace"
)

func (r *run) noteUnknown(columns []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, name := range columns {
		r.unknown[name] = true
	}
}

// remarkOnUnknown names the columns that are not read in one remark, however many files and processes have them.
func (r *run) remarkOnUnknown(team *partition.Team) {
	all := map[string]bool{}
	for _, unknown := range partition.Gather(team, r.unknown) {
		maps.Copy(all, unknown)
	}
	if len(all) > 0 {
		text := "these CSV columns are unknown, and so are not read or kept: " + words.QuotedList(slices.Sorted(maps.Keys(all)))
		r.builder.Note(trace.Note{Kind: trace.NoteRemark, Rank: trace.AnyPeer, Text: text})
	}
}
