package trace

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/tracecomp/tracecomp/internal/annex"
	"github.com/tracecomp/tracecomp/internal/intern"
)

// Builder assembles a Trace. Its methods are safe for concurrent use, and
// different ranks can be filled from different goroutines.
type Builder struct {
	givenSlot
	selection Selection
	trace     *Trace

	spellings intern.Table[*intern.Entry[Function]]
	functions intern.Table[Function]
	commNames intern.Table[struct{}]
	sites     intern.Table[struct{}]

	mu    sync.Mutex
	ranks map[int]*RankBuilder
	comms map[string]Comm
	cuts  map[int]*annex.Cut // from the manifest of a stored part
}

// NewBuilder returns a Builder that keeps every event.
func NewBuilder() *Builder { return Selection{}.NewBuilder() }

// NewBuilder returns a Builder that stores only the selected events. It must
// still be given all of them, so that matching stays exact.
func (s Selection) NewBuilder() *Builder {
	b := &Builder{selection: s, trace: &Trace{}, ranks: map[int]*RankBuilder{}, comms: map[string]Comm{}}
	b.selection.Between.Marker = Lookup(s.Between.Marker).Name
	b.functions.Derive = Lookup
	b.spellings.Derive = func(name string) *intern.Entry[Function] { return b.functions.Get(Lookup(name).Name) }
	b.commNames.Get(World)
	b.sites.Get("")
	return b
}

// Selection returns what the Builder keeps.
func (b *Builder) Selection() Selection { return b.selection }

// SetFormat names what the trace is read from.
func (b *Builder) SetFormat(name string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.trace.format = name
}

// SetWorldSize states the number of ranks. Without it, the world ends at the
// highest rank that has events or is a peer.
func (b *Builder) SetWorldSize(size int) error {
	if size < 0 || size > MaxRanks {
		return fmt.Errorf("a world of %d ranks is outside the limit of %d", size, MaxRanks)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.trace.worldSize = size
	return nil
}

// DefineComm states a communicator's members. World and Self need no definition, and ignore one.
func (b *Builder) DefineComm(c Comm) error {
	for _, member := range slices.Concat(c.Members, c.Remote) {
		if err := checkRank("member", member); err != nil {
			return fmt.Errorf("communicator %q: %w", c.Name, err)
		}
	}
	if c.Name == "" || c.Name == World || c.Name == Self {
		return nil
	}
	b.commNames.Get(c.Name)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.comms[c.Name] = Comm{Name: c.Name, Members: slices.Clone(c.Members), Remote: slices.Clone(c.Remote)}
	return nil
}

// Note records something about the run.
func (b *Builder) Note(n Note) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.trace.notes = append(b.trace.notes, n)
}

// Rank returns the builder of one rank, the same each time. If the number is
// outside the limits, its Append says so.
func (b *Builder) Rank(number int) *RankBuilder {
	b.mu.Lock()
	defer b.mu.Unlock()
	r := b.ranks[number]
	if r == nil {
		r = &RankBuilder{builder: b, rank: &Rank{trace: b.trace, number: number}, unusable: checkRank("rank", number)}
		r.window = newWindow(&b.selection, number, b.cuts[number])
		r.position = r.window.offset()
		b.ranks[number] = r
	}
	return r
}

// Finish returns the trace. Neither the Builder nor its ranks may be used afterwards.
func (b *Builder) Finish() (*Trace, error) {
	for number := range b.cuts {
		b.Rank(number)
	}
	t, size, markers := b.trace, 0, 0
	for _, number := range slices.Sorted(maps.Keys(b.ranks)) {
		r := b.ranks[number]
		r.Close()
		cut := *annex.Of(r.rank)
		if r.rank.Len() == 0 && cut == nil {
			continue
		}
		t.ranks = append(t.ranks, r.rank)
		t.partial = t.partial || cut != nil
		size = max(size, number+1)
		if t.worldSize == 0 {
			size = max(size, r.highestPeer+1)
		}
		markers = max(markers, r.markers)
	}
	t.worldSize = max(t.worldSize, size)
	if t.Len() > MaxEvents {
		return nil, errTooManyEvents
	}
	if err := b.selection.check(t, markers); err != nil {
		return nil, err
	}
	for _, e := range b.functions.Entries() {
		t.functions = append(t.functions, e.Value)
	}
	for _, e := range b.sites.Entries() {
		t.sites = append(t.sites, e.Name)
	}
	b.orderComms()
	slices.SortFunc(t.notes, func(x, y Note) int {
		return cmp.Or(cmp.Compare(x.Rank, y.Rank), cmp.Compare(x.Event, y.Event),
			cmp.Compare(x.Kind, y.Kind), strings.Compare(x.Text, y.Text))
	})
	t.notes = slices.Compact(t.notes)
	t.givenSlot = b.givenSlot
	return t, nil
}

func (b *Builder) orderComms() {
	t := b.trace
	entries := slices.Clone(b.commNames.Entries())
	// Shorter names come first, so that numbers are in their natural order.
	slices.SortFunc(entries[1:], func(x, y *intern.Entry[struct{}]) int {
		return cmp.Or(cmp.Compare(len(x.Name), len(y.Name)), strings.Compare(x.Name, y.Name))
	})
	t.commIndex = make([]int, len(entries))
	for i, e := range entries {
		c := b.comms[e.Name]
		c.Name = e.Name
		t.comms = append(t.comms, c)
		t.commIndex[e.ID] = i
	}
}

var errTooManyEvents = fmt.Errorf("more than %d events, the limit; select some ranks or a window", MaxEvents)

func checkRank(what string, number int) error {
	if number < 0 || number >= MaxRanks {
		return fmt.Errorf("%s %d is outside the limit of 0 to %d", what, number, MaxRanks-1)
	}
	return nil
}
