package analyze_test

import (
	"bytes"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/archive"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
	"github.com/tracecomp/tracecomp/trace"
)

func throughArchive(t *testing.T, g *graph.Graph) *graph.Graph {
	t.Helper()
	var packed bytes.Buffer
	if err := archive.Write(t.Context(), &packed, g.Trace()); err != nil {
		t.Fatal(err)
	}
	return tracetest.Graph(t, packed.String())
}

func TestAnArchiveKeepsThatTheTracerHidesWildcards(t *testing.T) {
	// Rank 0 receives from ranks 1 and 2, in either order.
	race := func(first, second int) *graph.Graph {
		b := trace.NewBuilder()
		b.SetHidesWildcards()
		for _, source := range []int{first, second} {
			tracetest.Must(0, b.Rank(0).Append(trace.Event{Function: "recv", Peer: source}))
			tracetest.Must(0, b.Rank(source).Append(trace.Event{Function: "send", Peer: 0}))
		}
		return tracetest.Must(graph.Build(t.Context(), tracetest.Must(b.Finish())))
	}
	origins := diff(throughArchive(t, race(1, 2)), throughArchive(t, race(2, 1))).Origins
	if len(origins) != 1 || origins[0].Cause != analyze.ProbableRace {
		t.Errorf("the origins are %+v, want one probable race", origins)
	}
}

func TestAnArchiveOfOTF2ChangesNoAnswer(t *testing.T) {
	open := func(name string) *graph.Graph {
		return tracetest.Open(t, filepath.Join(sharedtest.Path(t, "traces/otf2/public"), name))
	}
	a, b := open("casita-mpi-tags"), open("motiv-custom-comm")
	packedA, packedB := throughArchive(t, a), throughArchive(t, b)
	if !packedA.Trace().HidesWildcards() {
		t.Error("the archive forgot that OTF2 has no wildcards")
	}
	if got, want := diff(packedA, packedB), diff(a, b); !reflect.DeepEqual(got.Origins, want.Origins) {
		t.Errorf("the origins are %+v, want %+v", got.Origins, want.Origins)
	}
}

func TestAnArchiveKeepsWhenTheRunBegan(t *testing.T) {
	const began = `1700000000123456789`
	b := trace.NewBuilder()
	tracetest.Must(0, b.LoadManifest([]byte(`{"version": 1, "world_size": 1, "began_unix_ns": `+began+`}`)))
	tracetest.Must(0, b.Rank(0).Append(trace.Event{Function: "barrier"}))
	packed := throughArchive(t, tracetest.Must(graph.Build(t.Context(), tracetest.Must(b.Finish()))))
	if manifest := tracetest.Must(packed.Trace().Manifest()); !bytes.Contains(manifest, []byte(began)) {
		t.Errorf("the manifest is %s", manifest)
	}
}
