package ingest

import (
	"context"
	"errors"
	"syscall"

	"github.com/tracecomp/tracecomp/internal/inputerr"
)

// ParseError reports an input whose content cannot be read as a trace. Every
// format returns it; use errors.As to find it. A file that the system cannot
// open or read, a selection that keeps nothing and a cancelled context give
// other errors.
type ParseError struct {
	// File is the file or folder at fault, or the name that was given to Read.
	File string
	// Line is the line of a text file, counted from 1. It is 0 if the error names no line.
	Line int
	// Offset is the place in bytes, counted from 0, in a binary file or in
	// trace.json. It is -1 if the error names no byte.
	Offset int64
	// Err is the cause.
	Err error
}

// Error returns the file, the line or byte if there is one, and the cause.
func (e *ParseError) Error() string { return (*inputerr.Error)(e).Error() }

// Unwrap returns the cause.
func (e *ParseError) Unwrap() error { return e.Err }

// publicError turns a reader's error into a ParseError if the input's content is at fault.
func publicError(err error) error {
	placed, isPlaced := errors.AsType[*inputerr.Error](err)
	_, fromSystem := errors.AsType[syscall.Errno](err)
	if !isPlaced || fromSystem || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return (*ParseError)(placed)
}
