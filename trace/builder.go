package trace

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/tracecomp/tracecomp/internal/run/intern"
	"github.com/tracecomp/tracecomp/internal/run/store"
)

// Builder assembles a Trace. Its methods are safe for concurrent use, and
// different ranks can be filled from different goroutines.
type Builder struct {
	traceHandle
	selection Selection
	trace     *Trace

	spellings intern.Table[*intern.Entry[Function]]
	functions intern.Table[Function]
	commNames intern.Table[struct{}]
	sites     intern.Table[struct{}]
	arguments intern.Table[parsedArguments]
	entered   intern.Table[struct{}]

	sitesMu sync.RWMutex // guards the trace's frames

	mu      sync.Mutex
	ranks   map[int]*RankBuilder
	comms   map[string]Comm
	omitted map[int]*store.Omitted // from the manifest of a stored part
}

// NewBuilder returns a Builder that keeps every event.
func NewBuilder() *Builder { return Selection{}.NewBuilder() }

// NewBuilder returns a Builder that stores only the selected events. It must
// still be given all of them, so that matching stays exact.
func (s Selection) NewBuilder() *Builder {
	b := &Builder{selection: s, trace: &Trace{}, ranks: map[int]*RankBuilder{}, comms: map[string]Comm{}}
	b.trace.traceHandle = store.NewHandle(&b.trace.data)
	b.traceHandle = b.trace.traceHandle
	b.selection.Between.Marker = Lookup(s.Between.Marker).Name
	b.functions.Derive = Lookup
	b.spellings.Derive = func(name string) *intern.Entry[Function] { return b.functions.Get(Lookup(name).Name) }
	b.commNames.Get(World)
	b.sites.Get("")
	b.entered.Get("")
	b.arguments.Derive = parseOnce
	b.arguments.Get("")
	b.trace.data.Names = store.Names{
		Function: func(name string) int { return b.spellings.Get(name).Value.ID },
		Site:     func(name string) int { return b.sites.Get(name).ID },
	}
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

// SetHidesWildcards states that the tracer does not record which receives were posted for any source.
func (b *Builder) SetHidesWildcards() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.trace.hidesWildcards = true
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

// DefineComm states the members of a communicator, window or file. World and Self need no definition, and ignore one.
func (b *Builder) DefineComm(c Comm) error {
	for _, member := range slices.Concat(c.Members, c.Remote) {
		if err := checkRank("member", member); err != nil {
			return fmt.Errorf("communicator %q: %w", c.Name, err)
		}
	}
	if err := c.checkShape(); err != nil {
		return fmt.Errorf("communicator %q: %w", c.Name, err)
	}
	if c.Name == "" || c.Name == World || c.Name == Self {
		return nil
	}
	b.commNames.Get(c.Name)
	b.mu.Lock()
	defer b.mu.Unlock()
	c.Members, c.Remote = slices.Clone(c.Members), slices.Clone(c.Remote)
	c.Dims, c.Periodic = slices.Clone(c.Dims), slices.Clone(c.Periodic)
	b.comms[c.Name] = c
	return nil
}

func (c *Comm) checkShape() error {
	if c.Object > ObjectFile {
		return errors.New("it is neither a communicator, a window nor a file")
	}
	size := 1
	for _, length := range c.Dims {
		size = min(size*max(0, min(length, MaxRanks+1)), MaxRanks+1)
	}
	if len(c.Periodic) != len(c.Dims) || len(c.Dims) > 0 && (size == 0 || size != len(c.Members)) {
		return fmt.Errorf("the dims %v, periodic %v, do not fit its %d members", c.Dims, c.Periodic, len(c.Members))
	}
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
		r = &RankBuilder{builder: b, rank: newRank(number, &b.trace.names), unusable: checkRank("rank", number)}
		r.forms.slots = make([]formSlot, 2)
		r.rankHandle = r.rank.rankHandle
		r.window = newWindow(b, number, b.omitted[number])
		r.rank.data.Events.SpoolTo(b.trace.data.Cache)
		if r.window != nil {
			r.position = r.window.omitted.Before.Events
		}
		b.ranks[number] = r
	}
	return r
}

// Finish returns the trace, with a short name in the place of each absolute path.
// Neither the Builder nor its ranks may be used afterwards.
func (b *Builder) Finish() (*Trace, error) {
	if team := b.trace.data.Team; team != nil {
		if err := b.joinPartitions(team); err != nil {
			return nil, err
		}
	}
	for number := range b.omitted {
		b.Rank(number)
	}
	t := b.trace
	var kept []*RankBuilder
	size, events := 0, 0
	for _, number := range slices.Sorted(maps.Keys(b.ranks)) {
		r := b.ranks[number]
		r.Close()
		r.rank.data.Samples.Seal()
		omits := r.rank.data.Omitted != nil
		if r.storedEnd == 0 && !omits {
			continue
		}
		kept = append(kept, r)
		t.ranks = append(t.ranks, r.rank)
		r.rank.data.Before, events = events, events+r.rank.Len()
		t.partial = t.partial || omits
		t.data.SizedCollectives = t.data.SizedCollectives || r.sized
		size = max(size, number+1)
		if t.worldSize == 0 {
			size = max(size, r.highestPeer+1)
		}
	}
	t.worldSize = max(t.worldSize, size)
	if err := b.selection.check(t, kept); err != nil {
		return nil, err
	}
	t.names, t.data.Names = b.currentNames(), store.Names{}
	var functions []*Function
	for _, entry := range t.names.functions {
		functions = append(functions, &entry.Value)
	}
	for _, r := range t.ranks {
		r.data.Functions = &functions
	}
	for _, entry := range t.names.arguments {
		// A tracer that knows types knows sizes too.
		t.data.SizedCollectives = t.data.SizedCollectives || entry.Value.Type != ""
	}
	b.orderComms()
	t.shortenPaths()
	if doubt := b.selection.doubt(kept); doubt != "" {
		t.notes = append(t.notes, Note{Kind: NoteRemark, Rank: AnyPeer, Text: doubt})
	}
	slices.SortFunc(t.notes, func(x, y Note) int {
		return cmp.Or(cmp.Compare(x.Rank, y.Rank), cmp.Compare(x.Event, y.Event),
			cmp.Compare(x.Kind, y.Kind), strings.Compare(x.Text, y.Text), strings.Compare(x.Site, y.Site))
	})
	t.notes = slices.Compact(numberHosts(t.notes))
	return t, nil
}

var errTooManyEvents = fmt.Errorf("more than %d events on one rank, the limit; select a window", MaxEvents)

func checkRank(what string, number int) error {
	if number < 0 || number >= MaxRanks {
		return fmt.Errorf("%s %d is outside the limit of 0 to %d", what, number, MaxRanks-1)
	}
	return nil
}
