package mpi

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tracecomp/tracecomp/trace"
)

// Config describes a run.
type Config struct {
	// Ranks is the size of the world. On a Cluster, zero means as many as
	// RanksPerProcess puts on its processes.
	Ranks int
	// RanksPerProcess says how many consecutive ranks share each process; its
	// last value repeats. By default Run takes two, and a Cluster spreads
	// Ranks evenly or else takes one.
	RanksPerProcess []int
	// Seed picks the jitter, and so the outcome of races.
	Seed uint64
	// Network is the model behind virtual time. The zero value stands for DefaultNetwork.
	Network Network
	// Tracing says what the trace holds.
	Tracing Tracing
	// Matches asks for Result.Matches.
	Matches bool
}

// Network is the cost of messages. Of its fields, a Cluster uses only EagerLimit.
type Network struct {
	// Latency is the time that a message of no bytes travels.
	Latency time.Duration `json:"latency_ns"`
	// Jitter is the most that is added at random to a message's latency.
	Jitter time.Duration `json:"jitter_ns"`
	// Overhead is the time that a rank spends on a send, a receive or a poll.
	Overhead time.Duration `json:"overhead_ns"`
	// Bandwidth is the bytes that a rank can send in a second. Zero is no limit.
	Bandwidth float64 `json:"bandwidth"`
	// EagerLimit is the size in bytes above which a send waits for its receive.
	EagerLimit int `json:"eager_limit"`
}

// DefaultNetwork returns a latency of 1 µs with as much jitter, an overhead
// of 100 ns, 10 GB/s, and eager sends of up to 64 KiB.
func DefaultNetwork() Network {
	return Network{
		Latency: time.Microsecond, Jitter: time.Microsecond, Overhead: 100 * time.Nanosecond,
		Bandwidth: 10e9, EagerLimit: 64 << 10,
	}
}

// Tracing says how much a run records.
type Tracing int

// The levels of tracing.
const (
	TraceCalls     Tracing = iota // a collective is one event
	TraceInternals                // a collective is the messages that it is made of
	TraceNothing                  // Result.Trace is nil
)

// Result is what a run did, up to its end or failure.
type Result struct {
	// Trace holds every call. Those that never returned have the status Blocked.
	Trace *trace.Trace
	// Time is when the last rank ended: virtual for Run, real for a Cluster.
	Time time.Duration
	// Calls counts the MPI calls that Trace holds or would hold.
	Calls int64
	// Messages and Bytes count all that was sent, inside collectives too.
	Messages, Bytes int64
	// Matches lists the traced messages that were received, by receiver and event.
	Matches []Match
}

// Match says which send met which receive, by world rank and position in the trace.
type Match struct {
	Sender, SendEvent      int
	Receiver, ReceiveEvent int
}

// Causes of a failed run, for errors.Is.
var (
	ErrDeadlock  = errors.New("deadlock")
	ErrTruncated = errors.New("message truncated")
)

func (c *Config) validate() error {
	switch {
	case c.Ranks < 1 || c.Ranks > trace.MaxRanks:
		return fmt.Errorf("a run needs 1 to %d ranks, not %d", trace.MaxRanks, c.Ranks)
	case c.Tracing < TraceCalls || c.Tracing > TraceNothing:
		return fmt.Errorf("%d is not a level of tracing", c.Tracing)
	}
	return c.Network.Validate()
}

// Validate reports a field that is out of range.
func (n Network) Validate() error {
	const longestDelay, lowestBandwidth = time.Hour, 1
	switch {
	case min(n.Latency, n.Jitter, n.Overhead) < 0 || max(n.Latency, n.Jitter, n.Overhead) > longestDelay:
		return errors.New("latency, jitter and overhead must be between zero and an hour")
	case n.Bandwidth != 0 && !(n.Bandwidth >= lowestBandwidth):
		return fmt.Errorf("a bandwidth of %g is below one byte a second", n.Bandwidth)
	case n.EagerLimit < 0:
		return fmt.Errorf("the eager limit, %d, is negative", n.EagerLimit)
	}
	return nil
}

// placeRanks returns the process of each rank, for at most the given numbers of both.
func placeRanks(ranks, processes int, perProcess []int) ([]int32, error) {
	if least := slices.Min(perProcess); least < 1 {
		return nil, fmt.Errorf("a process needs at least one rank, not %d", least)
	}
	var processOf []int32
	for p := 0; p < processes && len(processOf) < ranks; p++ {
		for range min(perProcess[min(p, len(perProcess)-1)], ranks-len(processOf)) {
			processOf = append(processOf, int32(p))
		}
	}
	return processOf, nil
}
