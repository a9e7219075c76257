package trace_test

import (
	"testing"

	"github.com/tracecomp/tracecomp/trace"
)

func TestSiteText(t *testing.T) {
	own := func(function string, line int) trace.Frame {
		return trace.Frame{Function: function, File: "/src/a.c", Line: line, Module: "app"}
	}
	library := trace.Frame{Function: "BI_Ssend", Module: "libblacs.so", Offset: 0x2a}
	cases := []struct {
		site   string
		frames []trace.Frame
		want   string
	}{
		{"plain", []trace.Frame{own("solve", 9), own("main", 1)}, "solve, a.c:9"},
		{"unrolled", []trace.Frame{own("solve", 9), own("main", 1)}, "solve, a.c:9"},
		{"first caller", []trace.Frame{own("wrap", 5), own("inner", 6), own("left", 20), own("main", 2)}, "wrap, a.c:5 ← left, a.c:20"},
		{"second caller", []trace.Frame{own("wrap", 5), own("inner", 6), own("right", 30), own("main", 3)}, "wrap, a.c:5 ← right, a.c:30"},
		{"library", []trace.Frame{library, own("factor", 40)}, "factor, a.c:40"},
		{"header", []trace.Frame{{Function: "MPI::Send", File: "/usr/include/mpicxx.h", Line: 8}, own("talk", 50)}, "talk, a.c:50"},
		{"no source", []trace.Frame{library, {Module: "app", Offset: 0x10}}, "BI_Ssend, libblacs.so+0x2a ← app+0x10"},
		{"_ZN4Grid8exchangeEv+0x1c", nil, "Grid::exchange+0x1c"},
	}
	b := trace.NewBuilder()
	for _, tc := range cases {
		b.DefineSite(tc.site, tc.frames)
	}
	built, _ := b.Finish()
	for _, tc := range cases {
		if got := built.SiteText(tc.site); got != tc.want {
			t.Errorf("%s reads %q, want %q", tc.site, got, tc.want)
		}
	}
}

func TestBetweenTakesAPlainName(t *testing.T) {
	for _, marker := range []string{"step", "Solver::step", "exchange"} {
		b := trace.Selection{Between: trace.Between{Marker: marker, First: 2, Last: 3}}.NewBuilder()
		b.DefineSite("app+0x1", []trace.Frame{{Function: "halo::exchange"}, {Function: "Solver::step"}})
		for pass := range 4 {
			_ = b.Rank(0).Append(trace.Event{Function: "Bcast", Bytes: int64(pass), Site: "app+0x1"})
			_ = b.Rank(0).Append(trace.Event{Function: "Barrier", Site: "app+0x2"})
		}
		part, err := b.Finish()
		if err != nil || part.Len() != 2 || part.Rank(0).Bytes(0) != 1 {
			t.Errorf("between the second and third %s: %v, %+v", marker, err, part)
		}
	}
}
