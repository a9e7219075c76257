package programs

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/tracecomp/tracecomp/internal/codec"
	"github.com/tracecomp/tracecomp/internal/text/words"
	"github.com/tracecomp/tracecomp/mpi"
)

// Settings are a run's choices, named as the flags of tracecomp run are. Count
// and Iterations are taken as given; elsewhere zero means the default.
type Settings struct {
	Algorithm, Op, Data                      string
	Count, Iterations, Root                  int
	SegmentBytes, Chunk, Threshold, MaxSends int
	Bound                                    float64
	ShowTable                                bool
}

var algorithmSettings = map[string][]string{
	"ntsl":      {"segment-bytes"},
	"endpoints": {"chunk"},
	"hybrid":    {"bound", "threshold", "data"},
}

func (j *job) algorithm(c *mpi.Comm) mpi.Algorithm {
	switch j.Algorithm {
	case "binomial":
		return mpi.Binomial{}
	case "recursive-doubling":
		return mpi.RecursiveDoubling{}
	case "ring":
		return mpi.Ring{}
	case "ntsl":
		return mpi.NTSL{SegmentBytes: j.SegmentBytes}
	case "endpoints":
		return mpi.Endpoints{Chunk: j.Chunk}
	case "hybrid":
		hybrid := mpi.Hybrid{Bound: j.Bound, Threshold: j.Threshold}
		if c.Rank() == 0 {
			j.outcome.Ratio = 1
			hybrid.Observe = func(raw, compressed int) { j.outcome.Ratio = float64(raw) / float64(compressed) }
		}
		return hybrid
	}
	return nil
}

// Ignores reports whether a setting belongs only to other programs or algorithms.
func (p *Program) Ignores(setting, algorithm string) bool {
	others := slices.Concat(slices.Collect(maps.Values(algorithmSettings))...)
	for i := range All {
		others = append(others, All[i].settings...)
	}
	return slices.Contains(others, setting) && !slices.Contains(slices.Concat(p.settings, algorithmSettings[algorithm]), setting)
}

// Algorithm checks the name of an algorithm, and turns none into the program's default.
func (p *Program) Algorithm(name string) (string, error) {
	switch {
	case p.Algorithms != nil:
		name = cmp.Or(name, p.Algorithms[0])
		return name, oneOf("--algorithm", name, p.Algorithms)
	case name != "":
		return "", fmt.Errorf("%s has no choice of --algorithm", p.Name)
	}
	return "", nil
}

func (p *Program) validate(s *Settings, config mpi.Config) (err error) {
	s.Algorithm, err = p.Algorithm(s.Algorithm)
	s.Op, s.Data = cmp.Or(s.Op, "sum"), cmp.Or(s.Data, codec.Signals[0].Name)
	var signals []string
	for _, signal := range codec.Signals {
		signals = append(signals, signal.Name)
	}
	switch {
	case config.Ranks < 1:
		return fmt.Errorf("a run needs at least one rank, not %d", config.Ranks)
	case s.Root < 0 || s.Root >= config.Ranks:
		return fmt.Errorf("--root %d is not one of the ranks 0 to %d", s.Root, config.Ranks-1)
	case min(s.Count, s.Iterations, s.SegmentBytes, s.Chunk, s.Threshold, s.MaxSends) < 0:
		return errors.New("--count, --iterations, --segment-bytes, --chunk, --threshold and --max-sends must not be negative")
	case s.Bound != 0 && !codec.ValidBound(s.Bound):
		return fmt.Errorf("--bound %g is not a positive number", s.Bound)
	}
	err = cmp.Or(err, oneOf("--op", s.Op, []string{"sum", "min", "max"}), oneOf("--data", s.Data, signals))
	if need := p.memory(s, config); err == nil && need > memoryLimit {
		return fmt.Errorf("this run needs about %s of memory, and the limit is %s; lower -n, --count or --iterations",
			words.Bytes(int64(min(need, 1e18))), words.Bytes(memoryLimit))
	}
	return err
}

const memoryLimit = 16e9

// memory is a rough figure for the bytes of all ranks' stacks, buffers and events.
func (p *Program) memory(s *Settings, config mpi.Config) float64 {
	const stackBytes, eventBytes, buffers = 16e3, 50, 12
	ranks, count := float64(config.Ranks), float64(s.Count)
	perRank, events := stackBytes+buffers*8*count, 16.0
	if config.Tracing == mpi.TraceInternals {
		events += 4 * math.Log2(ranks)
	}
	switch {
	case s.Algorithm == "hybrid":
		perRank += 8 * count * ranks // every rank gathers every block
	case p.Name == "sparse", p.Name == "reduce-scatter":
		perRank += 64 * ranks
	}
	switch {
	case config.Tracing == mpi.TraceNothing:
		events = 0
	case config.Tracing == mpi.TraceCalls:
	case s.Algorithm == "ntsl":
		events += 4 * count / float64(max(1, cmp.Or(s.SegmentBytes, 8192)/8))
	case s.Algorithm == "ring", p.Name == "reduce-scatter":
		events += 4 * ranks
	}
	return ranks * (perRank + eventBytes*events*float64(s.Iterations))
}
