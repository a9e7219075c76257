package analyze_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
)

// runOfThree reads rows with | between them. In it, w is a window, and x an intercommunicator between rank 0 and the others.
func runOfThree(t *testing.T, header, rows string) *graph.Graph {
	t.Helper()
	folder := t.TempDir()
	for name, text := range map[string]string{
		"trace.csv": header + "\n" + strings.ReplaceAll(rows, "|", "\n") + "\n0,wtime\n1,wtime\n2,wtime\n",
		"trace.json": `{"version": 3, "world_size": 3, "communicators":
			{"w": {"members": [0, 1, 2], "object": "window"}, "x": {"members": [0], "remote": [1, 2]}}}`,
	} {
		tracetest.Must(0, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
	}
	return tracetest.Open(t, folder)
}

// onEach returns a row for each of some ranks.
func onEach(ranks, row string) (rows string) {
	for _, rank := range ranks {
		rows += fmt.Sprintf("%c,%s|", rank, row)
	}
	return rows
}

func TestBothSidesOfACollective(t *testing.T) {
	const dense = "alltoallv,12,,,to=0-2:4 from=0-2:4"
	for _, c := range []struct{ name, rows, gist, says string }{
		{
			"a total for a count", "0,gather,8,0,,other_bytes=24|" + onEach("12", "gather,8,0"),
			"size_mismatch@0", "rank 0's MPI_Gather expects 24 bytes from rank 1, which sends 8 bytes; the count should be that for one rank",
		},
		{
			"a scatter's types", "0,scatter,8,0,,type=int other_type=double other_bytes=8|" + onEach("12", "scatter,8,0,,type=int"),
			"type_mismatch@0", "sends MPI_DOUBLE to rank 1, which expects MPI_INT",
		},
		{"an alltoall", onEach("012", "alltoall,24,,,other_bytes=8"), "", ""},
		{"an alltoall that expects nothing", onEach("01", "alltoall,24,,,other_bytes=8") + "2,alltoall,24,,,other_bytes=0", "size_mismatch@2", "expects 0 bytes"},
		{"an empty share", onEach("01", "bcast,16,0") + "2,bcast,0,0,,share=empty", "size_mismatch@2", "with 0 bytes, and rank 0 with 16 bytes"},
		{"an unknown share", onEach("01", "bcast,16,0") + "2,bcast,0,0", "", ""},
		{"a gatherv", "0,gatherv,4,0,,from=0:4/2:8|1,gatherv,0,0,,share=empty|2,gatherv,8,0", "", ""},
		{"a gatherv that leaves one out", "0,gatherv,4,0,,from=0:4/2:8|1,gatherv,2,0|2,gatherv,8,0", "size_mismatch@0", "0 bytes from rank 1, which sends 2"},
		{"a scatterv", "0,scatterv,4,0,,to=0-2:4|1,scatterv,4,0|2,scatterv,0,0,,share=empty", "size_mismatch@0", "sends 4 bytes to rank 2, which expects 0"},
		{"an allgatherv", onEach("01", "allgatherv,4,,,from=0-2:4") + "2,allgatherv,4,,,from=0-1:4/2:8", "size_mismatch@2", "8 bytes from rank 2"},
		{"a result", onEach("01", "reduce_scatter,8,,,to=0-1:4") + "2,reduce_scatter,8,,,to=1-2:4", "size_mismatch@2", "gives rank 0 0 bytes of the result"},
		{"a result in other words", onEach("01", "reduce_scatter,8,,,to=0-1:4") + "2,reduce_scatter,8,,,to=1:4/0:4", "", ""},
		{
			"the second alltoallv", onEach("012", dense) + onEach("02", dense) + "1,alltoallv,10,,,to=0-1:4/2:2 from=0-2:4",
			"size_mismatch@2", "rank 2's MPI_Alltoallv expects 4 bytes from rank 1, which sends 2 bytes",
		},
		{"a block that nobody expects", "0,alltoallv,4,,,to=1:4 from=none|" + onEach("12", "alltoallv,0,,,to=none from=none"), "size_mismatch@1", "expects 0 bytes"},
		{"a member without lists", onEach("01", dense) + "2,alltoallv,99", "", ""},
		{"types for each pair", "0,alltoallw,12,,,to=1:4:int/2:8:double from=none|1,alltoallw,0,,,from=0:4:int|2,alltoallw,0,,,from=0:8:long", "type_mismatch@2", ""},
		{"one neighbour twice", "0,neighbor_alltoallv,12,,,to=1:4/1:8|1,neighbor_alltoallv,0,,,from=0:8/0:4|2,neighbor_alltoallv", "", ""},
		{"a neighbour", "0,neighbor_alltoallv,4,,,to=1:4|1,neighbor_alltoallv,0,,,from=0:8|2,neighbor_alltoallv", "size_mismatch@1", ""},
		{"groups that send different sizes", "0,alltoall,16,,x,type=int other_bytes=4|" + onEach("12", "alltoall,4,,x,type=int other_bytes=8"), "", ""},
		{"groups that disagree", "0,allgather,8,,x,type=int other_bytes=8|" + onEach("12", "allgather,4,,x,type=int other_bytes=8"), "size_mismatch@0", ""},
		{"a reduction across", "0,allreduce,8,,x,type=int|" + onEach("12", "allreduce,4,,x,type=int"), "size_mismatch@0", ""},
		{"the same from a tracer without types", "0,allreduce,8,,x|" + onEach("12", "allreduce,4,,x"), "", ""},
		{"a gather across", "0,gather,0,0,x,other_type=int other_bytes=4|" + onEach("12", "gather,4,0,x,type=float"), "type_mismatch@0", ""},
	} {
		g := runOfThree(t, "rank,function,bytes,peer,comm,mpi_arguments", c.rows)
		expectReport(t, c.name, g, strings.TrimSpace("finished "+c.gist), c.says)
	}
}

func TestAStoppedRunLeadsWithTheBlockThatNeverCame(t *testing.T) {
	g := graphWithWindow(t, "0,gatherv,0,,,blocked,4,,from=0-1:4 1,gatherv,0,,,,0,,share=empty 1,finalize,,,,blocked")
	expectReport(t, "a gatherv", g, "stopped size_mismatch@0 blocked@0", "expects 4 bytes from rank 1, which sends 0 bytes; that call never returned")
}

func TestOneSidedCallsThatBreakARule(t *testing.T) {
	fence := onEach("012", "win_fence,w")
	for _, c := range []struct{ name, rows, gist, says string }{
		{"a request between fences", fence + "0,rput,w,1|" + fence, "epoch_error@0", "only under a lock"},
		{"a request under a lock", "0,win_lock_all,w|0,rget,w,1|0,win_unlock_all,w", "", ""},
		{"a false assertion", fence + "0,put,w,1|" + onEach("012", "win_fence,w,,,mode=noprecede+nosucceed"), "epoch_error@0", "must complete its MPI_Put"},
		{"a true one", onEach("012", "win_fence,w,,,mode=noprecede") + "0,put,w,1|" + fence, "", ""},
		{"types", fence + "0,put,w,1,8,type=double other_type=int other_bytes=8|" + fence, "type_mismatch@0", "MPI_INT in its own buffer, and MPI_DOUBLE"},
		{"a put that fits", fence + "0,put,w,1,8,other_bytes=4|" + fence, "", ""},
		{"a get that does not", fence + "0,get,w,1,8,other_bytes=4|" + fence, "size_mismatch@0", ""},
	} {
		g := runOfThree(t, "rank,function,comm,peer,bytes,mpi_arguments", c.rows)
		expectReport(t, c.name, g, strings.TrimSpace("finished "+c.gist), c.says)
	}
}

func TestReadySendsAndLargeTags(t *testing.T) {
	barrier := onEach("012", "barrier")
	for _, c := range []struct{ name, rows, gist, says string }{
		{"a post before the barrier", "1,irecv,0,,7|" + barrier + "0,rsend,1|1,wait,,,7", "", ""},
		{"a post that only the clocks put later", "0,rsend,1,,,1,2|1,recv,0,,,8,9", "", ""},
		{"a post after the barrier", "0,irsend,1,,7|" + barrier + "0,wait,,,7|1,recv,0", "early_ready_send@0", "rank 1 calls MPI_Recv only after that send"},
		{"a post after a chain", "0,irsend,1,,7|0,send,2|2,recv,0|2,send,1|1,recv,2|1,recv,0|0,wait,,,7", "early_ready_send@0", ""},
		{"two that cross", "0,irsend,1,,7|0,recv,1|0,wait,,,7|1,irsend,0,,7|1,recv,0|1,wait,,,7", "early_ready_send@0", "at least one of 2"},
		{"the largest portable tag", "0,send,1,32767|1,recv,0,32767", "", ""},
		{"the next", "0,send,1,32768|1,recv,0,32768", "unportable_tag@0", "tag 32768, and tags above 32,767 are not portable"},
		{"tags down from the limit", "0,send,1,268435450|1,recv,0,268435450|0,send,1,268000000|1,recv,0,268000000", "", ""},
		{"and one of the program's own", "0,send,1,268435450|1,recv,0,268435450|0,send,1,99999|1,recv,0,99999", "unportable_tag@0", "tag 99999"},
	} {
		g := runOfThree(t, "rank,function,peer,tag,request,start,end", c.rows)
		expectReport(t, c.name, g, strings.TrimSpace("finished "+c.gist), c.says)
	}
}

func TestTwoThreadsMayShareAChannel(t *testing.T) {
	g := runOfThree(t, "rank,function,peer,thread,start,end", "0,send,1,0,1,2|0,send,1,0,3,4|1,recv,0,0,1,5|1,recv,0,1,2,6")
	expectReport(t, "two receives at once", g, "finished", "two threads of rank 1 used the channel")
}

func FuzzIgnore(f *testing.F) {
	f.Add(" Leak : ns::make ")
	f.Fuzz(func(t *testing.T, text string) {
		if rule, err := analyze.ParseIgnore(text); err == nil {
			if again, err := analyze.ParseIgnore(rule.String()); err != nil || again != rule {
				t.Errorf("%+v came back as %+v, %v", rule, again, err)
			}
		}
	})
}
