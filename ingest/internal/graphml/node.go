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

	"github.com/tracecomp/tracecomp/internal/run/intern"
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

// node is a node as the file gives it.
type node struct {
	id       id
	whole    [collectiveID + 1]int64 // by field
	wallTime float64
	names
	at int // where it starts in its text
}

type names struct {
	function  *intern.Entry[trace.Function]
	eventType *intern.Entry[trace.Kind]
	stack     *intern.Entry[struct{}]
}

var blankNode = node{whole: [...]int64{unknown, unknown, unknown, unknown, unknown, unknown, unknown}, wallTime: math.NaN()}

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
		n.whole[f], err = decimal.Whole(view(text))
	case f == wallTime:
		n.wallTime, err = decimal.Float(text)
		if math.IsInf(n.wallTime, 0) {
			n.wallTime = math.NaN()
		}
	case len(text) > trace.MaxNameLength:
		err = fmt.Errorf("is longer than the limit of %d bytes", trace.MaxNameLength)
	case !utf8.Valid(text):
		err = errors.New("is not UTF-8; save the file as UTF-8, or declare its encoding")
	case f == eventType:
		n.eventType = h.eventTypes.Get(view(text))
	case f == callstack:
		n.stack = h.stacks.Get(view(text))
	case len(text) > 0:
		n.function = h.functions.Get(view(text))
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

// kind goes by the function first, and then by event_type. If neither settles
// it, the kind is Other, and the node's edges decide later.
func (n *node) kind() trace.Kind {
	stated := n.eventType.Value
	switch class := n.function.Value.Class; {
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
