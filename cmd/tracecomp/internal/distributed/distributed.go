// Package distributed condenses or counts a run on several processes, of which none holds the whole graph.
//
// Each process takes a stretch of the ranks, its partition, through the ordinary pipeline. A
// message is matched by the process of its destination, and a collective by
// the process that its number picks. The result is that of one process, byte for byte.
package distributed

import (
	"cmp"
	"context"
	"errors"
	"io"
	"runtime/debug"
	"slices"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/ingest"
	"github.com/tracecomp/tracecomp/internal/graphdata"
	"github.com/tracecomp/tracecomp/internal/partition"
	"github.com/tracecomp/tracecomp/mpi"
	"github.com/tracecomp/tracecomp/trace"
)

// Job says what to do with a run. It is the same on all processes.
type Job struct {
	Input, Output string
	AllEvents     bool
	Shape         graph.Shape
	// Count asks for the statistics. Otherwise Export writes the condensed graph to Output.
	Count  bool
	Export func(context.Context, io.Writer, *compress.Graph) error
	// Review is told on process 0 what is wrong with the run, and can stop the job before it writes.
	Review func(*analyze.Report) error
}

// Outcome is the size of the whole run.
type Outcome struct {
	Format                            string
	Ranks, Vertices, Nodes, Processes int
	// Stats is set if the job was to count.
	Stats *analyze.Stats
}

// process is one process's part in a job.
type process struct {
	Job
	comm *mpi.Comm
	// index is this process among all.
	index, processes int
	team             *partition.Team
	census
	messages
	partition *graphdata.Partition
	// draft and its condensed graph count vertices, nodes and collectives within the partition.
	draft                     *graph.Graph
	condensed                 *compress.Graph
	firstVertices, firstNodes []int // by process, and then the total
}

func newProcess(c *mpi.Comm, job Job) *process {
	p := &process{Job: job, comm: c, index: c.Rank(), processes: c.Size()}
	p.team = &partition.Team{Index: p.index, Size: p.processes, Allgather: p.allgather}
	return p
}

// Run does this process's part of the job that prepare returns. If any process
// fails, all return its error, without the calls that the others were in.
func Run(ctx context.Context, cluster *mpi.Cluster, prepare func() (Job, error)) (outcome Outcome, err error) {
	config, own := mpi.Config{Tracing: mpi.TraceNothing}, ""
	_, err = cluster.Run(ctx, config, func(c *mpi.Comm) error {
		job, err := prepare()
		if err == nil {
			outcome, err = Do(ctx, c, job)
		}
		if err != nil {
			own = err.Error()
		}
		return err
	})
	if err != nil {
		_, _ = cluster.Run(ctx, config, func(c *mpi.Comm) error { // if this fails too, err stays as it is
			if first := cmp.Or(partition.Gather(newProcess(c, Job{}).team, own)...); first != "" {
				err = errors.New(first)
			}
			return nil
		})
	}
	return outcome, err
}

// Do does this process's part of a job. Every rank of the communicator must call it.
func Do(ctx context.Context, c *mpi.Comm, job Job) (Outcome, error) {
	p := newProcess(c, job)
	t, err := ingest.Open(ctx, job.Input, ingest.Partition(p.index, p.processes))
	if err != nil {
		return Outcome{}, err
	}
	if err := p.takeCensus(t); err != nil {
		return Outcome{}, err
	}
	if err := p.buildDraft(ctx, t); err != nil {
		return Outcome{}, err
	}
	p.firstVertices, p.firstNodes = p.offsets(p.draft.Len()), p.offsets(p.condensed.Len())
	outcome := Outcome{
		Format: t.Format(), Ranks: p.run.WorldSize, Processes: p.processes,
		Vertices: p.firstVertices[p.processes], Nodes: p.firstNodes[p.processes],
	}
	if job.Count {
		outcome.Stats, err = p.count(ctx)
		return outcome, err
	}
	var whole graphdata.Whole
	whole.Remote.Edges = p.messageEdges()
	whole.LogicalTimes = p.logicalTimes()
	if err := p.finish(ctx, whole); err != nil {
		return Outcome{}, err
	}
	return outcome, p.write(ctx)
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

// finish matches the collectives, reviews the run, and makes the condensed graph a part of the whole.
// The caller has filled in what its job needs to know of the messages.
func (p *process) finish(ctx context.Context, whole graphdata.Whole) error {
	whole.FirstVertex, whole.Remote.FirstNode = p.firstVertices[p.index], p.firstNodes[p.index]
	whole.CollectiveIDs = p.numberCollectives()
	collectiveEdges, mismatches, err := p.matchCollectives(ctx, whole.CollectiveIDs)
	if err != nil {
		return err
	}
	whole.Remote.Edges = append(whole.Remote.Edges, collectiveEdges...)
	slices.SortFunc(whole.Remote.Edges, func(a, b graphdata.RemoteEdge) int { return int(a.To - b.To) })
	if whole.Complete, err = p.review(mismatches); err != nil {
		return err
	}
	// The nodes stay the same, and get the edges and numbers of the whole run.
	p.condensed, err = compress.Collapse(ctx, (*graph.Graph)(p.partition.Finish(whole)))
	return err
}

// offsets returns where each process's items start among those of all, and then their total.
func (p *process) offsets(count int) []int {
	offsets := make([]int, p.processes+1)
	mpi.Allgather(p.comm, []int{count}, offsets[1:])
	for i := range p.processes {
		offsets[i+1] += offsets[i]
	}
	return offsets
}

// allgather returns what each process gave.
func (p *process) allgather(own []byte) [][]byte {
	offsets, counts := p.offsets(len(own)), make([]int, p.processes)
	all, parts := make([]byte, offsets[p.processes]), make([][]byte, p.processes)
	for i := range parts {
		parts[i] = all[offsets[i]:offsets[i+1]]
		counts[i] = len(parts[i])
	}
	mpi.Allgatherv(p.comm, own, all, counts)
	return parts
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
