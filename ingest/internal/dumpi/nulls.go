package dumpi

import (
	"context"
	"os"
	"slices"
	"sync"

	"github.com/tracecomp/tracecomp/internal/engine/progress"
	"github.com/tracecomp/tracecomp/trace"
)

// channel is the messages to a rank on one communicator with one tag, or with any.
type channel struct {
	comm string
	tag  int
}

type inbox struct {
	rank int
	channel
}

// balance counts the traffic of an inbox.
type balance struct {
	unclaimed int // messages sent, less the receives that surely took one
	ambiguous int // receives that are either a wildcard or from MPI_PROC_NULL
}

// findNullReceives settles, where counting can, what MPICH leaves open: it stores a receive from
// MPI_PROC_NULL like one from any source, and the status may be ignored or all zeros. If the
// other receives of a channel account for all its messages, the ambiguous ones got none.
func (w *world) findNullReceives(ctx context.Context) error {
	some := func(has func(*process) bool) bool { return slices.ContainsFunc(w.processes, has) }
	if !some(func(p *process) bool { return p.nullIsWildcard }) || !some(func(p *process) bool { return p.wildcards }) {
		return nil
	}
	if len(w.processes) < w.size || some(func(p *process) bool { return p.cut != "" }) {
		return nil // sends may be missing
	}
	var mu sync.Mutex
	total := map[inbox]balance{}
	err := w.each(progress.With(ctx, nil), func(ctx context.Context, s *scanner, p *process, file *os.File) error {
		// A builder whose window never opens follows the requests and stores nothing.
		c := &trafficCounter{RankBuilder: trace.Selection{From: 1<<63 - 1}.NewBuilder().Rank(p.rank), rank: p.rank, counts: map[inbox]balance{}}
		err := newTranslator(w, p, c).translate(ctx, s, file)
		mu.Lock()
		defer mu.Unlock()
		for box, b := range c.counts {
			total[box] = balance{total[box].unclaimed + b.unclaimed, total[box].ambiguous + b.ambiguous}
		}
		return err
	})
	for box, b := range total {
		if p := w.byRank[box.rank]; b.ambiguous > 0 && b.unclaimed <= 0 {
			if p.nulls == nil {
				p.nulls = map[channel]bool{}
			}
			p.nulls[box.channel] = true
		}
	}
	return err
}

// trafficCounter is a sink that counts a rank's sends and receives.
type trafficCounter struct {
	*trace.RankBuilder
	rank   int
	counts map[inbox]balance
}

// Append counts an event.
func (c *trafficCounter) Append(e trace.Event) error {
	const never = 1 << 40
	switch {
	case e.Peer == trace.NullPeer && e.Kind == trace.Send, e.Status != trace.Returned:
	case e.Kind == trace.Send:
		c.count(e.Peer, &e, e.Tag, balance{unclaimed: 1})
	case e.Kind != trace.Recv:
	default:
		asked := e
		if post, ok := c.Started(e.Request); ok {
			asked.Peer, asked.Tag = post.Peer, post.Tag
		} else if e.Wildcard&trace.WildSource != 0 {
			asked.Peer = trace.AnyPeer
		}
		if e.Wildcard&trace.WildTag != 0 {
			asked.Tag = trace.AnyTag
		}
		box := inbox{c.rank, channel{e.Comm, asked.Tag}}
		b := c.counts[box]
		switch {
		case asked.Peer != trace.AnyPeer && e.Peer >= 0:
			c.count(c.rank, &e, e.Tag, balance{unclaimed: -1})
		case asked.Peer != trace.AnyPeer:
		case e.Peer < 0 || e.Bytes == 0 && e.Tag == 0:
			b.ambiguous++
			c.counts[box] = b
		default: // a true wildcard shares the channel
			b.unclaimed = never
			c.counts[box] = b
			c.count(c.rank, &e, e.Tag, balance{unclaimed: -1})
		}
	}
	return c.RankBuilder.Append(e)
}

// count adds to the balance of a tag, and to that of all tags.
func (c *trafficCounter) count(rank int, e *trace.Event, tag int, change balance) {
	for _, t := range slices.Compact([]int{tag, trace.AnyTag}) {
		box := inbox{rank, channel{e.Comm, t}}
		b := c.counts[box]
		b.unclaimed += change.unclaimed
		c.counts[box] = b
	}
}
