package analyze_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
)

// gist returns the verdict, and the kind and rank of each cause and warning.
func gist(r *analyze.Report) string {
	parts := []string{string(r.Verdict)}
	for _, list := range [][]graph.Problem{r.Problems, r.Warnings} {
		for _, p := range list {
			if !p.Follows {
				parts = append(parts, fmt.Sprintf("%s@%d", p.Kind, p.Rank))
			}
		}
	}
	return strings.Join(parts, " ")
}

func expectReport(t *testing.T, name string, g *graph.Graph, wantGist, says string) {
	t.Helper()
	r := tracetest.Must(analyze.Check(t.Context(), g))
	if text := r.Summary + " " + strings.Join(r.Remarks, " "); gist(r) != wantGist || !strings.Contains(text, says) {
		t.Errorf("%s: got %s: %s\nwant %s: %s", name, gist(r), text, wantGist, says)
	}
}

func TestVerdictsOnKnownFaults(t *testing.T) {
	for _, c := range []struct{ path, gist, says string }{
		{"faults/traces/wildcards-legal.csv", "finished uncertain_match@0 uncertain_match@0", "several senders fit"},
		{"faults/traces/tracer-stencil4d-64", "finished", "measurement was switched off"},
		{"traces/otf2/public/tracer-stencil4d-32", "finished", "measurement was switched off"},
		{"traces/recorded/lammps-melt-4-stopped.tcz", "stopped truncated@0", "ranks 0-3 end without MPI_Finalize after 3.69 s"},
		{"faults/traces/hang-wrong-tag.csv", "deadlock unmatched_receive@1", "from rank 0 with tag 8, but rank 0 has reached MPI_Finalize; rank 0 sent tag 7"},
		{"faults/traces/hang-peer-finalized.csv", "deadlock unmatched_receive@0", "rank 1 has reached MPI_Finalize"},
		{"faults/traces/hang-comm-create-skipped", "deadlock collective_mismatch@1", "rank 0 went on to MPI_Finalize without that call"},
		{"faults/traces/hang-fence-against-recv", "deadlock wait_cycle@0", "a message and a collective call are probably in different orders"},
		{"faults/traces/abort-receive-too-small.csv", "aborted size_mismatch@1", "at most 16 bytes in MPI_Recv, and rank 0 sent 32 bytes"},
		{"faults/traces/bcast-sizes-differ.csv", "finished size_mismatch@1", "with 32 bytes, and rank 0 with 16 bytes"},
		{"faults/traces/isend-never-waited.csv", "finished pending_request@0", "started a send to 1 with tag 0 and never completed"},
		{"faults/traces/write-all-by-one-rank", "finished collective_mismatch@1", "rank 1 skipped the MPI_File_write_all"},
		{"faults/traces/unsafe-send-first.csv", "finished unsafe_buffering@0", "would deadlock if sends waited for their receives"},
		{"faults/traces/simgrid-isendrecv.txt", "finished", ""},
	} {
		expectReport(t, c.path, tracetest.Open(t, sharedtest.Path(t, c.path)), c.gist, c.says)
	}
}

// graphWithWindow reads rows in which the name w is a window.
func graphWithWindow(t *testing.T, rows string) *graph.Graph {
	t.Helper()
	return readWithWindow(t, "rank,function,peer,tag,request,status,bytes,comm,mpi_arguments,wildcard,kind", rows, strings.Contains(rows, ",w ") || strings.Contains(rows, ",w,"))
}

