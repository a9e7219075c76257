package trace

import (
	"cmp"
	"slices"
	"sync"

	"github.com/tracecomp/tracecomp/internal/run/store"
)

// Limits on a trace. A Builder refuses what lies past them.
const (
	MaxRanks      = 1 << 24   // the size of the world
	MaxEvents     = 1<<31 - 8 // the stored events of one rank
	MaxNameLength = 1 << 20   // the bytes of a function's, communicator's or site's name, or of an event's arguments
)

type traceHandle = store.Handle[store.Trace]

// Trace is the events of one MPI run, or of a selected part of it.
type Trace struct {
	traceHandle
	data           store.Trace
	names          names
	format         string
	worldSize      int
	ranks          []*Rank
	comms          []Comm
	notes          []Note
	partial        bool
	hidesWildcards bool
	began, ended   int64 // in nanoseconds since 1970, or 0

	frames      map[string][]Frame // by site
	namingSites sync.Once
	siteNames   map[string]*siteName

	findingUsers sync.Once
	users        [][]int // by communicator: the ranks whose events use it
}

// Comm is a communicator, or a window or file, which has members and collective calls as a communicator does.
type Comm struct {
	Name string
	// Members are world ranks, in the communicator's order. They are nil for
	// World and Self, and where the trace does not say: then the members are
	// the ranks that use the communicator.
	Members []int
	// Remote is the other group of an intercommunicator.
	Remote []int
	// Object says which of the three it is.
	Object Object
	// Parent names the communicator that it was made from, if that is known.
	Parent string
	// Path is a file's name. In a Trace, those that were absolute count from their common folder.
	Path string
	// Dims and Periodic describe a Cartesian communicator, whose members lie in row-major order.
	Dims     []int
	Periodic []bool
}

// Object is a kind of thing that ranks make together.
type Object uint8

// The kinds of object.
const (
	ObjectComm Object = iota
	ObjectWindow
	ObjectFile
)

var objectNames = []string{"communicator", "window", "file"}

// String returns "communicator", "window" or "file".
func (o Object) String() string { return nameOf(o, objectNames...) }

// Note is something that a reader knows about the run and that no event shows.
type Note struct {
	Kind NoteKind
	// Rank is the rank concerned, or AnyPeer for the whole run.
	Rank int
	// Event is the position on that rank of the event concerned, if any.
	Event int
	// Text is a phrase for the user. For NoteLeak it is the name of the function that made the handles.
	Text string
	// Site and Count are for the kinds that say so.
	Site  string
	Count int
}

// NoteKind says what a Note is about.
type NoteKind string

// The kinds of note.
const (
	NoteTruncated NoteKind = "truncated" // a file is cut off
	NoteOmitted   NoteKind = "omitted"   // the tracer left out or garbled something
	NoteUncertain NoteKind = "uncertain" // the reader had to assume something that affects matching
	NoteSkipped   NoteKind = "skipped"   // records that are not about MPI were passed over
	NoteNoEnd     NoteKind = "no_end"    // the tracer was off when the run ended, so MPI_Finalize may be missing
	NoteLeak      NoteKind = "leak"      // the rank never freed Count groups, datatypes or operators that it made at Site
	NoteThreads   NoteKind = "threads"   // the rank had Count threads that may call MPI at any time, when its events end
	NoteRunning   NoteKind = "running"   // the job still ran when it was read
	NoteSimulated NoteKind = "simulated" // the reference runtime made the run, with the network and algorithms in Text, as JSON
	NoteHost      NoteKind = "host"      // the rank ran on the host with the number Count; a run on one host has no such notes
	NoteRemark    NoteKind = "remark"    // something else that the user should know
)

// Format names what the trace was read from, such as "DUMPI". It is empty for one built in memory.
func (t *Trace) Format() string { return t.format }

// WorldSize returns the number of ranks in the run, whether or not they left events.
func (t *Trace) WorldSize() int { return t.worldSize }

// Ranks returns the ranks that left events, in ascending order. A rank whose
// events lie outside the selection is there, with Len 0. Do not modify the slice.
func (t *Trace) Ranks() []*Rank { return t.ranks }

// Rank returns the rank with a given number, or nil if it left no events.
func (t *Trace) Rank(number int) *Rank {
	if number >= 0 && number < len(t.ranks) && t.ranks[number].number == number {
		return t.ranks[number]
	}
	i, ok := slices.BinarySearchFunc(t.ranks, number, func(r *Rank, n int) int { return cmp.Compare(r.number, n) })
	if !ok {
		return nil
	}
	return t.ranks[i]
}

// Len returns the number of events on all ranks.
func (t *Trace) Len() int {
	total := 0
	for _, r := range t.ranks {
		total += r.Len()
	}
	return total
}

// Comms returns World and then the other communicators, windows and files, ordered by name. Do not modify the slice.
func (t *Trace) Comms() []Comm { return t.comms }

// Functions returns the functions that the run calls, ordered by name.
func (t *Trace) Functions() []Function {
	var functions []Function
	for _, entry := range t.names.functions {
		functions = append(functions, entry.Value)
	}
	slices.SortFunc(functions, func(a, b Function) int { return cmp.Compare(a.Name, b.Name) })
	return functions
}

// Notes returns what the reader noted, ordered by rank. Do not modify the slice.
func (t *Trace) Notes() []Note { return t.notes }

// HasTimes reports whether any event has a time.
func (t *Trace) HasTimes() bool { return slices.ContainsFunc(t.ranks, (*Rank).hasTimes) }

// HasSites reports whether any event has a site.
func (t *Trace) HasSites() bool { return t.uses(store.FieldSite) }

// HasEntries reports whether any event has an Entered.
func (t *Trace) HasEntries() bool { return usesFlags(-1 << store.EnteredShift)(t) }

// Partial reports whether a Selection left events out.
func (t *Trace) Partial() bool { return t.partial }

// IsGraph reports whether the events are the vertices of a graph file. Its
// edges are then given, and it lacks what a trace file must hold.
func (t *Trace) IsGraph() bool { return t.data.GraphFile != nil }

// HidesWildcards reports whether the tracer records only where each message came
// from, and not whether its receive was posted for any source.
func (t *Trace) HidesWildcards() bool { return t.hidesWildcards }

func (t *Trace) uses(field int) bool {
	return slices.ContainsFunc(t.ranks, func(r *Rank) bool { return r.data.Events.Used(field) })
}
