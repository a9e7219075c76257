package misuse

import (
	"fmt"
	"maps"
	"math/bits"
	"slices"

	"github.com/tracecomp/tracecomp/internal/check/diagnose"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/internal/run/stream"
	"github.com/tracecomp/tracecomp/internal/text/words"
	"github.com/tracecomp/tracecomp/trace"
)

// portableTag is the largest that every MPI library must take.
const portableTag = 32767

var largeTag = diagnose.Cause{Kind: diagnose.UnportableTag, Name: "a tag above 32,767"}

// largeTags is the sends of one rank whose tags another MPI library may refuse.
type largeTags struct {
	byBits  map[int]*diagnose.List // by the length of the tag
	highest int
}

func findLargeTags(r *trace.Rank) largeTags {
	found := largeTags{byBits: map[int]*diagnose.List{}}
	if !store.Of(r).Events.Exceeds(store.FieldTag, bits.Len(portableTag)) {
		return found
	}
	for i, e := range stream.Rows(r, 0, r.Len()) {
		if tag := e.Tag(); tag > portableTag && e.Kind() == trace.Send {
			found.add(diagnose.Call{Rank: r, Event: i}, tag)
		}
	}
	return found
}

func (t *largeTags) add(c diagnose.Call, tag int) {
	length := bits.Len(uint(tag))
	if t.byBits[length] == nil {
		t.byBits[length] = new(diagnose.List)
	}
	t.highest = max(t.highest, tag)
	t.byBits[length].Add(largeTag, c, func() string {
		return fmt.Sprintf("rank %d sends with tag %d, and tags above %s are not portable: MPI_TAG_UB may be that low",
			c.Rank.Number(), tag, words.Number(portableTag))
	})
}

// tagProblems passes over tags that count down from the library's own limit, as PETSc's do.
func tagProblems(ranks []largeTags) (problems []diagnose.Problem) {
	// The limit, MPI_TAG_UB, is one less than a power of two. Some tags below it may be taken and never sent.
	const fewestBits, reach = 19, 4096
	highest := 0
	for _, r := range ranks {
		highest = max(highest, r.highest)
	}
	longest := bits.Len(uint(highest))
	countsDown := longest >= fewestBits && 1<<longest-highest <= reach
	for _, r := range ranks {
		for _, length := range slices.Sorted(maps.Keys(r.byBits)) {
			if !countsDown || length < longest {
				problems = append(problems, r.byBits[length].Problems()...)
			}
		}
	}
	return diagnose.MergeBySite(problems)
}
