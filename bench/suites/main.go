// Suites measures record and check --pedantic on two public suites of MPI programs, which it does not fetch.
//
//	go run ./bench/suites -mbi GENERATED -corrbench MPI-Corrbench/micro-benches/0-level
//
// docs/check.md has the method and the result.
package main

import (
	"cmp"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const correct = "correct"

// kindsOf has, for each class of fault in the MPI Bugs Initiative, the kinds of problem or warning that name it.
var kindsOf = map[string]string{
	"CallMatching":         "wait_cycle collective_mismatch unmatched_send unmatched_receive unsafe_buffering",
	"CommunicatorMatching": "wait_cycle collective_mismatch unmatched_send unmatched_receive",
	"TagMatching":          "wait_cycle unmatched_send unmatched_receive",
	"DatatypeMatching":     "type_mismatch size_mismatch",
	"OperatorMatching":     "collective_mismatch",
	"RootMatching":         "collective_mismatch",
	"Invalid":              "failed_call",
	"MessageRace":          "message_race",
	"MissingStart":         "unmatched_send unmatched_receive",
	"MissingWait":          "pending_request",
	"Leak":                 "leak",
}

// program is one of a suite, with its class of fault.
type program struct {
	suite, name, path, class, ranks string
	flags                           []string // for the compiler
}

var (
	verdictLine = regexp.MustCompile(`\$ mpirun -np (\d+).*\n\s*\| (?:OK|ERROR: (\w+))`)
	families    = regexp.MustCompile(`^Invalid|Leak$`)
)

// drawMBI returns programs drawn at random. It leaves out the races on local memory, which no trace shows.
func drawMBI(folder string, count int, seed uint64) ([]program, error) {
	paths, err := filepath.Glob(filepath.Join(folder, "*.c"))
	if err != nil {
		return nil, err
	}
	var programs []program
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		header := verdictLine.FindStringSubmatch(string(text))
		if header == nil {
			return nil, fmt.Errorf("%s has no header that says what to expect", path)
		}
		if class := cmp.Or(families.FindString(header[2]), header[2], correct); class != "LocalConcurrency" {
			programs = append(programs, program{"MBI", filepath.Base(path), path, class, header[1], nil})
		}
	}
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(programs), func(i, j int) { programs[i], programs[j] = programs[j], programs[i] })
	return programs[:min(count, len(programs))], nil
}

// listCorrbench returns the programs in any folder named "correct".
func listCorrbench(folder string) (programs []program, err error) {
	if folder == "" {
		return nil, nil
	}
	headers := []string{"-I", filepath.Join(folder, "correct", "include"), "-I", filepath.Join(folder, "openmp"), "-fopenmp"}
	err = filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".c" && strings.Contains(strings.TrimPrefix(path, folder), "/correct/") {
			name := strings.ReplaceAll(strings.TrimPrefix(strings.TrimPrefix(path, folder), "/correct/"), "/", "-")
			programs = append(programs, program{"Corrbench", strings.TrimPrefix(name, "-"), path, correct, "2", headers})
		}
		return err
	})
	return programs, err
}

// isRight reports whether check named a faulty program's fault, or found no problem in a correct one.
func isRight(p program, found outcome) bool {
	if p.class == correct {
		return len(found.problems) == 0
	}
	return slices.ContainsFunc(slices.Concat(found.problems, found.warnings), func(kind string) bool {
		return slices.Contains(strings.Fields(kindsOf[p.class]), kind)
	})
}

type score struct{ programs, right, warned int }

func main() {
	var r runner
	mbi := flag.String("mbi", "", "the `folder` of the programs that the MPI Bugs Initiative generates")
	corrbench := flag.String("corrbench", "", "the `folder` of MPI-Corrbench's programs")
	count := flag.Int("count", 400, "how many programs to draw from the MPI Bugs Initiative")
	seed := flag.Uint64("seed", 1, "the seed of that draw")
	only := flag.String("only", "", "run only the programs whose paths match this `regexp`")
	flag.StringVar(&r.tracecomp, "tracecomp", "build/tracecomp", "the `program` to measure")
	flag.StringVar(&r.mpicc, "mpicc", "mpicc", "the `compiler`")
	flag.StringVar(&r.mpirun, "mpirun", "mpirun", "the `launcher`")
	flag.StringVar(&r.folder, "traces", "build/suites", "the `folder` for the traces; those that are there are used again")
	flag.Parse()
	drawn, errMBI := drawMBI(*mbi, *count, *seed)
	listed, errCorrbench := listCorrbench(strings.TrimSuffix(*corrbench, "/"))
	wanted, errOnly := regexp.Compile(*only)
	if err := cmp.Or(errMBI, errCorrbench, errOnly); err != nil {
		log.Fatal(err)
	}
	scores := map[string]score{}
	for _, p := range slices.Concat(drawn, listed) {
		if !wanted.MatchString(p.path) {
			continue
		}
		found, err := r.examine(p)
		if err != nil {
			fmt.Printf("left out: %s: %v\n", p.name, err)
			continue
		}
		s := scores[p.suite+" "+p.class]
		s.programs++
		if len(found.warnings) > 0 {
			s.warned++
		}
		if isRight(p, found) {
			s.right++
		} else {
			fmt.Printf("wrong: %s (%s): %s\n", p.name, p.class, found.summary)
		}
		scores[p.suite+" "+p.class] = s
	}
	printScores(scores)
}

func printScores(scores map[string]score) {
	var faulty score
	fmt.Printf("\n%-28s %8s %6s %7s\n", "class", "programs", "right", "warned")
	for _, class := range slices.Sorted(maps.Keys(scores)) {
		s := scores[class]
		fmt.Printf("%-28s %8d %6d %7d\n", class, s.programs, s.right, s.warned)
		if !strings.HasSuffix(class, correct) {
			faulty.programs, faulty.right = faulty.programs+s.programs, faulty.right+s.right
		}
	}
	fmt.Printf("\nthe fault was named in %d of %d faulty programs\n", faulty.right, faulty.programs)
}
