package analyze

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/check/diagnose"
	"github.com/tracecomp/tracecomp/trace"
)

// Ignore is a rule that leaves findings out of a Report. What ended or stopped the run is never left out.
type Ignore struct {
	Kind graph.ProblemKind
	// Function narrows the rule to the calls of an MPI function, or to the sites that have a function
	// among their frames. It may lack the function's namespace, class or module. It may also name a frame's
	// shared library, with or without ".so" and what follows, since a stripped one has few names.
	Function string
}

// Ignored is how many findings a rule left out. Each counts for the first rule that fits it.
type Ignored struct {
	Rule  string `json:"rule"`
	Count int    `json:"count"`
}

// endingKinds say how a run ended. Without them the verdict would be false.
var endingKinds = []string{diagnose.WaitCycle, diagnose.Blocked, diagnose.MissingRank, diagnose.Truncated}

// ParseIgnore reads a rule of the form KIND or KIND:FUNCTION.
func ParseIgnore(text string) (Ignore, error) {
	kind, function, hasFunction := strings.Cut(text, ":")
	kind, function = strings.ToLower(strings.TrimSpace(kind)), strings.TrimSpace(function)
	switch {
	case slices.Contains(endingKinds, kind):
		return Ignore{}, fmt.Errorf("%s says how the run ended, and cannot be ignored", kind)
	case !slices.Contains(kindOrder, kind):
		kinds := slices.DeleteFunc(slices.Sorted(slices.Values(kindOrder)), func(k string) bool { return slices.Contains(endingKinds, k) })
		return Ignore{}, fmt.Errorf("%.40q is no kind of finding; choose from %s", kind, strings.Join(kinds, ", "))
	case hasFunction && function == "":
		return Ignore{}, fmt.Errorf("no function follows the colon; write %s alone to ignore all of that kind", kind)
	}
	return Ignore{graph.ProblemKind(kind), function}, nil
}

// String returns the rule as ParseIgnore reads it.
func (rule Ignore) String() string {
	if rule.Function == "" {
		return string(rule.Kind)
	}
	return string(rule.Kind) + ":" + rule.Function
}

func (rule Ignore) fits(t *trace.Trace, p diagnose.Problem) bool {
	if string(rule.Kind) != p.Kind || p.Fatal || slices.Contains(endingKinds, p.Kind) {
		return false
	}
	isInLibrary := func(f trace.Frame) bool {
		return f.Module == rule.Function || strings.HasPrefix(f.Module, rule.Function+".so")
	}
	return rule.Function == "" || trace.Lookup(rule.Function).Name == p.Function ||
		t.SiteIsIn(p.Site, rule.Function) || slices.ContainsFunc(t.Frames(p.Site), isInLibrary)
}

// applyIgnore takes problems that each stand for one function at one site, and returns those that remain.
func applyIgnore(t *trace.Trace, rules []Ignore, problems []diagnose.Problem) (kept []diagnose.Problem, ignored []Ignored) {
	for _, rule := range rules {
		ignored = append(ignored, Ignored{Rule: rule.String()})
	}
	return slices.DeleteFunc(problems, func(p diagnose.Problem) bool {
		i := slices.IndexFunc(rules, func(rule Ignore) bool { return rule.fits(t, p) })
		if i >= 0 {
			ignored[i].Count += p.Count
		}
		return i >= 0
	}), ignored
}
