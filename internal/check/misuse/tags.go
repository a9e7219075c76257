package misuse

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math/bits"
	"slices"

	"github.com/tracecomp/tracecomp/internal/check/diagnose"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/run/column"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/internal/text/words"
	"github.com/tracecomp/tracecomp/trace"
)

// portableTag is the largest that every MPI library must take.
const portableTag = 32767

var largeTag = diagnose.Cause{Kind: diagnose.UnportableTag, Name: "a tag above 32,767"}

// Tags looks for the sends whose tags another MPI library may refuse. The zero value has seen no segment of its run yet.
type Tags struct {
	sends   map[tagKey]*diagnose.List
	highest int
}

// tagKey has the length of the tags in bits.
type tagKey struct{ rank, bits int }

// Add searches the next segment. It fails only if ctx ends.
func (s *Tags) Add(ctx context.Context, g *graphdata.Graph) error {
	var room column.Run
	for _, r := range g.Trace().Ranks() {
		table := &store.Of(r).Events
		for i := 0; i < r.Len() && table.Used(store.FieldTag); {
			for _, tag := range table.Read(store.FieldTag, i, r.Len(), &room) {
				if tag > portableTag && r.Kind(i) == trace.Send {
					s.add(diagnose.Call{Rank: r, Event: i}, int(tag))
				}
				i++
			}
		}
	}
	return ctx.Err()
}

func (s *Tags) add(c diagnose.Call, tag int) {
	if s.sends == nil {
		s.sends = map[tagKey]*diagnose.List{}
	}
	key := tagKey{c.Rank.Number(), bits.Len(uint(tag))}
	if s.sends[key] == nil {
		s.sends[key] = new(diagnose.List)
	}
	s.highest = max(s.highest, tag)
	s.sends[key].Add(largeTag, c, func() string {
		return fmt.Sprintf("rank %d sends with tag %d, and tags above %s are not portable: MPI_TAG_UB may be that low",
			c.Rank.Number(), tag, words.Number(portableTag))
	})
}

// Problems returns the warnings. It passes over tags that count down from the library's own limit, as PETSc's do.
func (s *Tags) Problems() []diagnose.Problem {
	// The limit, MPI_TAG_UB, is one less than a power of two. Some tags below it may be taken and never sent.
	const fewestBits, reach = 19, 4096
	length := bits.Len(uint(s.highest))
	countsDown := length >= fewestBits && 1<<length-s.highest <= reach
	var problems []diagnose.Problem
	byRank := func(a, b tagKey) int { return cmp.Or(a.rank-b.rank, a.bits-b.bits) }
	for _, key := range slices.SortedFunc(maps.Keys(s.sends), byRank) {
		if !countsDown || key.bits < length {
			problems = append(problems, s.sends[key].Problems()...)
		}
	}
	return diagnose.MergeBySite(problems)
}
