package ingest_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/ingest"
	"github.com/tracecomp/tracecomp/trace"
)

// Rank 1 receives much later than rank 0 sends, so most messages cross an end of the window.
// One in ten shares its tag with others, and rank 2 does not record whom it heard from.
func manyTags() string {
	var rows strings.Builder
	rows.WriteString("rank,function,peer,tag,bytes,request,start,end\n")
	random := rand.New(rand.NewPCG(1, 1))
	for i := range 30_000 {
		tag := []int{i + 10, i % 3}[min(1, random.IntN(10)/9)]
		fmt.Fprintf(&rows, "0,send,1,%d,%d,,%d,%[3]d\n", tag, 1+random.IntN(99), i)
		fmt.Fprintf(&rows, "1,irecv,0,%d,,0,%d,%[2]d\n1,wait,,,,0,%d,%[3]d\n", tag, i+40, i+41)
		if i%500 == 0 {
			fmt.Fprintf(&rows, "0,send,2,%d,8,,%d,%[2]d\n2,recv,any,any,,,%d,%[3]d\n", i, i, i+600)
		}
	}
	return rows.String()
}

func TestAWindowKeepsOnlyTheChannelsThatItNeeds(t *testing.T) {
	text := manyTags()
	window := ingest.Select(trace.Selection{From: 20_000 * time.Second, Until: 20_200 * time.Second})
	// A stream is read once, and so keeps every channel.
	once := must(ingest.Read(t.Context(), strings.NewReader(text), "tags", window))
	twice := must(ingest.Open(t.Context(), files{"tags.csv": []byte(text)}.save(t, t.TempDir()), window))
	want, got := must(graph.Build(t.Context(), once)), must(graph.Build(t.Context(), twice))
	if !slices.Equal(slices.Collect(got.Vertices()), slices.Collect(want.Vertices())) ||
		!slices.Equal(slices.Collect(got.Edges()), slices.Collect(want.Edges())) || len(got.Problems()) > 0 {
		t.Errorf("the windows differ; the problems are %v", got.Problems())
	}
	if kept, all := len(must(twice.Manifest())), len(must(once.Manifest())); kept > all/50 {
		t.Errorf("what is omitted takes %d bytes, against %d for all channels", kept, all)
	}
}
