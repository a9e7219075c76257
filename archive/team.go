package archive

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/tracecomp/tracecomp/internal/atomicfile"
	"github.com/tracecomp/tracecomp/internal/partition"
	"github.com/tracecomp/tracecomp/internal/run/spool"
	"github.com/tracecomp/tracecomp/trace"
)

// WritePartition is the part of one process in writing an archive together with others. Each has read a
// partition of the run, and has opened the same empty file. Each reads its ranks back, as WriteFile does.
// It serves the tracecomp program, which alone can make a team.
func WritePartition(ctx context.Context, file *os.File, t *trace.Trace, team *partition.Team, opts ...Option) error {
	e := newEncoder(t, team, opts)
	defer e.file.Close()
	err := e.write(ctx, func(data []byte, offset int64) error {
		_, err := file.WriteAt(data, offset)
		return err
	})
	if err != nil {
		return err
	}
	if err := atomicfile.Sync(file); err != nil {
		return err
	}
	partition.Sum(team, 0) // all have written
	if err := e.verify(ctx, file, e.size); err != nil {
		return cmp.Or(ctx.Err(), fmt.Errorf("it does not read back: %w", err))
	}
	return nil
}

// describeRun fills in what the index says of the run and its ranks, from all partitions.
func (e *encoder) describeRun() (err error) {
	type entry struct{ Number, Events int }
	type roster struct {
		WorldSize int
		Ranks     []entry
	}
	own := roster{WorldSize: e.trace.WorldSize()}
	for _, r := range e.trace.Ranks() {
		if r.Len() > 0 {
			own.Ranks = append(own.Ranks, entry{r.Number(), r.Len()})
		}
	}
	for process, part := range partition.Gather(e.team, own) {
		e.worldSize = max(e.worldSize, part.WorldSize)
		for _, r := range part.Ranks {
			rank := rankEntry{r.Number, r.Events, len(e.ranks), e.allBlocks}
			e.ranks, e.allBlocks = append(e.ranks, rank), e.allBlocks+rank.blocks()
			if e.team.IsOwn(process) {
				e.own = append(e.own, rank)
			}
		}
	}
	describe := e.trace.Manifest
	if e.dropTimes {
		describe = e.trace.ManifestWithoutTimes
	}
	if e.manifest, err = describe(); err != nil || e.team == nil {
		return err
	}
	return e.joinManifests()
}

func (e *encoder) joinManifests() error {
	b := trace.NewBuilder()
	err := b.LoadManifest(e.manifest)
	partition.Collect(e.team, e.manifest, func(other []byte) { err = cmp.Or(err, b.LoadManifest(other)) })
	if err = cmp.Or(err, b.SetWorldSize(e.worldSize)); err != nil {
		return err
	}
	run, err := b.Finish()
	if err != nil {
		return err
	}
	joined, err := run.Manifest()
	e.manifest = partition.Broadcast(e.team, joined)
	return err
}

// layOut returns the pages of a shelf, and those of them that this process makes, which are the ones that begin with its pieces.
// It also returns the pieces from the start of the first of those, with what the next processes have of the last.
func (e *encoder) layOut(pieces []spool.Piece) (all, own shelf, ownPieces []spool.Piece, err error) {
	var lengths, owners []int
	for _, piece := range pieces {
		lengths = append(lengths, piece.Len())
	}
	parts := partition.Gather(e.team, lengths)
	lengths = nil
	for process, part := range parts {
		lengths = append(lengths, part...)
		for range part {
			owners = append(owners, process)
		}
	}
	all = paginate(lengths)
	for _, p := range all {
		maker := owners[p.first]
		if e.team.IsOwn(maker) {
			own = append(own, p)
		}
		for _, owner := range owners[p.first:][:p.pieces] {
			switch {
			case e.team.IsOwn(owner) && e.team.IsOwn(maker):
				ownPieces, pieces = append(ownPieces, pieces[0]), pieces[1:]
			case e.team.IsOwn(maker):
				ownPieces = append(ownPieces, e.file.Put(e.team.Recv(owner)))
			case e.team.IsOwn(owner):
				data, err := e.file.Get(pieces[0])
				if err != nil {
					return nil, nil, nil, err
				}
				e.team.Send(data, maker)
				pieces = pieces[1:]
			}
		}
	}
	return all, own, ownPieces, nil
}

// sharePages tells every process how the pages of the others turned out.
func (e *encoder) sharePages(all, own shelf) {
	type outcome struct {
		Size       int
		Compressed bool
		Checksum   uint32
	}
	var outcomes []outcome
	for _, p := range own {
		outcomes = append(outcomes, outcome{p.size, p.compressed, p.checksum})
	}
	for _, part := range partition.Gather(e.team, outcomes) {
		for i, o := range part {
			all[i].size, all[i].compressed, all[i].checksum = o.Size, o.Compressed, o.Checksum
		}
		all = all[len(part):]
	}
}
