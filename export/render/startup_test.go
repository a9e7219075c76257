//go:build linux || darwin

package render_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
)

// buildUser builds a program of another module that imports render, and prints what its package variables saw of
// the temporary folder. Go initialises packages by their paths, and this module's sorts before all of ours.
func buildUser(t *testing.T) string {
	t.Helper()
	const saw = "import (\"os\"; _ %q)\nvar Saw = os.TempDir()\n"
	folder, root := t.TempDir(), filepath.Clean(sharedtest.Root())
	for name, content := range map[string]string{
		"go.work":        fmt.Sprintf("go %s\nuse .\nuse %q\n", strings.TrimPrefix(goVersion(t), "go"), root),
		"go.mod":         "module app\n",
		"early/early.go": "package early\n" + fmt.Sprintf(saw, "path/filepath"),
		"late/late.go":   "package late\n" + fmt.Sprintf(saw, "net/http"),
		"near/near.go":   "package near\n" + fmt.Sprintf(saw, "net"),
		"main.go": `package main
			import ("app/early"; "app/late"; "app/near"; "fmt"; "os"; _ "github.com/tracecomp/tracecomp/export/render")
			func main() { fmt.Println(os.Getenv("TMPDIR"), early.Saw, late.Saw, near.Saw) }`,
	} {
		tracetest.Must(0, os.MkdirAll(filepath.Dir(filepath.Join(folder, name)), 0o777))
		tracetest.Must(0, os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600))
	}
	build := exec.CommandContext(t.Context(), "go", "build", "-o", "user", ".")
	build.Dir, build.Env = folder, append(os.Environ(), "GOFLAGS=")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return filepath.Join(folder, "user")
}

func goVersion(t *testing.T) string {
	t.Helper()
	return strings.TrimSpace(string(tracetest.Must(exec.CommandContext(t.Context(), sharedtest.Program(t, "go"), "env", "GOVERSION").Output())))
}

func TestAProgramStartsWhateverTheTemporaryFolderHolds(t *testing.T) {
	program, own := buildUser(t), fmt.Sprint("tracecomp-", os.Geteuid())
	// start runs the program after a shell command. It returns the cache's entries, and whether package near saw TMPDIR too.
	start := func(folder, prelude string) (entries []string, unchanged bool) {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), "sh", "-c", prelude+`; exec "$0"`, program)
		cmd.Dir, cmd.Env = folder, append(os.Environ(), "TMPDIR="+folder)
		output, err := cmd.CombinedOutput()
		near, found := strings.CutPrefix(string(output), strings.Repeat(folder+" ", 3))
		if err != nil || !found {
			t.Fatalf("after %q, with TMPDIR=%s: %v\n%s", prelude, folder, err, output)
		}
		return tracetest.Must(filepath.Glob(filepath.Join(folder, "*", "go-graphviz", "*", strings.Repeat("?", 64)))), near == folder+"\n"
	}
	folder := t.TempDir()
	entries, unchanged := start(folder, "true")
	if len(entries) != 1 || !strings.HasPrefix(entries[0], filepath.Join(folder, own)) || !unchanged {
		t.Fatalf("the cache holds %q, and TMPDIR was left alone: %v", entries, unchanged)
	}
	entry := entries[0]
	first := tracetest.Must(os.Stat(entry))
	start(folder, "true")
	if again := tracetest.Must(os.Stat(entry)); !again.ModTime().Equal(first.ModTime()) {
		t.Error("a sound entry was compiled again")
	}

	for damage, content := range map[string][]byte{"cut short": tracetest.Must(os.ReadFile(entry))[:1000], "zeroed": make([]byte, first.Size())} {
		tracetest.Must(0, os.WriteFile(entry, content, 0o600))
		start(folder, "true")
		if made := tracetest.Must(os.ReadFile(entry)); int64(len(made)) != first.Size() || made[0] == 0 {
			t.Errorf("an entry that was %s is not made again", damage)
		}
	}

	// What go-graphviz would find on its own is now unusable, as another user's cache is.
	tracetest.Must(0, os.Truncate(entry, 1000))
	if entries, _ := start(folder, "rm go-graphviz; mv "+own+"/go-graphviz ."); len(entries) != 1 {
		t.Errorf("beside another cache, the user's own holds %q", entries)
	}

	for _, prelude := range []string{"mkdir -m 777 " + own, "mkdir -m 700 other; ln -s other " + own, "ulimit -f 100"} {
		if entries, _ := start(t.TempDir(), prelude); len(entries) > 0 {
			t.Errorf("after %q, the cache holds %q", prelude, entries)
		}
	}
}
