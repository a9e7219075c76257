// Package pprof writes a run's profile for go tool pprof, and for other tools that draw flame graphs.
package pprof

import (
	"cmp"
	"context"
	"io"

	"github.com/google/pprof/profile"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/trace"
)

// Write writes a gzipped profile.proto with a sample for each call stack and rank.
//
// The sample types are calls, time (in MPI, the default), waiting, blame, work and critical_path.
// A stack ends with the MPI function, and the label "rank" has the rank.
// A trace with samples adds their stacks, with the type cpu, which is then the default.
func Write(ctx context.Context, w io.Writer, p *analyze.Performance) error {
	b := &builder{locations: map[trace.Frame]*profile.Location{}, functions: map[trace.Frame]*profile.Function{}}
	b.DurationNanos, b.DefaultSampleType = int64(p.Wall), "time"
	b.SampleType = []*profile.ValueType{{Type: "calls", Unit: "count"}}
	for _, name := range []string{"time", "waiting", "blame", "work", "critical_path"} {
		b.SampleType = append(b.SampleType, &profile.ValueType{Type: name, Unit: "nanoseconds"})
	}
	for _, s := range p.Sites {
		if err := ctx.Err(); err != nil {
			return err
		}
		stack := b.stackOf(append([]trace.Frame{{Function: s.Function}}, p.Trace().Stack(s.Site)...))
		for _, r := range s.PerRank {
			b.add(r.Rank, &profile.Sample{
				Location: stack,
				Value:    []int64{int64(r.Calls), int64(r.Time), int64(r.Wait), int64(r.Blame), int64(r.Work), int64(r.Critical)},
			})
		}
	}
	b.addSampled(p)
	return b.Write(w)
}

func (b *builder) add(rank int, s *profile.Sample) {
	// Without a unit, the format would drop a label of zero.
	s.NumLabel, s.NumUnit = map[string][]int64{"rank": {int64(rank)}}, map[string][]string{"rank": {"rank"}}
	b.Sample = append(b.Sample, s)
}

func (b *builder) addSampled(p *analyze.Performance) {
	if len(p.Stacks) == 0 {
		return
	}
	b.SampleType, b.DefaultSampleType = append(b.SampleType, &profile.ValueType{Type: "cpu", Unit: "nanoseconds"}), "cpu"
	for _, s := range b.Sample {
		s.Value = append(s.Value, 0)
	}
	for _, s := range p.Stacks {
		values, frames := make([]int64, len(b.SampleType)), p.Trace().Frames(s.Stack)
		values[len(values)-1] = int64(s.Time)
		if frames == nil {
			frames = []trace.Frame{{Function: "unknown code"}}
		}
		b.add(s.Rank, &profile.Sample{Location: b.stackOf(frames), Value: values})
	}
}

// builder is a profile with one location for each frame.
type builder struct {
	profile.Profile
	locations map[trace.Frame]*profile.Location
	functions map[trace.Frame]*profile.Function // by function and file
}

func (b *builder) stackOf(frames []trace.Frame) (stack []*profile.Location) {
	for _, f := range frames {
		stack = append(stack, b.locationOf(trace.Frame{Function: cmp.Or(f.Function, f.String()), File: f.File, Line: f.Line}))
	}
	return stack
}

func (b *builder) locationOf(f trace.Frame) *profile.Location {
	if b.locations[f] != nil {
		return b.locations[f]
	}
	name := trace.Frame{Function: f.Function, File: f.File}
	if b.functions[name] == nil {
		b.functions[name] = &profile.Function{ID: uint64(len(b.Function) + 1), Name: f.Function, Filename: f.File}
		b.Function = append(b.Function, b.functions[name])
	}
	line := profile.Line{Function: b.functions[name], Line: int64(f.Line)}
	b.locations[f] = &profile.Location{ID: uint64(len(b.Location) + 1), Line: []profile.Line{line}}
	b.Location = append(b.Location, b.locations[f])
	return b.locations[f]
}
