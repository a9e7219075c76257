// Package eventlog reads the binary logs that the recorder writes while a job runs, one for each rank.
// Their layout is in docs/internals/log.md.
package eventlog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tracecomp/tracecomp/ingest/internal/source"
	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/engine/progress"
	"github.com/tracecomp/tracecomp/internal/inputerr"
	"github.com/tracecomp/tracecomp/internal/run/partition"
	"github.com/tracecomp/tracecomp/internal/run/rankmeta"
	"github.com/tracecomp/tracecomp/internal/symbols"
	"github.com/tracecomp/tracecomp/trace"
)

// Format is the log's row of the table of formats.
var Format = source.Format{Name: "recorder's log", Recognise: recognise, Read: read, Divides: true}

var logName = regexp.MustCompile(`^rank-\d{1,8}\.events$`)

func recognise(in *source.Input) bool {
	if in.IsFolder() {
		return slices.ContainsFunc(in.Files, logName.MatchString)
	}
	return strings.HasPrefix(string(in.Text.Head), signature)
}

func rankInName(name string) (rank int) {
	_, _ = fmt.Sscanf(name, "rank-%d", &rank)
	return rank
}

func read(ctx context.Context, in *source.Input, b *trace.Builder) error {
	if !in.IsFolder() {
		if !in.Partition.IsWhole() {
			return inputerr.Errorf(in.Path, "one rank's log cannot be divided among processes; name its folder")
		}
		return (&run{builder: b}).readLog(ctx, in.Path, in.Text, trace.AnyPeer)
	}
	if err := source.LoadManifest(in.Path, b); err != nil {
		return err
	}
	r := &run{builder: b, sites: symbols.Open(in.Path, b), horizon: source.FindHorizon(in, b)}
	names := slices.DeleteFunc(slices.Clone(in.Files), func(name string) bool { return name != fmt.Sprintf("rank-%d.events", rankInName(name)) })
	slices.SortFunc(names, func(a, b string) int { return rankInName(a) - rankInName(b) })
	names = partition.Of(in.Partition, names, func(name string) int64 { return source.SizeOf(in.Join(name)) })
	source.ExpectFiles(ctx, in, names)
	err := pool.Each(ctx, len(names), func(i int) error {
		text, err := source.OpenText(in.Join(names[i]))
		if err != nil {
			return err
		}
		defer text.Close()
		defer progress.From(ctx).Add(text.Size)
		rank := rankInName(names[i])
		r.sites.ReadStacks(rank)
		defer rankmeta.NoteRank(in.Path, rank, b, r.sites.Define)
		return r.readLog(ctx, in.Join(names[i]), text, rank)
	})
	if err != nil {
		return err
	}
	return source.ReadSamples(ctx, in, b, r.sites)
}

// run is what the logs of one job share.
type run struct {
	builder *trace.Builder
	sites   *symbols.Resolver
	horizon *source.Horizon
}

// readLog reads the log of a rank, or of whichever its head names.
func (r *run) readLog(ctx context.Context, path string, file *source.Text, rank int) error {
	d := newDecoder(file, r.sites.Define)
	h, err := d.head()
	if err == nil && rank != trace.AnyPeer && h.rank != rank {
		err = inputerr.AtByte(len(signature), "it is the log of rank %d", h.rank)
	}
	events := 0
	if err == nil {
		rank = h.rank
		err = r.builder.SetWorldSize(h.worldSize)
	}
	if err == nil {
		out := r.builder.Rank(rank)
		defer out.Close()
		if r.horizon != nil {
			d.isPastHorizon = r.horizon.Watch()
		}
		err = r.readEvents(ctx, d, h.threads, out)
		events = out.Position()
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if r.horizon != nil {
		return nil // whatever ended the reading may be a record that was being written
	}
	if errors.Is(err, io.EOF) {
		err = d.checkEnd(file)
	}
	if err == nil {
		return nil
	}
	note := trace.Note{Kind: trace.NoteTruncated, Rank: rank, Event: max(events-1, 0)}
	switch {
	case errors.Is(err, errCut):
		note.Text = fmt.Sprintf("%s is cut off at byte %d", filepath.Base(path), d.in.at)
	case errors.Is(err, errNoHead):
		note.Text = filepath.Base(path) + " is cut off at byte 0"
	case events > 0 && d.wasUnfinished(file):
		// The rank may have rewritten its last record while that was read, or its node may have failed.
		note.Text = fmt.Sprintf("%s is unfinished, and was read up to %v", filepath.Base(path), err)
	default:
		return source.Describe(path, err)
	}
	r.builder.Note(note)
	return nil
}

// readEvents gives a rank its events, up to io.EOF or another error. Those of several threads are held back until they can be merged.
func (r *run) readEvents(ctx context.Context, d *decoder, threads bool, out *trace.RankBuilder) error {
	held := source.NewMerger(r.builder)
	var next source.Row
	err := d.next(&next)
	for count := 1; err == nil; count++ {
		if threads {
			held.Hold(&next, source.Marks{}, source.MergeTime(&next.Event, next.Called))
		} else if err := add(&next, out); err != nil {
			return err
		}
		if count%(1<<16) == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		err = d.next(&next)
	}
	return cmp.Or(held.Release(func(r *source.Row, _ source.Marks) error { return add(r, out) }), err)
}

func add(r *source.Row, out *trace.RankBuilder) error {
	// A wait that is blocked names only its requests. The builder takes a post's envelope, but for an open tag.
	if r.Kind == trace.Auto && r.Status == trace.Blocked {
		if post, found := out.Started(r.Request); found && post.Kind == trace.Post {
			r.Tag = post.Tag
		}
	}
	if err := out.Add(&r.Event); err != nil {
		return inputerr.AtByte(r.Place, "%w", err)
	}
	return nil
}