func readWithWindow(t *testing.T, header, rows string, hasWindow bool) *graph.Graph {
	t.Helper()
	folder := t.TempDir()
	files := map[string]string{"trace.csv": header + "\n" + strings.Join(strings.Fields(rows), "\n") + "\n"}
	if hasWindow {
		files["trace.json"] = `{"version": 2, "world_size": 2, "communicators": {"w": {"members": [0, 1], "object": "window"}}}`
	}
	for name, text := range files {
		tracetest.Must(0, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
	}
	return tracetest.Open(t, folder)
}

func TestVerdictsOnSmallRuns(t *testing.T) {
	const fences = "0,win_fence,,,,,,w 1,win_fence,,,,,,w "
	for _, c := range []struct{ name, rows, gist, says string }{
		{"a slow rank", "0,recv,1,3,,blocked 1,comm_rank", "waiting blocked@0", "rank 1 has been outside MPI since its MPI_Comm_rank"},
		{"a slow rank, and one in MPI_Finalize", "0,finalize,,,,blocked 1,recv,2,,,blocked 2,wtime", "waiting blocked@1", "rank 1 waits in MPI_Recv"},
		{"a message under way", "0,send,1 0,recv,1,,,blocked 1,recv,0,,,blocked", "stopped blocked@0", "nothing shows that the run was stuck"},
		{"a probe that is about to return", "0,probe,1,any,,blocked 1,send,0,4 1,recv,0,,,blocked", "stopped blocked@0", ""},
		{"a wildcard with one rank still running", "0,recv,any,,,blocked 1,recv,0,,,blocked 2,wtime", "waiting blocked@0", "rank 2 has been outside MPI"},
		{"a wildcard after all have finished", "0,recv,any,,,blocked 1,finalize 2,finalize", "deadlock unmatched_receive@0", "every other rank has reached MPI_Finalize"},
		{"any request, of which one can come", "0,irecv,1,,0 0,irecv,2,,1 0,waitany,,,0,blocked 0,waitany,,,1,blocked 1,finalize 2,wtime", "waiting blocked@0", ""},
		{"synchronous sends with the wrong tag", "0,ssend,1,7,,blocked 1,recv,0,8,,blocked", "deadlock wait_cycle@0", "probably has the wrong tag"},
		{"the wrong communicator", "0,send,1,,,,,a 0,finalize 1,recv,0,,,blocked", "deadlock unmatched_receive@1", "sent tag 0 on communicator a"},
		{"the wrong destination", "0,send,2 0,finalize 1,recv,0,,,blocked 2,finalize", "deadlock unmatched_receive@1", "wrong destination"},
		{"a request that is never started", "0,send_init,1,5,0 0,finalize 1,recv,0,5,,blocked", "deadlock unmatched_receive@1", "never started it"},
		{
			"two that are never started", "0,send_init,1,5,0 0,recv,1,5,,blocked 1,send_init,0,5,0 1,recv,0,5,,blocked",
			"deadlock wait_cycle@0 unmatched_receive@1", "never started it",
		},
		{"different collectives", "0,barrier,,,,blocked 1,allreduce,,,,blocked", "deadlock collective_mismatch@1", "where rank 0 called MPI_Barrier"},
		{"different roots", "0,bcast,1,,,blocked 1,bcast,0,,,blocked", "deadlock collective_mismatch@1", "with root 0"},
		{"an abort", "0,init 0,abort 1,init 1,barrier,,,,blocked", "aborted failed_call@0", "rank 0 called MPI_Abort"},
		{"a fatal error", "0,init 0,bcast,0,,,blocked,,,error=root 1,init", "aborted failed_call@0", "with an invalid root: MPI_ERR_ROOT"},
		{"an error that is returned", "0,comm_free,,,,,,,error=comm", "finished failed_call@0", "an invalid communicator"},
		{"a file that is not there", "0,file_open,,,,,,,error=no_such_file", "finished", ""},
		{"types that differ", "0,send,1,,,,8,,type=int 1,recv,0,,,,8,,type=double", "finished type_mismatch@1", "receives MPI_DOUBLE in MPI_Recv, and rank 0 sent MPI_INT"},
		{"bytes agree with any type", "0,send,1,,,,8,,type=byte 1,recv,0,,,,8,,type=double", "finished", ""},
		{"operators that differ", "0,allreduce,,,,,,,op=max 1,allreduce,,,,,,,op=sum 2,allreduce,,,,,,,op=sum", "finished collective_mismatch@0", "with MPI_MAX"},
		{"shares that may differ", "0,gatherv,0,,,,4 1,gatherv,0,,,,8", "finished", ""},
		{"an open collective", "0,ibarrier,,,1 1,ibarrier,,,1 1,wait,,,1", "finished pending_request@0", "started MPI_Ibarrier"},
		{"an open file request", "0,file_iwrite,,,1 0,file_iread,,,2 0,wait,,,2", "finished pending_request@0", "started MPI_File_iwrite"},
		{"a send without a request", "0,isend,1 1,recv,0", "finished", ""},
		{"buffered sends first", "0,bsend,1 0,recv,1 1,bsend,0 1,recv,0", "finished", ""},
		{"persistent buffered sends first", "0,bsend_init,1,,0 0,start,,,0 0,wait,,,0 0,recv,1 1,send,0 1,recv,0", "finished", ""},
		{"a message across a broadcast", "0,bcast,0 0,send,1 1,recv,0 1,bcast,0", "finished unsafe_buffering@0", "if collectives waited"},
		{"a race", "0,recv,1,,,,,,,source 0,recv,2,,,,,,,source 1,send,0 2,send,0", "finished message_race@0", "met rank 1, but rank 2's MPI_Send could have come first"},
		{"a race that the later sender won", "0,recv,2,,,,,,,source 0,bcast,0,,,,0 0,recv,1,,,,,,,source 1,send,0 1,bcast,0,,,,0 2,bcast,0,,,,0 2,send,0,,,,4,,type=int", "finished message_race@0", ""},
		{"a barrier between the senders", "0,recv,1,,,,,,,source 0,barrier 0,recv,2,,,,,,,source 1,send,0 1,barrier 2,barrier 2,send,0", "finished", ""},
		{"senders with different tags", "0,recv,1,1,,,,,,source 0,recv,2,2,,,,,,source 1,send,0,1 2,send,0,2", "finished", ""},
		{"a leak", "0,comm_dup,,,,,,,made=a 0,comm_dup,,,,,,,made=b 0,comm_free,,,,,,a 0,finalize", "finished leak@0", "made a communicator with MPI_Comm_dup"},
		{"a rank that skips a split", "0,comm_split,,,,,,,made=a 0,comm_free,,,,,,a 0,finalize 1,finalize", "finished collective_mismatch@1", "never joined the MPI_Comm_split"},
		{"a put between fences", fences + "0,put,1,,,,,w " + fences, "finished", ""},
		{"a put before any fence", "0,put,1,,,,,w " + fences, "finished epoch_error@0", "no fence, lock or MPI_Win_start had opened an epoch"},
		{"a put after the last fence", fences + "0,put,1,,,,,w 0,win_free,,,,,,w 1,win_free,,,,,,w", "finished epoch_error@0", "did not close that epoch before it freed the window"},
		{"a lock of another rank", "0,win_lock,0,,,,,w 0,get,1,,,,,w 0,win_unlock,0,,,,,w 1,wtime", "finished epoch_error@0", "MPI_Get for rank 1"},
		{"a lock of all", "0,win_lock_all,,,,,,w 0,get,1,,,,,w 0,win_flush,1,,,,,w 0,win_unlock_all,,,,,,w 1,wtime", "finished", ""},
		{"a lock that is kept", "0,win_lock,1,,,,,w 0,finalize 1,finalize", "finished epoch_error@0", "before MPI_Finalize"},
		{"a lock that another rank holds", "0,win_lock,0,,,,,w,mode=exclusive 0,barrier,,,,blocked 1,win_lock,0,,,blocked,,w,mode=shared", "deadlock wait_cycle@0", "rank 0 has held the exclusive lock on rank 0 since its MPI_Win_lock"},
		{"a lock that is taken late", "0,win_lock_all,,,,,,w 0,barrier,,,,blocked 1,win_lock,0,,,,,w,mode=exclusive 1,win_unlock,0,,,blocked,,w", "deadlock wait_cycle@0", "rank 0 has held a shared lock on all ranks"},
		{"shared locks", "0,win_lock,0,,,,,w,mode=shared 0,barrier,,,,blocked 1,win_lock,0,,,blocked,,w,mode=shared", "stopped blocked@0", ""},
		{"two that are after one lock", "0,win_lock,0,,,,,w,mode=exclusive 0,win_unlock,0,,,blocked,,w 1,win_lock,0,,,,,w,mode=exclusive 1,win_unlock,0,,,blocked,,w", "stopped blocked@0", ""},
		{"a holder that is slow", "0,win_lock,0,,,,,w,mode=exclusive 1,win_lock,0,,,blocked,,w,mode=exclusive", "waiting blocked@1", "for rank 0 to release a lock"},
		{"waits before starts", "0,win_post,,,,,,w,group=1 0,win_wait,,,,blocked,,w 1,win_post,,,,,,w,group=0 1,win_wait,,,,blocked,,w", "deadlock wait_cycle@0", "rank 0 needs rank 1 to call MPI_Win_complete"},
		{"a start without a post", "0,win_start,,,,blocked,,w,group=1 1,finalize", "deadlock epoch_error@0", "for rank 1 to call MPI_Win_post on window w, but rank 1 has reached MPI_Finalize"},
		{"starts before posts", "0,win_start,,,,,,w,group=1 0,win_post,,,,,,w,group=1 0,win_complete,,,,,,w 0,win_wait,,,,,,w 1,win_start,,,,,,w,group=0 1,win_post,,,,,,w,group=0 1,win_complete,,,,,,w 1,win_wait,,,,,,w", "finished unsafe_buffering@0", "only once its targets had called MPI_Win_post"},
		{"a message that is only probed", "0,ssend,1,,,blocked 1,mprobe,0,,0,,,,,,post 1,barrier,,,,blocked", "deadlock wait_cycle@0", "rank 1 took the message with MPI_Mprobe, and never received it"},
		{"a loop of two polls", "0,ibarrier,,,0 0,iprobe,any,5,,blocked 0,test,,,0,blocked 1,recv,0,9,,blocked", "deadlock wait_cycle@0", "rank 0 polls for its MPI_Ibarrier, which rank 1 never joined"},
		{"a loop of which one poll can succeed", "0,irecv,1,,0 0,iprobe,2,5,,blocked 0,test,,,0,blocked 1,finalize 2,wtime", "waiting blocked@0", ""},
		{"a synchronous send between the senders", "0,recv,1,,,,,,,source 0,recv,2,,,,,,,source 1,ssend,0 1,send,2,1 2,recv,1,1 2,send,0", "finished", ""},
		{"a standard send between the senders", "0,recv,1,,,,,,,source 0,recv,2,,,,,,,source 1,send,0 1,send,2,1 2,recv,1,1 2,send,0", "finished message_race@0", ""},
		{"a split between the senders", "0,recv,1,,,,,,,source 0,comm_split,,,,,,,made=a 0,recv,2,,,,,,,source 1,send,0 1,comm_split 2,comm_split 2,send,0", "finished", ""},
		{"an exchange between the senders", "0,recv,1,,,,,,,source 0,alltoallv,,,,,4,,to=2:4 0,recv,2,,,,,,,source 1,send,0 1,alltoallv 2,alltoallv,,,,,,,from=0:4 2,send,0", "finished", ""},
		{"an exchange with another rank", "0,recv,1,,,,,,,source 0,alltoallv 0,recv,2,,,,,,,source 1,send,0 1,alltoallv,,,,,4,,to=2:4 2,alltoallv,,,,,,,from=1:4 2,send,0", "finished message_race@0", ""},
		{"a target outside the group", "0,win_start,,,,,,w,group=0 0,put,1,,,,,w 0,win_complete,,,,,,w 1,wtime", "finished epoch_error@0", ""},
	} {
		expectReport(t, c.name, graphWithWindow(t, c.rows), c.gist, c.says)
	}
}

func TestTheFirstSkippedCollectiveIsNamed(t *testing.T) {
	// Each word is a call: its function, a slash and its site.
	rowsOf := func(rank int, calls string) (rows string) {
		for call := range strings.FieldsSeq(calls + " finalize/end") {
			rows += fmt.Sprintf("%d,%s\n", rank, strings.Replace(call, "/", ",", 1))
		}
		return rows
	}
	long := func(passes int) string { return strings.Repeat(" allreduce/residual", passes) + " allreduce/energy" }
	sized := strings.NewReplacer("residual", "residual,8", "energy", "energy,16")
	const step, short = " allreduce/residual allreduce/residual allreduce/energy", " allreduce/residual allreduce/energy"
	for _, c := range []struct{ name, first, second, says string }{
		{"an early break", strings.Repeat(step, 5), step + short + strings.Repeat(step, 3), "rank 1 skipped the MPI_Allreduce (residual) that rank 0 called, and went on to MPI_Allreduce (energy); from"},
		{"in the last step", step + short, step + step, "rank 0 skipped the MPI_Allreduce (residual) that rank 1 called"},
		{"after branches that fit", "barrier/then" + step + " barrier/else" + step + step, "barrier/else" + step + " barrier/else" + short + step, "rank 1 skipped the MPI_Allreduce (residual)"},
		{"a long loop", strings.Repeat(long(900), 3), long(900) + long(400) + long(900), "rank 1 skipped the MPI_Allreduce (residual)"},
		{"a root with its own line", strings.Repeat(" reduce/root"+step, 3), " reduce/rest" + step + " reduce/rest" + short + " reduce/rest" + step, "rank 1 skipped the MPI_Allreduce (residual)"},
		{"straight on", "barrier/a barrier/b barrier/c", "barrier/a barrier/c", "rank 1 skipped the MPI_Barrier (b)"},
		{"sizes that then differ", sized.Replace(step + step), sized.Replace(short + step), "but rank 1 skipped the MPI_Allreduce (residual)"},
		{"a rank that only ends early", step + step, step, "rank 1 never joined"},
		{"another function", "barrier/a", "allreduce/b", "where rank 0 called MPI_Barrier"},
		{"no mismatch", "barrier/a barrier/b", "barrier/b barrier/b", "Finished with no problem"},
	} {
		r := tracetest.Must(analyze.Check(t.Context(), tracetest.Graph(t, "rank,function,site,bytes\n"+rowsOf(0, c.first)+rowsOf(1, c.second))))
		if !strings.Contains(r.Summary, c.says) {
			t.Errorf("%s: got %s\nwant %s", c.name, r.Summary, c.says)
		}
	}
}

// All these were recorded on one host.
func TestCompleteRealRunsHaveNoProblemAndNoSkew(t *testing.T) {
	for _, path := range slices.Concat(sharedtest.Glob(t, "traces/recorded/*.tcz"), sharedtest.Glob(t, "traces/stacks/*.tcz")) {
		if strings.Contains(path, "stopped") {
			continue
		}
		g := tracetest.Open(t, path)
		if r := tracetest.Must(analyze.Check(t.Context(), g)); r.Verdict != analyze.Finished || len(r.Problems) > 0 {
			t.Errorf("%s: %s", path, r.Summary)
		}
		if clocks := summarize(t, g.Trace()).Clocks; clocks != (analyze.Clocks{}) {
			t.Errorf("%s: one clock is doubted: %+v", path, clocks)
		}
	}
}
