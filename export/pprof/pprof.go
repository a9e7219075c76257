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
		stack := b.stackOf(p.Trace(), &s)
		for _, r := range s.PerRank {
			b.Sample = append(b.Sample, &profile.Sample{
				Location: stack,
				Value:    []int64{int64(r.Calls), int64(r.Time), int64(r.Wait), int64(r.Blame), int64(r.Work), int64(r.Critical)},
				// Without a unit, the format would drop a label of zero.
				NumLabel: map[string][]int64{"rank": {int64(r.Rank)}},
				NumUnit:  map[string][]string{"rank": {"rank"}},
			})
		}
	}
	return b.Write(w)
}

// builder is a profile with one location for each frame.
type builder struct {
	profile.Profile
	locations map[trace.Frame]*profile.Location
	functions map[trace.Frame]*profile.Function // by function and file
}

// stackOf returns a site's locations, the innermost first.
func (b *builder) stackOf(t *trace.Trace, s *analyze.Site) []*profile.Location {
	stack := []*profile.Location{b.locationOf(trace.Frame{Function: s.Function})}
	for _, f := range t.Stack(s.Site) {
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
