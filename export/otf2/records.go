package otf2

import (
	"encoding/binary"
	"errors"
	"math"
	"math/bits"
	"os"
	"strings"

	"github.com/tracecomp/tracecomp/internal/otf2spec"
)

const timestampSize = 9

// fields is the body of a record.
type fields []byte

func (f fields) byte(b byte) fields { return append(f, b) }

func (f fields) fixed(n uint64) fields { return binary.LittleEndian.AppendUint64(f, n) }

// c64 adds a compressed integer: the number of its bytes, and then those.
func (f fields) c64(n uint64) fields {
	if n == math.MaxUint64 {
		return append(f, otf2spec.AllOnes)
	}
	size := (bits.Len64(n) + 7) / 8
	return f.byte(byte(size)).fixed(n)[:len(f)+1+size]
}

func (f fields) c32(values ...uint32) fields {
	for _, n := range values {
		if n == otf2spec.Undefined {
			f = append(f, otf2spec.AllOnes)
		} else {
			f = f.c64(uint64(n))
		}
	}
	return f
}

// text adds a string that ends at a NUL, and that Python can decode.
func (f fields) text(s string) fields {
	return append(append(f, strings.ToValidUTF8(strings.ReplaceAll(s, "\x00", "\ufffd"), "\ufffd")...), 0)
}

// chunkedFile writes records in chunks of one size, which no record crosses. It keeps its first error.
type chunkedFile struct {
	chunkSize int
	file      *os.File
	// pending is the chunk at hand, after its header.
	pending []byte
	// events counts the events so far, and written those of earlier chunks.
	events, written uint64
	// now is the time of the last event, if this chunk has stated it.
	now    uint64
	stated bool
	err    error
}

func (f *chunkedFile) create(path string, chunkSize int) {
	*f = chunkedFile{chunkSize: chunkSize}
	f.file, f.err = os.Create(path)
}

// makeRoom begins a new chunk unless this one has room for so many bytes, and then for the end of the file.
func (f *chunkedFile) makeRoom(size int) {
	if left := f.chunkSize - otf2spec.ChunkHeaderSize - len(f.pending); size+2 > left {
		f.pending = append(f.pending, make([]byte, left)...)
		f.flush()
		f.written, f.stated = f.events, false
	}
}

// flush writes the chunk at hand.
func (f *chunkedFile) flush() {
	for _, part := range [][]byte{fields(nil).byte(otf2spec.Chunk).byte(otf2spec.LittleEndian).fixed(f.written + 1).fixed(f.events), f.pending} {
		if f.err == nil {
			_, f.err = f.file.Write(part)
		}
	}
	f.pending = f.pending[:0]
}

func (f *chunkedFile) definition(id byte, body fields) {
	if len(body) < otf2spec.LongLength {
		f.makeRoom(2 + len(body))
		f.pending = append(f.pending, id, byte(len(body)))
	} else {
		f.makeRoom(10 + len(body))
		f.pending = fields(f.pending).byte(id).byte(otf2spec.LongLength).fixed(uint64(len(body)))
	}
	f.pending = append(f.pending, body...)
}

func (f *chunkedFile) event(id byte, at uint64, body fields) {
	f.makeRoom(timestampSize + 2 + len(body))
	if !f.stated || at != f.now {
		f.pending = fields(f.pending).byte(otf2spec.Timestamp).fixed(at)
		f.now, f.stated = at, true
	}
	f.pending = append(f.pending, id)
	if !otf2spec.LacksLength[id] {
		f.pending = append(f.pending, byte(len(body)))
	}
	f.pending = append(f.pending, body...)
	f.events++
}

func (f *chunkedFile) close() error {
	f.pending = append(f.pending, otf2spec.EndOfFile, 1)
	f.flush()
	if f.file != nil {
		f.err = errors.Join(f.err, f.file.Close())
	}
	return f.err
}
