// Package distributed condenses a run on several processes, of which none holds the whole graph.
//
// Each process takes a stretch of the ranks through the ordinary pipeline. A
// message is matched by the process of its destination, and a collective by
// the process that its number picks. The result is that of one process, byte for byte.
package distributed

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"runtime/debug"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/ingest"
	"github.com/tracecomp/tracecomp/internal/share"
	"github.com/tracecomp/tracecomp/mpi"
)

// Job says what to condense. It is the same on all processes.
type Job struct {
	Input, Output string
	Options       []graph.Option
	Shape         graph.Shape
	Export        func(context.Context, io.Writer, *compress.Graph) error
	// Review is told on process 0 what is wrong with the run, and can stop the job before it writes.
	Review func(*analyze.Report) error
}

// Outcome is the size of the whole run.
type Outcome struct {
	Format                 string
	Ranks, Vertices, Nodes int
}

// process is one process's part in a job.
type process struct {
	Job
	share.Share
	comm *mpi.Comm
	census
	messages
	graph           *graph.Graph
	condensed       *compress.Graph
	firstNodes      []int // by process, and then the total
	collectiveEdges []share.Edge
}

// Run does this process's part of the job that prepare returns. If any process
// fails, all return its error, without the calls that the others were in.
func Run(ctx context.Context, cluster *mpi.Cluster, prepare func() (Job, error)) (outcome Outcome, err error) {
	config, own := mpi.Config{Tracing: mpi.TraceNothing}, ""
	_, err = cluster.Run(ctx, config, func(c *mpi.Comm) error {
		job, err := prepare()
		if err == nil {
			outcome, err = Compress(ctx, c, job)
		}
		if err != nil {
			own = err.Error()
		}
		return err
	})
	if err != nil {
		_, _ = cluster.Run(ctx, config, func(c *mpi.Comm) error { // if this fails too, err stays as it is
			if first := cmp.Or(gatherAll(&process{Share: share.Share{Processes: c.Size()}, comm: c}, own)...); first != "" {
				err = errors.New(first)
			}
			return nil
		})
	}
	return outcome, err
}

// Compress does this process's part of a job. Every rank of the communicator must call it.
func Compress(ctx context.Context, c *mpi.Comm, job Job) (Outcome, error) {
	p := &process{Job: job, comm: c}
	p.Share = share.Share{Process: c.Rank(), Processes: c.Size(), Far: p}
	shared := share.With(ctx, &p.Share)
	t, err := ingest.Open(shared, job.Input)
	if err == nil {
		err = p.takeCensus(t)
	}
	if err == nil {
		p.graph, err = graph.Build(shared, t, append(job.Options[:len(job.Options):len(job.Options)], graph.CollectiveEdges(graph.NoEdges))...)
	}
	if err == nil {
		debug.FreeOSMemory() // what was handed over
		p.condensed, err = compress.Collapse(ctx, p.graph)
	}
	if err != nil {
		return Outcome{}, err
	}
	firstVertices := p.offsets(p.graph.Len())
	p.firstNodes = p.offsets(p.condensed.Len())
	p.FirstVertex, p.FirstNode = firstVertices[p.Process], p.firstNodes[p.Process]
	p.tellNodes()
	p.runClocks()
	mismatches, err := p.matchCollectives(ctx)
	if err == nil {
		err = p.review(mismatches)
	}
	if err == nil {
		err = p.write(ctx)
	}
	return Outcome{t.Format(), p.WorldSize, firstVertices[p.Processes], p.firstNodes[p.Processes]}, err
}

// offsets returns where each process's items start among those of all, and then their total.
func (p *process) offsets(count int) []int {
	offsets := make([]int, p.Processes+1)
	mpi.Allgather(p.comm, []int{count}, offsets[1:])
	for i := range p.Processes {
		offsets[i+1] += offsets[i]
	}
	return offsets
}

// gatherAll returns every process's value, which must be plain data.
func gatherAll[T any](p *process, own T) []T {
	text, _ := json.Marshal(own)
	offsets, counts := p.offsets(len(text)), make([]int, p.Processes)
	for i := range counts {
		counts[i] = offsets[i+1] - offsets[i]
	}
	texts, values := make([]byte, offsets[p.Processes]), make([]T, p.Processes)
	mpi.Allgatherv(p.comm, text, texts, counts)
	for i := range values {
		_ = json.Unmarshal(texts[offsets[i]:offsets[i+1]], &values[i])
	}
	return values
}

// routes is the processes that this one sends to, for any number of exchanges.
type routes struct {
	table        *mpi.SparseTable
	destinations []int
}

func newRoutes[T any](p *process, payloads [][]T) (r routes) {
	for to, payload := range payloads {
		if len(payload) > 0 {
			r.destinations = append(r.destinations, to)
		}
	}
	r.table = mpi.NewSparseTable(p.comm, r.destinations)
	return r
}

// exchange sends each process on the routes its payload, and returns what came from each.
func exchange[T any](r routes, payloads [][]T) [][]T {
	outgoing, received := make([][]T, len(r.destinations)), make([][]T, len(payloads))
	for i, to := range r.destinations {
		outgoing[i] = payloads[to]
	}
	for _, parcel := range mpi.SparseExchange(r.table, outgoing, mpi.SparseOptions{Probe: true}) {
		received[parcel.Source] = parcel.Data
	}
	return received
}
