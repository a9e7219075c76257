// Package demangle spells the C++ and Fortran names in a call site as their source does.
package demangle

import (
	"regexp"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// longestName bounds the work on one name, as a power of two: a short mangled name can stand for a huge one.
const longestName = 10

var (
	symbol = regexp.MustCompile(`[A-Za-z0-9_$]+`)
	// The names of module procedures, from GNU's compiler and from Intel's.
	gnuFortran   = regexp.MustCompile(`^__([a-z]\w*?)_MOD_(\w+)$`)
	intelFortran = regexp.MustCompile(`^([a-z]\w*?)_mp_(\w+)_$`)
	// clone matches what a compiler adds to the name of a function's special copy.
	clone = regexp.MustCompile(`(\.(cold|isra|constprop|part|_omp_fn|lto_priv)(\.\d+)?)+`)
)

// Site returns a site or a stack with each mangled name spelled out, without its parameters.
func Site(site string) string {
	if !strings.Contains(site, "_Z") && !strings.Contains(site, "_MOD_") && !strings.Contains(site, "_mp_") {
		return site
	}
	return symbol.ReplaceAllStringFunc(site, name)
}

// WithoutClone returns the name of the function of which a compiler made a special copy.
func WithoutClone(name string) string { return clone.ReplaceAllString(name, "") }

// WithoutNamespaces keeps a function and its class or module.
func WithoutNamespaces(name string) string {
	if scopes := strings.Split(name, "::"); len(scopes) > 2 && !strings.ContainsAny(name, " ,;<(\n") {
		return strings.Join(scopes[len(scopes)-2:], "::")
	}
	return name
}

func name(mangled string) string {
	if strings.HasPrefix(mangled, "_Z") && len(mangled) <= 1<<longestName {
		return demangle.Filter(mangled, demangle.NoParams, demangle.NoTemplateParams, demangle.MaxLength(longestName))
	}
	for _, pattern := range []*regexp.Regexp{gnuFortran, intelFortran} {
		if parts := pattern.FindStringSubmatch(mangled); parts != nil {
			return parts[1] + "::" + parts[2]
		}
	}
	return mangled
}
