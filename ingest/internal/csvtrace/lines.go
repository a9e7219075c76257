package csvtrace

import (
	"bytes"
	"errors"
	"fmt"
	"io"
)

const (
	// maxRecord is the length of the longest row.
	maxRecord = 4 << 20
	readSize  = 128 << 10
)

var errLongRecord = fmt.Errorf("the row is longer than the limit of %d bytes, or a quote is never closed", maxRecord)

// lines reads a file through one buffer, which holds the current record whole.
type lines struct {
	from    io.Reader
	buffer  []byte
	start   int  // of what is unread
	ended   bool // from has no more
	cutOff  bool // it ended inside compressed data
	onRead  func() error
	newline byte
}

// unread returns the bytes that are buffered and not yet taken.
func (l *lines) unread() []byte { return l.buffer[l.start:] }

// extend returns the unread text up to the first newline at or after offset,
// and whether there is one. Without one, it is the rest of the file.
func (l *lines) extend(offset int) (text []byte, terminated bool, err error) {
	for {
		if at := bytes.IndexByte(l.unread()[offset:], l.newline); at >= 0 {
			if offset+at > maxRecord {
				return nil, false, errLongRecord
			}
			return l.unread()[:offset+at], true, nil
		}
		// A file that was mapped into memory ends in zeros, however many.
		l.buffer = l.buffer[:l.start+min(len(l.unread()), len(bytes.TrimRight(l.unread(), "\x00"))+1)]
		offset = len(l.unread())
		if l.ended {
			return bytes.TrimRight(l.unread(), "\x00"), false, nil
		}
		if offset > maxRecord {
			return nil, false, errLongRecord
		}
		if err := l.fill(); err != nil {
			return nil, false, err
		}
	}
}

func (l *lines) fill() error {
	kept := len(l.unread())
	if cap(l.buffer) < kept+readSize/2 {
		l.buffer = append(make([]byte, 0, 2*kept+readSize), l.unread()...)
	} else {
		l.buffer = append(l.buffer[:0], l.unread()...)
	}
	l.start = 0
	for len(l.buffer) < cap(l.buffer) && !l.ended {
		n, err := l.from.Read(l.buffer[len(l.buffer):cap(l.buffer)])
		l.buffer = l.buffer[:len(l.buffer)+n]
		l.cutOff = errors.Is(err, io.ErrUnexpectedEOF)
		l.ended = l.cutOff || errors.Is(err, io.EOF)
		if err != nil && !l.ended {
			return err
		}
	}
	return l.onRead()
}
