package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/spf13/cobra"

	"github.com/tracecomp/tracecomp/internal/testkit/compat"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
)

// releaseFolder holds what the release's binary wrote and printed. Nothing in it is ever regenerated.
const releaseFolder = "testdata/release"

func TestTheReleasesFlagsStay(t *testing.T) {
	for line := range strings.Lines(string(tracetest.Must(os.ReadFile(filepath.Join(releaseFolder, "flags.txt"))))) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		cells := strings.Fields(line)
		path, name, letter, byDefault, choices := cells[0], cells[1], cells[2], cells[3], cells[4]
		flag := findCommand(t, path).Flag(name)
		if flag == nil {
			t.Errorf("%s has lost --%s", path, name)
			continue
		}
		if letter != "-" && flag.Shorthand != letter {
			t.Errorf("%s: --%s has lost -%s", path, name, letter)
		}
		isZero := slices.Contains([]string{"", "0", "false", "[]"}, flag.DefValue)
		if flag.DefValue != byDefault && (byDefault != "-" || !isZero) {
			t.Errorf("%s: the default of --%s was %s and is %s", path, name, byDefault, flag.DefValue)
		}
		for choice := range strings.SplitSeq(choices, "|") {
			if choice != "-" && flag.Value.Set(choice) != nil {
				t.Errorf("%s: --%s refuses %s", path, name, choice)
			}
		}
	}
}

// findCommand returns a command such as "tracecomp/completion/bash", with what cobra adds when it runs.
func findCommand(t *testing.T, path string) *cobra.Command {
	t.Helper()
	root := newRoot()
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	cmd, rest, err := root.Find(strings.Split(path, "/")[1:])
	if err != nil || len(rest) > 0 {
		t.Fatalf("the command %s is gone", path)
	}
	cmd.InitDefaultHelpFlag()
	cmd.InitDefaultVersionFlag()
	return cmd
}

// replayRelease runs the command that names each file of an archive, and compares the output with the file.
func replayRelease(t *testing.T, name string, compare compat.Comparison) {
	t.Helper()
	for _, recorded := range tracetest.Must(txtar.ParseFile(filepath.Join(releaseFolder, name))).Files {
		cmd := exec.CommandContext(t.Context(), "tracecomp", strings.Fields(recorded.Name)...)
		var stderr strings.Builder
		cmd.Dir, cmd.Stderr = releaseFolder, &stderr
		output, err := cmd.Output()
		if err == nil || cmd.ProcessState.ExitCode() == int(exitFound) {
			err = compare(recorded.Data, output)
		}
		if err != nil {
			t.Errorf("%s: %v\n%s", recorded.Name, err, &stderr)
		}
	}
}

func TestTheReleasesFilesGiveTheSameGraphs(t *testing.T) {
	replayRelease(t, "stored.txtar", compat.JSON)
}

func TestTheReleasesJSONKeysStay(t *testing.T) {
	replayRelease(t, "keys.txtar", func(release, current []byte) error {
		found := keysOf(current)
		if lost := slices.DeleteFunc(keysOf(release), func(key string) bool { return slices.Contains(found, key) }); len(lost) > 0 {
			return fmt.Errorf("these keys are gone, or have another type: %q", slices.Compact(slices.Sorted(slices.Values(lost))))
		}
		return nil
	})
}

// keysOf returns the path and type of every value in a JSON text, such as ".problems[].rank float64".
func keysOf(text []byte) (keys []string) {
	var visit func(path string, value any)
	visit = func(path string, value any) {
		keys = append(keys, fmt.Sprintf("%s %T", path, value))
		switch value := value.(type) {
		case map[string]any:
			for key, member := range value {
				visit(path+"."+key, member)
			}
		case []any:
			for _, item := range value {
				visit(path+"[]", item)
			}
		}
	}
	var top any
	tracetest.Must(0, json.Unmarshal(text, &top))
	visit("", top)
	return keys
}
