package simgrid

import (
	"strings"
	"sync"

	"github.com/tracecomp/tracecomp/trace"
)

// action is what the second word of a line stands for.
type action struct {
	trace.Function
	number int
	// readArgs reads a collective's arguments, and is nil where they are not known.
	readArgs func(*arguments) collectiveArgs
}

// The actions that are no MPI call.
var (
	idle     = &action{}
	position = &action{}
)

// oldSpellings are those that only SimGrid 3.19 and earlier wrote.
var oldSpellings = strings.Fields(`Isend Irecv waitAll allReduce allToAll allToAllV gatherV scatterV allGather allGatherV reduceScatter`)

// actions is by lower-case name. SimGrid names calls as MPI does, without the prefix.
var actions = sync.OnceValue(func() map[string]*action {
	byName := map[string]*action{"compute": idle, "sleep": idle, "location": position}
	for f := range trace.Functions() {
		name := strings.ToLower(strings.TrimPrefix(f.Name, "MPI_"))
		a := &action{Function: f, number: len(byName)}
		if f.Class == trace.ClassCollective {
			a.readArgs = collectiveReaders[strings.TrimPrefix(name, "i")]
		}
		byName[name] = a
	}
	byName["reducescatter"], byName["ireducescatter"] = byName["reduce_scatter"], byName["ireduce_scatter"]
	return byName
})

// typeSizes is by SimGrid's number for a datatype.
var typeSizes = [...]int64{
	8, 4, 1, 2, 8, 4, 1, 8, 1, 1, 2, 4, 8, 8, 16, 4, 1, 1, 2, 4,
	8, 1, 2, 4, 8, 8, 16, 32, 8, 8, 8, 16, 16, 8, 8, 8, 16, 16, 4, 4,
	8, 16, 8, 16, 16, 4, 2, 4, 8, 16, 32, 1, 8, 16, 32, 0, 0, 1, 8, 8,
}
