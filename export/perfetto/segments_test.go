package perfetto_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/tracecomp/tracecomp/export/perfetto"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
)

func TestSegmentsGiveTheSlicesAndFlowsOfTheWhole(t *testing.T) {
	run := tracetest.OpenSpooled(t, sharedtest.Path(t, "traces/recorded/lammps-melt-4-stopped.tcz"))
	// A flow's id depends on the order, so its two ends make one line.
	write := func(segmentEvents int) (lines []string, text []byte) {
		var file bytes.Buffer
		tracetest.Must(0, perfetto.WriteInSegments(t.Context(), &file, run, segmentEvents))
		var parsed struct{ TraceEvents []map[string]any }
		tracetest.Must(0, json.Unmarshal(file.Bytes(), &parsed))
		flows := map[any][]string{}
		for _, e := range parsed.TraceEvents {
			id := e["id"]
			delete(e, "id")
			flows[id] = append(flows[id], fmt.Sprint(e))
		}
		lines = flows[nil]
		delete(flows, nil)
		for _, ends := range flows {
			lines = append(lines, fmt.Sprint(slices.Sorted(slices.Values(ends))))
		}
		slices.Sort(lines)
		return lines, file.Bytes()
	}
	got, cut := write(run.Len() / 7)
	want, whole := write(run.Len())
	if !slices.Equal(got, want) || bytes.Equal(cut, whole) {
		t.Errorf("got %d slices and flows for %d, or the run was not cut", len(got), len(want))
	}
}
