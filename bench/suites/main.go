// Suites measures record and check --pedantic on two public suites of MPI programs, which it does not fetch.
//
//	go run ./bench/suites -mbi GENERATED -corrbench MPI-Corrbench/micro-benches/0-level
//
// docs/performance.md has the method and the result.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"log"
	"regexp"
	"slices"
	"strings"

	"github.com/tracecomp/tracecomp/internal/engine/pool"
)

func main() {
	var r runner
	mbi := flag.String("mbi", "", "the `folder` of the programs that the MPI Bugs Initiative generates")
	corrbench := flag.String("corrbench", "", "the `folder` of MPI-Corrbench's programs")
	most := flag.Int("most", 10, "how many faulty programs to draw for each class and template")
	seed := flag.Uint64("seed", 2, "the seed of that draw")
	only := flag.String("only", "", "run only the programs whose paths match this `regexp`")
	flag.StringVar(&r.tracecomp, "tracecomp", "build/tracecomp", "the `program` to measure")
	flag.StringVar(&r.mpicc, "mpicc", "mpicc", "the `compiler`")
	flag.StringVar(&r.mpirun, "mpirun", "mpirun", "the `launcher`")
	flag.StringVar(&r.folder, "traces", "build/suites", "the `folder` for the traces; those that are there are used again")
	flag.Parse()
	generated, errMBI := listMBI(*mbi)
	listed, errCorrbench := listCorrbench(strings.TrimSuffix(*corrbench, "/"))
	wanted, errOnly := regexp.Compile(*only)
	if err := cmp.Or(errMBI, errCorrbench, errOnly); err != nil {
		log.Fatal(err)
	}
	visible := slices.DeleteFunc(slices.Clone(generated), isMemoryRace)
	fmt.Printf("of the MPI Bugs Initiative's %d programs, the %d with races on memory are left out\n", len(generated), len(generated)-len(visible))
	programs := slices.Concat(draw(visible, *most, *seed), listed)
	measure(&r, slices.DeleteFunc(programs, func(p program) bool { return !wanted.MatchString(p.path) }))
}

func measure(r *runner, programs []program) {
	found, failures := make([]outcome, len(programs)), make([]error, len(programs))
	_ = pool.Each(context.Background(), len(programs), func(i int) error { // no task fails
		found[i], failures[i] = r.examine(programs[i])
		return nil
	})
	byClass, byFamily, bySuite := scores{}, scores{}, scores{}
	for i, p := range programs {
		switch {
		case failures[i] != nil && p.class == correct:
			fmt.Printf("left out: %s: %v\n", p.name, failures[i])
			continue
		case failures[i] != nil:
			fmt.Printf("wrong: %s (%s): %v\n", p.name, p.class, failures[i])
		case !isRight(p, found[i]):
			fmt.Printf("wrong: %s (%s): %s\n", p.name, p.class, found[i].summary)
		}
		if p.class == correct {
			bySuite.add(p.suite, p, found[i])
		} else {
			byClass.add(p.class, p, found[i])
			byFamily.add(familyOf(p.class), p, found[i])
		}
	}
	byClass.print("faulty programs")
	bySuite.print("correct programs")
	fmt.Printf("\nthe mean share named is %.1f%% over the suite's %d classes\n", byClass.meanShare(), len(byClass))
	fmt.Printf("with all invalid arguments as one class, and all leaks as one, it is %.1f%% over %d\n", byFamily.meanShare(), len(byFamily))
}
