package mpi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/tracecomp/tracecomp/internal/engine/wire"
	"github.com/tracecomp/tracecomp/trace"
)

// Cluster is the processes of a real MPI job, as started by mpirun or srun.
type Cluster struct {
	mu                 sync.Mutex // one run at a time
	job                wire.Job
	closed             bool
	process, processes int
}

// Join makes this process part of its job; with no launcher, that is a job of
// one. A process can join once. In a build without the tag mpi, Join returns
// an error that says how to get one with it.
func Join() (*Cluster, error) {
	job, err := wire.Join()
	if err != nil {
		return nil, err
	}
	c := &Cluster{job: job}
	c.process, c.processes = job.Place()
	return c, nil
}

// Process returns this process's number, from 0.
func (c *Cluster) Process() int { return c.process }

// Processes returns the number of processes in the job.
func (c *Cluster) Processes() int { return c.processes }

// Close leaves the job. Every process must call it before it exits.
func (c *Cluster) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.closed {
		c.closed = true
		c.job.Leave()
	}
}

// Abort ends every process of the job at once, with an exit status. It does not return.
func (c *Cluster) Abort(status int) { c.job.Abort(status) }

// Run is the package's [Run] over the real network, in real time and with the
// ranks of a process in parallel. Every process must call it with the same
// config. A failure anywhere ends the run everywhere, at each rank's next
// call, and every process returns an error. A deadlock lasts until ctx ends.
// Only process 0 gets the Trace and the Matches.
func (c *Cluster) Run(ctx context.Context, config Config, program func(*Comm) error) (*Result, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return nil, errors.New("the cluster is closed")
	}
	processOf, err := c.place(&config)
	if err != nil {
		return nil, err
	}
	w := newWorld(config, processOf)
	defer w.watch(ctx)()
	s := &clusterTransport{
		world: w, channel: c.job.Open(), start: time.Now(),
		mailboxes: map[int]*mailbox{}, reports: make([]*report, c.processes), reportPieces: map[int][]byte{},
	}
	for number, process := range processOf {
		if int(process) == c.process {
			s.mailboxes[number] = new(mailbox)
			w.addRank(number, clusterRank{s, s.mailboxes[number]})
		}
	}
	var ranks sync.WaitGroup
	for _, r := range w.ranks {
		ranks.Go(func() { r.main(program) })
	}
	ranks.Wait()
	if c.process != 0 {
		config.Tracing = TraceNothing
	}
	return assemble(ctx, config, s.exchangeReports(c.process))
}

// place settles the number of ranks, and returns the process of each.
func (c *Cluster) place(config *Config) ([]int32, error) {
	perProcess := config.RanksPerProcess
	if len(perProcess) == 0 {
		config.Ranks = cmp.Or(config.Ranks, c.processes)
		b := spreadBlocks(c.processes, config.Ranks)
		for p := range c.processes {
			perProcess = append(perProcess, max(1, b[p+1]-b[p]))
		}
	}
	processOf, err := placeRanks(min(cmp.Or(config.Ranks, trace.MaxRanks), trace.MaxRanks), c.processes, perProcess)
	if err != nil {
		return nil, err
	}
	config.Ranks = cmp.Or(config.Ranks, len(processOf))
	if err := config.validate(); err != nil {
		return nil, err
	}
	if len(processOf) < config.Ranks {
		return nil, fmt.Errorf("%d processes hold %d ranks, and %d are wanted", c.processes, len(processOf), config.Ranks)
	}
	return processOf, nil
}
