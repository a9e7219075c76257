package graphml

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/internal/text/decimal"
	"github.com/tracecomp/tracecomp/trace"
)

// field is the meaning of a value in a node or edge.
type field uint8

const (
	ignored field = iota
	// Whole numbers.
	processID
	logicalTime
	peer
	tag
	size
	collectiveID
	// Other data.
	wallTime
	function
	eventType
	callstack
	runLength // only a condensed graph has it
	// These have no value of their own in the file.
	wallBits  // see store.NodeSeconds
	nodeStart // the low half is where a node starts in its text
	eventFlags
	eventStart
	// Attributes of the element itself.
	nodeID
	edgeSource
	edgeTarget
	fields
)

var fieldNames = []string{
	"", "process_id", "logical_time", "peer", "tag", "bytes", "collective_id",
	"wall_time", "mpi_function", "event_type", "callstack", "num_main_func",
}

func fieldNamed(name string) field {
	return field(max(0, slices.Index(fieldNames, strings.ToLower(strings.TrimSpace(name)))))
}

const unknown = math.MinInt64

// node has a value for each field. A whole number is as the file gives it, or unknown. A name is its number in
// the header's table. That of a function, plus one, stands above its class, and that of an event type above its kind.
type node [fields]int64

const nameShift = 8

var blankNode = node{
	processID: unknown, logicalTime: unknown, peer: unknown, tag: unknown, size: unknown, collectiveID: unknown,
	wallBits: int64(math.Float64bits(math.NaN())),
}

// wholes has the largest value of each whole number, and what a column adds to it, so that 0 is left for an unknown one.
var wholes = [wallTime]struct{ limit, offset int64 }{
	processID: {trace.MaxRanks - 1, 0}, peer: {trace.MaxRanks - 1, -trace.NoPeer}, tag: {math.MaxInt32, 1}, size: {math.MaxInt64, 1},
	logicalTime: {math.MaxInt64, 1}, collectiveID: {math.MaxInt64, 1},
}

// stored returns a field as its column has it. A negative whole number counts as unknown.
func (n *node) stored(f field) int64 {
	switch {
	case f == ignored || f >= wallTime:
		return n[f]
	case n[f] < 0:
		return 0
	}
	return n[f] + wholes[f].offset
}

// fits reports whether a field has a value that a node may have.
func (n *node) fits(f field) bool {
	switch {
	case f == function:
		return n[f] != 0
	case f == wallTime:
		return !(math.Abs(n.seconds()*1e9) >= math.MaxInt64/2) // true for NaN
	case f > wallTime:
		return true
	case n[f] < 0:
		return f != processID && (f != size || n[f] == unknown)
	}
	return n[f] <= wholes[f].limit
}

// check returns what is wrong with a node.
func (h *header) check(n *node) error {
	switch {
	case n[processID] == unknown:
		return errors.New("it has no process_id; an event graph gives each node process_id and mpi_function")
	case !n.fits(function):
		return errors.New("it has no mpi_function; an event graph gives each node process_id and mpi_function")
	case n.fits(processID) && n.fits(peer) && n.fits(tag) && n.fits(size) && (!h.timed || n.fits(wallTime)):
		return nil
	}
	// A builder says what is wrong with such a value.
	e := trace.Event{Function: "MPI_Recv", Peer: int(max(n[peer], 0)), Tag: int(max(n[tag], 0)), Start: math.MaxInt64}
	if !n.fits(size) {
		e.Bytes = n[size]
	}
	return trace.NewBuilder().Rank(int(n[processID])).Append(e)
}

func (n *node) seconds() float64 { return store.Seconds(n[wallTime], n[wallBits]) }

func (n *node) setSeconds(seconds float64) {
	if math.IsInf(seconds, 0) {
		seconds = math.NaN()
	}
	n[wallTime], n[wallBits] = 0, int64(math.Float64bits(seconds))
	if nanoseconds := math.Round(seconds * 1e9); seconds > 0 && seconds < 1e6 && nanoseconds/1e9 == seconds {
		n[wallTime], n[wallBits] = int64(nanoseconds), 0
	}
}

// view returns bytes as a string without copying them. The caller must not keep the string.
func view(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }

// set stores the text of a data element. Empty text and NaN are how writers say that a value is missing.
func (h *header) set(n *node, f field, text []byte) (err error) {
	if f != callstack {
		text = bytes.TrimSpace(text)
	}
	switch {
	case f == ignored || f == runLength:
	case f <= wallTime && (len(text) == 0 || bytes.EqualFold(text, []byte("nan"))):
	case f < wallTime:
		n[f], err = decimal.Whole(view(text))
	case f == wallTime:
		var seconds float64
		seconds, err = decimal.Float(text)
		n.setSeconds(seconds)
	case len(text) > trace.MaxNameLength:
		err = fmt.Errorf("is longer than the limit of %d bytes", trace.MaxNameLength)
	case !utf8.Valid(text):
		err = errors.New("is not UTF-8; save the file as UTF-8, or declare its encoding")
	case f == eventType:
		name := h.eventTypes.Get(view(text))
		n[f] = int64(name.ID)<<nameShift | int64(name.Value)
	case f == callstack:
		n[f] = int64(h.stacks.Get(view(text)).ID)
	case len(text) > 0:
		name := h.functions.Get(view(text))
		n[f] = int64(name.ID+1)<<nameShift | int64(name.Value.Class)
	}
	if err != nil {
		return fmt.Errorf("%s %.40q %w", fieldNames[f], text, err)
	}
	return nil
}

func kindOfEventType(name string) trace.Kind {
	for kind := trace.Local; kind <= trace.Collective; kind++ {
		if strings.EqualFold(name, kind.String()) {
			return kind
		}
	}
	return trace.Auto
}

// kindOf goes by the function first, and then by event_type. If neither settles
// it, the kind is Other, and the node's edges decide later.
func kindOf(class trace.Class, stated trace.Kind) trace.Kind {
	switch {
	case class == trace.ClassCollective:
		return trace.Collective
	case stated == trace.Local || stated == trace.Post:
		return stated
	case class == trace.ClassSend:
		return trace.Send
	case class == trace.ClassRecv || class == trace.ClassComplete:
		return trace.Recv
	case class != trace.ClassUnknown && class != trace.ClassSendrecv && class != trace.ClassStart:
		return trace.Local
	case stated != trace.Auto:
		return stated
	}
	return trace.Other
}
