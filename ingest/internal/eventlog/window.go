package eventlog

import (
	"errors"
	"io"
	"slices"
)

// window is a file's bytes from the current record on. It grows to hold a stretch or a text of any length.
type window struct {
	file   io.Reader
	buffer []byte
	start  int   // of the current record in the buffer
	at     int64 // and in the file
	err    error // that ended the file
}

// peek returns the next n bytes, or fewer at the file's end. They are valid until the next call.
func (w *window) peek(n int) []byte {
	const readSize = 128 << 10
	for len(w.buffer)-w.start < n && w.err == nil {
		w.buffer = slices.Grow(w.buffer[:copy(w.buffer, w.buffer[w.start:])], readSize)
		var read int
		read, w.err = io.ReadFull(w.file, w.buffer[len(w.buffer):cap(w.buffer)])
		w.buffer, w.start = w.buffer[:len(w.buffer)+read], 0
	}
	return w.buffer[w.start:min(w.start+n, len(w.buffer))]
}

// skip passes over bytes that peek has returned.
func (w *window) skip(n int) {
	w.start += n
	w.at += int64(n)
}

// failure returns what kept the file from being read to its end.
func (w *window) failure() error {
	if errors.Is(w.err, io.EOF) || errors.Is(w.err, io.ErrUnexpectedEOF) {
		return nil
	}
	return w.err
}
