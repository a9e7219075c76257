package record

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/testkit/mpitest"
	"github.com/tracecomp/tracecomp/trace"
)

// spell lists a rank's events of some functions, each with what it says beyond the defaults.
func spell(g *graph.Graph, rank int, functions string) string {
	var lines []string
	for _, e := range g.Trace().Rank(rank).Events() {
		name := strings.TrimPrefix(e.Function, "MPI_")
		if !slices.Contains(strings.Fields(functions), name) || e.Status == trace.Failed {
			continue
		}
		words := []string{name}
		add := func(shown bool, format string, value any) {
			if shown {
				words = append(words, fmt.Sprintf(format, value))
			}
		}
		add(e.Kind != trace.Local, "%s", e.Kind)
		add(e.Peer >= 0, "@%d", e.Peer)
		add(e.Bytes > 0, "%dB", e.Bytes)
		add(e.Capacity > 0, "of %d", e.Capacity)
		add(e.Offset > 0, "at %d", e.Offset)
		add(e.Comm != trace.World, "on %s", e.Comm)
		add(e.Arguments != "", "%s", e.Arguments)
		lines = append(lines, strings.Join(words, " "))
	}
	return strings.Join(lines, "; ")
}

func TestCorners(t *testing.T) {
	t.Parallel()
	mpi4 := []mpitest.MPI{mpitest.MPICH, mpitest.OpenMPI5, mpitest.MPICH5}
	cases := []struct {
		name      string
		mpis      []mpitest.MPI
		functions string
		want      string // on rank 1
		problems  string // the kinds that check may report
	}{
		{"no_op", mpitest.All, "Get_accumulate", "Get_accumulate @0 4B on world.win1 type=int op=no_op", ""},
		{"bad_type", mpitest.All, "Send", "Send on world.1 error=type", "failed_call"},
		{"get_status", mpitest.All, "Request_get_status Wait", "Request_get_status recv @0 4B of 32 type=int; Request_get_status recv @0 4B of 32 type=int; Wait", ""},
		{"types", mpitest.All, "Sendrecv Allreduce", "Sendrecv send @0 16B type=double; Sendrecv recv @0 16B of 32 type=double; " +
			"Sendrecv send @0 44B type=int:12+double:32; Sendrecv recv @0 44B of 88 type=int:12+double:32; " +
			"Sendrecv send @0 20B type=float; Sendrecv recv @0 20B of 40 type=float; Allreduce collective 8B type=int op=max", ""},
		{"isendrecv", mpi4, "Isendrecv", "Isendrecv send @0 8B type=int; Isendrecv post 32B type=int", ""},
		{"start_order", mpi4, "Start", "Start collective @1 4B on world.init2 persistent=MPI_Bcast type=int; Start collective @0 4B on world.init1 persistent=MPI_Bcast type=int", ""},
		{"partitioned", mpi4, "Start Recv", "Start post @0 32B on world.part1 type=int; Recv recv @0 4B of 4 type=int", ""},
		{"duplicates", mpi4, "Comm_idup_with_info Ibarrier", "Comm_idup_with_info made=world.1; Comm_idup_with_info made=world.2; Ibarrier collective on world.1", ""},
		{"large_counts", []mpitest.MPI{mpitest.MPICH, mpitest.MPICH5}, "File_write_at_all Win_create Put Buffer_detach Bcast",
			"File_write_at_all 32B at 32 on world.file1 type=int; Win_create made=world.win1; Put @0 8B on world.win1 type=int; " +
				"Buffer_detach; Bcast collective @0 16B type=int:8+double:8", ""},
	}
	eachMPI(t, func(t *testing.T, m setup) {
		program := m.Compile(t, "corners.c")
		for _, tc := range cases {
			if !slices.Contains(tc.mpis, m.MPI) {
				continue
			}
			g, report := start(t, m, 2, program, tc.name).complete(t)
			if got := spell(g, 1, tc.functions); got != tc.want {
				t.Errorf("%s: rank 1 has\n%s\nand should have\n%s", tc.name, got, tc.want)
			}
			for _, p := range report.Problems {
				if !strings.Contains(tc.problems, string(p.Kind)) {
					t.Errorf("%s: check finds %+v", tc.name, p)
				}
			}
		}

		g, _ := start(t, m, 2, program, "too_small").complete(t)
		received := 0
		for i, e := range g.Trace().Rank(1).Events() {
			if e.Kind == trace.Recv && e.Capacity == 16 && g.Trace().Rank(1).Arguments(i).Error == "truncate" {
				received++
			}
		}
		if received != 2 {
			t.Errorf("the receives that were too small are %s", spell(g, 1, "Recv Waitall"))
		}
	})
}

