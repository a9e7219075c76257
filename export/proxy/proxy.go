// Package proxy writes a C program that communicates as a recorded run did.
//
// Each rank's script is folded into loops. Ranks and loops that make the same calls share their code.
// An argument that is always the same stands in that code, and any other is a series in its rank's table.
// No text from the trace reaches the program: it is made of numbers, and of this package's own words.
package proxy

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"time"

	"github.com/tracecomp/tracecomp/export/internal/script"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/trace"
)

// Write writes the proxy of a complete run, and returns sentences on how it differs from that.
// It holds the calls of one rank at a time, at about 150 bytes each.
// It refuses a run that hung, crashed or is only a part, and one with 2 GiB in a call.
func Write(ctx context.Context, w io.Writer, g *graph.Graph) (remarks []string, err error) {
	run, err := script.New(ctx, g)
	if err != nil {
		return nil, err
	}
	p := &program{run: run, trace: g.Trace(), code: newCode(), comms: map[int]*communicator{}, wrappers: map[string]*wrapper{}}
	if err := p.findCommunicators(); err != nil {
		return nil, err
	}
	for rank := range p.trace.Ranks() {
		if err := p.addRank(ctx, rank); err != nil {
			return nil, err
		}
	}
	out := bufio.NewWriter(w)
	p.print(out)
	return run.Remarks(), out.Flush()
}

// program is a proxy while it is made.
type program struct {
	run   *script.Run
	trace *trace.Trace
	*code
	comms    map[int]*communicator // by index in the trace
	early    [][]int               // by rank: the communicators to make at the start
	wrappers map[string]*wrapper

	// mains and tables are by rank.
	mains  []*body
	tables [][]row
	// These are the most that one rank needs: requests, communicators, bytes for buffered sends, and time.
	requests, handles int
	buffered          int64
	longest           time.Duration
}

// call is one of a rank. Its arguments end at some index of the rank's values.
type call struct {
	work time.Duration
	end  int
}

// rank is the calls of one, with the arguments that their wrappers take. A list is its length, and then its elements.
type rank struct {
	*program
	index   int
	events  *trace.Rank
	calls   []call
	symbols []int32
	values  []int32

	handleOf map[int]int // by communicator
	inUse    []bool      // by handle
	buffered int64
	err      error
}

func (p *program) addRank(ctx context.Context, index int) error {
	r := &rank{program: p, index: index, events: p.trace.Ranks()[index], handleOf: map[int]int{}, inUse: []bool{true, true}}
	for _, comm := range p.early[index] {
		r.makeComm(comm)
		r.endCall(0, "")
	}
	last, err := p.run.Script(ctx, index, func(c *script.Call) error {
		r.add(c)
		r.endCall(c.Work, r.events.Site(c.Event))
		return r.err
	})
	if err != nil {
		return err
	}
	r.use(finalize)
	r.endCall(last, "")
	p.buffered, p.longest = max(p.buffered, r.buffered), max(p.longest, spanOf(r.events))

	main, counts := p.fold(r.symbols)
	p.mains, p.tables = append(p.mains, main), append(p.tables, r.tabulate(main, counts))
	return r.err
}

// spanOf returns about the time from MPI_Init to MPI_Finalize.
func spanOf(events *trace.Rank) time.Duration {
	if events.Len() == 0 {
		return 0
	}
	_, start := events.Times(0)
	end, _ := events.Times(events.Len() - 1)
	return end - start
}

func (r *rank) fail(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf("rank %d %s", r.events.Number(), fmt.Sprintf(format, args...))
	}
}
