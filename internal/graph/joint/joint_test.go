package joint_test

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tracecomp/tracecomp/internal/graph/joint"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
	"github.com/tracecomp/tracecomp/trace"
)

func spell(t *trace.Trace) string {
	var groups []string
	for _, g := range tracetest.Must(joint.Match(context.Background(), t)) {
		text := t.Comms()[g.Comm].Name + ":"
		for _, c := range g.Calls {
			text += fmt.Sprintf(" %d.%s", c.Rank.Number(), strings.TrimPrefix(c.Rank.Function(c.Event).Name, "MPI_"))
		}
		groups = append(groups, text)
	}
	return strings.Join(groups, "\n")
}

func TestCallsAreGroupedByWhatTheyActOn(t *testing.T) {
	got := spell(tracetest.Open(t, filepath.Join(sharedtest.Root(), "testdata", "csv-v2")).Trace())
	const want = `world: 0.Cart_create 1.Cart_create
world: 0.Win_create 1.Win_create
world: 0.File_open 1.File_open
world.win1: 0.Win_fence 1.Win_fence
world.win1: 0.Win_fence 1.Win_fence
world.win1: 0.Win_free 1.Win_free
world.file1: 0.File_write_at_all 1.File_write_at_all
world.file1: 0.File_close 1.File_close`
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestSelfGroupsAndUnnamedWindows(t *testing.T) {
	got := spell(tracetest.Read(t, `rank,function,comm,mpi_arguments
0,Comm_dup,self,
1,Comm_dup,self,
0,Win_fence,,
0,Comm_create_group,,made=pair
2,Comm_create_group,,made=pair
`))
	const want = "world: 0.Comm_create_group 2.Comm_create_group\nself: 0.Comm_dup\nself: 1.Comm_dup"
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
