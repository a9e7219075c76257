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
		{"first caller", []trace.Frame{own("wrap", 5), own("inner", 6), own("left", 20), own("main", 2)}, "left, a.c:20"},
		{"second caller", []trace.Frame{own("wrap", 5), own("inner", 6), own("right", 30), own("main", 3)}, "right, a.c:30"},
		{"first use", []trace.Frame{own("residual", 60), own("main", 4)}, "residual, a.c:60 ← main, a.c:4"},
		{"second use", []trace.Frame{own("residual", 60), own("main", 5)}, "residual, a.c:60 ← main, a.c:5"},
		{"first sum", []trace.Frame{own("reduce_all", 70), own("main", 6)}, "main, a.c:6"},
		{"second sum", []trace.Frame{own("reduce_all", 70), own("main", 7)}, "main, a.c:7"},
		{"library", []trace.Frame{library, own("factor", 40)}, "factor, a.c:40"},
		{"header", []trace.Frame{{Function: "MPI::Send", File: "/usr/include/mpicxx.h", Line: 8}, own("talk", 50)}, "talk, a.c:50"},
		{"installed", []trace.Frame{{Function: "scf", File: "/usr/lib/python3/scf.py", Line: 8}, own("run", 80)}, "scf, scf.py:8"},
		{"no source", []trace.Frame{library, {Module: "app", Offset: 0x10}}, "BI_Ssend"},
		{"stripped", []trace.Frame{{Module: "libx.so", Offset: 0x20}, {Function: "x::step", Module: "libx.so", Offset: 0x30}}, "x::step"},
		{"no name", []trace.Frame{{Module: "app", Offset: 0x40}, {Function: "main", Module: "app", Offset: 0x50}}, "app+0x40"},
		{"no library", []trace.Frame{{Module: "_ZN4Foam4gMaxEv", Offset: 0x13d}}, "Foam::gMax"},
		{"_ZN4Grid8exchangeEv+0x1c", nil, "Grid::exchange"},
		{"put+0x1c, main+0x20", nil, "put"},
		{"step 1, phase 2", nil, "step 1, phase 2"},
	}
	b := trace.NewBuilder()
	for _, tc := range cases {
		b.DefineSite(tc.site, tc.frames)
		_ = b.Rank(0).Append(trace.Event{Function: "Barrier", Site: tc.site})
	}
	built, _ := b.Finish()
	for _, tc := range cases {
		if got := built.SiteText(tc.site); got != tc.want {
			t.Errorf("%s reads %q, want %q", tc.site, got, tc.want)
		}
		if short := built.OwnFrames(tc.site)[0].Short(); !built.SiteIsIn(tc.site, tc.want) || !built.SiteIsIn(tc.site, short) {
			t.Errorf("%s is not known as %q and %q", tc.site, tc.want, short)
		}
		if tc.site != "library" && built.SiteIsIn(tc.site, "a.c:40") {
			t.Errorf("%s is taken for another line", tc.site)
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
