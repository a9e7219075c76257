// Package otf2spec has the numbers of the OTF2 format, for its reader and its writer.
package otf2spec

import (
	"math"
	"strings"
)

// What frames the records of every file.
const (
	Padding      = 0
	EndOfFile    = 2
	Chunk        = 3
	LittleEndian = 0x42
	BigEndian    = 0x23
	// LongLength stands in place of a record's length, which then follows in eight bytes.
	LongLength = 0xFF
	// AllOnes stands in place of the size of a compressed integer with every bit set.
	AllOnes = 0xFF

	ChunkHeaderSize = 18
)

// Undefined is the value of a 32-bit reference that refers to nothing, and the root of a collective that has none.
const Undefined = math.MaxUint32

// The roots on an intercommunicator that are not in its other group.
const (
	RootIsMe      = Undefined - 1
	RootOnOurSide = Undefined - 2
)

// The kinds of global definition.
const (
	DefClock         = 5
	DefParadigm      = 6
	DefString        = 10
	DefSystemNode    = 12
	DefLocationGroup = 13
	DefLocation      = 14
	DefRegion        = 15
	DefGroup         = 18
	DefComm          = 22
	DefWindow        = 24
	DefContext       = 34
	DefFile          = 38
	DefHandle        = 40
	DefInterComm     = 43
)

// Values of the fields of definitions.
const (
	ParadigmUser   = 1
	ParadigmMPI    = 4
	LocationThread = 1
	// The types of group, from version 1.2 on.
	GroupLocations = 4
	GroupRanks     = 5
	GroupSelf      = 6
)

// The kinds of record in an event file.
const (
	Timestamp          = 5
	Attributes         = 6
	Measurement        = 11
	Enter              = 12
	Leave              = 13
	Send               = 14
	Isend              = 15
	IsendComplete      = 16
	IrecvRequest       = 17
	Recv               = 18
	Irecv              = 19
	RequestTest        = 20
	RequestCancelled   = 21
	CollectiveBegin    = 22
	CollectiveEnd      = 23
	ContextEnter       = 66
	ContextLeave       = 67
	CollectiveRequest  = 85
	CollectiveComplete = 86
	CommCreate         = 87
	CommDestroy        = 88
)

// LacksLength holds for the oldest kinds of event, which are one compressed integer.
var LacksLength = [256]bool{
	Enter: true, Leave: true, IsendComplete: true, IrecvRequest: true, RequestTest: true, RequestCancelled: true,
	24: true, 28: true, 29: true, 30: true, // OpenMP, before version 1.2
}

// Collectives are the operations that a collective's record names, in the order of their numbers.
// Later operations make and free handles.
var Collectives = strings.Fields(`barrier bcast gather gatherv scatter scatterv allgather allgatherv alltoall
	alltoallv alltoallw allreduce reduce reduce_scatter scan exscan reduce_scatter_block`)
