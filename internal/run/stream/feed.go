package stream

import (
	"sync"

	"github.com/tracecomp/tracecomp/trace"
)

// Feed runs read, which gives a file's events to b, and calls consume with a cursor for each
// rank as its first events come. Each call has a goroutine of its own. The reader waits
// for it, so no more than two batches of a rank are held. A consumer may stop early.
//
// Feed returns once all consumers have. The first error of one stops the reader, and is returned.
func Feed(b *trace.Builder, read func() error, consume func(*Cursor) error) error {
	f := &feed{consume: consume, pipes: map[int]*pipe{}}
	b.StreamTo(f.pass)
	err := read()
	// A reader that failed has left ranks open.
	for _, p := range f.pipes {
		close(p.batches)
	}
	f.consumers.Wait()
	if f.failure != nil {
		return f.failure
	}
	return err
}

type feed struct {
	consume   func(*Cursor) error
	consumers sync.WaitGroup

	mu      sync.Mutex
	pipes   map[int]*pipe // of the ranks that are open
	failure error
}

// pipe leads one rank's batches to its consumer.
type pipe struct {
	batches chan *trace.Rank
	done    chan struct{} // closed when the consumer has returned
}

func (f *feed) pass(batch *trace.Rank, last bool) error {
	f.mu.Lock()
	p, started := f.pipes[batch.Number()]
	if !started {
		p = f.start(batch)
	}
	if last {
		delete(f.pipes, batch.Number())
	}
	f.mu.Unlock()

	if started {
		select {
		case p.batches <- batch:
		case <-p.done:
		}
	}
	if last {
		// Waiting here keeps a reader of many short ranks from running ahead of the consumers.
		close(p.batches)
		<-p.done
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.failure
}

func (f *feed) start(first *trace.Rank) *pipe {
	p := &pipe{batches: make(chan *trace.Rank), done: make(chan struct{})}
	f.pipes[first.Number()] = p
	f.consumers.Go(func() {
		defer close(p.done)
		err := f.consume(&Cursor{Rank: first.Number(), mayCancel: true, events: first, more: p.batches})
		f.mu.Lock()
		defer f.mu.Unlock()
		if f.failure == nil {
			f.failure = err
		}
	})
	return p
}
