// Command bench measures tracecomp against its peers, and prints each figure
// beside its target. Run it with `make bench`; arguments name the sections.
//
// It needs the folder "shared" beside the repository, and the packages that
// docs/performance.md lists. Inputs are generated once, under build/bench.
package main

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
)

// sections run in this order.
var sections = []section{
	{"compress", benchCompress},
	{"release", benchRelease},
	{"scale", benchScale},
	{"huge", benchHuge},
	{"stream", benchStream},
	{"engine", benchEngine},
	{"billion", benchBillion},
	{"distributed", benchDistributed},
	{"limits", benchLimits},
	{"fold", benchFold},
	{"outline", benchOutline},
	{"profile", benchProfile},
	{"predict", benchPredict},
	{"check", benchCheck},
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
	only := flag.String("only", "", "a regular expression for the inputs of the section release, and for the rows of stream and billion")
	flag.Parse()
	names := make([]string, len(sections))
	for i, s := range sections {
		names[i] = s.name
	}
	for _, asked := range flag.Args() {
		if !slices.Contains(names, asked) {
			fatal(fmt.Errorf("no section %q; there are %v", asked, names))
		}
	}
	b := newBench()
	b.only = must(regexp.Compile(*only))
	for _, s := range sections {
		if flag.NArg() == 0 || slices.Contains(flag.Args(), s.name) {
			fmt.Printf("\n%s\n", s.name)
			s.run(b)
		}
	}
	fmt.Printf("\n%d of %d targets met\n", b.met, b.targets)
}

// fatal ends the benchmark, because the figures after a failed step would mean nothing.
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
