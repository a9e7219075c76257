package main

import (
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
)

// manual returns the text of every page, by its path.
func manual() map[string]string {
	pages := map[string]string{}
	for _, pattern := range []string{"README.md", "CONTRIBUTING.md", "docs/*.md", "docs/*/*.md"} {
		for _, path := range tracetest.Must(filepath.Glob(filepath.Join(sharedtest.Root(), pattern))) {
			pages[path] = string(tracetest.Must(os.ReadFile(path)))
		}
	}
	return pages
}

// The block after a whole program is what that prints.
func TestTheManualsProgramsRun(t *testing.T) {
	shown := regexp.MustCompile("(?s)```go\n((?://[^\n]*\n)*package .*?)```\\s*(?:```text\n(.*?)```)?")
	programs := 0
	for page, text := range manual() {
		for _, block := range shown.FindAllStringSubmatch(text, -1) {
			programs++
			source := filepath.Join(t.TempDir(), "main.go")
			tracetest.Must(0, os.WriteFile(source, []byte(block[1]), 0o600))
			cmd := exec.CommandContext(t.Context(), sharedtest.Program(t, "go"), "run", source)
			cmd.Dir = sharedtest.Root()
			if printed, err := cmd.CombinedOutput(); err != nil || string(printed) != block[2] {
				t.Errorf("%s shows\n%s\nand its program prints\n%s\n%v", page, block[2], printed, err)
			}
		}
	}
	if programs == 0 {
		t.Error("the manual has no program")
	}
}

func TestTheManualsGoNamesExist(t *testing.T) {
	name := regexp.MustCompile("`\\*?(analyze|archive|compress|export|graph|ingest|mpi|trace)\\.([A-Z]\\w*)")
	names := 0
	for page, text := range manual() {
		for _, found := range name.FindAllStringSubmatch(text, -1) {
			names++
			if !declares(found[1], found[2]) {
				t.Errorf("%s names %s.%s, which does not exist", page, found[1], found[2])
			}
		}
	}
	if names == 0 {
		t.Error("the manual names nothing")
	}
}

func declares(pkg, name string) bool {
	for _, path := range tracetest.Must(filepath.Glob(filepath.Join(sharedtest.Root(), pkg, "*.go"))) {
		file := tracetest.Must(parser.ParseFile(token.NewFileSet(), path, nil, 0))
		if !strings.HasSuffix(path, "_test.go") && file.Scope.Lookup(name) != nil {
			return true
		}
	}
	return false
}
