package trace

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/run/column"
	"github.com/tracecomp/tracecomp/internal/run/intern"
	"github.com/tracecomp/tracecomp/internal/run/partition"
	"github.com/tracecomp/tracecomp/internal/run/store"
)

// partitionNames is the names of one partition, in the order of their numbers there.
type partitionNames struct{ Functions, Comms, Sites, Arguments, Entered []string }

// partitionFacts is all else that the builder of one partition knows, but for the events themselves.
type partitionFacts struct {
	WorldSize                  int
	HidesWildcards, Overflowed bool
	Began, Ended               int64
	Comms                      map[string]Comm
	Frames                     map[string][]Frame
	Notes                      []Note
	Ranks                      []rankFacts
}

type rankFacts struct {
	Number, Offset, Vertices, StoredEnd, HighestPeer, Markers int
	Events, Samples                                           column.Layout
	Omitted                                                   *store.Omitted
	Traits                                                    store.Traits
	Statuses                                                  uint8
	Flags                                                     int64
	Begins, Ends                                              time.Duration
	Timed, Sized                                              bool
	// IsRead is false if the partition has only named the rank.
	IsRead bool
}

// joinPartitions turns the builder of one partition into that of the whole run, the same on every process of a team.
// The events stay where they were read, and come here page by page when they are needed.
func (b *Builder) joinPartitions(team *partition.Team) error {
	var own partitionFacts
	for number, r := range b.ranks {
		earlier := b.omitted[number]
		isRead := r.position > 0 && (earlier == nil || r.position > earlier.Before.Events)
		r.Close()
		r.rank.data.Samples.Seal()
		own.Ranks = append(own.Ranks, rankFacts{Number: number, IsRead: isRead})
	}
	if err := b.agreeOnNames(team); err != nil {
		return err
	}
	t := b.trace
	own.WorldSize, own.HidesWildcards, own.Began, own.Ended = t.worldSize, t.hidesWildcards, t.began, t.ended
	own.Overflowed = t.data.Filter.HasOverflowed()
	own.Comms, own.Frames, own.Notes = b.comms, t.frames, t.notes
	for i := range own.Ranks {
		own.Ranks[i].describe(b.ranks[own.Ranks[i].Number])
	}
	readHere, isRead := b.ranks, map[int]bool{}
	b.ranks, b.comms, t.frames, t.notes = map[int]*RankBuilder{}, map[string]Comm{}, map[string][]Frame{}, nil
	for process, part := range partition.Gather(team, own) {
		t.worldSize, t.hidesWildcards = max(t.worldSize, part.WorldSize), t.hidesWildcards || part.HidesWildcards
		t.began, t.ended, t.notes = max(t.began, part.Began), max(t.ended, part.Ended), append(t.notes, part.Notes...)
		if part.Overflowed {
			t.data.Filter.Overflowed.Store(true)
		}
		maps.Copy(b.comms, part.Comms)
		maps.Copy(t.frames, part.Frames)
		for _, facts := range part.Ranks {
			switch number := facts.Number; {
			case isRead[number] && facts.IsRead:
				return fmt.Errorf("rank %d is in several files, and --distributed needs one for each rank; tracecomp convert writes such a folder", number)
			case isRead[number], !facts.IsRead && facts.Omitted == nil:
			case process == team.Index:
				b.ranks[number], isRead[number] = readHere[number], facts.IsRead
			default:
				b.ranks[number], isRead[number] = facts.rankIn(b, team, process), facts.IsRead
			}
			if r := b.ranks[facts.Number]; facts.IsRead {
				r.rank.data.Process = process
			}
		}
	}
	return nil
}

// agreeOnNames gives each name the same number on every process.
func (b *Builder) agreeOnNames(team *partition.Team) error {
	own := b.currentNames()
	all := partition.Gather(team, partitionNames{
		spelled(own.functions), spelled(own.comms), spelled(own.sites), spelled(own.arguments), spelled(own.entered),
	})
	functions := renumber(&b.functions, all, team, func(n partitionNames) []string { return n.Functions })
	entered := renumber(&b.entered, all, team, func(n partitionNames) []string { return n.Entered })
	changes := map[int]func(int64) int64{
		store.FieldFunction:  functions,
		store.FieldComm:      renumber(&b.commNames, all, team, func(n partitionNames) []string { return n.Comms }),
		store.FieldSite:      renumber(&b.sites, all, team, func(n partitionNames) []string { return n.Sites }),
		store.FieldArguments: renumber(&b.arguments, all, team, func(n partitionNames) []string { return n.Arguments }),
		store.FieldFlags: func(flags int64) int64 {
			return entered(flags>>store.EnteredShift)<<store.EnteredShift | flags&(1<<store.EnteredShift-1)
		},
	}
	if team.Index == 0 { // its names come first, and so keep their numbers
		return nil
	}
	ranks := slices.Collect(maps.Values(b.ranks))
	return pool.Each(context.Background(), len(ranks), func(i int) error {
		ranks[i].rank.data.Events.Rewrite(changes)
		ranks[i].rank.data.Samples.Rewrite(map[int]func(int64) int64{sampleStack: changes[store.FieldSite]})
		return nil
	})
}

func spelled[T any](entries []*intern.Entry[T]) (names []string) {
	for _, e := range entries {
		names = append(names, e.Name)
	}
	return names
}

// renumber fills a table anew with the names of all partitions. It returns the new number for each old one.
func renumber[T any](table *intern.Table[T], all []partitionNames, team *partition.Team, of func(partitionNames) []string) func(int64) int64 {
	*table = intern.Table[T]{Derive: table.Derive}
	var numbers []int64
	for process, names := range all {
		for _, name := range of(names) {
			if number := table.Get(name).ID; process == team.Index {
				numbers = append(numbers, int64(number))
			}
		}
	}
	return func(old int64) int64 { return numbers[old] }
}

func (f *rankFacts) describe(r *RankBuilder) {
	data := &r.rank.data
	f.Offset, f.Events, f.Omitted, f.Traits = data.Offset, data.Events.Layout(), data.Omitted, data.Traits
	f.Vertices, f.Statuses, f.Flags = r.rank.vertices, r.rank.statuses, r.rank.flags
	f.StoredEnd, f.HighestPeer, f.Markers, f.Begins, f.Ends = r.storedEnd, r.highestPeer, r.markers, r.begins, r.ends
	f.Timed, f.Sized, f.Samples = r.timed, r.sized, data.Samples.Layout()
}

// rankIn returns the closed builder of a rank that another process has read.
func (f *rankFacts) rankIn(b *Builder, team *partition.Team, process int) *RankBuilder {
	fetch := team.Events(process, f.Number)
	r := newRank(f.Number, &b.trace.names)
	r.data = store.Rank{Events: column.Remote(b.trace.data.Cache, f.Events, fetch), Offset: f.Offset, Omitted: f.Omitted, Traits: f.Traits}
	r.data.Samples = column.Remote(b.trace.data.Cache, f.Samples, team.Samples(process, f.Number))
	r.vertices, r.statuses, r.flags = f.Vertices, f.Statuses, f.Flags
	return &RankBuilder{
		builder: b, rank: r, unusable: errClosed, storedEnd: f.StoredEnd, highestPeer: f.HighestPeer, markers: f.Markers,
		begins: f.Begins, ends: f.Ends, timed: f.Timed, sized: f.Sized,
	}
}
