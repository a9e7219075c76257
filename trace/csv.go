package trace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/tracecomp/tracecomp/internal/atomicfile"
	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/engine/progress"
	"github.com/tracecomp/tracecomp/internal/run/column"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/internal/text/csvtext"
	"github.com/tracecomp/tracecomp/internal/text/decimal"
)

// ErrNotATrace is returned when a graph file is to be stored as a trace.
var ErrNotATrace = errors.New("a graph file is not a trace: it lacks the posts, requests and communicators that one holds")

// WriteCSV stores the trace in the CSV format: one file a rank, and trace.json.
// The folder must be absent or empty, and its files appear together or not at all.
func WriteCSV(ctx context.Context, folder string, t *Trace) error {
	if t.IsGraph() {
		return ErrNotATrace
	}
	manifest, err := t.Manifest()
	if err != nil {
		return err
	}
	columns := slices.DeleteFunc(slices.Clone(csvColumns), func(c csvColumn) bool { return !c.used(t) })
	progress.From(ctx).Expect(int64(t.Len()), progress.Events)
	return atomicfile.WriteFolder(ctx, folder, func(draft string) error {
		if err := os.WriteFile(filepath.Join(draft, "trace.json"), append(manifest, '\n'), 0o666); err != nil {
			return err
		}
		return pool.Each(ctx, len(t.ranks), func(i int) error {
			r := t.ranks[i]
			if r.Len() == 0 {
				return nil
			}
			write := func(extension string, content func(io.Writer) error) error {
				f, err := os.Create(filepath.Join(draft, fmt.Sprintf("rank-%d.%s", r.number, extension)))
				if err != nil {
					return err
				}
				return errors.Join(content(f), f.Close())
			}
			err := write("csv", func(w io.Writer) error { return writeRank(ctx, w, r, columns) })
			if err == nil && r.HasSamples() {
				err = write("samples", r.WriteSamples)
			}
			return err
		})
	})
}

// csvRow is an event with the number of its call.
type csvRow struct {
	Event
	call int
}

// csvColumn appends its cell to a row: a string for each would take most of the time of writing.
type csvColumn struct {
	name string
	used func(*Trace) bool
	cell func([]byte, *csvRow) []byte
}

var csvColumns = []csvColumn{
	{"call", usesFlags(store.ContinuesFlag), func(b []byte, r *csvRow) []byte { return appendCount(b, false, r.call) }},
	{"function", always, func(b []byte, r *csvRow) []byte { return csvtext.Append(b, r.Function) }},
	{"kind", always, func(b []byte, r *csvRow) []byte { return append(b, unless(r.Kind == Other, r.Kind.String())...) }},
	{"peer", usesField(store.FieldPeer), appendPeer},
	{"tag", usesField(store.FieldTag), appendTag},
	{"bytes", usesField(store.FieldBytes), func(b []byte, r *csvRow) []byte { return appendCount(b, r.Bytes == 0 && r.Peer == NoPeer, r.Bytes) }},
	{"wildcard", usesFlags(int64(WildBoth) << store.WildcardShift), func(b []byte, r *csvRow) []byte { return append(b, r.Wildcard.String()...) }},
	{"status", usesFlags(store.StatusMask), func(b []byte, r *csvRow) []byte { return append(b, r.Status.String()...) }},
	{"comm", usesField(store.FieldComm), func(b []byte, r *csvRow) []byte {
		return csvtext.Append(b, unless(r.Comm == World && r.isBare(), r.Comm))
	}},
	{"request", usesField(store.FieldRequest), appendRequest},
	{"start", (*Trace).HasTimes, func(b []byte, r *csvRow) []byte { return decimal.AppendSeconds(b, r.Start) }},
	{"end", (*Trace).HasTimes, func(b []byte, r *csvRow) []byte { return decimal.AppendSeconds(b, r.End) }},
	{"site", usesField(store.FieldSite), func(b []byte, r *csvRow) []byte { return csvtext.Append(b, r.Site) }},
	{"thread", usesField(store.FieldThread), func(b []byte, r *csvRow) []byte { return appendCount(b, false, r.Thread) }},
	{"repeat", usesField(store.FieldRepeat), func(b []byte, r *csvRow) []byte { return appendCount(b, r.Repeat == 1, r.Repeat) }},
	{"recv_capacity", usesField(store.FieldCapacity), func(b []byte, r *csvRow) []byte { return appendCount(b, r.Capacity == 0, r.Capacity) }},
	{"file_offset", usesField(store.FieldOffset), func(b []byte, r *csvRow) []byte { return appendCount(b, r.Offset == 0, r.Offset) }},
	{"mpi_arguments", usesField(store.FieldArguments), appendArguments},
	{"regions_entered", (*Trace).HasEntries, func(b []byte, r *csvRow) []byte { return csvtext.Append(b, r.Entered) }},
}

