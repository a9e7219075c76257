package trace

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/tracecomp/tracecomp/internal/atomicfile"
	"github.com/tracecomp/tracecomp/internal/csvtext"
	"github.com/tracecomp/tracecomp/internal/decimal"
	"github.com/tracecomp/tracecomp/internal/pool"
	"github.com/tracecomp/tracecomp/internal/progress"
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
	progress.From(ctx).Expect(int64(t.Len()))
	return atomicfile.WriteFolder(ctx, folder, func(draft string) error {
		if err := os.WriteFile(filepath.Join(draft, "trace.json"), append(manifest, '\n'), 0o666); err != nil {
			return err
		}
		return pool.Each(ctx, len(t.ranks), func(i int) error {
			r := t.ranks[i]
			if r.Len() == 0 {
				return nil
			}
			f, err := os.Create(filepath.Join(draft, fmt.Sprintf("rank-%d.csv", r.number)))
			if err != nil {
				return err
			}
			return errors.Join(writeRank(ctx, f, r, columns), f.Close())
		})
	})
}

// csvRow is an event with the number of its call.
type csvRow struct {
	Event
	call int
}

type csvColumn struct {
	name string
	used func(*Trace) bool
	cell func(*csvRow) string
}

var csvColumns = []csvColumn{
	{"call", usesFlags(continuesFlag), func(r *csvRow) string { return strconv.Itoa(r.call) }},
	{"function", always, func(r *csvRow) string { return csvtext.Guard(r.Function) }},
	{"kind", always, func(r *csvRow) string { return unless(r.Kind == Other, r.Kind.String()) }},
	{"peer", usesField(fieldPeer), func(r *csvRow) string { return peerCell(r.Peer) }},
	{"tag", usesField(fieldTag), tagCell},
	{"bytes", usesField(fieldBytes), func(r *csvRow) string { return r.countCell(r.Bytes) }},
	{"wildcard", usesFlags(int64(WildBoth) << wildcardShift), func(r *csvRow) string { return r.Wildcard.String() }},
	{"status", usesFlags(-1 << statusShift), func(r *csvRow) string { return r.Status.String() }},
	{"comm", usesField(fieldComm), func(r *csvRow) string { return unless(r.Comm == World && r.isBare(), csvtext.Guard(r.Comm)) }},
	{"request", usesField(fieldRequest), func(r *csvRow) string {
		return unless(r.Request == NoRequest, strconv.FormatUint(uint64(r.Request-1), 10))
	}},
	{"start", (*Trace).HasTimes, func(r *csvRow) string { return string(decimal.AppendSeconds(make([]byte, 0, 32), r.Start)) }},
	{"end", (*Trace).HasTimes, func(r *csvRow) string { return string(decimal.AppendSeconds(make([]byte, 0, 32), r.End)) }},
	{"site", usesField(fieldSite), func(r *csvRow) string { return csvtext.Guard(r.Site) }},
	{"thread", usesField(fieldThread), func(r *csvRow) string { return strconv.Itoa(r.Thread) }},
	{"repeat", usesField(fieldRepeat), func(r *csvRow) string { return unless(r.Repeat == 1, strconv.Itoa(r.Repeat)) }},
}

func writeRank(ctx context.Context, w io.Writer, r *Rank, columns []csvColumn) error {
	const rowsBetweenChecks = 1 << 14
	out := csv.NewWriter(w)
	cells := make([]string, len(columns))
	for i, c := range columns {
		cells[i] = c.name
	}
	if err := out.Write(cells); err != nil {
		return err
	}
	var row csvRow
	calls, callOfThread := 0, map[int]int{}
	for i := range r.Len() {
		if i%rowsBetweenChecks == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		row.Event = r.Event(i)
		call, known := callOfThread[row.Thread]
		if !row.Continues || !known {
			call, callOfThread[row.Thread] = calls, calls
			calls++
		}
		row.call = call
		for j, c := range columns {
			cells[j] = c.cell(&row)
		}
		if err := out.Write(cells); err != nil {
			return err
		}
	}
	progress.From(ctx).Add(int64(r.Len()))
	out.Flush()
	return out.Error()
}

// isBare reports whether the row has no envelope, so that defaults are better left blank.
func (r *csvRow) isBare() bool { return r.Peer == NoPeer && r.Kind != Collective }

func (r *csvRow) countCell(n int64) string {
	return unless(n == 0 && r.Peer == NoPeer, strconv.FormatInt(n, 10))
}

func tagCell(r *csvRow) string {
	if r.Tag == AnyTag {
		return "any"
	}
	return r.countCell(int64(r.Tag))
}

func peerCell(peer int) string {
	switch peer {
	case AnyPeer:
		return "any"
	case NullPeer:
		return "null"
	case NoPeer:
		return ""
	}
	return strconv.Itoa(peer)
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
		for _, r := range t.ranks {
			for i := range r.Len() {
				if r.events.At(i, fieldFlags)&mask != 0 {
					return true
				}
			}
		}
		return false
	}
}
