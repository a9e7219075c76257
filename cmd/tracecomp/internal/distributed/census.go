package distributed

import (
	"errors"
	"fmt"
	"slices"
	"sort"

	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/partition"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/trace"
)

// census is what every process knows of the whole run.
type census struct {
	run       graphdata.Run
	firsts    []int // the index in run.Ranks of each process's first, and then their number
	comms     []trace.Comm
	functions []string
	// A communicator's index is its place in comms, and its local one that in the partition's trace.
	indexOf, localOf []int32
}

// roster is what a process read.
type roster struct {
	WorldSize                      int
	Ranks                          []int
	Comms                          []string
	Functions                      []string
	Times, Sites, SizedCollectives bool
}

func (p *process) takeCensus(t *trace.Trace) error {
	if t.Partial() {
		return fmt.Errorf("%s: this is a stored part of a run, which --distributed cannot divide; read it on one process", p.Input)
	}
	own := roster{WorldSize: t.WorldSize(), Times: t.HasTimes(), Sites: t.HasSites(), SizedCollectives: store.Of(t).SizedCollectives}
	for _, r := range t.Ranks() {
		own.Ranks = append(own.Ranks, r.Number())
	}
	for _, c := range t.Comms() {
		own.Comms = append(own.Comms, c.Name)
	}
	for _, f := range t.Functions() {
		own.Functions = append(own.Functions, f.Name)
	}
	names := trace.NewBuilder() // orders the communicators as one trace would
	p.firsts = []int{0}
	for _, r := range partition.Gather(p.team, own) {
		if len(p.run.Ranks) > 0 && len(r.Ranks) > 0 && r.Ranks[0] <= p.run.Ranks[len(p.run.Ranks)-1] {
			return fmt.Errorf("%s: --distributed needs one file for each rank, named by its number; tracecomp convert writes such a folder", p.Input)
		}
		p.run.Ranks = append(p.run.Ranks, r.Ranks...)
		p.firsts = append(p.firsts, len(p.run.Ranks))
		p.run.WorldSize = max(p.run.WorldSize, r.WorldSize)
		p.run.Times, p.run.Sites = p.run.Times || r.Times, p.run.Sites || r.Sites
		store.Of(t).SizedCollectives = store.Of(t).SizedCollectives || r.SizedCollectives
		p.functions = append(p.functions, r.Functions...)
		for _, name := range r.Comms {
			if err := names.DefineComm(trace.Comm{Name: name}); err != nil {
				return err
			}
		}
	}
	if len(p.run.Ranks) == 0 {
		return fmt.Errorf("%s: this %s input holds no event", p.Input, t.Format())
	}
	slices.Sort(p.functions)
	p.functions = slices.Compact(p.functions)
	// Self needs no definition, and so only an event can name it.
	err := names.Rank(0).Append(trace.Event{Function: "MPI_Barrier", Comm: trace.Self})
	ordered, errFinish := names.Finish()
	if err = errors.Join(err, errFinish); err == nil {
		p.indexComms(ordered.Comms(), t.Comms())
	}
	return err
}

func (c *census) indexComms(all, own []trace.Comm) {
	localOf := map[string]int{}
	for local, comm := range own {
		localOf[comm.Name] = local
	}
	c.comms, c.indexOf, c.localOf = slices.Clone(all), make([]int32, len(own)), make([]int32, len(all))
	for index, comm := range all {
		local, known := localOf[comm.Name]
		if known {
			c.comms[index], c.indexOf[local] = own[local], int32(index)
		} else {
			local = len(own) + index // no receive here has it
		}
		c.localOf[index] = int32(local)
	}
}

// owner returns the process that has a rank, or -1 if that left no events.
func (c *census) owner(rank int) int {
	if rank >= 0 && rank < len(c.run.Ranks) && c.run.Ranks[rank] == rank {
		return sort.SearchInts(c.firsts, rank+1) - 1
	}
	i, found := slices.BinarySearch(c.run.Ranks, rank)
	if !found {
		return -1
	}
	return sort.SearchInts(c.firsts, i+1) - 1
}
