// Package sharedtest finds what some tests need from outside the repository.
// A test skips when that is absent, and fails instead when CI is set.
package sharedtest

import (
	"fmt"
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

// Long leaves a test out under -short. That is the race detector's run, which needs each
// parallel path once, and takes ten times as long for each further input.
func Long(tb testing.TB) {
	tb.Helper()
	if testing.Short() {
		tb.Skip("is long")
	}
}

// Path is PathInShort for a test that is Long, as most on real traces are.
func Path(tb testing.TB, elements ...string) string {
	tb.Helper()
	Long(tb)
	return PathInShort(tb, elements...)
}

// PathInShort returns a path in the folder "shared" beside the repository. Without that folder the test skips, also in CI.
// If the variable LEFT_OUT names a file, the test's name is then added to it.
func PathInShort(tb testing.TB, elements ...string) string {
	tb.Helper()
	shared := filepath.Join(Root(), "..", "shared")
	if _, err := os.Stat(shared); err != nil {
		if list, err := os.OpenFile(os.Getenv("LEFT_OUT"), os.O_APPEND|os.O_WRONLY, 0); err == nil {
			defer list.Close()
			fmt.Fprintln(list, tb.Name())
		}
		tb.Skip("needs the outside test data in ../shared")
	}
	path := filepath.Join(shared, filepath.Join(elements...))
	if _, err := os.Stat(path); err != nil {
		Skip(tb, err.Error())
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

// Program returns the path of an installed program. With -short the test is left out: the race detector
// does not see into other programs, and the run without it has the test.
func Program(tb testing.TB, name string) string {
	tb.Helper()
	if testing.Short() {
		tb.Skip("starts the program " + name)
	}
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
