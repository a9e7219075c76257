// Package simgrid reads SimGrid's time-independent traces, in the old and the new dialect.
//
// A line's meaning depends on other lines, so reading takes three passes: for
// the ranks and the dialect, for what becomes of requests and collectives, and for the events.
package simgrid

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/tracecomp/tracecomp/ingest/internal/remarks"
	"github.com/tracecomp/tracecomp/ingest/internal/source"
	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/engine/progress"
	"github.com/tracecomp/tracecomp/internal/inputerr"
	"github.com/tracecomp/tracecomp/trace"
)

// Format is SimGrid's row of the table of formats.
var Format = source.Format{Name: "SimGrid", Recognise: recognise, Read: read}

const passes = 3

// run is what is known of the whole trace.
type run struct {
	dialect
	size  int
	files []*file
	ranks []*rank
	world worldCollectives
	// sendrecvTags are those that are not 0.
	sendrecvTags map[pair]int
}

// rank is what the passes learn about one.
type rank struct {
	lookahead
	number      int
	file        *file
	usualSize   int64
	finalized   bool
	collectives []uint32 // the signatures of those that may be the world's
	privateComm string
	balance     balance
	log         remarks.Log
}

func read(ctx context.Context, in *source.Input, b *trace.Builder) error {
	paths, missing, err := locate(in)
	if err != nil {
		return err
	}
	t := &run{}
	var total int64
	for _, path := range paths {
		t.files = append(t.files, &file{path: path, name: path, traced: tracerName.MatchString(path)})
		if info, err := os.Stat(path); err == nil {
			total += info.Size()
		}
	}
	if in.Stream && paths[0] == in.Path {
		if t.files[0].path, err = spool(ctx, in); err != nil {
			return err
		}
		defer func() { _ = os.Remove(t.files[0].path) }()
	}
	progress.From(ctx).Expect(passes*total, progress.Bytes)
	if err := t.survey(ctx, missing); err != nil {
		return err
	}
	if err := b.SetWorldSize(t.size); err != nil {
		return source.Describe(in.Path, err)
	}
	if err := pool.Each(ctx, len(t.files), func(i int) error { return t.buildLookahead(ctx, t.files[i]) }); err != nil {
		return err
	}
	t.world = alignCollectives(t.ranks)
	var all remarks.Log
	t.inferTags(&all)
	if err := pool.Each(ctx, len(t.files), func(i int) error { return t.translateFile(ctx, t.files[i], b) }); err != nil {
		return err
	}
	for _, r := range t.ranks {
		all.Merge(&r.log)
	}
	all.Write(b, nil)
	return nil
}

func (t *run) survey(ctx context.Context, missing int) error {
	found := make([]dialectEvidence, len(t.files))
	err := pool.Each(ctx, len(t.files), func(i int) (err error) {
		found[i], err = t.files[i].survey(ctx)
		return err
	})
	if err != nil {
		return err
	}
	all := map[int]*rank{}
	for _, f := range t.files {
		for _, number := range slices.Sorted(maps.Keys(f.ranks)) {
			if other := all[number]; other != nil {
				return inputerr.Errorf(f.name, "rank %d also has actions in %s; give the list of one run's files", number, other.file.name)
			}
			all[number], t.size = f.ranks[number], max(t.size, number+1)
		}
		if len(f.ranks) == 0 {
			missing++
		}
	}
	// A file that is missing or empty stands for one rank.
	t.size = max(t.size, len(all)+missing)
	t.ranks = slices.SortedFunc(maps.Values(all), func(a, b *rank) int { return a.number - b.number })
	t.dialect, err = decideDialect(found)
	return err
}

var errChanged = errors.New("the file has changed while it was read")

func (t *run) buildLookahead(ctx context.Context, f *file) error {
	ahead := map[int]*lookaheadBuilder{}
	for number, r := range f.ranks {
		ahead[number], r.usualSize = &lookaheadBuilder{}, 1
	}
	err := f.each(ctx, func(l *line) error {
		r := f.ranks[l.rank]
		if r == nil {
			return errChanged
		} else if l.action == nil || l.action == idle || l.action == position {
			return nil
		}
		c, err := t.parse(l, r)
		if err != nil {
			return err
		}
		ahead[l.rank].observe(&c, t.dialect)
		r.balance.observe(l.rank, &c)
		r.finalized = r.finalized || c.Class == trace.ClassFinalize
		if c.kind == trace.Collective && !c.args.notWorld {
			r.collectives = append(r.collectives, c.args.signature(c.action))
		}
		return nil
	})
	for number, r := range f.ranks {
		r.lookahead, r.usualSize = ahead[number].lookahead, 1
	}
	return err
}

func (t *run) translateFile(ctx context.Context, f *file, b *trace.Builder) error {
	translators := map[int]*translator{}
	for number, r := range f.ranks {
		r.collectives, r.privateComm = nil, "unknown-"+strconv.Itoa(number)
		translators[number] = &translator{run: t, rank: r, out: b.Rank(number), log: &r.log, byEnvelope: map[envelope][]trace.Request{}}
	}
	err := f.each(ctx, func(l *line) error {
		if tr := translators[l.rank]; tr != nil {
			return tr.translate(l)
		}
		return errChanged
	})
	cut := trace.Note{Kind: trace.NoteTruncated, Rank: trace.AnyPeer, Text: fmt.Sprintf("%s is cut off in line %d", filepath.Base(f.name), f.cutAt)}
	for number, tr := range translators {
		if len(tr.receives) > 0 && tr.rank.finalized {
			tr.remark(trace.NoteOmitted, "a rank ends with receives that no line completes; SimGrid writes none for MPI_Waitsome")
		}
		if len(tr.others) > 0 && tr.rank.finalized {
			tr.remark(trace.NoteOmitted, "a rank ends with sends or collectives that no line completes; SimGrid writes none for MPI_Waitsome and MPI_Request_free")
		}
		if len(translators) == 1 {
			cut.Rank, cut.Event = number, tr.out.Position()
		}
		tr.out.Close()
	}
	if f.cutAt != 0 {
		b.Note(cut)
	}
	return err
}
