package simgrid

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/tracecomp/tracecomp/ingest/internal/source"
	"github.com/tracecomp/tracecomp/internal/engine/progress"
	"github.com/tracecomp/tracecomp/internal/inputerr"
	"github.com/tracecomp/tracecomp/trace"
)

// maxLine leaves room for a vector collective of millions of ranks.
const maxLine = 64 << 20

var errLongLine = fmt.Errorf("it is longer than the limit of %d bytes", maxLine)

// line is one action. Its words are valid until the next is read.
type line struct {
	number int
	rank   int
	name   []byte
	action *action // nil if the name is unknown
	words  [][]byte
	// open means that the file ends without ending the line.
	open bool

	scratch [][]byte
	lower   []byte
}

func (l *line) split(text []byte) error {
	l.scratch = l.scratch[:0]
	for word := range bytes.FieldsSeq(text) {
		if word[0] == '#' {
			break
		}
		l.scratch = append(l.scratch, word)
	}
	l.name, l.action = nil, nil
	if len(l.scratch) == 0 {
		return nil
	}
	var err error
	l.rank, err = strconv.Atoi(string(l.scratch[0]))
	if err != nil || l.rank < 0 || l.rank >= trace.MaxRanks {
		return fmt.Errorf("%.40q is not a rank from 0 to %d, which an action starts with", l.scratch[0], trace.MaxRanks-1)
	}
	if len(l.scratch) == 1 {
		return errors.New("no action follows the rank")
	}
	l.name, l.words, l.lower = l.scratch[1], l.scratch[2:], l.lower[:0]
	if string(l.name) == "IO" && len(l.words) >= 2 { // such as "IO - read"
		l.name, l.words, l.lower = l.words[1], l.words[2:], append(l.lower, "file_"...)
	}
	for _, c := range l.name {
		if c >= 'A' && c <= 'Z' {
			c += 'a' - 'A'
		}
		l.lower = append(l.lower, c)
	}
	l.action = actions()[string(l.lower)]
	return nil
}

// file is one file of actions.
type file struct {
	path, name string
	// traced means that SimGrid wrote it, and so gave every argument and ended every line.
	traced bool
	ranks  map[int]*rank
	// cutAt is the line that the file is cut off in, or zero.
	cutAt int
}

// each calls visit for every action.
func (f *file) each(ctx context.Context, visit func(*line) error) error {
	const linesBetweenChecks = 1 << 12
	text, err := source.OpenText(f.path)
	if err != nil {
		return err
	}
	defer text.Close()
	var l line
	var counted int64
	lines := bufio.NewScanner(text)
	lines.Buffer(nil, maxLine)
	lines.Split(l.scan)
	for l.number = 1; l.number != f.cutAt && lines.Scan(); l.number++ {
		err := l.split(lines.Bytes())
		if l.open && (err != nil || lines.Err() != nil || l.name != nil && f.mayBeCut(&l)) {
			f.cutAt = l.number
			break
		}
		if err == nil && l.name != nil {
			err = visit(&l)
		}
		if err != nil && l.open {
			f.cutAt = l.number
			break
		} else if err != nil {
			return inputerr.InFile(f.name, inputerr.AtLine(l.number, err))
		}
		if l.number%linesBetweenChecks == 0 {
			progress.From(ctx).Add(text.Consumed() - counted)
			counted = text.Consumed()
			if ctx.Err() != nil {
				return ctx.Err()
			}
		}
	}
	progress.From(ctx).Add(text.Consumed() - counted)
	switch err := lines.Err(); {
	case errors.Is(err, io.ErrUnexpectedEOF):
		f.cutAt = l.number
	case errors.Is(err, bufio.ErrTooLong):
		return inputerr.InFile(f.name, inputerr.AtLine(l.number, errLongLine))
	case err != nil:
		return inputerr.InFile(f.name, inputerr.AtLine(l.number, err))
	}
	return nil
}

// mayBeCut reports whether a last line without a newline may have been cut off. In a file
// that a person typed, such a line is complete.
func (f *file) mayBeCut(l *line) bool {
	return l.action == nil || f.traced && l.action.Class != trace.ClassFinalize
}

// scan splits at any of the three line endings.
func (l *line) scan(data []byte, atEOF bool) (advance int, text []byte, err error) {
	end := bytes.IndexAny(data, "\r\n")
	l.open = false
	switch {
	case end < 0 && atEOF && len(data) > 0:
		l.open = true
		return len(data), data, nil
	case end < 0, data[end] == '\r' && end+1 == len(data) && !atEOF:
		return 0, nil, nil
	case bytes.HasPrefix(data[end:], []byte("\r\n")):
		return end + 2, data[:end], nil
	}
	return end + 1, data[:end], nil
}

// arguments reads the words of a line as numbers, and keeps the first fault.
type arguments struct {
	*line
	// worldSize is the length of a vector, and complete says that no argument is optional.
	worldSize int
	complete  bool
	// usualSize is that of an element whose type is not given.
	usualSize   int64
	sizeUnknown bool
	err         error
}

// maxCount keeps a count times a type's size far from overflow.
const maxCount = 1 << 44

func (a *arguments) number(i int) int {
	if i >= len(a.words) {
		a.fail("%s needs at least %d arguments, and has %d", a.name, i+1, len(a.words))
		return 0
	}
	value, err := strconv.ParseFloat(string(a.words[i]), 64)
	if err != nil || math.IsNaN(value) || math.Abs(value) > maxCount {
		a.fail("argument %d of %s is %.40q, not a number up to %d", i+1, a.name, a.words[i], maxCount)
		return 0
	}
	return int(value)
}

// optional returns zero for an argument that is not there.
func (a *arguments) optional(i int) int {
	if i >= len(a.words) {
		return 0
	}
	return a.number(i)
}

// bytes returns the size of some elements of the type that an optional argument gives.
func (a *arguments) bytes(count, typeAt int) int64 {
	size := a.usualSize
	if typeAt < len(a.words) {
		if id := a.number(typeAt); id >= 0 && id < len(typeSizes) {
			size = typeSizes[id]
		} else {
			size, a.sizeUnknown = 0, true
		}
	}
	return int64(min(max(count, 0), maxCount)) * size
}

func (a *arguments) fail(format string, values ...any) {
	if a.err == nil {
		a.err = fmt.Errorf(format, values...)
	}
}
