package graphml

import (
	"math"
	"time"

	"github.com/tracecomp/tracecomp/internal/run/column"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/trace"
)

// eventWriter stores nodes as events, a block of columns at a time. A node has no
// requests to resolve, and giving each to a trace.RankBuilder took a fifth of the main job.
type eventWriter struct {
	builder *trace.Builder
	rank    *trace.RankBuilder
	// hasPeers means that the file gives peers, and so leaves out only those that are unknown. timed means that a selection needs times.
	hasPeers, timed bool

	// functionIDs and siteIDs have the builder's number, plus one, for each of the file's names.
	functionIDs, siteIDs []int64

	rows                                                int
	flags, functions, peers, tags, sizes, starts, sites column.Run
}

// moveTo makes a rank the one that the next nodes belong to.
func (w *eventWriter) moveTo(rank int) {
	w.flush()
	w.rank = w.builder.Rank(rank)
}

func (w *eventWriter) flush() {
	if w.rows == 0 {
		return
	}
	store.Of(w.rank).Events.AddColumns(w.rows, &[column.Fields]*column.Run{
		store.FieldFlags: &w.flags, store.FieldFunction: &w.functions, store.FieldPeer: &w.peers, store.FieldTag: &w.tags,
		store.FieldBytes: &w.sizes, store.FieldStart: &w.starts, store.FieldSite: &w.sites,
	})
	w.rows = 0
}

func (w *eventWriter) add(n *node) error {
	kind, other, label, bytes, start := n.kind(), n.whole[peer], max(n.whole[tag], 0), n.whole[size], int64(0)
	switch {
	case other >= 0:
	case w.hasPeers && (kind == trace.Recv || kind == trace.Post):
		other = trace.AnyPeer
	default:
		other = trace.NoPeer
	}
	if bytes == unknown {
		bytes = 0
	}
	if w.timed && !math.IsNaN(n.wallTime) {
		start = int64(math.Round(n.wallTime * 1e9))
	}
	if uint64(n.whole[processID]) >= trace.MaxRanks || other >= trace.MaxRanks || label > math.MaxInt32 || bytes < 0 || max(start, -(start+1)) >= math.MaxInt64/2 {
		// A builder says what is wrong with such a value.
		at := time.Duration(start)
		e := trace.Event{Function: n.function.Name, Kind: kind, Peer: int(other), Tag: int(label), Bytes: bytes, Start: at, End: at}
		if err := trace.NewBuilder().Rank(int(n.whole[processID])).Append(e); err != nil {
			return err
		}
	}
	if w.rows == len(w.flags) {
		w.flush()
	}
	names, i := &store.Of(w.builder).Names, w.rows
	w.flags[i], w.peers[i], w.tags[i], w.sizes[i], w.starts[i] = int64(kind)|store.VertexFlag, other-trace.NoPeer, label, bytes, start
	w.functions[i] = numberOf(&w.functionIDs, n.function.ID, n.function.Name, names.Function)
	w.sites[i] = numberOf(&w.siteIDs, n.stack.ID, n.stack.Name, names.Site)
	w.rows++
	return nil
}

func numberOf(known *[]int64, id int, name string, lookUp func(string) int) int64 {
	for id >= len(*known) {
		*known = append(*known, 0)
	}
	if (*known)[id] == 0 {
		(*known)[id] = int64(lookUp(name)) + 1
	}
	return (*known)[id] - 1
}
