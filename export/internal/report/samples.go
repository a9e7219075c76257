package report

import (
	"cmp"
	"context"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/internal/profile/samples"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/internal/text/words"
	"github.com/tracecomp/tracecomp/trace"
)

// sampled is what the samples say of the ranks' work. A code is an index into the profile's Functions.
type sampled struct {
	functions []analyze.FunctionCosts
	// codeOf has each stack's code plus one.
	codeOf map[string]int
	byRank map[int][]codeTime
}

// codeTime is a rank's spelt time in a sampled function.
type codeTime struct {
	Code int    `json:"code"`
	Time string `json:"time"`
}

func frameOf(c analyze.Code) trace.Frame {
	return trace.Frame{Function: c.Function, File: c.File, Line: c.Line, Module: c.Module}
}

func (r *run) readSamples(ctx context.Context) error {
	const mostOfARank = 8
	if r.Profile == nil || len(r.Profile.Functions) == 0 {
		return nil
	}
	r.sampled = sampled{r.Profile.Functions, map[string]int{}, map[int][]codeTime{}}
	codes := map[trace.Frame]int{}
	for i, f := range r.Profile.Functions {
		codes[frameOf(f.Code).Scope()] = i
	}
	ranks, err := samples.Attribute(ctx, r.Trace, store.Of(r.outlined).Waits, nil)
	for i, rank := range ranks {
		lines := samples.Lines{}
		for _, s := range rank.Shares {
			lines[s.Code] += s.Time
			r.sampled.codeOf[s.Stack] = codes[s.Code.Scope()] + 1
		}
		order, times := lines.Functions()
		r.sampled.byRank[r.Trace.Ranks()[i].Number()] = column(order[:min(len(order), mostOfARank)], func(f *trace.Frame) codeTime {
			return codeTime{codes[f.Scope()], words.Duration(times[*f])}
		})
	}
	return err
}

func (s *sampled) texts() []codeText {
	return column(s.functions, func(f *analyze.FunctionCosts) codeText {
		name := words.Shorten(words.Plain(f.String()), longestDetail)
		return codeText{name, cmp.Or(words.Shorten(words.Plain(trace.Frame{Function: f.Function}.Short()), longestDetail), name)}
	})
}
