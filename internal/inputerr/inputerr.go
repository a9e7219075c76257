// Package inputerr says where in an input an error lies. Package ingest
// turns its errors into the public ParseError.
package inputerr

import (
	"fmt"
	"strconv"
)

// NoOffset is the Offset of an error that names no byte.
const NoOffset = -1

// Error is a cause with its place. Its fields are those of ingest.ParseError.
type Error struct {
	File   string
	Line   int
	Offset int64
	Err    error
}

func (e *Error) Error() string {
	text := ""
	if e.File != "" {
		text = e.File + ": "
	}
	switch {
	case e.Line > 0:
		text += "line " + strconv.Itoa(e.Line) + ": "
	case e.Offset != NoOffset:
		text += "byte " + strconv.FormatInt(e.Offset, 10) + ": "
	}
	return text + e.Err.Error()
}

func (e *Error) Unwrap() error { return e.Err }

// AtLine places a cause in a line, counted from 1, of a file that InFile names later.
func AtLine(line int, cause error) error {
	return &Error{Line: line, Offset: NoOffset, Err: cause}
}

// AtByte formats a cause, as fmt.Errorf does, and places it at an offset in a file that InFile names later.
func AtByte[N int | int64](offset N, format string, arguments ...any) error {
	return &Error{Offset: int64(offset), Err: fmt.Errorf(format, arguments...)}
}

// InFile names the file of an error, which may come from AtLine or AtByte.
func InFile(file string, err error) error {
	//nolint:errorlint // a place deeper in the chain is within some part of the file, and belongs to the cause
	if placed, ok := err.(*Error); ok && placed.File == "" {
		return &Error{File: file, Line: placed.Line, Offset: placed.Offset, Err: placed.Err}
	}
	return &Error{File: file, Offset: NoOffset, Err: err}
}

// Errorf formats an error about a file or folder as a whole.
func Errorf(file, format string, arguments ...any) error {
	return InFile(file, fmt.Errorf(format, arguments...))
}
