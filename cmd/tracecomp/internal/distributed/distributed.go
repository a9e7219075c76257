// Package distributed condenses a run on several processes, of which none holds the whole graph.
//
// Each process takes a stretch of the ranks, its partition, through the ordinary pipeline. A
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
	"slices"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/ingest"
	"github.com/tracecomp/tracecomp/internal/graphdata"
	"github.com/tracecomp/tracecomp/mpi"
	"github.com/tracecomp/tracecomp/trace"
)

// Job says what to condense. It is the same on all processes.
type Job struct {
	Input, Output string
	AllEvents     bool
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
	comm *mpi.Comm
	// index is this process among count.
	index, count int
	census
	messages
	partition *graphdata.Partition
	// draft and its condensed graph count vertices, nodes and collectives within the partition.
	draft      *graph.Graph
	condensed  *compress.Graph
	firstNodes []int // by process, and then the total
}

func newProcess(c *mpi.Comm, job Job) *process {
	return &process{Job: job, comm: c, index: c.Rank(), count: c.Size()}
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
			if first := cmp.Or(gatherAll(newProcess(c, Job{}), own)...); first != "" {
				err = errors.New(first)
			}
			return nil
		})
	}
	return outcome, err
}

// Compress does this process's part of a job. Every rank of the communicator must call it.
func Compress(ctx context.Context, c *mpi.Comm, job Job) (Outcome, error) {
	p := newProcess(c, job)
	t, err := ingest.Open(ctx, job.Input, ingest.Partition(p.index, p.count))
	if err != nil {
		return Outcome{}, err
	}
	if err := p.takeCensus(t); err != nil {
		return Outcome{}, err
	}
	if err := p.buildDraft(ctx, t); err != nil {
		return Outcome{}, err
	}
	firstVertices := p.offsets(p.draft.Len())
	p.firstNodes = p.offsets(p.condensed.Len())
	whole, err := p.joinPartitions(ctx)
	if err != nil {
		return Outcome{}, err
	}
	whole.FirstVertex = firstVertices[p.index]
	// The nodes stay the same, and get the edges and numbers of the whole run.
	p.condensed, err = compress.Collapse(ctx, (*graph.Graph)(p.partition.Finish(whole)))
	if err != nil {
		return Outcome{}, err
	}
	return Outcome{t.Format(), p.run.WorldSize, firstVertices[p.count], p.firstNodes[p.count]}, p.write(ctx)
}

// buildDraft matches the messages, and condenses this process's ranks.
func (p *process) buildDraft(ctx context.Context, t *trace.Trace) (err error) {
	// The edges of collectives come from the processes that match them.
	p.partition, err = graphdata.NewPartition(ctx, t, graphdata.Options{AllEvents: p.AllEvents, Shape: graphdata.NoEdges}, p.run)
	if err != nil {
		return err
	}
	if err := p.matchMessages(ctx); err != nil {
		return err
	}
	debug.FreeOSMemory() // what was handed over
	p.draft = (*graph.Graph)(p.partition.Draft())
	p.condensed, err = compress.Collapse(ctx, p.draft)
	return err
}

// joinPartitions works out, with the other processes, what no partition can tell alone.
func (p *process) joinPartitions(ctx context.Context) (whole graphdata.Whole, err error) {
	edges := p.messageEdges()
	whole.LogicalTimes = p.logicalTimes()
	whole.CollectiveIDs = p.numberCollectives()
	collectiveEdges, mismatches, err := p.matchCollectives(ctx, whole.CollectiveIDs)
	if err != nil {
		return whole, err
	}
	edges = append(edges, collectiveEdges...)
	slices.SortFunc(edges, func(a, b graphdata.RemoteEdge) int { return int(a.To - b.To) })
	whole.Remote = graphdata.Remote{FirstNode: p.firstNodes[p.index], Edges: edges}
	whole.Complete, err = p.review(mismatches)
	return whole, err
}

// offsets returns where each process's items start among those of all, and then their total.
func (p *process) offsets(count int) []int {
	offsets := make([]int, p.count+1)
	mpi.Allgather(p.comm, []int{count}, offsets[1:])
	for i := range p.count {
		offsets[i+1] += offsets[i]
	}
	return offsets
}

// gatherAll returns every process's value, which must be plain data.
func gatherAll[T any](p *process, own T) []T {
	text, _ := json.Marshal(own)
	offsets, counts := p.offsets(len(text)), make([]int, p.count)
	for i := range counts {
		counts[i] = offsets[i+1] - offsets[i]
	}
	texts, values := make([]byte, offsets[p.count]), make([]T, p.count)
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
