package eventlog

import (
	"encoding/binary"
	"errors"
	"io"
	"math"
	"math/bits"
	"strings"
	"time"

	"github.com/tracecomp/tracecomp/ingest/internal/source"
	"github.com/tracecomp/tracecomp/internal/inputerr"
	"github.com/tracecomp/tracecomp/trace"
)

const (
	signature = "\x89TCL\r\n\x1a\n"
	version   = 2 // the last
	// longestRecord holds for all but a text's characters.
	longestRecord = 192
)

// The layout of a record's first byte.
const (
	typeMask      = 0b111
	textRecord    = 7
	endingShift   = 3
	continuesFlag = 1 << 5
	withdrawnFlag = 1 << 6
	tallyFlag     = 1 << 7
)

// The fields that a row may have, by their bits in its mask.
const (
	fieldRequest = iota
	fieldPeer
	fieldTag
	fieldBytes
	fieldArguments
	fieldCapacity
	fieldComm
	fieldWildcard
	fieldOffset
	fieldThread
	fieldCount
)

var (
	kinds    = [...]trace.Kind{1: trace.Local, trace.Send, trace.Recv, trace.Post, trace.Collective, trace.Auto}
	statuses = [...]trace.Status{trace.Returned, trace.Blocked, trace.Cancelled, trace.Failed}
)

var (
	errCut    = errors.New("the log is cut off")
	errNoHead = errors.New("the log ends before its head")
)

// text is a name that the log has defined.
type text struct {
	chars    string
	function *trace.Function // once it is used as one
	isSite   bool
}

// decoder reads the records of one log.
type decoder struct {
	in      window
	version uint64
	newSite func(string)
	texts   []text // by number; 0 is the empty one
	// isPastHorizon is nil unless the job still runs.
	isPastHorizon func(*trace.Event, *trace.Function) bool
	stretches
	highestRequest int64

	// record is the start of the current record, of which used bytes have been read.
	record []byte
	used   int
	err    error

	call      source.Row // what the rows of the current call share
	withdrawn bool
}

func newDecoder(file io.Reader, newSite func(string)) *decoder {
	return &decoder{in: window{file: file}, newSite: newSite, texts: []text{{isSite: true}}}
}

// advance moves on to the next record.
func (d *decoder) advance() {
	d.in.skip(d.used)
	d.record, d.used = d.in.peek(longestRecord), 0
}

func (d *decoder) fail(format string, arguments ...any) {
	if d.err == nil {
		d.err = inputerr.AtByte(d.in.at, format, arguments...)
	}
}

func (d *decoder) cut() {
	if err := d.in.failure(); err != nil {
		d.fail("%w", err)
	} else if d.err == nil {
		d.err = errCut
	}
}

// bytes returns zeros past the end of the file.
func (d *decoder) bytes(n int) []byte {
	if d.used+n > len(d.record) {
		d.cut()
		return make([]byte, n)
	}
	d.used += n
	return d.record[d.used-n : d.used]
}

func (d *decoder) atMost(limit uint64) uint64 {
	if at := d.used; at < len(d.record) && uint64(d.record[at]) <= min(limit, 0x7F) { // most take one byte
		d.used++
		return uint64(d.record[at])
	}
	value, n := binary.Uvarint(d.record[d.used:])
	switch {
	case n == 0:
		d.cut()
	case n < 0 || value > limit:
		d.fail("a number in the record is out of range")
	default:
		d.used += n
		return value
	}
	return 0
}

func (d *decoder) text() *text { return &d.texts[d.atMost(uint64(len(d.texts)-1))] }

type head struct {
	rank, worldSize int
	threads         bool
}

func (d *decoder) head() (head, error) {
	d.advance()
	// In version 1 the first byte is written last, so a rank that was killed at once leaves a zero there.
	start := string(d.record[:min(len(d.record), len(signature))])
	if strings.HasPrefix(start, "\x00") {
		return head{}, io.EOF
	} else if !strings.HasPrefix(signature, start) {
		d.fail("it lacks the signature of the recorder's log")
	}
	d.bytes(len(signature))
	if d.version = d.atMost(math.MaxUint64); d.version < 1 || d.version > version {
		d.fail("it is a log of version %d, and this tracecomp reads versions 1 to %d", d.version, version)
	}
	if d.version > 1 && d.err == nil {
		d.advance()
		if d.bytes(1)[0] != sealedHeader {
			d.fail("the log is damaged: its head has no checksum")
		}
		if d.readHeader(sealedHeader); d.sealedEnd > longestRecord {
			d.fail("the log is damaged: its head has a wrong length")
		}
		d.advance()
	}
	h := head{int(d.atMost(trace.MaxRanks - 1)), int(d.atMost(trace.MaxRanks)), d.atMost(1) == 1}
	return h, d.err
}

