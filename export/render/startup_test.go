//go:build linux || darwin

package render_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
)

const expectedVariable = "EXPECTED_TMPDIR"

// startWith runs the calling test again in a new process, after a shell command, and returns the cache's files.
func startWith(t *testing.T, folder, prelude string) []string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-c", prelude+`; exec "$@"`, "sh", os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), "TMPDIR="+folder, expectedVariable+"="+folder)
	if output, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(output), "PASS") {
		t.Fatalf("after %q: %v\n%s", prelude, err, output)
	}
	return tracetest.Must(filepath.Glob(filepath.Join(folder, "*", "go-graphviz", "*", "*")))
}

func TestAProgramStartsWhateverTheTemporaryFolderHolds(t *testing.T) {
	if want, isChild := os.LookupEnv(expectedVariable); isChild {
		if got := os.Getenv("TMPDIR"); got != want {
			t.Fatalf("TMPDIR is %q, not %q", got, want)
		}
		return
	}
	folder, own := t.TempDir(), fmt.Sprint("tracecomp-", os.Geteuid())
	cached := startWith(t, folder, "true")
	if len(cached) != 1 || !strings.HasPrefix(cached[0], filepath.Join(folder, own)) {
		t.Fatalf("the cache holds %q", cached)
	}

	// What go-graphviz would find on its own is now unreadable, as another user's cache is.
	tracetest.Must(0, os.Truncate(cached[0], 1000))
	tracetest.Must(0, os.Rename(filepath.Join(folder, own, "go-graphviz"), filepath.Join(folder, "go-graphviz")))
	startWith(t, folder, "true")

	for _, prelude := range []string{`mkdir -m 777 "$TMPDIR"/` + own, `mkdir -m 700 "$TMPDIR/other"; ln -s other "$TMPDIR"/` + own, "ulimit -f 100"} {
		if cached := startWith(t, t.TempDir(), prelude); len(cached) > 0 {
			t.Errorf("after %q, the cache holds %q", prelude, cached)
		}
	}
}
