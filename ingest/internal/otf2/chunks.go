package otf2

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"os"

	"github.com/tracecomp/tracecomp/ingest/internal/source"
	"github.com/tracecomp/tracecomp/internal/engine/progress"
	"github.com/tracecomp/tracecomp/internal/inputerr"
)

// The bytes that frame records.
const (
	idPadding    = 0
	idEndOfFile  = 2
	idChunk      = 3
	littleEndian = 0x42
	bigEndian    = 0x23
	longLength   = 0xFF
)

const (
	chunkHeaderSize = 18
	// longestHead is an id, the mark of a long length, and that length.
	longestHead = 2 + wordSize
	windowSize  = 64 << 10
)

// framing says how the end of a record is found.
type framing uint8

const (
	byLength framing = iota
	oneInteger
	timestamp
)

// records reads a chunked file through a window, which is far smaller than a chunk.
type records struct {
	// fields is the body of the current record, id its kind, and ticks its time.
	fields
	id    byte
	ticks uint64
	// cut is set at the end if the file lacks its end mark, and err if it is damaged.
	cut bool
	err error
	// events is counted up by the caller, and checked against what each chunk declares.
	events, declared uint64

	ctx       context.Context //nolint:containedctx // the value lives for one pass over a file
	path      string
	file      *os.File
	size      int64
	chunkSize int64
	framing   *[256]framing

	// The window is what is unread, data[end:filled]. It never crosses the end of a chunk.
	filled   int
	loaded   int64 // the file's offset at the end of the window
	chunkEnd int64
}

// openRecords opens a file, which the caller must close.
func openRecords(ctx context.Context, path string, chunkSize int64, framing *[256]framing) (*records, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, source.Describe(path, err)
	}
	info, err := file.Stat()
	if err != nil {
		_ = file.Close()
		return nil, source.Describe(path, err)
	}
	return &records{ctx: ctx, path: path, file: file, size: info.Size(), chunkSize: chunkSize, framing: framing}, nil
}

func (r *records) close() { _ = r.file.Close() }

// offset returns the place in the file just after the current record.
func (r *records) offset() int64 { return r.loaded - int64(r.window()) }

func (r *records) window() int { return r.filled - r.end }

func (r *records) fail(format string, arguments ...any) bool {
	if r.err == nil {
		r.err = inputerr.InFile(r.path, inputerr.AtByte(r.offset(), format, arguments...))
	}
	return false
}

// next moves to the next record, and reports whether there is one. It passes over timestamps, and notes the last.
func (r *records) next() bool {
	if r.damaged {
		return r.failDamaged()
	}
	for r.window() >= longestHead || r.refill() {
		// The bytes beyond a short window are stale, and then give a record that does not fit it.
		at := r.end
		head := (*[longestHead]byte)(r.data[at : at+longestHead])
		id, body, size := head[0], at+2, int(head[1])
		switch framing := r.framing[id]; {
		case framing == timestamp && at+1+wordSize <= r.filled:
			r.ticks, r.end = r.ordered(binary.LittleEndian.Uint64(head[1:]), wordSize), at+1+wordSize
			continue
		case framing == timestamp:
			body, size = at+1, wordSize
		case framing == oneInteger:
			body, size = at+1, size+1
			if size > 1+wordSize {
				size = 1
			}
		case id == idPadding || id == idEndOfFile:
			if !r.endChunk(id == idEndOfFile) {
				return false
			}
			continue
		case size == longLength:
			body, size = at+longestHead, int(min(r.integerAt(at+2, wordSize), math.MaxInt32/2))
		}
		if body+size <= r.filled {
			r.id, r.at, r.end = id, body, body+size
			return true
		}
		if !r.load(body + size - at) {
			return r.runOut()
		}
	}
	return false
}

func (r *records) failDamaged() bool { return r.fail("the record of kind %d that ends here is damaged", r.id) }

// refill loads the head of a record or as much of it as there is, and starts a chunk if it must.
func (r *records) refill() bool {
	if r.offset() == r.chunkEnd && !r.startChunk() {
		return false
	}
	r.load(int(min(longestHead, r.chunkEnd-r.offset(), r.size-r.offset())))
	return r.err == nil && (r.window() > 0 || r.runOut())
}

func (r *records) runOut() bool {
	if r.chunkEnd < r.size && r.err == nil {
		return r.fail("a record runs past the end of its chunk")
	}
	r.cut = true
	return false
}

// load makes the window at least so long, if the chunk and the file are.
func (r *records) load(least int) bool {
	at := r.offset()
	left := min(r.chunkEnd, r.size) - at
	if int64(least) > left {
		return false
	}
	if least <= r.window() {
		return true
	}
	size := int(min(left, int64(max(least, windowSize))))
	if size+longestHead > len(r.data) {
		r.data = make([]byte, size+longestHead)
	}
	if n, err := r.file.ReadAt(r.data[:size], at); n < size {
		if errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		r.err = source.Describe(r.path, err)
		return false
	}
	progress.From(r.ctx).Add(int64(size - r.window()))
	r.at, r.end, r.filled, r.loaded, r.err = 0, 0, size, at+int64(size), r.ctx.Err()
	return r.err == nil
}

// endChunk skips a chunk's padding, and reports whether another chunk is to follow.
func (r *records) endChunk(last bool) bool {
	switch {
	case !last && r.chunkEnd >= r.size:
		r.cut = true
		return false
	case r.events < r.declared:
		return r.fail("the chunk ends after event %d, but its header promises %d", r.events, r.declared)
	case !last:
		r.filled, r.loaded = r.end, r.chunkEnd
	}
	return !last
}

func (r *records) startChunk() bool {
	r.chunkEnd += r.chunkSize
	if !r.load(chunkHeaderSize) {
		r.cut = true
		return false
	}
	header := r.data[r.end:]
	if header[0] == 0 && header[1] == 0 && r.offset() > 0 {
		r.cut = true // space was reserved and never written
		return false
	}
	if header[0] != idChunk || header[1] != littleEndian && header[1] != bigEndian {
		return r.fail("no OTF2 chunk starts here")
	}
	r.bigEndian = header[1] == bigEndian
	r.end += chunkHeaderSize
	r.declared = r.integerAt(r.end-wordSize, wordSize)
	return true
}
