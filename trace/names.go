package trace

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tracecomp/tracecomp/internal/run/intern"
	"github.com/tracecomp/tracecomp/internal/run/store"
)

// names is what the numbers in a rank's columns stand for. The numbers depend on scheduling, and so must never show.
type names struct {
	functions []*intern.Entry[Function]
	sites     []*intern.Entry[struct{}]
	comms     []*intern.Entry[struct{}]
	arguments []*intern.Entry[parsedArguments]
	entered   []*intern.Entry[struct{}]
	commIndex []int // the place of each in the trace's Comms
}

// currentNames returns the names so far, without commIndex.
func (b *Builder) currentNames() names {
	return names{
		functions: b.functions.Entries(), sites: b.sites.Entries(), comms: b.commNames.Entries(),
		arguments: b.arguments.Entries(), entered: b.entered.Entries(),
	}
}

// orderComms lists the trace's communicators, World first.
func (b *Builder) orderComms() {
	t := b.trace
	entries := slices.Clone(t.names.comms)
	// Shorter names come first, so that numbers are in their natural order.
	slices.SortFunc(entries[1:], func(x, y *intern.Entry[struct{}]) int {
		return cmp.Or(cmp.Compare(len(x.Name), len(y.Name)), strings.Compare(x.Name, y.Name))
	})
	store.Of(t).SiteName = func(number int) string { return t.names.sites[number].Name }
	t.names.commIndex = make([]int, len(entries))
	for i, e := range entries {
		c := b.comms[e.Name]
		c.Name = e.Name
		t.comms = append(t.comms, c)
		t.names.commIndex[e.ID] = i
	}
}
