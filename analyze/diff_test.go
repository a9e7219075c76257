package analyze_test

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
)

func diff(a, b *graph.Graph) *analyze.Difference {
	return tracetest.Must(analyze.Diff(context.Background(), a, b))
}

// naiveFirsts compares each rank's calls as text.
func naiveFirsts(a, b *graph.Graph) (firsts [][2]int) {
	for rank := range max(a.Trace().WorldSize(), b.Trace().WorldSize()) {
		var calls [2][]string
		for side, g := range []*graph.Graph{a, b} {
			for v := range g.Vertices() {
				if v.Rank == rank {
					calls[side] = append(calls[side], fmt.Sprint(v.Function, v.Kind, v.Peer))
				}
			}
		}
		for i := range max(len(calls[0]), len(calls[1])) {
			if i == len(calls[0]) || i == len(calls[1]) || calls[0][i] != calls[1][i] {
				firsts = append(firsts, [2]int{rank, i})
				break
			}
		}
	}
	return firsts
}

func checkFirsts(t tracetest.T, a, b *graph.Graph) *analyze.Difference {
	t.Helper()
	d := diff(a, b)
	var got [][2]int
	for _, r := range d.Ranks {
		got = append(got, [2]int{r.Rank, r.Event})
	}
	if want := naiveFirsts(a, b); !slices.Equal(got, want) || d.Identical != (want == nil) || d.Identical != (d.Distance == 0) || d.Identical != (len(d.Origins) == 0) {
		t.Fatal(fmt.Sprintf("got %+v, want the first differences %v", d, want))
	}
	return d
}

func TestFirstDifferencesOfRealRuns(t *testing.T) {
	for name, identical := range map[string]bool{
		"generated/message_race": false, "generated/amg2013": false, "generated/unstructured_mesh": false, "public/naive_all_to_all": true,
	} {
		path := filepath.Join(sharedtest.Path(t, "traces/dumpi"), name)
		if d := checkFirsts(t, tracetest.Open(t, path+"_run0"), tracetest.Open(t, path+"_run1")); d.Identical != identical {
			t.Errorf("%s: identical is %v", name, d.Identical)
		}
	}
}

func TestATraceIsIdenticalToItsOwnGraph(t *testing.T) {
	for _, path := range sharedtest.Glob(t, "graphs/*.graphml.zst") {
		folder := sharedtest.Glob(t, "traces/dumpi/*/"+strings.TrimSuffix(filepath.Base(path), ".graphml.zst"))[0]
		if d := diff(tracetest.Open(t, folder), tracetest.Open(t, path)); !d.Identical {
			t.Errorf("%s: %+v", folder, d.Ranks)
		}
	}
}

func TestRandomPairs(t *testing.T) {
	sharedtest.Property(t, func(t *rapid.T) {
		a, b := tracetest.Random(t).Graph(), tracetest.Random(t).Graph()
		d := checkFirsts(t, a, b)
		var e analyze.Ensemble
		for _, g := range []*graph.Graph{a, b, a} {
			if err := e.Add(context.Background(), g); err != nil {
				t.Fatal(err)
			}
		}
		matrix, grouping := tracetest.Must(e.Distances(context.Background())), tracetest.Must(e.Group(context.Background()))
		if d.Distance > 1 || diff(b, a).Distance != d.Distance || matrix[0][1] != d.Distance || matrix[1][2] != d.Distance || matrix[0][2] != 0 {
			t.Fatalf("the distance is %v, and the matrix %v", d.Distance, matrix)
		}
		if !d.Identical && (!slices.Equal(grouping.Groups[0].Runs, []int{0, 2}) || !slices.Equal(grouping.Sites, d.Sites)) {
			t.Fatalf("the grouping is %+v, and the pair's sites %v", grouping, d.Sites)
		}
	})
}

// run reads rows, separated by blanks, of rank, function, peer, wildcard and request.
func run(t *testing.T, rows string) *graph.Graph {
	t.Helper()
	return tracetest.Graph(t, "rank,function,peer,wildcard,request\n"+strings.Join(strings.Fields(rows), "\n")+"\n")
}

