// Package store is the plain data of a trace: its events in columns, what a
// selection left out, and the edges of a graph file.
//
// Package trace wraps this data in a read-only API. Of gives the data itself to
// the readers, which fill it, and to the packages that build a graph from it.
package store

import (
	"github.com/tracecomp/tracecomp/internal/run/column"
	"github.com/tracecomp/tracecomp/internal/run/partition"
	"github.com/tracecomp/tracecomp/internal/run/spool"
)

// Trace is the data that belongs to no single rank.
type Trace struct {
	// GraphFile is nil unless the events are the vertices of a graph file.
	GraphFile *GraphFile
	// Filter is nil if a selection is to count every message that it leaves out.
	Filter *ChannelFilter
	// Cache decides which pages stay in memory, of the events and of all that is worked out from them. If it is nil, all do.
	Cache *spool.Cache
	// SizedCollectives means that the trace gives the sizes of collectives, so that one without a size moved nothing.
	SizedCollectives bool
	// Team is the processes that read the other partitions of the run, if any.
	Team *partition.Team
	// SiteName returns the site that a number in the columns stands for.
	SiteName func(number int) string
	// Names is set while a trace is built. A graph file's reader needs it, because it fills the columns itself.
	Names Names
}

// Names gives the numbers that stand for names in the columns.
type Names struct{ Function, Site func(name string) int }

// Rank is the data of one rank.
type Rank struct {
	Events, Samples column.Table
	// Offset is the position of the first event in the whole run.
	Offset int
	// Before counts the stored events of the lower ranks. A column by event has this rank's from there on.
	Before int
	Traits
	// Functions is for stream.Functions.
	Functions any
	// Process is the one of a team that has read the rank.
	Process int
	// Omitted is nil if every event of the rank is stored.
	Omitted *Omitted
}

// Traits are facts about a whole rank, which save searching its events.
type Traits struct {
	// NamesAnySource means that some event has a wildcard for its source, or lacks that.
	NamesAnySource bool
	// LeavesRequests is false only if every request is that of a send, receive or collective that has ended.
	LeavesRequests bool
}

// Handle leads from a public type to its data. The type embeds it under an
// unexported name, which keeps the data out of the public API.
type Handle[T any] struct{ data *T }

// NewHandle returns the handle of some data.
func NewHandle[T any](data *T) Handle[T] { return Handle[T]{data} }

func (h Handle[T]) open() *T { return h.data }

// Of returns the data of a trace, a rank, or the builder of either.
func Of[T any](public interface{ open() *T }) *T { return public.open() }
