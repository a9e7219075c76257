// Package spool holds data that would not fit in memory in a temporary file.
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
// Put on a nil File leaves everything in memory.
type File struct {
	mu   sync.Mutex
	room int // the bytes that may still stay in memory
	file *os.File
	size int64
	err  error
}

// Piece is some bytes that were put into a File.
type Piece struct {
	held   []byte // nil if they are in the file
	offset int64
	size   int
	stored int // the size in the file, where it is compressed
}

// buffers hold pieces as the file has them.
var buffers = sync.Pool{New: func() any { return new([]byte) }}

// Len returns the number of bytes.
func (p Piece) Len() int { return p.size }

// New returns a file that leaves the first bytes in memory, so that a small job needs no disk.
func New(room int) *File { return &File{room: room} }

// Admit reports whether some bytes may stay in memory, and then counts them.
func (f *File) Admit(size int) bool {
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
func (f *File) Put(data []byte) Piece {
	if f == nil || len(data) == 0 || f.Admit(len(data)) || s2.MaxEncodedLen(len(data)) < 0 {
		return Piece{held: slices.Clone(data), size: len(data)}
	}
	buffer, _ := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	*buffer = s2.Encode((*buffer)[:cap(*buffer)], data)
	offset, err := f.reserve(len(*buffer))
	if err == nil {
		_, err = f.file.WriteAt(*buffer, offset)
	}
	if err == nil {
		return Piece{offset: offset, size: len(data), stored: len(*buffer)}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.err = err
	return Piece{held: slices.Clone(data), size: len(data)}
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

// Get returns a piece's bytes, which the caller must not change.
func (f *File) Get(p Piece) ([]byte, error) {
	if p.held != nil || p.size == 0 {
		return p.held, nil
	}
	buffer, _ := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	*buffer = slices.Grow((*buffer)[:0], p.stored)[:p.stored]
	var data []byte
	_, err := f.file.ReadAt(*buffer, p.offset)
	if err == nil {
		data, err = s2.Decode(nil, *buffer)
	}
	if err != nil {
		return nil, fmt.Errorf("reading back a temporary file: %w", err)
	}
	return data, nil
}

// Err returns why the disk took no more, or nil.
func (f *File) Err() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.err
}

// Close frees the disk. No piece may be read afterwards.
func (f *File) Close() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.file != nil {
		_ = f.file.Close() // nothing in it is needed any more
	}
}
