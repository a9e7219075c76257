package main

import (
	"fmt"
	"path/filepath"

	"github.com/tracecomp/tracecomp/internal/codec"
)

// benchHybrid times a sum on two ranks. There each rank sends its n bytes in
// the plain allreduce and n/r in the hybrid. On a link of bandwidth B, the hybrid
// so wins if n (1 - 1/r) / B is more than the time that it loses on shared memory.
func benchHybrid(b *bench) {
	b.run("make", "hybrid")
	preload, program := "LD_PRELOAD="+must(filepath.Abs("build/libtracecomp-hybrid.so")), b.mpiProgram("allreduce")
	for _, count := range []int{codec.DefaultThreshold, 4 << 20} {
		for _, signal := range codec.Signals {
			sum := []string{program, fmt.Sprint(count), signal.Name, "20"}
			plain := numberAfter("seconds", b.run(onTwoRanks(sum...)...).output)
			output := b.run(onTwoRanks(append([]string{"env", preload}, sum...)...)...).output
			hybrid, shrunk := numberAfter("seconds", output), numberAfter(`LOSSY_USED,\d+,[\d.]+,`, output)
			verdict := "wins even on shared memory"
			if hybrid > plain {
				verdict = fmt.Sprintf("loses on shared memory; wins below %.0f MB/s", 4*float64(count)*(1-1/shrunk)/(hybrid-plain)/1e6)
			}
			b.figure(fmt.Sprintf("sum of %d %s floats on 2 ranks", count, signal.Name),
				fmt.Sprintf("plain %.3f ms, hybrid %.3f ms, ratio %.1f: %s", plain*1e3, hybrid*1e3, shrunk, verdict))
		}
	}
}
