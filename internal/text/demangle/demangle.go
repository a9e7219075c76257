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
	// offset matches one within a function. A larger one is within a program, and all that tells its sites apart.
	offset = regexp.MustCompile(`\+0x[0-9a-f]{1,4}$`)
	// library matches an offset in a file such as libm.so.6, of whose name the first part says enough.
	library = regexp.MustCompile(`^([^.:\s]+)\.[^:\s]*(\+0x[0-9a-f]+)$`)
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

// Short is Site for a narrow column. It drops the offset within a function,
// and a namespace that stands before a class.
func Short(site string) string {
	short := clone.ReplaceAllString(strings.TrimSpace(Site(site)), "")
	if parts := library.FindStringSubmatch(short); parts != nil {
		return parts[1] + parts[2]
	}
	short = offset.ReplaceAllString(short, "")
	if scopes := strings.Split(short, "::"); len(scopes) > 2 && !strings.ContainsAny(short, " ,;<(\n") {
		return strings.Join(scopes[len(scopes)-2:], "::")
	}
	return short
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
