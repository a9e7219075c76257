// Package spool holds what would not fit in memory in temporary files.
//
// A Column is an array of any length, of which a Cache keeps only the pages in use in memory.
// A File takes blobs that are read back whole.
package spool

import (
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/klauspost/compress/s2"
)

// File is a temporary file, which is made when it is first needed. It has no name, so it
// goes when the process ends, however that happens. Its methods are safe for concurrent use.
type File struct {
	mu   sync.Mutex
	room int // the bytes that may still stay in memory
	file *os.File
	size int64
	err  error
}

// Blob is some bytes that were put into a File.
type Blob struct {
	held []byte // nil if they are in the file
	extent
	size int
}

// extent is where a file has some bytes, which are compressed there.
type extent struct {
	offset int64
	stored int
}

// buffers hold bytes as a file has them.
var buffers = sync.Pool{New: func() any { return new([]byte) }}

// Len returns the number of bytes.
func (b Blob) Len() int { return b.size }

// New returns a file that leaves the first bytes in memory, so that a small job needs no disk.
func New(room int) *File { return &File{room: room} }

// admit reports whether some bytes may stay in memory, and then counts them.
func (f *File) admit(size int) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if size > f.room {
		f.room = 0
		return false
	}
	f.room -= size
	return true
}

// Put stores a copy of data. If the disk does not take it, it stays in memory.
func (f *File) Put(data []byte) Blob {
	if len(data) > 0 && !f.admit(len(data)) && s2.MaxEncodedLen(len(data)) >= 0 {
		if at, err := (&origin{file: f}).write(data); err == nil {
			return Blob{extent: at, size: len(data)}
		}
	}
	return Blob{held: slices.Clone(data), size: len(data)}
}

// Get returns a blob's bytes, which the caller must not change.
func (f *File) Get(b Blob) ([]byte, error) {
	if b.stored == 0 {
		return b.held, nil
	}
	data := make([]byte, b.size)
	return data, (&origin{file: f}).read(data, b.extent)
}

func (o *origin) write(data []byte) (extent, error) {
	buffer, _ := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	return o.file.writePacked(o.encode(buffer, data))
}

func (f *File) writePacked(packed []byte) (extent, error) {
	offset, err := f.reserve(len(packed))
	if err == nil {
		_, err = f.file.WriteAt(packed, offset)
	}
	if err != nil {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.err = err
	}
	return extent{offset, len(packed)}, err
}

func (f *File) reserve(size int) (offset int64, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.file == nil && f.err == nil {
		if f.file, f.err = os.CreateTemp("", "tracecomp-*"); f.err == nil {
			f.err = os.Remove(f.file.Name())
		}
	}
	f.size += int64(size)
	return f.size - int64(size), f.err
}

// read fills data, which has the size that was written.
func (o *origin) read(data []byte, at extent) error {
	buffer, _ := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	*buffer = slices.Grow((*buffer)[:0], at.stored)[:at.stored]
	_, err := o.file.file.ReadAt(*buffer, at.offset)
	if err == nil {
		err = o.decode(data, *buffer)
	}
	if err != nil {
		return fmt.Errorf("reading back a temporary file: %w", err)
	}
	return nil
}

// Close frees the disk. Nothing may be read afterwards. A file that is no longer reachable closes by itself.
func (f *File) Close() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.file != nil {
		_ = f.file.Close() // nothing in it is needed any more
	}
}
