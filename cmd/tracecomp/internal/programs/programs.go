// Package programs holds the built-in programs of tracecomp run. Each checks its own result.
package programs

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tracecomp/tracecomp/mpi"
)

// Program is one built-in program.
type Program struct {
	Name, Summary string
	// Algorithms are those that it can follow, the default first.
	Algorithms []string
	// Count and Iterations are its defaults.
	Count, Iterations int

	settings []string // beside those of all programs and of its algorithm
	rank     func(*job, *mpi.Comm) error
}

// All lists the programs.
var All = []Program{
	{"halo", "a periodic 2-D halo exchange, and an allreduce", nil, 32, 10, nil, halo},
	{"ring", "a token that goes round the ranks", nil, 1, 10, nil, ring},
	{"race", "all ranks send to a root that takes any source", nil, 1, 10, []string{"root"}, race},
	{"reduce", "MPI_Reduce", []string{"binomial", "ntsl", "endpoints"}, 5000, 1, []string{"root", "op"}, reduce},
	{"allreduce", "MPI_Allreduce", []string{"recursive-doubling", "ring", "binomial", "endpoints", "hybrid"}, 32768, 1, []string{"op"}, allreduce},
	{"reduce-scatter", "MPI_Reduce_scatter", []string{"ring", "binomial", "endpoints"}, 5000, 1, []string{"op"}, reduceScatter},
	{"sparse", "each rank sends to a few ranks that do not expect it", []string{"allgather", "probe"}, 100, 1, []string{"max-sends", "show-table"}, sparse},
	{"deadlock", "a ring in which every rank ends up waiting to receive", nil, 1, 1, nil, deadlock},
}

// Find returns the program of a name.
func Find(name string) (*Program, error) {
	names := make([]string, len(All))
	for i := range All {
		names[i] = All[i].Name
		if names[i] == name {
			return &All[i], nil
		}
	}
	return nil, fmt.Errorf("no program %q; there are %s", name, strings.Join(names, ", "))
}

// Runner is mpi.Run, or the Run of an mpi.Cluster.
type Runner func(context.Context, mpi.Config, func(*mpi.Comm) error) (*mpi.Result, error)

// Outcome is what a run did. All but the Result comes from rank 0.
type Outcome struct {
	*mpi.Result
	// Ratio and LargestError are those of the hybrid allreduce. An exact one has the ratio 1.
	Ratio, LargestError float64
	// Table lists who sends to whom in a sparse exchange, if that was asked for.
	Table string
}

// job is what the ranks of one run share within a process.
type job struct {
	Settings
	outcome  Outcome
	expected func() []float64 // the result of the hybrid allreduce
}

// Run runs the program, for which config must state the ranks. Only an error
// in the settings or the config leaves the Result nil.
func (p *Program) Run(ctx context.Context, run Runner, config mpi.Config, s Settings) (Outcome, error) {
	if err := p.validate(&s, config); err != nil {
		return Outcome{}, err
	}
	j := &job{Settings: s, expected: serialReduction(s, config.Ranks)}
	result, err := run(ctx, config, func(c *mpi.Comm) error { return p.rank(j, c.Using(j.algorithm(c))) })
	j.outcome.Result = result
	return j.outcome, err
}

// stamp fills a buffer with values that only one message has.
func stamp(buffer []float64, message int) {
	for i := range buffer {
		buffer[i] = float64(message + i)
	}
}

func checkStamp(buffer []float64, message int) error {
	return checkValues(buffer, func(i int) float64 { return float64(message + i) })
}

func checkValues(got []float64, want func(i int) float64) error {
	for i, value := range got {
		if value != want(i) {
			return fmt.Errorf("wrong result: element %d is %g and should be %g", i, value, want(i))
		}
	}
	return nil
}

func neighbours(c *mpi.Comm) (previous, next int) {
	return (c.Rank() + c.Size() - 1) % c.Size(), (c.Rank() + 1) % c.Size()
}

func oneOf(what, value string, choices []string) error {
	if !slices.Contains(choices, value) {
		return fmt.Errorf("%s %q is not one of %s", what, value, strings.Join(choices, ", "))
	}
	return nil
}