func TestACallThatEndsTheJobHasItsError(t *testing.T) {
	t.Parallel()
	mpitest.Each(t, func(t *testing.T, m mpitest.MPI) {
		t.Parallel()
		mistakes := []string{"Send rank", "Isend tag", "Recv_init count", "Irecv type", "Bcast root", "Iallreduce op", "Barrier comm", "Send buffer"}
		if m.IsOpenMPI() { // MPICH lets a negative colour pass
			mistakes = append(mistakes, "Comm_split arg")
		}
		program := m.Compile(t, "corners.c")
		jobs := make([]*recording, len(mistakes))
		for i := range jobs { // which run side by side, since a launcher takes seconds to end one
			jobs[i] = start(t, setup{m, Settings{Binary: i%2 == 0}}, 2, program, "fatal", fmt.Sprint(i))
		}
		for i, job := range jobs {
			if job.Wait() == nil {
				t.Errorf("%s: MPI accepted the call", mistakes[i])
			}
			g, _, err := job.read()
			if err != nil {
				t.Fatal(err)
			}
			r := g.Trace().Rank(1)
			last := r.Event(r.Len() - 1)
			if got := last.Function + " " + r.Arguments(r.Len()-1).Error; got != "MPI_"+mistakes[i] || last.Status != trace.Blocked {
				t.Errorf("%s: the last event is %+v", mistakes[i], last)
			}
		}
	})
}

func TestLongListsOfRequests(t *testing.T) {
	t.Parallel()
	eachFormat(t, func(t *testing.T, m setup) {
		program := m.Compile(t, "corners.c")
		messages := slices.Collect(start(t, m, 2, program, "wait_any", "1000").finish(t).Messages())
		for tag, message := range messages {
			if message.Tag != tag || len(messages) != 1000 {
				t.Fatalf("message %d of %d is %+v", tag, len(messages), message)
			}
		}
		for want, job := range map[string]*recording{
			"rank 0 waits in MPI_Waitall for rank 2, rank 2 waits in MPI_Recv for rank 0": start(t, m, 3, program, "long_wait", "1100"),
			"rank 0 waits in MPI_Waitany for rank 1, rank 1 waits in MPI_Recv for rank 0": start(t, m, 2, program, "wait_any", "1000", "hang"),
		} {
			await(t, job.findings, want)
			job.end(syscall.SIGINT)
		}
	})
}

func TestFortranWindowsWithCPointers(t *testing.T) {
	t.Parallel()
	const want = "Win_allocate made=world.win1; Put @0 4B on world.win1 type=integer; Win_allocate_shared made=world.win2"
	mpitest.EachOf(t, []mpitest.MPI{mpitest.OpenMPI, mpitest.MPICH, mpitest.OpenMPI5}, func(t *testing.T, m mpitest.MPI) {
		t.Parallel()
		g := start(t, setup{MPI: m}, 2, m.Compile(t, "window.F90")).finish(t)
		if got := spell(g, 1, "Win_allocate Put Win_allocate_shared"); got != want {
			t.Errorf("rank 1 has\n%s\nand should have\n%s", got, want)
		}
	})
}
