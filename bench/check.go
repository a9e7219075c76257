package main

import (
	"fmt"
	"os"
	"regexp"
	"strings"
)

// shapeTest matches the lines of awkward_trace that name its shapes.
var shapeTest = regexp.MustCompile(`(?m)^(?:el)?if shape(?:==| in\()([a-z0-9',]+)`)

func benchCheck(b *bench) {
	const small, factor = 20_000, 8
	for i, input := range []string{b.shared("traces/recorded/lammps-melt-27.tcz"), b.otf2Halo(8224)} {
		own := b.best(5, b.tracecomp, "check", input)
		b.figure([]string{"LAMMPS on 27 ranks", "five million OTF2 events"}[i], own)
		b.againstRelease(own, 5, "check", input)
	}
	tool := b.shared("tools/awkward_trace")
	worst, worstShape := 0.0, ""
	for _, line := range shapeTest.FindAllStringSubmatch(string(must(os.ReadFile(tool))), -1) {
		for shape := range strings.SplitSeq(strings.ReplaceAll(line[1], "'", ""), ",") {
			measure := func(events int) cost {
				return b.best(2, b.tracecomp, "check", b.input(fmt.Sprintf("awkward-%s-%d.csv", shape, events), func(path string) {
					check(os.WriteFile(path, []byte(b.run(tool, shape, fmt.Sprint(events)).output), 0o600))
				}))
			}
			if growth := ratio(measure(factor*small).wall, measure(small).wall); growth > worst {
				worst, worstShape = growth, shape
			}
		}
	}
	b.atMost(fmt.Sprintf("time for %d times the events, at worst (%s)", factor, worstShape), worst, 2*factor)
}
