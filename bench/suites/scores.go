package main

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// kindsOf has, for each family of faults in the MPI Bugs Initiative, the kinds of problem or warning that name it.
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

var families = regexp.MustCompile(`^Invalid|Leak$`)

// familyOf joins the classes of invalid arguments, and those of leaks.
func familyOf(class string) string { return cmp.Or(families.FindString(class), class) }

// isRight reports whether check named a faulty program's fault, or found no problem in a correct one.
func isRight(p program, found outcome) bool {
	if p.class == correct {
		return len(found.problems) == 0
	}
	return slices.ContainsFunc(slices.Concat(found.problems, found.warnings), func(kind string) bool {
		return slices.Contains(strings.Fields(kindsOf[familyOf(p.class)]), kind)
	})
}

type score struct{ programs, right, warned int }

// scores are by class.
type scores map[string]score

func (all scores) add(class string, p program, found outcome) {
	s := all[class]
	s.programs++
	if isRight(p, found) {
		s.right++
	}
	if len(found.warnings) > 0 {
		s.warned++
	}
	all[class] = s
}

func (all scores) print(heading string) {
	fmt.Printf("\n%-24s %8s %6s %7s\n", heading, "programs", "right", "warned")
	for _, class := range slices.Sorted(maps.Keys(all)) {
		s := all[class]
		fmt.Printf("%-24s %8d %6d %7d\n", class, s.programs, s.right, s.warned)
	}
}

// meanShare returns the percentage that is right, with each class counting alike.
func (all scores) meanShare() (mean float64) {
	for _, s := range all {
		mean += 100 * float64(s.right) / float64(s.programs) / float64(len(all))
	}
	return mean
}
