package csvtrace

import (
	"bytes"
	"errors"
	"fmt"
	"hash/fnv"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
	"unsafe"

	"github.com/tracecomp/tracecomp/ingest/internal/source"
	"github.com/tracecomp/tracecomp/internal/text/csvtext"
	"github.com/tracecomp/tracecomp/internal/text/decimal"
	"github.com/tracecomp/tracecomp/trace"
)

// row is an event as its line gives it, before it is related to other rows.
type row struct {
	source.Row
	filled columnSet
	rank   int
	call   uint64
	known  *knownForm // nil unless the row is from the cache
}

func (r *row) mergeTime() time.Duration {
	if !r.filled.has(colStart) {
		return r.End
	}
	return source.MergeTime(&r.Event, r.Called)
}

// view returns a cell as a string without copying it. The caller must not keep the string.
func view(cell []byte) string { return unsafe.String(unsafe.SliceData(cell), len(cell)) }

func (f *file) parse(cells [][]byte, r *row) error {
	if f.repeatsHeader(cells) {
		return nil
	}
	if err := f.parseCells(cells, r); err != nil {
		return err
	}
	switch {
	case r.filled == 0:
		return nil
	case r.Called == nil:
		return errors.New("the row has no function")
	case f.present.has(colRank) && !r.filled.has(colRank):
		return errors.New("the row has no rank")
	}
	return f.checkNegativePeer(r)
}

// repeatsHeader recognises the header again, as files joined by cat have it.
func (f *file) repeatsHeader(cells [][]byte) bool {
	for i, c := range f.columns {
		if c != ignored && (i >= len(cells) || !bytes.EqualFold(bytes.TrimPrefix(cells[i], []byte("\uFEFF")), []byte(columnNames[c]))) {
			return false
		}
	}
	return true
}

func (f *file) parseCells(cells [][]byte, r *row) error {
	for i, cell := range cells {
		text := view(cell)
		if i >= len(f.columns) {
			if text != "" {
				return fmt.Errorf("the row has %d cells and the header %d; quote a cell that holds %q", len(cells), len(f.columns), f.separator)
			}
			continue
		}
		c := f.columns[i]
		if c != colSite {
			text = strings.TrimSpace(text)
		}
		if c == ignored || text == "" || text == "\x1a" || isPlaceholder(c, text) {
			continue
		}
		if err := f.parseCell(c, text, r); err != nil {
			return fmt.Errorf("%s %.40q %w", columnNames[c], text, err)
		}
		r.filled |= 1 << c
	}
	return nil
}

// isPlaceholder reports whether a cell stands for an empty one. As a peer, "null" is MPI_PROC_NULL.
func isPlaceholder(c column, text string) bool {
	return c != colFunction && csvtext.IsPlaceholder(text) && (c != colPeer || !oneOf(text, "null"))
}

func oneOf(text string, words ...string) bool {
	for _, word := range words {
		if strings.EqualFold(text, word) {
			return true
		}
	}
	return false
}

var errNotUTF8 = errors.New("is not UTF-8; save the file as UTF-8")

func (f *file) parseCell(c column, text string, r *row) (err error) {
	switch c {
	case colFunction, colComm, colSite, colArguments, colEntered:
		if !utf8.ValidString(text) {
			return errNotUTF8
		}
		if c == colFunction && strings.ContainsRune(text, 0) {
			return errors.New("holds zero bytes: the file is damaged")
		}
		f.setName(c, text, r)
	case colKind:
		r.Kind, err = parseWord(text, trace.Local, trace.Collective)
	case colStatus:
		if oneOf(text, "canceled") {
			text = trace.Cancelled.String()
		}
		r.Status, err = parseWord(text, trace.Blocked, trace.Freed)
	case colWildcard:
		r.Wildcard, err = parseWord(text, trace.WildSource, trace.WildBoth)
	case colStart:
		r.Start, err = parseSeconds(text, f.separator)
	case colEnd:
		r.End, err = parseSeconds(text, f.separator)
	case colCall:
		r.call, err = parseID(text, f.separator)
	case colRequest:
		if !oneOf(text, "MPI_REQUEST_NULL") {
			var id uint64
			id, err = parseID(text, f.separator)
			r.Request = trace.Request(id + 1)
		}
	default:
		return f.parseCount(c, text, r)
	}
	return err
}

