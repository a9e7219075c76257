package parquet_test

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/tracecomp/tracecomp/export/parquet"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
)

func TestSegmentsGiveTheRowsOfTheWhole(t *testing.T) {
	path, folder := sharedtest.Path(t, "traces/recorded/lammps-melt-8-long.tcz"), t.TempDir()
	whole := tracetest.Open(t, path).Trace()
	tracetest.Must(0, parquet.WriteInSegments(t.Context(), filepath.Join(folder, "whole"), whole, whole.Len()))
	tracetest.Must(0, parquet.WriteInSegments(t.Context(), filepath.Join(folder, "cut"), tracetest.OpenSpooled(t, path), whole.Len()/9))
	for _, table := range []string{"events.parquet", "messages.parquet"} {
		cut, all := "(from 'cut/"+table+"')", "(from 'whole/"+table+"')"
		query := "select count(*) from ((" + cut + " except all " + all + ") union all (" + all + " except all " + cut + "))"
		cmd := exec.CommandContext(t.Context(), sharedtest.Program(t, "duckdb"), "-list", "-noheader", "-c", query)
		cmd.Dir = folder
		if said, err := cmd.CombinedOutput(); err != nil || string(said) != "0\n" {
			t.Errorf("%s: the rows that differ: %s %v", table, said, err)
		}
	}
}
