// Package otf2 writes a run as an OTF2 3 archive, laid out as Score-P's, for Vampir, Scalasca and the like.
//
// Each thread is a location, and each call a region with its MPI records inside. A call's site is a
// region around it, which begins where the call before ended, so that computation bears the site that ends it.
package otf2

import (
	"context"
	"os"
	"path/filepath"
	"sync"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/atomicfile"
	"github.com/tracecomp/tracecomp/internal/pool"
	"github.com/tracecomp/tracecomp/internal/progress"
)

const (
	archiveName = "traces"
	eventChunk  = 1 << 20
)

// archive is what the ranks' tasks share.
type archive struct {
	g      *graph.Graph
	folder string
	*names
	// locations has those of each world rank, the main thread's first.
	locations [][]location
	// partial has the IDs of the collectives that a selection cuts through.
	partial map[int]bool
	// handleCalls are written as collectives, although they have no vertices.
	handleCalls map[graph.Call]bool

	mu   sync.Mutex
	lost losses
	// last is the latest timestamp.
	last uint64
}

type location struct {
	id, events uint64
	thread     int
}

// Write stores a run in a folder, as traces.otf2 and the files that go with it. The folder must be
// absent or empty, and its files appear together or not at all.
//
// Lost names, in words, each kind of thing that the run has and the archive lacks.
func Write(ctx context.Context, folder string, g *graph.Graph) (lost []string, err error) {
	a := &archive{g: g, locations: make([][]location, g.WorldSize())}
	a.names, err = findNames(ctx, g.Trace())
	if err != nil {
		return nil, err
	}
	a.findPartialCollectives()
	a.findHandleCalls()
	progress.From(ctx).Expect(int64(g.Trace().Len()), progress.Events)
	err = atomicfile.WriteFolder(ctx, folder, func(draft string) error {
		a.folder = draft
		if err := os.Mkdir(filepath.Join(draft, archiveName), 0o777); err != nil {
			return err
		}
		err := pool.EachWith(ctx, g.WorldSize(), func(file *chunkedFile, rank int) error { return a.writeRank(ctx, file, rank) })
		if err != nil {
			return err
		}
		return a.writeDefinitions()
	})
	if err != nil {
		return nil, err
	}
	return (a.lost | a.lossesOfWhole()).list(), nil
}
