package store

import (
	"sync/atomic"
	"time"
)

// Omitted is what matching needs to know of a rank's events that were not stored.
// A position counts the events of the rank's whole run, from 0.
//
// The JSON keys are part of trace.json.
type Omitted struct {
	Before Counts `json:"before"`
	After  Counts `json:"after"`
	// Ops are ordered by position.
	Ops []OmittedOp `json:"ghosts,omitempty"`
	// Origins maps the position of a stored completion to that of its starting event, where that was not stored.
	Origins map[int]int `json:"origins,omitempty"`
	// Init is the entry and the return of MPI_Init, from which wall times count.
	Init [2]time.Duration `json:"init_ns,omitzero"`
	// Regions means that the rank's entries to user regions are recorded, even if no stored event has one.
	Regions bool `json:"regions,omitempty"`
	// Unread means that Ops is unknown: any message with this rank is taken to match.
	Unread bool `json:"unread,omitempty"`
}

// Counts counts events and their vertices. AllVertices are those of a graph that gives every call one.
type Counts struct {
	Events      int `json:"events"`
	Vertices    int `json:"vertices"`
	AllVertices int `json:"all_vertices"`
}

// Role says what an OmittedOp stands for.
type Role uint8

// The roles. The values are stored in trace.json.
const (
	Sends Role = iota
	Receives
	Collectives
)

// OmittedOp stands for Count alike operations that were not stored. A receive has the position of its post.
//
// An OmittedOp at the position of a stored send or post tells how that ended
// outside the selection. With Count 0 it was cancelled.
type OmittedOp struct {
	Position int    `json:"at"`
	Role     Role   `json:"role"`
	Peer     int    `json:"peer"`
	Tag      int    `json:"tag"`
	Comm     string `json:"comm,omitempty"`
	Count    int    `json:"count"`
	// Sizes are those of the sends, in order. They may cover fewer sends than Count, or none.
	Sizes []SizeRun `json:"sizes,omitempty"`
}

// SizeRun is some sends in a row that have one size.
type SizeRun struct {
	Count int `json:"count"`
	// Bytes is UnknownSize for sends so far from the selection that their sizes were not kept.
	Bytes int64 `json:"bytes"`
	// Last is the position of the last of the sends. It is not stored.
	Last int `json:"-"`
}

// UnknownSize is the size of a send that was not kept.
const UnknownSize = -1

// Channel is the messages to a rank with one communicator and tag. With any tag, it is all messages to that rank.
type Channel struct {
	Dest int
	Comm string
	Tag  int
}

// ChannelFilter keeps the counts outside a selection small for a program that has a new tag for each message.
// A first reading gives up on them if they grow. A second then counts only the channels that the selection uses.
type ChannelFilter struct {
	// Needed is nil in the first reading.
	Needed map[Channel]bool
	// Overflowed means that the first reading gave up, so that its trace would match wrongly.
	Overflowed atomic.Bool
}

// HasOverflowed is false for the nil filter.
func (f *ChannelFilter) HasOverflowed() bool { return f != nil && f.Overflowed.Load() }
