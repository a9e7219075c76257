package trace

import "github.com/tracecomp/tracecomp/internal/run/column"

// batchEvents is about how many events a streaming Builder holds for each rank.
const batchEvents = 4096

// StreamTo makes the Builder hand its events over in batches, and keep none.
// Call it before the first Rank. Finish then returns a trace whose ranks have Len 0.
//
// A batch is a stretch of one rank's events, and its Offset says where that begins.
// Its Comm numbers the communicators in the order of their first use in the input.
// The batches of one rank come in order, and last marks the one that Close hands
// over, which may be empty. Those of different ranks may come at the same time.
// An error from consume is returned by that rank's Append, or else by Finish.
func (b *Builder) StreamTo(consume func(batch *Rank, last bool) error) { b.consume = consume }

// handOver gives the events stored so far to the Builder's consumer.
func (r *RankBuilder) handOver(last bool) error {
	batch := newRank(r.rank.number, r.builder.batchNames())
	batch.data.Events, r.rank.data.Events = r.rank.data.Events, column.Table{}
	batch.data.Events.Seal()
	batch.data.Offset = r.storedEnd - batch.Len()
	batch.vertices, r.rank.vertices = r.rank.vertices, 0
	batch.statuses, r.rank.statuses = r.rank.statuses, 0
	r.timed = r.timed || batch.hasTimes()
	return r.builder.consume(batch, last)
}

func (b *Builder) batchNames() *names {
	n := b.currentNames()
	b.mu.Lock()
	defer b.mu.Unlock()
	for len(b.identity) < len(n.comms) {
		b.identity = append(b.identity, len(b.identity))
	}
	n.commIndex = b.identity
	return &n
}
