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
	"github.com/tracecomp/tracecomp/internal/otf2spec"
)

const (
	// longestHead is an id, the mark of a long length, and that length.
	longestHead = 2 + wordSize
	stampSize   = 1 + wordSize
	windowSize  = 64 << 10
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
	// isEvents tells a file of events from one of definitions, in which every record has a length.
	isEvents bool

	// The window is what is unread, data[end:filled]. It never crosses the end of a chunk.
	filled   int
	loaded   int64 // the file's offset at the end of the window
	chunkEnd int64
}

// openRecords opens a file, which the caller must close.
func openRecords(ctx context.Context, path string, chunkSize int64, isEvents bool) (*records, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, source.Describe(path, err)
	}
	info, err := file.Stat()
	if err != nil {
		_ = file.Close()
		return nil, source.Describe(path, err)
	}
	return &records{ctx: ctx, path: path, file: file, size: info.Size(), chunkSize: chunkSize, isEvents: isEvents}, nil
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
		return r.fail("the record of kind %d that ends here is damaged", r.id)
	}
	for r.window() >= longestHead || r.refill() {
		// The bytes beyond a short window are stale, and then give a record that does not fit it.
		at := r.end
		head := (*[longestHead]byte)(r.data[at : at+longestHead])
		if head[0] == otf2spec.Timestamp && r.isEvents && at+stampSize+longestHead <= r.filled {
			// Most records follow a timestamp, and taking both in one turn is much faster.
			r.ticks, at = r.ordered(binary.LittleEndian.Uint64(head[1:]), wordSize), at+stampSize
			r.end, head = at, (*[longestHead]byte)(r.data[at:at+longestHead])
		}
		id, body, size := head[0], at+2, int(head[1])
		switch {
		case otf2spec.LacksLength[id] && r.isEvents:
			body, size = at+1, size+1
			if size > 1+wordSize {
				size = 1
			}
		case id == otf2spec.Timestamp && r.isEvents:
			if body, size = at+1, wordSize; body+size <= r.filled {
				r.ticks, r.end = r.integerAt(body, size), body+size
				continue
			}
		case id == otf2spec.Padding || id == otf2spec.EndOfFile:
			if !r.endChunk(id == otf2spec.EndOfFile) {
				return false
			}
			continue
		case size == otf2spec.LongLength:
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
	if !r.load(otf2spec.ChunkHeaderSize) {
		r.cut = true
		return false
	}
	header := r.data[r.end:]
	if header[0] == 0 && header[1] == 0 && r.offset() > 0 {
		r.cut = true // space was reserved and never written
		return false
	}
	if header[0] != otf2spec.Chunk || header[1] != otf2spec.LittleEndian && header[1] != otf2spec.BigEndian {
		return r.fail("no OTF2 chunk starts here")
	}
	r.bigEndian = header[1] == otf2spec.BigEndian
	r.end += otf2spec.ChunkHeaderSize
	r.declared = r.integerAt(r.end-wordSize, wordSize)
	return true
}
