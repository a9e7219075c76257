// Package share is how the pipeline learns that it is one of several processes
// on a run. Package distributed puts a Share in the context and fills it in;
// without one, the readers, the matcher and the exports work on the whole run.
package share

import (
	"context"
	"iter"
)

// Share is one process's ranks, and what it knows of the others'.
type Share struct {
	Process, Processes int
	Far

	// The whole run's facts, which are set before the graph is built.
	WorldSize    int
	Times, Sites bool
	// The rest is set before the graph is written.
	Complete               bool
	FirstVertex, FirstNode int
	LogicalTimes           []int32 // by vertex
	CollectiveIDs          []int   // by the ID that a collective has within the share
}

// Far is the messages and collectives that join the share with others.
type Far interface {
	// Trade hands over the sends to ranks that the share lacks.
	Trade(sends iter.Seq[Send])
	// Arrivals yields the sends that lower or higher processes handed over for a rank, by source and in program order.
	Arrivals(rank int, lower bool) iter.Seq[*Send]
	// Answer returns each arrival's With to its sender, and tells settle those of the sends that Trade handed over.
	Answer(vertices int, settle func(vertex, with int32))
	// SentBytes returns the size of the message that a receive took from another share.
	SentBytes(receive int) (int64, bool)
	// Sender returns the node that sent what a receive took from another share.
	Sender(receive int) (node int, far bool)
	// CollectiveEdgesInto returns the edges of collectives that end at a node.
	CollectiveEdgesInto(node int) []Edge
}

// Send is a message on its way to the process that has its destination.
type Send struct {
	Bytes                   int64
	Source, Dest, Comm, Tag int32
	// Origin is the vertex in the sender's share and, once that is condensed, the node.
	Origin int32
	// With is the receive that it met, or else the matcher's reason for none.
	With int32
}

// Edge joins two nodes. Like all that a Far names, they count from the share's first, and so may be negative.
type Edge struct{ From, To int }

type key struct{}

// With returns a context that carries s, which may be nil.
func With(ctx context.Context, s *Share) context.Context { return context.WithValue(ctx, key{}, s) }

// From returns the context's Share, or nil.
func From(ctx context.Context) *Share {
	s, _ := ctx.Value(key{}).(*Share)
	return s
}

// Of returns the items, which are in the order of their ranks, that this process is to read:
// a stretch with its part of their weight, or all of them if there is no Share.
func Of[T any](ctx context.Context, items []T, weight func(T) int64) []T {
	s := From(ctx)
	if s == nil {
		return items
	}
	middles, total := make([]float64, len(items)), 0.0
	for i, item := range items {
		w := float64(max(weight(item), 1))
		middles[i], total = total+w/2, total+w
	}
	first, end := 0, 0
	for _, middle := range middles {
		owner := min(int(middle/total*float64(s.Processes)), s.Processes-1)
		if owner < s.Process {
			first++
		}
		if owner <= s.Process {
			end++
		}
	}
	return items[first:end]
}
