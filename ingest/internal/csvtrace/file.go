package csvtrace

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"time"

	"github.com/tracecomp/tracecomp/ingest/internal/source"
	"github.com/tracecomp/tracecomp/internal/engine/progress"
	"github.com/tracecomp/tracecomp/internal/inputerr"
	"github.com/tracecomp/tracecomp/trace"
)

// buffers are kept from one file to the next.
type buffers struct {
	text  []byte
	cells splitter
}

// file reads the rows of one file.
type file struct {
	*run
	header
	*buffers
	path      string
	rank      int // from the file's name or, if there is a rank column, from the last row
	lines     lines
	rowCache  rowCache
	line      int
	shortRows bool // some row left out its last, empty cells
	cut       bool // the file ends inside a row
}

func (r *run) readFile(ctx context.Context, scratch *buffers, in *source.Input) error {
	f := &file{run: r, buffers: scratch, path: in.Path, rank: rankInName(in.Path)}
	var found bool
	f.header, found = findHeader(in.Text.Head)
	if !found && r.horizon != nil {
		return nil // the rank is only starting
	} else if !found {
		return f.withoutHeader(in.Text.Head)
	}
	if err := f.check(); err != nil {
		return f.errorAt(f.header.line, err)
	}
	if !f.present.has(colRank) && (f.rank < 0 || in.Stream) {
		return f.errorAt(f.header.line, errors.New(`the header has no column "rank", and the file's name holds no rank, as rank-0.csv does`))
	}
	r.noteUnknown(f.ignoredNames)
	out := newRanks(f)
	if f.present.has(colThread) && (f.present.has(colStart) || f.present.has(colEnd)) {
		out.merging = in.Stream || !f.inClockOrder(ctx)
	}
	if err := f.scan(ctx, in.Text, progress.From(ctx), out.add); err != nil {
		return err
	}
	if f.cut {
		r.noteCut(f.rank, fmt.Sprintf("%s is cut off in line %d", filepath.Base(f.path), f.line))
	}
	return out.finish()
}

// withoutHeader handles a file that has no header. It accepts only what a crash
// can leave behind: an empty file, or the start of a header.
func (f *file) withoutHeader(head []byte) error {
	head = bytes.TrimSpace(bytes.TrimRight(head, "\x00"))
	last := head[bytes.LastIndexByte(head, ',')+1:]
	cutHeader := !bytes.ContainsAny(head, "\r\n") && strings.Contains(strings.Join(columnNames, ","), ","+string(last))
	if !cutHeader {
		return f.errorAt(1, errors.New(`no header with the column "function"; cells are separated by comma, semicolon, tab or |`))
	}
	if f.rank >= trace.MaxRanks {
		return nil
	}
	f.noteCut(f.rank, filepath.Base(f.path)+" ends before its first row")
	return nil
}

func (r *run) noteCut(rank int, text string) {
	if r.horizon != nil {
		return
	}
	note := trace.Note{Kind: trace.NoteTruncated, Rank: rank, Text: text}
	if rank >= 0 && rank < trace.MaxRanks {
		note.Event = r.builder.Rank(rank).Position()
	}
	r.builder.Note(note)
}

// inClockOrder reads the file once to see whether its threads are merged already,
// since merging them means holding every row.
func (f *file) inClockOrder(ctx context.Context) bool {
	text, err := source.OpenText(f.path)
	if err != nil {
		return false
	}
	defer text.Close()
	type clock struct {
		latest   time.Duration
		byThread map[int]time.Duration
	}
	clocks, threaded, ordered := map[int]*clock{}, false, true
	var c *clock
	rank := 0
	trial := *f
	// Errors are left to the real pass, which says where they are.
	_ = trial.scan(ctx, text, nil, func(r *row) error {
		if c == nil || r.rank != rank {
			rank, c = r.rank, clocks[r.rank]
			if c == nil {
				c = &clock{byThread: map[int]time.Duration{}}
				clocks[rank] = c
			}
		}
		mergeTime := r.mergeTime()
		threaded = threaded || r.Thread != 0
		if !threaded {
			c.latest = max(c.latest, mergeTime)
			return nil
		}
		if len(c.byThread) == 0 {
			c.byThread[0] = c.latest
		}
		mergeTime = max(mergeTime, c.byThread[r.Thread])
		ordered = mergeTime >= c.latest
		if !ordered {
			return io.EOF
		}
		c.latest, c.byThread[r.Thread] = mergeTime, mergeTime
		return nil
	})
	return ordered
}