// negativePeer stands for any negative number, until the function says whether that matters.
const negativePeer = trace.NoPeer - 1

func (f *file) parseCount(c column, text string, r *row) error {
	switch {
	case c == colPeer && oneOf(text, "any", "*", "any_source", "MPI_ANY_SOURCE"):
		r.Peer = trace.AnyPeer
	case c == colPeer && oneOf(text, "null", "proc_null", "MPI_PROC_NULL"):
		r.Peer = trace.NullPeer
	case c == colTag && oneOf(text, "any", "*", "any_tag", "MPI_ANY_TAG"):
		r.Tag = trace.AnyTag
	default:
		n, err := parseWhole(text, f.separator)
		if err != nil {
			return err
		}
		if c == colPeer && n < 0 {
			n = negativePeer
		}
		r.setNumber(c, n)
	}
	return nil
}

func (f *file) checkNegativePeer(r *row) error {
	if r.Peer != negativePeer {
		return nil
	}
	if r.Called.PointToPoint() || r.Called.Rooted() || r.Called.Class == trace.ClassUnknown && r.Kind != trace.Auto {
		return errors.New("a negative peer means different things in different MPI libraries; write any or null")
	}
	r.Peer = trace.NoPeer
	return nil
}

func (f *file) setName(c column, text string, r *row) {
	switch c {
	case colFunction:
		r.Called = &f.functions.Get(text).Value
		r.Function = r.Called.Name
	case colComm:
		r.Comm = f.comms.Get(text).Value
	case colArguments:
		r.Arguments = f.texts.Get(text).Value
	case colEntered:
		r.Entered = f.texts.Get(text).Value
	default:
		r.Site = f.sites.Get(text).Value
	}
}

func (r *row) setNumber(c column, n int64) {
	switch c {
	case colRank:
		r.rank = int(n)
	case colPeer:
		r.Peer = int(n)
	case colTag:
		r.Tag = int(n)
	case colBytes:
		r.Bytes = n
	case colRequest:
		r.Request = trace.Request(n + 1)
	case colCall:
		r.call = uint64(n)
	case colThread:
		r.Thread = int(n)
	case colCapacity:
		r.Capacity = n
	case colOffset:
		r.Offset = n
	default:
		r.Repeat = int(n)
	}
}

// parseWord finds the value from first to last whose name is text.
func parseWord[T interface {
	~uint8
	fmt.Stringer
}](text string, first, last T) (T, error) {
	for value := first; value <= last; value++ {
		if strings.EqualFold(text, value.String()) {
			return value, nil
		}
	}
	var names []string
	for value := first; value <= last; value++ {
		names = append(names, value.String())
	}
	return 0, fmt.Errorf("is not one of %s", strings.Join(names, ", "))
}

// parseID reads a value that is only ever compared: a number, a pointer or a name.
func parseID(text string, separator byte) (uint64, error) {
	if id, err := strconv.ParseUint(text, 10, 64); err == nil {
		return id, nil
	}
	if hex, ok := strings.CutPrefix(strings.ToLower(text), "0x"); ok {
		if id, err := strconv.ParseUint(hex, 16, 64); err == nil {
			return id, nil
		}
	}
	n, err := parseWhole(text, separator)
	if !errors.Is(err, decimal.ErrSyntax) {
		return uint64(n), err
	}
	if isError(text) && strings.ContainsAny(text, "!?") { // all such cells would be one id
		return 0, errors.New("is a spreadsheet's error")
	}
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(strings.ToLower(text)))
	return hash.Sum64() >> 2, nil
}

func functionNamed(cell string) trace.Function { return trace.Lookup(csvtext.Unguard(cell)) }

func commNamed(cell string) string {
	switch {
	case oneOf(cell, trace.World, "comm_world", "MPI_COMM_WORLD"):
		return trace.World
	case oneOf(cell, trace.Self, "comm_self", "MPI_COMM_SELF"):
		return trace.Self
	}
	return csvtext.Unguard(cell)
}
