package csvtrace

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tracecomp/tracecomp/internal/partition"
	"github.com/tracecomp/tracecomp/internal/words"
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
	const mostNames, longestName = 50, 60
	all := map[string]bool{}
	for _, unknown := range partition.Gather(team, r.unknown) {
		maps.Copy(all, unknown)
	}
	names := slices.Sorted(maps.Keys(all))
	if len(names) == 0 {
		return
	}
	shown := make([]string, min(len(names), mostNames))
	for i := range shown {
		shown[i] = fmt.Sprintf("%q", words.Shorten(names[i], longestName))
	}
	if more := len(names) - len(shown); more > 0 {
		shown = append(shown, fmt.Sprintf("and %d more", more))
	}
	text := "these CSV columns are unknown, and so are not read or kept: " + strings.Join(shown, ", ")
	r.builder.Note(trace.Note{Kind: trace.NoteRemark, Rank: trace.AnyPeer, Text: text})
}
