package distributed

import (
	"bytes"
	"context"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/archive"
	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/partition"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/trace"
)

// joinTeam makes the condensed graph that of a partition which works out one result with the others.
func (p *process) joinTeam(ctx context.Context) error {
	options := graphdata.Options{AllEvents: p.AllEvents, Shape: graphdata.Shape(p.Shape)}
	return p.finishBare(ctx, graphdata.Remote{Team: p.team, Transpose: p.transpose, Options: options})
}

func (p *process) count(ctx context.Context) (*analyze.Stats, error) {
	if err := p.joinTeam(ctx); err != nil {
		return nil, err
	}
	return analyze.Summarize(ctx, p.condensed)
}

func (p *process) outline(ctx context.Context) (*compress.Outlined, error) {
	if err := p.joinTeam(ctx); err != nil {
		return nil, err
	}
	g := p.condensed.Execution()
	p.condensed = nil
	return compress.Outline(ctx, g)
}

// shipment is some events of each rank of a partition. They travel as an archive, which is small and names all that they refer to.
type shipment struct {
	Archive []byte
	// Offsets has each rank's first position, by its number.
	Offsets map[int]int
}

// transpose gives each process a span of every rank here, and returns the events that this one is given.
func (p *process) transpose(ctx context.Context, spanOf func(process, rank int) store.Span) (*trace.Trace, error) {
	own, b := p.draft.Trace(), trace.NewBuilder()
	give := func(to int) (shipment, error) {
		return ship(ctx, own, func(rank int) store.Span { return spanOf(to, rank) })
	}
	err := partition.Swap(p.team, give, func(_ int, s shipment) error {
		for rank, offset := range s.Offsets {
			store.Of(b.Rank(rank)).Offset = offset
		}
		return archive.Read(ctx, bytes.NewReader(s.Archive), int64(len(s.Archive)), b)
	})
	if err != nil {
		return nil, err
	}
	if err := b.SetWorldSize(p.run.WorldSize); err != nil {
		return nil, err
	}
	store.Of(b).SizedCollectives = store.Of(own).SizedCollectives
	return b.Finish()
}

func ship(ctx context.Context, t *trace.Trace, spanOf func(rank int) store.Span) (s shipment, err error) {
	s.Offsets = map[int]int{}
	ranks := make([]*trace.Rank, len(t.Ranks()))
	for i, r := range t.Ranks() {
		s.Offsets[r.Number()] = spanOf(i).First
		if ranks[i], err = store.Derive(r, []store.Span{spanOf(i)}); err != nil {
			return s, err
		}
	}
	excerpt, err := store.Derive(t, ranks)
	if err != nil {
		return s, err
	}
	var packed bytes.Buffer
	err = archive.Write(ctx, &packed, excerpt)
	s.Archive = packed.Bytes()
	return s, err
}