// next reads the next row that was not withdrawn. At the log's zero byte or the horizon it returns io.EOF.
func (d *decoder) next(r *source.Row) error {
	for d.err == nil {
		d.advance()
		first := d.bytes(1)[0]
		d.checkPlace(first)
		switch {
		case d.err != nil:
		case first == 0:
			return io.EOF
		case first == textRecord:
			d.readText()
		case d.version > 1 && (first == openHeader || first == sealedHeader):
			d.readHeader(first)
		case first&typeMask == 0 || first&typeMask == textRecord:
			d.fail("no record starts with the byte %#x", first)
		default:
			d.readRow(first, r)
			if d.err != nil || d.withdrawn {
				continue
			}
			if d.isPastHorizon != nil && d.isPastHorizon(&r.Event, r.Called) {
				return io.EOF
			}
			return nil
		}
	}
	return d.err
}

func (d *decoder) readText() {
	length := int(d.atMost(trace.MaxNameLength))
	d.record = d.in.peek(d.used + length)
	if chars := d.bytes(length); d.err == nil {
		d.texts = append(d.texts, text{chars: string(chars)})
	}
}

func (d *decoder) readRow(first byte, r *source.Row) {
	*r = source.Row{Place: d.in.at}
	r.Kind, r.Status, r.Peer = kinds[first&typeMask], statuses[first>>endingShift&0b11], trace.NoPeer
	for mask := d.atMost(1<<fieldCount - 1); mask != 0; mask &= mask - 1 {
		d.readField(bits.TrailingZeros64(mask), &r.Event)
	}
	r.Continues = first&continuesFlag != 0
	if !r.Continues {
		d.withdrawn = first&withdrawnFlag != 0
		d.readCall(first&tallyFlag != 0)
	} else if d.call.Called == nil {
		d.fail("the first row continues a call")
	}
	r.Called, r.Function, r.Site = d.call.Called, d.call.Function, d.call.Site
	r.Start, r.End, r.Repeat = d.call.Start, d.call.End, d.call.Repeat
}

func (d *decoder) readField(field int, e *trace.Event) {
	switch field {
	case fieldRequest:
		e.Request = trace.Request(d.atMost(math.MaxUint64))
		d.highestRequest = max(d.highestRequest, int64(e.Request))
	case fieldPeer:
		e.Peer = int(d.atMost(trace.MaxRanks-1-trace.NoPeer)) + trace.NoPeer
	case fieldTag:
		e.Tag = int(d.atMost(math.MaxInt32-trace.AnyTag)) + trace.AnyTag
	case fieldBytes:
		e.Bytes = int64(d.atMost(math.MaxInt64))
	case fieldArguments:
		e.Arguments = d.text().chars
	case fieldCapacity:
		e.Capacity = int64(d.atMost(math.MaxInt64))
	case fieldComm:
		e.Comm = d.text().chars
	case fieldWildcard:
		e.Wildcard = trace.Wildcard(d.atMost(uint64(trace.WildBoth)))
	case fieldOffset:
		e.Offset = int64(d.atMost(math.MaxInt64))
	case fieldThread:
		e.Thread = int(d.atMost(math.MaxInt32))
	}
}

// readCall reads what a call's rows share. A withdrawn call's start still counts for the next.
func (d *decoder) readCall(tally bool) {
	c := &d.call
	name, site := d.text(), d.text()
	if name.function == nil {
		name.function = new(trace.Lookup(name.chars))
	}
	if !site.isSite {
		site.isSite = true
		d.newSite(site.chars)
	}
	c.Called, c.Function, c.Site, c.Repeat = name.function, name.chars, site.chars, 1
	step := d.atMost(math.MaxUint64)
	c.Start += time.Duration(step>>1) ^ -time.Duration(step&1)
	if tally {
		c.End = time.Duration(binary.LittleEndian.Uint64(d.bytes(8)))
		c.Repeat = int(binary.LittleEndian.Uint64(d.bytes(8)))
	} else {
		c.End = c.Start + time.Duration(d.atMost(math.MaxUint64))
	}
}
