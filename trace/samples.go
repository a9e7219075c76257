package trace

import (
	"bufio"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/tracecomp/tracecomp/internal/run/column"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/internal/text/csvtext"
)

// Sample is what one thread ran at one moment outside MPI.
type Sample struct {
	// Time is on the clock of the rank's events.
	Time time.Duration
	// Thread is 0 for the one that started MPI.
	Thread int
	// CPU is the processor time that the sample stands for. If that is zero, the sample only says that the thread exists.
	CPU time.Duration
	// Delay is how long the thread was put off its processor meanwhile, in favour of others.
	Delay time.Duration
	// Stack is a name for the trace's Frames, or empty if the code is unknown. It starts with SampledStack.
	Stack string
}

// SampledStack starts the name of each sample's stack, which keeps those apart from the sites of calls.
const SampledStack = "sample@"

// The fields of a sample.
const (
	sampleTime = iota
	sampleThread
	sampleCPU
	sampleDelay
	sampleStack
)

// AddSample adds a sample, in any order. Call it after the rank's last event. A Selection keeps those among the events that it keeps.
func (r *RankBuilder) AddSample(s Sample) error {
	const longest, mostThreads = 24 * time.Hour, 1 << 20
	switch {
	case !inTime(s.Time) || s.CPU < 0 || s.CPU > longest || s.Delay < 0 || s.Delay > longest:
		return fmt.Errorf("the sample's time (%d ns), processor time (%d ns) or delay (%d ns) is out of range", s.Time, s.CPU, s.Delay)
	case s.Thread < 0 || s.Thread >= mostThreads:
		return fmt.Errorf("the sample's thread, %d, is outside 0 to %d", s.Thread, mostThreads-1)
	case s.Stack != "" && !strings.HasPrefix(s.Stack, SampledStack) || len(s.Stack) > MaxNameLength:
		return fmt.Errorf("the sample's stack, %.40q, must start with %s and have at most %d bytes", s.Stack, SampledStack, MaxNameLength)
	}
	isOutside := r.builder.selection.HasWindow() && s.CPU > 0 && (s.Time < r.begins || s.Time > r.ends)
	if r.storedEnd == 0 || isOutside {
		return nil
	}
	table := &r.rank.data.Samples
	if table.Len() == 0 {
		table.SpoolTo(store.Of(r.builder).Cache)
	}
	*table.Add() = column.Row{
		sampleTime: int64(s.Time), sampleThread: int64(s.Thread), sampleCPU: int64(s.CPU), sampleDelay: int64(s.Delay),
		sampleStack: int64(r.builder.sites.Get(s.Stack).ID),
	}
	return nil
}

// Samples yields the rank's samples, in the order in which they were added.
func (r *Rank) Samples() iter.Seq[Sample] {
	return func(yield func(Sample) bool) {
		var row column.Row
		for i := range r.data.Samples.Len() {
			r.data.Samples.Load(i, &row)
			s := Sample{
				Time: time.Duration(row[sampleTime]), Thread: int(row[sampleThread]), CPU: time.Duration(row[sampleCPU]),
				Delay: time.Duration(row[sampleDelay]), Stack: r.names.sites[row[sampleStack]].Name,
			}
			if !yield(s) {
				return
			}
		}
	}
}

// HasSamples reports whether the rank has any.
func (r *Rank) HasSamples() bool { return r.data.Samples.Len() > 0 }

// HasSamples reports whether any rank has samples.
func (t *Trace) HasSamples() bool { return slices.ContainsFunc(t.ranks, (*Rank).HasSamples) }

// WriteSamples writes the table that a CSV folder has as rank-N.samples.
func (r *Rank) WriteSamples(w io.Writer) error {
	out := bufio.NewWriter(w) // Flush reports a failed write
	_, _ = out.WriteString("time_ns,thread,cpu_ns,delay_ns,stack\n")
	for s := range r.Samples() {
		row := fmt.Appendf(out.AvailableBuffer(), "%d,%d,%d,%d,", s.Time, s.Thread, s.CPU, s.Delay)
		_, _ = out.Write(append(csvtext.Append(row, s.Stack), '\n'))
	}
	return out.Flush()
}
