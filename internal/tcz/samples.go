package tcz

import (
	"context"
	"errors"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/run/spool"
	"github.com/tracecomp/tracecomp/trace"
)

// pieceSamples is the most that a piece holds.
const pieceSamples = 1 << 16

// encodeSamples returns the pieces of all ranks, and notes in the index which are whose.
func (e *encoder) encodeSamples(ctx context.Context) ([]spool.Blob, error) {
	pieces := make([][]spool.Blob, len(e.ranks))
	err := pool.Each(ctx, len(e.ranks), func(i int) error {
		var held []trace.Sample
		put := func() { pieces[i], held = append(pieces[i], e.file.Put(e.encodePiece(held))), held[:0] }
		for s := range e.samplesOf(e.ranks[i].number) {
			if held = append(held, s); len(held) == pieceSamples {
				put()
			}
		}
		if len(held) > 0 {
			put()
		}
		return nil
	})
	first := 0
	for i := range pieces {
		e.ranks[i].firstSamples, e.ranks[i].samplePieces = first, len(pieces[i])
		first += len(pieces[i])
	}
	return slices.Concat(pieces...), err
}

// samplesOf yields those that the archive keeps. Without times they mean nothing.
func (e *encoder) samplesOf(rank int) iter.Seq[trace.Sample] {
	if e.dropTimes {
		return slices.Values([]trace.Sample{})
	}
	return e.trace.Rank(rank).Samples()
}

// sampledStacks returns the names of the samples' stacks.
func (e *encoder) sampledStacks() iter.Seq[string] {
	names := map[string]bool{}
	for _, r := range e.ranks {
		for s := range e.samplesOf(r.number) {
			names[s.Stack] = true
		}
	}
	return maps.Keys(names)
}

// encodePiece writes one field after another, which compresses best.
func (x *index) encodePiece(samples []trace.Sample) (w writer) {
	w.counts(len(samples))
	var previous time.Duration
	for _, s := range samples {
		w.signed(int64(s.Time - previous))
		previous = s.Time
	}
	for _, field := range []func(*trace.Sample) int{
		func(s *trace.Sample) int { return s.Thread },
		func(s *trace.Sample) int { return int(s.CPU) },
		func(s *trace.Sample) int { return int(s.Delay) },
		func(s *trace.Sample) int { return x.nameNumber(s.Stack) },
	} {
		for i := range samples {
			w.counts(field(&samples[i]))
		}
	}
	return w
}

// decodePiece returns nil if the data make no sense.
func (x *index) decodePiece(data []byte) []trace.Sample {
	c := &cursor{data: data}
	samples := make([]trace.Sample, min(c.length(), pieceSamples))
	var previous time.Duration
	for _, fill := range []func(*trace.Sample){
		func(s *trace.Sample) { previous += time.Duration(c.signed()); s.Time = previous },
		func(s *trace.Sample) { s.Thread = int(c.unsigned()) },
		func(s *trace.Sample) { s.CPU = time.Duration(c.unsigned()) },
		func(s *trace.Sample) { s.Delay = time.Duration(c.unsigned()) },
		func(s *trace.Sample) { s.Stack = pick(c, x.names) },
	} {
		for i := range samples {
			fill(&samples[i])
		}
	}
	if !c.done() {
		return nil
	}
	return samples
}

// eachSampled runs a task for each of some ranks that has samples, in parallel. The task must take them all.
func (r *reader) eachSampled(ctx context.Context, ranks []rankEntry, task func(number int, samples iter.Seq[trace.Sample]) error) error {
	shelf := r.shelves[shelfSamples]
	ranks = slices.DeleteFunc(slices.Clone(ranks), func(rank rankEntry) bool { return rank.samplePieces == 0 })
	for _, rank := range ranks {
		for piece := range rank.samplePieces {
			shelf.want(rank.firstSamples + piece)
		}
	}
	return pool.Each(ctx, len(ranks), func(i int) (err error) {
		rank, piece := ranks[i], ranks[i].firstSamples
		refusal := task(rank.number, func(yield func(trace.Sample) bool) {
			for ; piece < rank.firstSamples+rank.samplePieces && err == nil; piece++ {
				var data []byte
				data, err = shelf.take(r.file, piece)
				samples := r.decodePiece(data)
				if err == nil && samples == nil {
					err = damaged(shelf.pageOf(piece).offset, "the samples of rank %d make no sense", rank.number)
				}
				if slices.ContainsFunc(samples, func(s trace.Sample) bool { return !yield(s) }) {
					return
				}
			}
		})
		if err == nil && refusal != nil {
			return damaged(shelf.pageOf(rank.firstSamples).offset, "rank %d: %v", rank.number, refusal)
		}
		return err
	})
}

func (r *reader) readSamples(ctx context.Context, ranks []rankEntry, b *trace.Builder) error {
	selection := b.Selection()
	ranks = slices.DeleteFunc(ranks, func(rank rankEntry) bool { return !selection.HasRank(rank.number) })
	return r.eachSampled(ctx, ranks, func(number int, samples iter.Seq[trace.Sample]) error {
		out := b.Rank(number)
		for s := range samples {
			if err := out.AddSample(s); err != nil {
				return err
			}
		}
		return nil
	})
}

func (e *encoder) verifySamples(ctx context.Context, r *reader) error {
	return r.eachSampled(ctx, e.ranks, func(number int, samples iter.Seq[trace.Sample]) error {
		next, stop := iter.Pull(samples)
		defer stop()
		for want := range e.samplesOf(number) {
			if got, _ := next(); got != want {
				return errors.New("a sample differs")
			}
		}
		return nil
	})
}
