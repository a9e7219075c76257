package outline

import (
	"context"
	"slices"

	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/run/spool"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/trace"
)

// pieceLabels are spooled together. A segment has about as many on each rank, or more.
const pieceLabels = 1 << 11

// Labels is the step of each event, or NoStep. A rank whose events are spooled has its labels spooled too.
type Labels struct {
	// These are by the index of the rank, which has one of the two.
	held    [][]int32
	spooled [][]spool.Piece
	run     *trace.Trace
}

// Label finds the step of each event. Call it only once.
func (p *Program) Label(ctx context.Context) (*Labels, error) {
	c := p.calls
	l := &Labels{held: c.labels, spooled: make([][]spool.Piece, len(c.labels)), run: c.trace}
	err := pool.Each(ctx, len(c.threads), func(k int) error {
		t := c.open(k)
		p.labelThread(&t, p.program.Steps[p.sequenceOf[k]])
		if spooled := c.threads[k].spooled; spooled != nil {
			for piece := range slices.Chunk(t.labels, pieceLabels) {
				l.spooled[spooled.rank] = append(l.spooled[spooled.rank], store.Of(l.run).Spool.PutNumbers(piece))
			}
		}
		return nil
	})
	if failure := c.failure.Load(); failure != nil {
		return nil, *failure
	}
	return l, err
}

// labelThread replaces each event's place by its step, given the step of each run.
func (p *Program) labelThread(t *thread, steps []int32) {
	run := -1
	p.runs(t, func(event int, _ int32, begins bool) {
		if begins {
			run++
		}
		t.labels[event] = steps[run]
	})
	step := int32(NoStep)
	for i := range t.len() {
		label := &t.labels[t.event(i)]
		if *label == continued {
			*label = step
		}
		step = *label
	}
}

// Of returns the labels of some events on the rank with an index, given their positions. Do not modify them.
func (l *Labels) Of(rank int, positions store.Span) (labels []int32, err error) {
	offset := l.run.Ranks()[rank].Offset()
	span := store.Span{First: positions.First - offset, End: positions.End - offset}
	if l.spooled[rank] == nil {
		return l.held[rank][span.First:span.End], nil
	}
	first, end := span.First/pieceLabels, (span.End+pieceLabels-1)/pieceLabels
	labels = make([]int32, 0, (end-first)*pieceLabels)
	for _, piece := range l.spooled[rank][first:end] {
		if labels, err = store.Of(l.run).Spool.AppendNumbers(labels, piece); err != nil {
			return nil, err
		}
	}
	return labels[span.First-first*pieceLabels : span.End-first*pieceLabels], nil
}
