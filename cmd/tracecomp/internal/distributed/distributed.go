// Package distributed condenses, counts, outlines or packs a run on several processes, of which none holds the whole graph.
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
	"github.com/tracecomp/tracecomp/archive"
	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/ingest"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/partition"
	"github.com/tracecomp/tracecomp/mpi"
	"github.com/tracecomp/tracecomp/trace"
)

// Task is what to do with a run.
type Task int

// The tasks.
const (
	Condense Task = iota // Export writes the condensed graph to Output
	Count
	Outline
	Pack // the archive goes to Output
)

// Job says what to do with a run. It is the same on all processes.
type Job struct {
	Task          Task
	Input, Output string
	AllEvents     bool
	Shape         graph.Shape
	Export        func(context.Context, io.Writer, *compress.Graph) error
	PackOptions   []archive.Option
	// Review is told on process 0 what is wrong with the run, and can stop the job before it writes.
	Review func(*analyze.Report) error
}

// Outcome is the size of the whole run.
type Outcome struct {
	Format                                    string
	Ranks, Events, Vertices, Nodes, Processes int
	// These are the results of Count and Outline. Only process 0 has the whole outline.
	Stats   *analyze.Stats
	Outline *compress.Outlined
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
	p.team = &partition.Team{Index: p.index, Size: p.processes, Allgather: p.allgather, Send: p.send, Recv: p.recv}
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
	t, err := ingest.Open(ctx, job.Input, ingest.InTeam(p.team))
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
		Format: t.Format(), Ranks: p.run.WorldSize, Events: partition.Sum(p.team, t.Len()), Processes: p.processes,
		Vertices: p.firstVertices[p.processes], Nodes: p.firstNodes[p.processes],
	}
	switch job.Task {
	case Condense:
		err = p.condense(ctx)
	case Count:
		outcome.Stats, err = p.count(ctx)
	case Outline:
		outcome.Outline, err = p.outline(ctx)
	case Pack:
		err = p.pack(ctx)
	}
	return outcome, err
}

func (p *process) condense(ctx context.Context) error {
	var whole graphdata.Whole
	whole.Remote.Edges = p.messageEdges()
	whole.LogicalTimes = p.logicalTimes()
	if err := p.finish(ctx, whole); err != nil {
		return err
	}
	return p.write(ctx)
}

// finishBare is finish for a job that needs no edges between the processes.
func (p *process) finishBare(ctx context.Context, remote graphdata.Remote) error {
	p.messages, p.Shape = messages{}, graph.NoEdges
	return p.finish(ctx, graphdata.Whole{Remote: remote})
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
