package otf2

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"

	"github.com/tracecomp/tracecomp/ingest/internal/source"
	"github.com/tracecomp/tracecomp/internal/progress"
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
	oneWord
)

// records reads a chunked file through a window, which is far smaller than a chunk.
type records struct {
	// fields is the body of the current record, and id its kind.
	fields
	id byte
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

	buffer   []byte
	window   []byte // what is unread of the buffer; it never crosses the end of a chunk
	loaded   int64  // the file's offset at the end of the window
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
func (r *records) offset() int64 { return r.loaded - int64(len(r.window)) }

func (r *records) fail(format string, arguments ...any) bool {
	if r.err == nil {
		r.err = fmt.Errorf("%s: byte %d: %s", r.path, r.offset(), fmt.Sprintf(format, arguments...))
	}
	return false
}

// next moves to the next record, and reports whether there is one.
func (r *records) next() bool {
	if r.damaged {
		return r.fail("the record of kind %d that ends here is damaged", r.id)
	}
	for {
		if len(r.window) < longestHead && !r.refill() {
			return false
		}
		w := r.window
		if r.id = w[0]; r.id == idPadding || r.id == idEndOfFile {
			if !r.endChunk() {
				return false
			}
			continue
		}
		// The bytes beyond a short window are stale, and then give a record that does not fit it.
		head, size := r.measure(w[:longestHead])
		if head+size > len(w) {
			if !r.load(head + size) {
				return r.runOut()
			}
			w = r.window
		}
		r.data, r.at, r.window = w[head:head+size], 0, w[head+size:]
		return true
	}
}

// measure returns the sizes of a record's head and body.
func (r *records) measure(w []byte) (head, size int) {
	switch r.framing[w[0]] {
	case oneWord:
		return 1, wordSize
	case oneInteger:
		if w[1] > wordSize {
			return 1, 1
		}
		return 1, 1 + int(w[1])
	default:
	}
	if w[1] != longLength {
		return 2, int(w[1])
	}
	length := fields{data: w[2:], bigEndian: r.bigEndian}
	return longestHead, int(min(length.fixed(wordSize), math.MaxInt32/2))
}

// refill loads the head of a record or as much of it as there is, and starts a chunk if it must.
func (r *records) refill() bool {
	if r.offset() == r.chunkEnd && !r.startChunk() {
		return false
	}
	r.load(int(min(longestHead, r.chunkEnd-r.offset(), r.size-r.offset())))
	return r.err == nil && (len(r.window) > 0 || r.runOut())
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
	if least <= len(r.window) {
		return true
	}
	size := int(min(left, int64(max(least, windowSize))))
	if size+longestHead > len(r.buffer) {
		r.buffer = make([]byte, size+longestHead)
	}
	if n, err := r.file.ReadAt(r.buffer[:size], at); n < size {
		if errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		r.err = source.Describe(r.path, err)
		return false
	}
	progress.From(r.ctx).Add(int64(size - len(r.window)))
	r.window, r.loaded, r.err = r.buffer[:size], at+int64(size), r.ctx.Err()
	return r.err == nil
}

// endChunk skips a chunk's padding, and reports whether another chunk is to follow.
func (r *records) endChunk() bool {
	last := r.id == idEndOfFile
	switch {
	case !last && r.chunkEnd >= r.size:
		r.cut = true
		return false
	case r.events < r.declared:
		return r.fail("the chunk ends after event %d, but its header promises %d", r.events, r.declared)
	case !last:
		r.window, r.loaded = nil, r.chunkEnd
	}
	return !last
}

func (r *records) startChunk() bool {
	r.chunkEnd += r.chunkSize
	if !r.load(chunkHeaderSize) {
		r.cut = true
		return false
	}
	header := r.window[:chunkHeaderSize]
	if header[0] == 0 && header[1] == 0 && r.offset() > 0 {
		r.cut = true // space was reserved and never written
		return false
	}
	if header[0] != idChunk || header[1] != littleEndian && header[1] != bigEndian {
		return r.fail("no OTF2 chunk starts here")
	}
	r.fields = fields{data: header, at: 2 + wordSize, bigEndian: header[1] == bigEndian}
	r.declared, r.window = r.fixed(wordSize), r.window[chunkHeaderSize:]
	return true
}