// scan calls use with each row below the header.
func (f *file) scan(ctx context.Context, text *source.Text, meter *progress.Meter, use func(*row) error) error {
	var counted int64
	f.lines = lines{from: text.Fastest(), buffer: f.text[:0], newline: f.newline, onRead: func() error {
		consumed := text.Consumed()
		meter.Add(consumed - counted)
		counted = consumed
		return ctx.Err()
	}}
	defer func() { f.text = f.lines.buffer }()
	if _, err := io.CopyN(io.Discard, f.lines.from, int64(f.end)); err != nil {
		return f.errorAt(f.header.line, err)
	}
	f.line, f.rowCache = f.header.line, rowCache{paused: firstRows}
	var r row
	var isPastHorizon func(*trace.Event, *trace.Function) bool
	if f.horizon != nil {
		isPastHorizon = f.horizon.Watch()
	}
	for more := true; more; {
		f.line++
		var err error
		length := f.rowCache.expectedRow(f.lines.unread(), &r)
		r.Place = int64(f.line)
		if length == 0 {
			f.blank(&r)
			length = f.plainRow(f.lines.unread(), &r)
		}
		f.lines.start += length
		if length == 0 {
			f.blank(&r)
			more, err = f.generalRow(&r)
		}
		// In a running job, a row that cannot be read may be one that was being written.
		if isPastHorizon != nil && (err != nil || r.Called != nil && isPastHorizon(&r.Event, r.Called)) {
			return ctx.Err()
		}
		if err == nil && r.Called != nil {
			f.rank = r.rank
			err = use(&r)
		}
		if err != nil {
			return f.errorAt(int(r.Place), err)
		}
	}
	f.cut = f.cut || f.lines.cutOff
	return nil
}

// blank makes a row that of an empty line.
func (f *file) blank(r *row) {
	*r = row{rank: f.rank}
	r.Peer, r.Place = trace.NoPeer, int64(f.line)
}

// generalRow reads one record, in any spelling. It leaves Called nil if the record holds no event.
func (f *file) generalRow(r *row) (more bool, err error) {
	record, terminated, err := f.lines.extend(0)
	if err != nil {
		return false, err
	}
	comment, err := f.isComment(record)
	if err != nil {
		return false, err
	}
	var cells [][]byte
	closed := true
	if !comment {
		cells, closed = f.cells.split(record, f.separator)
	}
	for !closed && terminated {
		length := len(record)
		if record, terminated, err = f.lines.extend(length + 1); err != nil {
			return false, err
		}
		f.line++
		if bytes.Count(record[length:], []byte{'"'})%2 == 1 {
			cells, closed = f.cells.split(record, f.separator)
		}
	}
	if !closed && f.line > int(r.Place) {
		return false, errors.New("a quote opens here and is never closed")
	}
	err = f.parse(cells, r)
	if terminated {
		f.lines.start += len(record) + 1
		f.shortRows = f.shortRows || r.Called != nil && len(cells) < len(f.columns)
		return true, err
	}
	// Text with no newline at its end is whole only if it looks like the rows before it.
	if !closed || err != nil || r.Called != nil && (f.lines.cutOff || f.looksCut(cells, r)) {
		if closed && err != nil && len(cells) >= len(f.columns) && !f.lastCellMayBeCut(cells, r) {
			return false, err
		}
		f.cut, r.Called = true, nil
	}
	return false, nil
}

func (f *file) looksCut(cells [][]byte, r *row) bool {
	if len(cells) < len(f.columns) && !f.shortRows && r.Called.Class != trace.ClassFinalize {
		return true
	}
	if r.Called.Class != trace.ClassUnknown || len(cells) > len(f.columns) || f.columns[len(cells)-1] != colFunction {
		return false
	}
	for known := range trace.Functions() {
		if strings.HasPrefix(known.Name, r.Called.Name) {
			return true
		}
	}
	return false
}

// lastCellMayBeCut reports whether a row's only fault is that its last cell holds just the start of a keyword.
func (f *file) lastCellMayBeCut(cells [][]byte, r *row) bool {
	last := strings.ToLower(string(cells[len(cells)-1]))
	const words = " any null send recv post collective local blocked cancelled failed freed source tag both"
	trial := *r
	return strings.Contains(words, " "+last) && (last == "" || f.parseCells(cells[:len(cells)-1], &trial) == nil)
}

func (f *file) errorAt(line int, err error) error {
	if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return inputerr.InFile(f.path, inputerr.AtLine(line, err))
}
