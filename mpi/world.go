package mpi

import (
	"context"
	"hash/fnv"
	"sync"
	"sync/atomic"

	"github.com/tracecomp/tracecomp/trace"
)

// world is what the ranks of a run share within one address space.
type world struct {
	config    Config
	processOf []int32
	everyone  *group
	ranks     []*rank
	failed    atomic.Bool
	// algorithms has those that rank 0 chose last.
	algorithms map[function]Algorithm
	// blankBytes is what a Blank counts as in a Plan.
	blankBytes int

	mu     sync.Mutex
	cause  error
	groups []*group
	byName map[string]*group
}

// group is the part of a communicator that its members share.
type group struct {
	name    string
	index   int    // in world.groups
	context uint64 // the same in every process
	members []int  // world ranks
	inner   *group // carries the messages of collectives, apart from the program's

	layout func() *processLayout
	shared any // the buffer of a group whose members share a process
}

func newWorld(config Config, processOf []int32) *world {
	if config.Network == (Network{}) {
		config.Network = DefaultNetwork()
	}
	w := &world{config: config, processOf: processOf, byName: map[string]*group{}, algorithms: map[function]Algorithm{}}
	members := make([]int, config.Ranks)
	for i := range members {
		members[i] = i
	}
	w.everyone = w.group(trace.World, members)
	return w
}

// group returns the group of a name, which the first member to ask defines.
func (w *world) group(name string, members []int) *group {
	w.mu.Lock()
	defer w.mu.Unlock()
	g := w.byName[name]
	if g == nil {
		g = w.newGroup(name, members)
		g.inner = w.newGroup(name+".internal", members)
		g.inner.inner = g.inner
		w.byName[name] = g
	}
	return g
}

func (w *world) newGroup(name string, members []int) *group {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(name))
	g := &group{name: name, index: len(w.groups), context: hash.Sum64(), members: members}
	g.layout = sync.OnceValue(func() *processLayout { return w.layOut(g) })
	w.groups = append(w.groups, g)
	return g
}

func (w *world) addRank(number int, t transport) *rank {
	r := &rank{world: w, number: number, transport: t}
	r.log.off = w.config.Tracing == TraceNothing
	r.record(r.begin(fnInit))
	w.ranks = append(w.ranks, r)
	return r
}

// fail ends the run, unless it has failed already.
func (w *world) fail(cause error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.cause == nil {
		w.cause = cause
	}
	w.failed.Store(true)
}

// watch makes the run fail when ctx ends, until the result is called.
func (w *world) watch(ctx context.Context) (stop func() bool) {
	if err := ctx.Err(); err != nil {
		w.fail(err)
	}
	return context.AfterFunc(ctx, func() { w.fail(ctx.Err()) })
}