func writeRank(ctx context.Context, w io.Writer, r *Rank, columns []csvColumn) error {
	const flushBytes, usualRowBytes = 128 << 10, 64
	text := make([]byte, 0, min(flushBytes, usualRowBytes*r.Len())+1024)
	for _, c := range columns {
		text = append(append(text, c.name...), ',')
	}
	text[len(text)-1] = '\n'
	var row csvRow
	calls, thread, callOfThread := 0, -1, map[int]int{}
	for first := 0; first < r.Len(); first += column.GroupRows {
		events := min(column.GroupRows, r.Len()-first)
		for i := range events {
			row.Event = r.Event(first + i)
			known := row.Thread == thread
			if !known {
				callOfThread[thread], thread = row.call, row.Thread
				row.call, known = callOfThread[thread]
			}
			if !row.Continues || !known {
				row.call = calls
				calls++
			}
			for j := range columns {
				text = append(columns[j].cell(text, &row), ',')
			}
			text[len(text)-1] = '\n'
			if len(text) >= flushBytes || first+i == r.Len()-1 {
				if _, err := w.Write(text); err != nil || ctx.Err() != nil {
					return cmp.Or(err, ctx.Err())
				}
				text = text[:0]
			}
		}
		progress.From(ctx).Add(int64(events))
	}
	return nil
}

// isBare reports whether the row has no envelope, so that defaults are better left blank.
func (r *csvRow) isBare() bool { return r.Peer == NoPeer && r.Kind != Collective }

func appendCount[N int | int64](b []byte, blank bool, n N) []byte {
	if blank {
		return b
	}
	return decimal.AppendInt(b, int64(n))
}

func appendRequest(b []byte, r *csvRow) []byte {
	if r.Request == NoRequest {
		return b
	}
	return strconv.AppendUint(b, uint64(r.Request-1), 10)
}

func appendArguments(b []byte, r *csvRow) []byte { return csvtext.Append(b, r.Arguments) }

func appendTag(b []byte, r *csvRow) []byte {
	if r.Tag == AnyTag {
		return append(b, "any"...)
	}
	return appendCount(b, r.Tag == 0 && r.Peer == NoPeer, r.Tag)
}

func appendPeer(b []byte, r *csvRow) []byte {
	switch r.Peer {
	case AnyPeer:
		return append(b, "any"...)
	case NullPeer:
		return append(b, "null"...)
	}
	return appendCount(b, r.Peer == NoPeer, r.Peer)
}

func unless(blank bool, cell string) string {
	if blank {
		return ""
	}
	return cell
}

func always(*Trace) bool { return true }

func usesField(field int) func(*Trace) bool { return func(t *Trace) bool { return t.uses(field) } }

func usesFlags(mask int64) func(*Trace) bool {
	return func(t *Trace) bool {
		return slices.ContainsFunc(t.ranks, func(r *Rank) bool { return r.flags&mask != 0 })
	}
}
