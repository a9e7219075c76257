package tcz

import (
	"context"
	"io"
	"slices"

	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/engine/progress"
	"github.com/tracecomp/tracecomp/internal/inputerr"
	"github.com/tracecomp/tracecomp/internal/run/partition"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/trace"
)

// Read gives a new Builder the ranks of a partition. Of those that it does not select, it reads only what matching needs.
func Read(ctx context.Context, file io.ReaderAt, size int64, b *trace.Builder, part partition.Partition) error {
	r, err := open(file, size)
	if err != nil {
		return err
	}
	if err := b.LoadManifest(r.manifest); err != nil {
		return damaged(int64(headSize), "its description of the run: %v", err)
	}
	selection := b.Selection()
	r.ranks = partition.Of(part, r.ranks, func(rank rankEntry) int64 { return int64(rank.events) })
	var whole []rankEntry
	events := 0
	for _, rank := range r.ranks {
		if selection.HasRank(rank.number) {
			events += min(rank.events, trace.MaxEvents+1)
		} else {
			r.shelves[shelfSummaries].want(rank.summary)
		}
	}
	if events > trace.MaxEvents && !selection.HasWindow() {
		return inputerr.AtByte(headSize, "it holds more than %d events, the limit; select some ranks or a window", trace.MaxEvents)
	}
	for _, rank := range r.ranks {
		summarised := false
		if !selection.HasRank(rank.number) {
			if summarised, err = r.readSummary(rank, b); err != nil {
				return err
			}
		}
		if !summarised {
			whole = append(whole, rank)
		}
	}
	if selection.Ranks.Len() == 0 && part.IsWhole() {
		if err := r.checkSummaries(); err != nil {
			return err
		}
	}
	// A window in time also decides which sizes of another rank's sends are kept.
	needsTimes := func(number int) bool { return selection.HasRank(number) || selection.From != 0 || selection.Until != 0 }
	err = r.eachRank(ctx, whole, needsTimes, func(number int, unfold unfolding) error {
		out := b.Rank(number)
		defer out.Close()
		return unfold(func(u *unfolder) error {
			for _, row := range u.order {
				s := u.next(row)
				if err := out.AddAs(&s.form, &s.event); err != nil {
					return err
				}
			}
			return nil
		})
	})
	if err != nil {
		return err
	}
	return r.readSamples(ctx, whole, b)
}

// reader is an open archive.
type reader struct {
	*index
	file io.ReaderAt
}

func open(file io.ReaderAt, size int64) (*reader, error) {
	x, err := readIndex(file, size)
	return &reader{x, file}, err
}

// readSummary reports whether a rank's summary can stand for its events, and then gives it to the builder.
// A summary has no sizes, and so cannot stand for a rank that sends to a selected one.
func (r *reader) readSummary(rank rankEntry, b *trace.Builder) (bool, error) {
	data, err := r.shelves[shelfSummaries].take(r.file, rank.summary)
	if len(data) == 0 {
		return false, err
	}
	omitted := r.decodeSummary(data, rank)
	if omitted == nil {
		return false, damaged(r.shelves[shelfSummaries].pageOf(rank.summary).offset, "the summary of rank %d makes no sense", rank.number)
	}
	selection := b.Selection()
	if slices.ContainsFunc(omitted.Ops, func(op store.OmittedOp) bool { return op.Role == store.Sends && selection.HasRank(op.Peer) }) {
		return false, nil
	}
	out := b.Rank(rank.number)
	store.Of(out).Omitted = omitted
	out.Close()
	return true, nil
}

// checkSummaries finds damage in the one part that reading every rank does not need.
func (r *reader) checkSummaries() error {
	for _, p := range r.shelves[shelfSummaries] {
		if _, err := p.stored(r.file); err != nil {
			return err
		}
	}
	return nil
}

// unfolding visits a rank's blocks in order. The visitor must take all the events of each.
type unfolding func(visit func(*unfolder) error) error

// eachRank runs a task for each of some ranks, in parallel.
func (r *reader) eachRank(ctx context.Context, ranks []rankEntry, needsTimes func(number int) bool, task func(number int, unfold unfolding) error) error {
	clockOf := func(rank rankEntry) *clock {
		if needsTimes(rank.number) {
			return r.clock
		}
		return nil
	}
	var events int64
	for _, rank := range ranks {
		for block := rank.firstBlock; block < rank.firstBlock+rank.blocks(); block++ {
			if r.shelves[shelfStructures].want(block); clockOf(rank) != nil {
				r.shelves[shelfTimes].want(block)
			}
		}
		events += int64(rank.events)
	}
	progress.From(ctx).Expect(events, progress.Events)
	return pool.EachWith(ctx, len(ranks), func(u *unfolder, i int) error {
		return task(ranks[i].number, func(visit func(*unfolder) error) error {
			for block := range ranks[i].blocks() {
				if err := r.unfoldBlock(u, ranks[i], block, clockOf(ranks[i]), visit); err != nil || ctx.Err() != nil {
					return err
				}
				progress.From(ctx).Add(int64(len(u.order)))
			}
			return nil
		})
	})
}

func (r *reader) unfoldBlock(u *unfolder, rank rankEntry, block int, clock *clock, visit func(*unfolder) error) error {
	piece := rank.firstBlock + block
	placeOn := func(shelf int) int64 { return r.shelves[shelf].pageOf(piece).offset }
	structure, err := r.shelves[shelfStructures].take(r.file, piece)
	if err != nil {
		return err
	}
	if !u.decode(r.index, structure, rank.number, min(blockEvents, rank.events-block*blockEvents)) {
		return damaged(placeOn(shelfStructures), "the events of rank %d make no sense", rank.number)
	}
	var times []byte
	if clock != nil {
		if times, err = r.shelves[shelfTimes].take(r.file, piece); err != nil {
			return err
		}
	}
	u.begin(clock, times)
	if err := visit(u); err != nil {
		return inputerr.AtByte(placeOn(shelfStructures), "rank %d: %w", rank.number, err)
	}
	if clock != nil && !u.times.done() {
		return damaged(placeOn(shelfTimes), "the times of rank %d make no sense", rank.number)
	}
	return nil
}
