package main

import (
	"context"
	"fmt"
	"runtime"
	"time"

	"github.com/tracecomp/tracecomp/compress"
)

func benchFold(b *bench) {
	ctx := context.Background()
	for _, name := range []string{"npb_cg_4", "npb_lu_4", "lulesh_8", "miniamr_8"} {
		c := must(compress.Collapse(ctx, load(b.shared("graphs/"+name+".graphml.zst"))))
		b.figure(name+": vertices, condensed, folded", fmt.Sprint(c.Execution().Len(), c.Len(), must(compress.Fold(ctx, c)).Len()))
	}
	folding := func(path string) time.Duration {
		c := must(compress.Collapse(ctx, load(path)))
		best := time.Duration(1 << 62)
		for range 7 {
			runtime.GC()
			best = min(best, fastest(1, func() { must(compress.Fold(ctx, c)) }))
		}
		return best.Round(100 * time.Microsecond)
	}
	for _, c := range []struct{ name, small, large string }{
		{"a stencil of 0.4 and 4 million vertices", b.stencil(16, 2000), b.stencil(16, 20_000)},
		{"random calls, 0.4 and 4 million vertices", b.shuffle(16, 12_500, 1), b.shuffle(16, 125_000, 1)},
	} {
		small, large := folding(c.small), folding(c.large)
		b.figure("folding "+c.name, fmt.Sprint(small, ", ", large))
		b.atMost("  times as long", ratio(large, small), 12)
	}
}
