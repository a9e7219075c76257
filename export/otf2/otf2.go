// Package otf2 writes a run as an OTF2 3 archive, laid out as Score-P's, for Vampir, Scalasca and the like.
//
// Each thread is a location, and each call a region with its MPI records inside. A call's site is a
// region around it, which begins where the call before ended, so that computation bears the site that ends it.
package otf2

import (
	"context"
	"os"
	"path/filepath"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/atomicfile"
	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/run/spool"
	"github.com/tracecomp/tracecomp/trace"
)

const (
	archiveName = "traces"
	eventChunk  = 1 << 20
)

// archive is what the ranks' tasks share.
type archive struct {
	run    *trace.Trace
	folder string
	*names
	// ranks has a writer for each world rank.
	ranks []rankWriter

	g *graph.Graph
	// partial has the IDs of the collectives that a selection cuts through.
	partial map[int]bool
	// shareSums has, by index, the shares of a collective's members added up.
	shareSums *spool.Column[uint64]
	// handleCalls are written as collectives, although they have no vertices.
	handleCalls map[graph.Call]bool

	// These are known in the end. The locations are those of each world rank, the main thread's first.
	locations [][]location
	// last is the latest timestamp.
	last uint64
}

type location struct {
	id, events uint64
	thread     int
}

// Write matches a run, and stores it in a folder, as traces.otf2 and the files that go with it.
// The folder must be absent or empty, and its files appear together or not at all.
//
// Lost names, in words, each kind of thing that the run has and the archive lacks.
func Write(ctx context.Context, folder string, t *trace.Trace) (lost []string, err error) {
	a := &archive{run: t, ranks: make([]rankWriter, t.WorldSize()), locations: make([][]location, t.WorldSize())}
	a.names, err = findNames(ctx, t)
	if err != nil {
		return nil, err
	}
	if a.g, err = graph.Build(ctx, t); err != nil {
		return nil, err
	}
	a.findPartialCollectives()
	a.findHandleCalls()
	a.sumShares()
	all := a.lossesOfWhole()
	err = atomicfile.WriteFolder(ctx, folder, func(draft string) error {
		a.folder = draft
		if err := os.Mkdir(filepath.Join(draft, archiveName), 0o777); err != nil {
			return err
		}
		writeRank := func(room *[]byte, rank int) error { return a.writeRank(ctx, rank, room) }
		if err := pool.EachWith(ctx, len(a.ranks), writeRank); err != nil {
			return err
		}
		for i := range a.ranks {
			all, a.last = all|a.ranks[i].lost, max(a.last, a.ranks[i].last)
		}
		return a.writeDefinitions()
	})
	if err != nil {
		return nil, err
	}
	return all.list(), nil
}