func TestOriginsAndTheirCauses(t *testing.T) {
	const senders = " 1,send,0 2,send,0 "
	for _, c := range []struct{ name, a, b, want string }{
		{"a wildcard, and an answer that follows from it",
			"0,recv,1,source 0,recv,2,source 0,send,1" + senders + "1,recv,0",
			"0,recv,2,source 0,recv,1,source 0,send,2" + senders + "2,recv,0", "0@0 wildcard_race"},
		{"a wildcard post", "0,irecv,any,,5 0,wait,1,,5 1,send,0 2,barrier", "0,irecv,any,,5 0,wait,2,,5 1,send,0 2,barrier", "0@0 wildcard_race"},
		{"a wildcard probe", "0,probe,1,source 0,recv,1" + senders, "0,probe,2,source 0,recv,2" + senders, "0@0 wildcard_race"},
		{"whichever is ready", "0,irecv,1,,1 0,irecv,2,,2 0,waitany,,,1 0,waitany,,,2" + senders,
			"0,irecv,1,,1 0,irecv,2,,2 0,waitany,,,2 0,waitany,,,1" + senders, "0@0 completion_race"},
		{"named sources in another order", "0,recv,1 0,recv,2" + senders, "0,recv,2 0,recv,1" + senders, "0@0 program_change"},
		{"a sender that changed", "0,recv,1,source 1,send,0 2,init", "0,recv,2,source 1,init 2,init 2,send,0", "1@0 program_change, 2@1 rank_ended"},
		{"a difference passes an allreduce", "0,x 0,allreduce 1,allreduce 1,x", "0,y 0,allreduce 1,allreduce 1,y", "0@0 program_change"},
		{"but not a reduce from its root", "0,x 0,reduce,0 1,reduce,0 1,x", "0,y 0,reduce,0 1,reduce,0 1,y", "0@0 program_change, 1@1 program_change"},
		{"nor a broadcast to its root", "0,x 0,bcast,1 1,bcast,1 1,x", "0,y 0,bcast,1 1,bcast,1 1,y", "0@0 program_change, 1@1 program_change"},
		{"a scan passes it upwards", "0,scan 0,x 1,x 1,scan 2,scan 2,x", "0,scan 0,y 1,y 1,scan 2,scan 2,y", "0@1 program_change, 1@0 program_change"},
		{"a synchronous send learns of it", "0,x 0,recv,1 1,ssend,0 1,x", "0,y 0,recv,1 1,ssend,0 1,y", "0@0 program_change"},
		{"all change one collective", "0,barrier 1,barrier", "0,allreduce 1,allreduce", "0@0 program_change, 1@0 program_change"},
		{"more ranks", "0,barrier", "0,barrier 1,barrier", "1@0 rank_ended"},
	} {
		var got []string
		for _, o := range diff(run(t, c.a), run(t, c.b)).Origins {
			got = append(got, fmt.Sprintf("%d@%d %s", o.Rank, o.Event, o.Cause))
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s: the origins are %v, want %s", c.name, got, c.want)
		}
	}
}

func TestAnInsertedCallIsOneDifference(t *testing.T) {
	const header = "rank,function,peer,site\n0,init\n"
	steps := strings.Repeat("0,send,0,ping\n0,recv,0,pong\n", 2)
	d := diff(tracetest.Graph(t, header+steps+steps), tracetest.Graph(t, header+steps+"0,barrier,,extra\n"+steps))
	got := string(tracetest.Must(json.Marshal([]any{d.Ranks[0].Event, d.Ranks[0].A, d.Ranks[0].B, d.Sites})))
	want := `[5,{"function":"MPI_Send","kind":"send","peer":0,"site":"ping"},{"function":"MPI_Barrier","kind":"collective","peer":null,"site":"extra"},` +
		`[{"site":"extra","function":"MPI_Barrier","vertices":1,"share":1}]]`
	if got != want || d.Distance != 1.0/19 {
		t.Errorf("got %s at the distance %v", got, d.Distance)
	}
	marked := tracetest.Must(d.Marked(context.Background()))
	for id := range marked.Condensed().Len() {
		if mark, _ := marked.Mark(id); (mark == analyze.MarkOrigin) != (id == 5) || mark == analyze.MarkDiffers {
			t.Errorf("node %d is marked %v", id, mark)
		}
	}
}
