// Package sharedtest finds what some tests need from outside the repository.
// A test skips when that is absent, and fails instead when CI is set.
package sharedtest

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// Root returns the top folder of the repository.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", "..")
}

// Path returns a path in the folder "shared" beside the repository.
func Path(tb testing.TB, elements ...string) string {
	tb.Helper()
	path := filepath.Join(Root(), "..", "shared", filepath.Join(elements...))
	if _, err := os.Stat(path); err != nil {
		Skip(tb, "needs the outside test data in ../shared")
	}
	return path
}

// Glob returns the paths in "shared" that match a pattern, of which there must be some.
func Glob(tb testing.TB, pattern string) []string {
	tb.Helper()
	paths, err := filepath.Glob(filepath.Join(Path(tb), pattern))
	if len(paths) == 0 {
		tb.Fatalf("nothing in ../shared matches %s (%v)", pattern, err)
	}
	return paths
}

// Program returns the path of an installed program.
func Program(tb testing.TB, name string) string {
	tb.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Skip(tb, "needs the program "+name)
	}
	return path
}

// Skip skips the test, or fails it in CI.
func Skip(tb testing.TB, reason string) {
	tb.Helper()
	if os.Getenv("CI") != "" {
		tb.Fatal(reason)
	}
	tb.Skip(reason)
}
