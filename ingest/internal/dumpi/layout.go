package dumpi

import (
	"slices"
	"strings"
	"sync"

	"github.com/tracecomp/tracecomp/trace"
)

// endOfStream is the function number that follows the last record.
const endOfStream = 293

// role says what the reader does with a record.
type role uint8

const (
	local role = iota
	initialize
	send
	recv
	post
	sendrecv
	prepareSend
	prepareRecv
	start
	completeAll
	completeAny
	completeSome
	freeRequest
	cancel
	probe
	collective
	alltoall
	onObject // acts on a window or file, or makes one
	deriveType
	opaqueType
	typeSize
	enter
	leave
	shift
	commSize
	commRank
	freeComm

	// These make a group.
	commGroup
	remoteGroup
	union
	intersection
	difference
	include
	exclude
	epochGroup // makes none, and only uses one

	// These make a communicator.
	dup
	create
	split
	cart
	cartSub
	graph
	createIntercomm
	merge
	connect
	unrecordedConstructor // no record has this role: it stands for a call that DUMPI does not know
)

func (r role) makesGroup() bool { return r >= commGroup && r <= epochGroup }
func (r role) makesComm() bool  { return r >= dup }

// slot is where a record keeps an argument. Slot zero takes those that nobody reads.
type slot uint8

const (
	argCount slot = iota + 1
	argType
	argDest
	argSource
	argTag
	argRecvTag
	argComm
	argRequest
	argFlag
	argIndex
	argRoot
	argRank
	argSize
	argColor
	argKey
	argGroup
	argOther
	argWindow
	argFile
	argOffset
	argAddress
	argNewComm
	argNewGroup
	argNewType
	numberSlots
)

const (
	listRequests slot = iota + 1
	listStatuses
	listNumbers
	listTypes
	listDims
	listRanges
	listName
	listSlots
)

var slotNames = map[string]slot{
	"count": argCount, "type": argType, "dest": argDest, "source": argSource, "tag": argTag, "recvTag": argRecvTag,
	"comm": argComm, "request": argRequest, "flag": argFlag, "index": argIndex, "root": argRoot, "rank": argRank,
	"size": argSize, "color": argColor, "key": argKey, "group": argGroup, "other": argOther, "window": argWindow,
	"address": argAddress, "newComm": argNewComm, "newGroup": argNewGroup, "newType": argNewType,
	"requests": listRequests, "statuses": listStatuses, "numbers": listNumbers, "types": listTypes, "dims": listDims,
	"ranges": listRanges, "name": listName, "file": argFile, "offset": argOffset,
}

type signature struct {
	name      string
	role      role
	arguments string
}

// field is one stored argument.
type field struct {
	slot     slot
	width    uint8 // the bytes of the value, or of a list's innermost element
	depth    uint8 // how deeply lists nest
	rootOnly bool
}

// layout is a signature, ready for decoding.
type layout struct {
	trace.Function
	number         int
	role           role
	fields         []field
	numbers, lists uint32 // the slots that the record fills, as bits
}

func (l *layout) has(s slot) bool     { return l.numbers&(1<<s) != 0 }
func (l *layout) hasList(s slot) bool { return l.lists&(1<<s) != 0 }

// layouts has nil for the numbers that begin no record.
var layouts = sync.OnceValue(func() *[endOfStream]*layout {
	var all [endOfStream]*layout
	for number, s := range signatures {
		if s.name != "" {
			all[number] = compile(number, s)
		}
	}
	return &all
})

func compile(number int, s signature) *layout {
	l := &layout{Function: trace.Lookup(s.name), number: number, role: s.role}
	for argument := range strings.FieldsSeq(s.arguments) {
		argument, rootOnly := strings.CutPrefix(argument, "?")
		name, code, named := strings.Cut(argument, ":")
		if !named {
			code = name
		}
		f := field{slot: slotNames[name], rootOnly: rootOnly, depth: uint8(strings.Count(code, "*"))}
		if code == "S" {
			f.width, f.depth = statusSize, 1
		} else {
			f.width = 1 << slices.Index([]byte("bhiq"), code[len(code)-1])
		}
		if f.depth == 0 {
			l.numbers |= 1 << f.slot
		} else {
			l.lists |= 1 << f.slot
		}
		l.fields = append(l.fields, f)
	}
	return l
}
