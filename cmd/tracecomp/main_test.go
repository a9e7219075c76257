package main

import (
	"os"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"tracecomp": main})
}

// TestScripts runs the files in testdata/script. In them, `status N ARGS` runs
// tracecomp and expects that exit status, and `cut FILE` takes off a last newline.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			env.Setenv("ROOT", sharedtest.Root())
			env.Setenv("TMPDIR", os.TempDir()) // go-graphviz keeps what it compiles there
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": expectStatus, "cut": cutNewline},
	})
}

func expectStatus(ts *testscript.TestScript, _ bool, args []string) {
	if err := ts.Exec("tracecomp", args[1:]...); err == nil || err.Error() != "exit status "+args[0] {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
}

func cutNewline(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.TrimSuffix(ts.ReadFile(args[0]), "\n")), 0o600))
}
