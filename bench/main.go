// Command bench measures tracecomp against its peers, and prints each figure
// beside its target. Run it with `make bench`; arguments name the sections.
//
// It needs the folder "shared" beside the repository, and the packages that
// docs/performance.md lists. Inputs are generated once, under build/bench.
package main

import (
	"fmt"
	"os"
	"slices"
)

// sections run in this order.
var sections = []section{
	{"compress", benchCompress},
	{"scale", benchScale},
	{"huge", benchHuge},
	{"distributed", benchDistributed},
	{"limits", benchLimits},
	{"fold", benchFold},
	{"diff", benchDiff},
	{"report", benchReport},
	{"otf2", benchOTF2},
	{"pack", benchPack},
	{"runtime", benchRuntime},
	{"codec", benchCodec},
	{"record", benchRecord},
	{"hybrid", benchHybrid},
}

type section struct {
	name string
	run  func(*bench)
}

func main() {
	names := make([]string, len(sections))
	for i, s := range sections {
		names[i] = s.name
	}
	for _, asked := range os.Args[1:] {
		if !slices.Contains(names, asked) {
			fatal(fmt.Errorf("no section %q; there are %v", asked, names))
		}
	}
	b := newBench()
	for _, s := range sections {
		if len(os.Args) == 1 || slices.Contains(os.Args[1:], s.name) {
			fmt.Printf("\n%s\n", s.name)
			s.run(b)
		}
	}
	fmt.Printf("\n%d of %d targets met\n", b.met, b.targets)
}

// fatal ends the benchmark: with a step failed, no later figure means anything.
func fatal(err error) {
	fmt.Fprintln(os.Stderr, "bench:", err)
	os.Exit(1)
}

func check(err error) {
	if err != nil {
		fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
