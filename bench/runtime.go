package main

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// numberAfter returns the last number that follows some words in a program's output.
func numberAfter(words, output string) float64 {
	found := regexp.MustCompile(words+`\s*(\d[\d,]*\.?\d*)`).FindAllStringSubmatch(output, -1)
	if found == nil {
		fatal(fmt.Errorf("no %q in the output:\n%s", words, output))
	}
	return must(strconv.ParseFloat(strings.ReplaceAll(found[len(found)-1][1], ",", ""), 64))
}

func benchRuntime(b *bench) {
	halo := func(ranks, iterations string) cost {
		return b.run(b.tracecomp, "run", "halo", "-n", ranks, "--iterations", iterations, "-o", b.fresh("run"))
	}
	long := cost{wall: time.Hour}
	for range 5 {
		if next := halo("64", "3000"); next.wall < long.wall {
			long = next
		}
	}
	b.figure("run halo -n 64 --iterations 3000, with the CSV written", long)
	b.atLeast("millions of calls a second", numberAfter("calls", long.output)/long.wall.Seconds()/1e6, 1)
	wide := halo("100000", "10")
	b.figure("run halo -n 100000 --iterations 10, with the CSV written", wide)
	b.atMost("GB of memory", float64(wide.memory)/1e9, 4)
	b.fresh("run")
}
