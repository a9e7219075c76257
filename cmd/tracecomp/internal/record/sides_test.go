package record

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/archive"
	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/testkit/mpitest"
	"github.com/tracecomp/tracecomp/trace"
)

// The arguments are worked out from the text of sides.c.
func TestBothSidesOfCollectivesAreRecorded(t *testing.T) {
	t.Parallel()
	want := []string{
		"MPI_Gather type=int other_type=int other_bytes=8",
		"MPI_Gatherv type=int other_type=int from=0:4/2:12",
		"MPI_Scatterv type=int other_type=int to=0:4/2:12",
		"MPI_Bcast share=empty",
		"MPI_Alltoall type=int other_type=int other_bytes=8",
		"MPI_Allgatherv type=int other_type=int from=0-1:8/2:4",
		"MPI_Reduce_scatter type=int op=sum to=0-1:8/2:4",
		"MPI_Alltoallv type=int other_type=int to=0-2:4 from=0-2:4",
		"MPI_Alltoallw to=0:4:int/1:4:float/2:4:int from=0-2:4:int",
		"MPI_Ialltoallv share=empty to=none from=none",
		"MPI_Start persistent=MPI_Alltoallv type=int other_type=int to=0:4/1-2:8 from=0-2:4",
		"MPI_Allgather type=int other_type=int other_bytes=4",
		"MPI_Alltoall type=int other_type=int other_bytes=4",
		"MPI_Gatherv other_type=int from=1:4/2:8",
		"MPI_Scatter type=int",
		"MPI_Reduce_scatter type=int op=sum to=0:12",
		"MPI_Barrier ",
		"MPI_Barrier ",
	}
	eachMPI(t, func(t *testing.T, m setup) {
		r := start(t, m, 3, m.Compile(t, "sides.c"), "legal").finish(t).Trace().Rank(0)
		var got []string
		for i, e := range r.Events() {
			if e.Kind == trace.Collective {
				got = append(got, fmt.Sprint(e.Function, " ", r.Arguments(i)))
			}
		}
		isPersistent := func(line string) bool { return m.MPI == mpitest.OpenMPI && strings.HasPrefix(line, "MPI_Start") }
		if want := slices.DeleteFunc(slices.Clone(want), isPersistent); !slices.Equal(got, want) {
			t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
		}
	})
}

func TestCheckNamesSidesThatDiffer(t *testing.T) {
	t.Parallel()
	mpitest.Each(t, func(t *testing.T, m mpitest.MPI) {
		t.Parallel()
		program := m.Compile(t, "sides.c")
		for kind, cases := range map[graph.ProblemKind]string{
			graph.SizeMismatch:   "gather_total gatherv_counts one_empty alltoallv_counts",
			graph.TypeMismatch:   "gather_type allgather_type alltoall_type scatter_type type_across neighbour_type put_type",
			graph.EpochError:     "request_in_fence false_assertion",
			graph.EarlyReadySend: "early_send early_start",
			graph.UnportableTag:  "large_tag",
		} {
			for how := range strings.FieldsSeq(cases) {
				_, report := start(t, setup{m, Settings{Binary: true}}, 3, program, how).complete(t)
				if found := slices.Concat(report.Problems, report.Warnings); len(report.Problems) > 1 || len(found) == 0 || found[0].Kind != kind {
					t.Errorf("%s: got %+v, want %s", how, found, kind)
				}
			}
		}
	})
}

func TestRepeatedCountsCostNothing(t *testing.T) {
	t.Parallel()
	m := setup{mpitest.OpenMPI, Settings{Binary: true}}
	program := m.Compile(t, "sides.c")
	var sizes []int
	for _, passes := range []int{100, 1000} {
		g := start(t, m, 3, program, "repeated", fmt.Sprint(passes)).finish(t)
		var packed bytes.Buffer
		must(0, archive.Write(t.Context(), &packed, g.Trace(), archive.DropTimes()))
		sizes = append(sizes, packed.Len())
		pairs := must(analyze.Summarize(t.Context(), must(compress.Collapse(t.Context(), g)))).AlltoallvPairs
		if want := (analyze.Pair{Source: 2, Dest: 1, Messages: passes, Bytes: int64(passes) * 8 * 4}); len(pairs) != 6 || pairs[5] != want {
			t.Errorf("the pairs are %v, and the last should be %v", pairs, want)
		}
	}
	if 10*sizes[1] > 11*sizes[0] {
		t.Errorf("ten times the passes make an archive of %d bytes from one of %d", sizes[1], sizes[0])
	}
}
