// Package dumpi reads the binary traces of the DUMPI tracer.
//
// A record names communicators by numbers that mean something only on its own
// rank, so reading takes two passes. The first surveys every rank for the calls
// that make communicators, which are then lined up across ranks. The second
// turns records into events.
package dumpi

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tracecomp/tracecomp/ingest/internal/remarks"
	"github.com/tracecomp/tracecomp/ingest/internal/source"
	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/engine/progress"
	"github.com/tracecomp/tracecomp/internal/run/partition"
	"github.com/tracecomp/tracecomp/trace"
)

// Format is DUMPI's row of the table of formats.
var Format = source.Format{Name: "DUMPI", Recognise: recognise, Read: read, Divides: true}

// process is one rank's file, and what the passes learn about it.
type process struct {
	rank int
	path string
	size int64
	*metadata
	survey
	zero    time.Duration    // the time that events count from
	nulls   map[channel]bool // where a receive from any source is one from MPI_PROC_NULL
	remarks remarks.Log
}

// world is all processes that left a file.
type world struct {
	size      int
	processes []*process
	byRank    map[int]*process
	objects   source.Objects
}

func read(ctx context.Context, in *source.Input, b *trace.Builder) error {
	r, err := locate(in)
	if err != nil {
		return err
	}
	w, err := newWorld(ctx, r)
	if err != nil {
		return err
	}
	if err := b.SetWorldSize(w.size); err != nil {
		return source.Describe(in.Path, err)
	}
	if err := w.each(ctx, surveyFile); err != nil {
		return err
	}
	w.alignClocks()
	for _, p := range w.processes {
		b.NoteHost(p.rank, p.host)
	}
	comms, err := rebuildComms(ctx, w)
	if err != nil {
		return source.Describe(in.Path, err)
	}
	for _, c := range comms {
		if err := b.DefineComm(trace.Comm{Name: c.name, Members: c.sides[0], Remote: c.sides[1]}); err != nil {
			return source.Describe(in.Path, err)
		}
	}
	if err := w.findNullReceives(ctx); err != nil {
		return err
	}
	// Communicators are rebuilt from every rank's calls, so only this last pass is divided.
	w.processes = partition.Of(in.Partition, w.processes, func(p *process) int64 { return p.size })
	err = w.each(ctx, func(ctx context.Context, s *scanner, p *process, file *os.File) error {
		out := b.Rank(p.rank)
		defer out.Close()
		t := newTranslator(w, p, out)
		if err := t.readCallStacks(); err != nil {
			return otherFileError{err}
		}
		err := t.translate(ctx, s, file)
		p.remarks = t.remarks
		if p.cut != "" {
			b.Note(trace.Note{Kind: trace.NoteTruncated, Rank: p.rank, Event: out.Position(), Text: filepath.Base(p.path) + " " + p.cut})
		}
		return err
	})
	if err != nil {
		return err
	}
	w.writeNotes(b, in.Partition.Team)
	return w.objects.Define(b, in.Partition.Team)
}

func newWorld(ctx context.Context, r *run) (*world, error) {
	w := &world{size: r.size, byRank: map[int]*process{}}
	var total int64
	for _, rank := range slices.Sorted(maps.Keys(r.files)) {
		p := &process{rank: rank, path: r.files[rank]}
		info, err := os.Stat(p.path)
		if err != nil {
			return nil, source.Describe(p.path, err)
		}
		w.size = max(w.size, rank+1)
		if info.Size() > 0 {
			w.processes, w.byRank[rank] = append(w.processes, p), p
			p.size = info.Size()
			total += p.size
		}
	}
	progress.From(ctx).Expect(2*total, progress.Bytes)
	return w, nil
}

// each runs one pass over every file.
func (w *world) each(ctx context.Context, pass func(context.Context, *scanner, *process, *os.File) error) error {
	return pool.EachWith(ctx, len(w.processes), func(s *scanner, i int) error {
		p := w.processes[i]
		file, err := os.Open(p.path)
		if err == nil {
			err = pass(ctx, s, p, file)
			_ = file.Close()
		}
		if other, ok := errors.AsType[otherFileError](err); ok || err == nil {
			return other.error
		}
		return source.Describe(p.path, err)
	})
}

// otherFileError is about a file beside the rank's own, which it names.
type otherFileError struct{ error }

// alignClocks counts times from the first MPI_Init on each host. A host's ranks share a clock,
// and MPI_Init follows a barrier, so it is the best common origin between hosts.
func (w *world) alignClocks() {
	earliest := map[string]time.Duration{}
	for _, p := range w.processes {
		if zero, ok := earliest[p.host]; p.timed && (!ok || p.began < zero) {
			earliest[p.host] = p.began
		}
	}
	for _, p := range w.processes {
		p.zero = earliest[p.host]
		if p.host == "" {
			p.zero = p.began
		}
	}
}

func (w *world) writeNotes(b *trace.Builder, team *partition.Team) {
	var all remarks.Log
	var unrecorded []string
	for _, p := range w.processes {
		all.Merge(&p.remarks)
		for number, n := range p.unrecorded {
			if l := layouts()[number]; n != 0 && l != nil && l.Class > trace.ClassLocal && !slices.Contains(unrecorded, l.Name) {
				unrecorded = append(unrecorded, l.Name)
			}
		}
	}
	all.Write(b, team)
	unrecorded = slices.Concat(partition.Gather(team, unrecorded)...)
	slices.Sort(unrecorded)
	unrecorded = slices.Compact(unrecorded)
	if len(unrecorded) > 0 {
		b.Note(trace.Note{Kind: trace.NoteOmitted, Rank: trace.AnyPeer,
			Text: "DUMPI was paused or set to leave out calls of " + strings.Join(unrecorded, ", ")})
	}
}
