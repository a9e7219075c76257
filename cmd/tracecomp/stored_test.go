package main

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
)

// releaseFolder holds what the first release wrote and printed. Nothing in it is ever regenerated.
const releaseFolder = "testdata/release"

func TestStoredFilesGiveTheSameGraphs(t *testing.T) {
	type nodeLink struct{ Nodes, Edges []map[string]any }
	for _, recorded := range tracetest.Must(txtar.ParseFile(filepath.Join(releaseFolder, "stored.txtar"))).Files {
		cmd := exec.CommandContext(t.Context(), "tracecomp", strings.Fields(recorded.Name)...)
		cmd.Dir = releaseFolder
		var want, got nodeLink
		tracetest.Must(0, json.Unmarshal(recorded.Data, &want))
		tracetest.Must(0, json.Unmarshal(tracetest.Must(cmd.Output()), &got))
		if len(want.Nodes) == 0 || !hasAll(got.Nodes, want.Nodes) || !hasAll(got.Edges, want.Edges) {
			t.Errorf("%s: got %v, want %v", recorded.Name, got, want)
		}
	}
}

// hasAll reports whether each item has the wanted attributes. It may have more.
func hasAll(items, wanted []map[string]any) bool {
	if len(items) != len(wanted) {
		return false
	}
	for i := range items {
		for key, value := range wanted[i] {
			if !reflect.DeepEqual(items[i][key], value) {
				return false
			}
		}
	}
	return true
}
