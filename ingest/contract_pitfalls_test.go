package ingest_test

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/ingest"
	"github.com/tracecomp/tracecomp/trace"
)

// outcome is what a small input must give.
type outcome struct {
	// messages are such as "0>1 t7 4B MPI_Wait@2": the ranks, the tag, the size, and the receiving call with its event.
	messages string
	problems map[graph.ProblemKind]int
	// note is a part of the only note, if there is to be one.
	note string
}

func (want outcome) check(t *testing.T, g *graph.Graph) {
	t.Helper()
	var messages []string
	for m := range g.Messages() {
		v := g.Vertex(m.Recv)
		messages = append(messages, fmt.Sprintf("%d>%d t%d %dB %s@%d", m.Source, m.Dest, m.Tag, m.Bytes, v.Function, v.Event))
	}
	if got := strings.Join(messages, ", "); got != want.messages {
		t.Errorf("messages are %q, want %q", got, want.messages)
	}
	if got := problemCounts(t, g); !maps.Equal(got, want.problems) {
		t.Errorf("problems are %v, want %v", got, want.problems)
	}
	if notes := g.Trace().Notes(); len(notes) != min(len(want.note), 1) || !strings.Contains(fmt.Sprint(notes), want.note) {
		t.Errorf("notes are %v, want %q", notes, want.note)
	}
}

func sendTo(peer, tag int, comm uint16) dumpiCall {
	return dumpiCall{dumpiSend, 4, dumpiByte, peer, tag, comm}
}

func recvFrom(peer, tag int, comm uint16, status []dumpiStatus) dumpiCall {
	return dumpiCall{dumpiRecv, 64, dumpiByte, peer, tag, comm, status}
}

func request(function, peer, tag, handle int) dumpiCall {
	return dumpiCall{function, 4, dumpiByte, peer, tag, dumpiWorld, handle}
}

func splitWorld(color int, made uint16) dumpiCall {
	return dumpiCall{dumpiSplit, dumpiWorld, color, 0, made}
}

// onGrid makes a grid of 2 by 3, with its rows as communicator 5 and its columns as 6.
func onGrid(calls ...dumpiCall) []dumpiCall {
	return append([]dumpiCall{
		{dumpiCart, dumpiWorld, 2, []int{2, 3}, []int{0, 0}, 0, uint16(4)},
		{dumpiCartSub, 2, uint16(4), []int{0, 1}, uint16(5)}, {dumpiCartSub, 2, uint16(4), []int{1, 0}, uint16(6)},
	}, calls...)
}

// dumpiPitfalls are mostly situations that users of other tools have reported.
var dumpiPitfalls = []struct {
	name  string
	ranks [][]dumpiCall
	want  outcome
}{
	{"a failed poll has an undefined index", [][]dumpiCall{
		{sendTo(1, 0, dumpiWorld)},
		{request(dumpiIrecv, 0, 0, 2), {dumpiTestany, 1, []int{2}, dumpiUndefined, 0, statusOf(9, 9, 12345)}, {dumpiTestany, 1, []int{2}, 0, 1, statusOf(0, 0, 4)}},
	}, outcome{messages: "0>1 t0 4B MPI_Testany@3"}},
	{"an index outside the requests", [][]dumpiCall{
		{},
		{request(dumpiIrecv, 0, 0, 2), request(dumpiIrecv, 0, 1, 3), {dumpiTestsome, 2, []int{2, 3}, 1, []int{-1}, statusOf(0, 0, 4)}},
	}, outcome{problems: map[graph.ProblemKind]int{graph.PendingRequest: 2, graph.UncertainMatch: 1}, note: "{uncertain 1 3 MPI_Testsome reports index -1"}},
	{"the null process at both ends of a chain", [][]dumpiCall{
		{sendTo(1, 0, dumpiWorld), recvFrom(dumpiNull, 0, dumpiWorld, ignored)},
		{sendTo(dumpiNull, 0, dumpiWorld), recvFrom(0, 0, dumpiWorld, ignored)},
	}, outcome{messages: "0>1 t0 4B MPI_Recv@2"}},
	{"MPICH's null process looks like a wildcard", [][]dumpiCall{
		{sendTo(1, 0, dumpiWorld), recvFrom(-1, 0, dumpiWorld, ignored)},
		{sendTo(-1, 0, dumpiWorld), recvFrom(0, 0, dumpiWorld, ignored)},
	}, outcome{messages: "0>1 t0 4B MPI_Recv@2"}},
	{"null requests keep their places", [][]dumpiCall{
		{request(dumpiIsend, 1, 0, 5), {dumpiWaitall, 2, []int{dumpiNullRequest, 5}, ignored}, {dumpiWait, dumpiNullRequest, ignored}},
		{request(dumpiIrecv, -1, -1, 5), {dumpiWaitall, 2, []int{dumpiNullRequest, 5}, append(statusOf(1, 9, 9), statusOf(0, 0, 4)...)}},
	}, outcome{messages: "0>1 t0 4B MPI_Waitall@2"}},
	{"a handle comes back", [][]dumpiCall{
		{sendTo(1, 2, dumpiWorld), sendTo(1, 1, dumpiWorld)},
		{request(dumpiIrecv, 0, 1, 7), {dumpiWait, 7, ignored}, request(dumpiIrecv, 0, 2, 7), {dumpiWait, 7, ignored}},
	}, outcome{messages: "0>1 t1 4B MPI_Wait@2, 0>1 t2 4B MPI_Wait@4"}},
	{"two live sends share a handle", [][]dumpiCall{
		{request(dumpiIsend, 1, 1, 4), request(dumpiIsend, 1, 2, 4), {dumpiWaitall, 2, []int{4, 4}, ignored}},
		{recvFrom(0, 1, dumpiWorld, ignored), recvFrom(0, 2, dumpiWorld, ignored)},
	}, outcome{messages: "0>1 t1 4B MPI_Recv@1, 0>1 t2 4B MPI_Recv@2"}},
	{"wildcards follow their statuses", [][]dumpiCall{
		{recvFrom(-1, 0, dumpiWorld, statusOf(2, 0, 4)), recvFrom(-1, 0, dumpiWorld, statusOf(1, 0, 4))},
		{sendTo(0, 0, dumpiWorld)}, {sendTo(0, 0, dumpiWorld)},
	}, outcome{messages: "2>0 t0 4B MPI_Recv@1, 1>0 t0 4B MPI_Recv@2"}},
	{"wildcards without statuses", [][]dumpiCall{
		{recvFrom(-1, 0, dumpiWorld, ignored), recvFrom(-1, 0, dumpiWorld, ignored)},
		{sendTo(0, 0, dumpiWorld)}, {sendTo(0, 0, dumpiWorld)},
	}, outcome{problems: map[graph.ProblemKind]int{graph.UncertainMatch: 2}}},
	{"a cancelled receive takes no message", [][]dumpiCall{
		{{dumpiBarrier, dumpiWorld}, sendTo(1, 0, dumpiWorld)},
		{request(dumpiIrecv, 0, 0, 2), {dumpiCancel, 2}, {dumpiWait, 2, []dumpiStatus{{Cancelled: true}}}, {dumpiBarrier, dumpiWorld}, recvFrom(0, 0, dumpiWorld, ignored)},
	}, outcome{messages: "0>1 t0 4B MPI_Recv@5"}},
	{"peers are ranks of their communicator", [][]dumpiCall{
		{splitWorld(0, 4)}, {splitWorld(0, 4)},
		{splitWorld(1, 4), sendTo(1, 0, 4)}, {splitWorld(1, 5), recvFrom(0, 0, 5, ignored)},
	}, outcome{messages: "2>3 t0 4B MPI_Recv@2"}},
	{"peers are ranks of the remote group", [][]dumpiCall{
		{splitWorld(0, 4), {dumpiIntercomm, uint16(4), 0, dumpiWorld, 1, 9, uint16(5)}, sendTo(0, 0, 5), {dumpiCommFree, uint16(5)}, {dumpiCommFree, uint16(4)}},
		{splitWorld(1, 4), {dumpiIntercomm, uint16(4), 0, dumpiWorld, 0, 9, uint16(5)}, recvFrom(0, 0, 5, ignored), {dumpiCommFree, uint16(5)}, {dumpiCommFree, uint16(4)}},
	}, outcome{messages: "0>1 t0 4B MPI_Recv@3"}},
	{"the high group comes second in a merge", [][]dumpiCall{
		{splitWorld(0, 4), {dumpiIntercomm, uint16(4), 0, dumpiWorld, 1, 9, uint16(5)}, {dumpiMerge, uint16(5), 1, uint16(6)}, sendTo(0, 0, 6)},
		{splitWorld(1, 4), {dumpiIntercomm, uint16(4), 0, dumpiWorld, 0, 9, uint16(5)}, {dumpiMerge, uint16(5), 0, uint16(6)}, recvFrom(1, 0, 6, ignored)},
	}, outcome{messages: "0>1 t0 4B MPI_Recv@4"}},
	{"rows and columns of a grid", [][]dumpiCall{
		onGrid(), onGrid(sendTo(1, 1, 6)), onGrid(),
		onGrid(sendTo(2, 2, 5)), onGrid(recvFrom(0, 1, 6, ignored)), onGrid(recvFrom(0, 2, 5, ignored)),
	}, outcome{messages: "1>4 t1 4B MPI_Recv@4, 3>5 t2 4B MPI_Recv@4"}},
	{"threads send at their entry, though the file has the order of returns", [][]dumpiCall{
		{append(sendTo(1, 1, dumpiWorld), onThread{}), append(sendTo(1, 2, dumpiWorld), onThread{1, 1200})},
		{recvFrom(0, -1, dumpiWorld, ignored), recvFrom(0, -1, dumpiWorld, ignored)},
	}, outcome{messages: "0>1 t2 4B MPI_Recv@1, 0>1 t1 4B MPI_Recv@2"}},
	{"the remote group never comes", [][]dumpiCall{
		{splitWorld(0, 4), {dumpiIntercomm, uint16(4), 0, dumpiWorld, 1, 9, uint16(5)}, sendTo(0, 0, 5)},
		{splitWorld(1, 4)},
	}, outcome{problems: map[graph.ProblemKind]int{graph.UncertainMatch: 1}, note: "{uncertain 0 3 the members of a communicator made by MPI_Intercomm_create"}},
}

func TestDUMPIPitfalls(t *testing.T) {
	for _, c := range dumpiPitfalls {
		t.Run(c.name, func(t *testing.T) { c.want.check(t, openGraph(t, dumpiFiles(c.ranks...).save(t, t.TempDir()))) })
	}
}

func TestACutRecordIsNamed(t *testing.T) {
	const secondRecord = 16 + 21
	run := dumpiFiles([]dumpiCall{sendTo(1, 0, dumpiWorld)}, []dumpiCall{recvFrom(0, 0, dumpiWorld, ignored)})
	run["run-0001.bin"] = run["run-0001.bin"][:secondRecord+10]
	outcome{
		problems: map[graph.ProblemKind]int{graph.Truncated: 1, graph.UnmatchedSend: 1},
		note:     "run-0001.bin is cut off in the record at byte 37",
	}.check(t, openGraph(t, run.save(t, t.TempDir())))
}

// skewedMessage is an archive whose one receive ends before its send starts, with other records between the calls.
func skewedMessage(name string) files {
	w := &otf2Writer{chunkSize: 1 << 18}
	inSolver := func(records []otf2Record) []otf2Record {
		return slices.Concat([]otf2Record{{otf2Time, uint64(0)}, {otf2Enter, w.region("solve")}, {otf2Fork, byte(3), 2}, {otf2Join, byte(3)}},
			records, []otf2Record{{otf2Leave, w.region("solve")}})
	}
	return w.files(name, inSolver(w.call("MPI_Send", 100_000, otf2Record{otf2Send, 1, 0, 7, 8})), w.call("mpi_recv_", 89_500, otf2Record{otf2Recv, 0, 0, 7, 8}))
}

func TestOTF2Pitfalls(t *testing.T) {
	folder := skewedMessage("run1").save(t, t.TempDir())
	for _, path := range []string{folder, filepath.Join(folder, "run1.otf2")} {
		g := openGraph(t, path)
		outcome{messages: "0>1 t7 8B MPI_Recv@0", note: "not MPI: 2 thread"}.check(t, g)
		if want := (analyze.Timing{SkewedMessages: 1, MaxSkew: 10_000}); statsOf(t, g).SkewedMessages != 1 || statsOf(t, g).MaxSkew != want.MaxSkew {
			t.Errorf("timing is %+v, want %+v", statsOf(t, g).Timing, want)
		}
		if site := g.Event(0).Site; site != "solve" {
			t.Errorf("the send's site is %q, want its enclosing region", site)
		}
	}
	_, err := ingest.Open(t.Context(), skewedMessage("run2").save(t, folder))
	if err == nil || !strings.Contains(err.Error(), "(run1.otf2, run2.otf2); give one") {
		t.Errorf("a folder with two anchors gave %v", err)
	}
}

func TestOTF2OddRuns(t *testing.T) {
	w := &otf2Writer{chunkSize: 1 << 18}
	send := func(tag int) []otf2Record { return w.call("MPI_Send", tag, otf2Record{otf2Send, 1, 0, tag, 8}) }
	post := func(id int) []otf2Record { return w.call("MPI_Irecv", 0, otf2Record{otf2Post, id}) }
	wait := func(tag, id int) []otf2Record { return w.call("MPI_Wait", 0, otf2Record{otf2Irecv, 0, 0, tag, 8, id}) }
	for name, c := range map[string]struct {
		first, second []otf2Record
		want          outcome
	}{
		"regions are filtered out": {[]otf2Record{{otf2Isend, 1, 0, 1, 8, 0}}, []otf2Record{{otf2Recv, 0, 0, 1, 8}}, outcome{messages: "0>1 t1 8B MPI_Recv@0"}},
		"request ids are addresses": {
			slices.Concat(send(1), send(2), send(3)),
			slices.Concat(post(1<<20), post(2<<20), wait(1, 1<<20), post(3<<20), wait(3, 3<<20), wait(2, 2<<20)),
			outcome{messages: "0>1 t1 8B MPI_Wait@2, 0>1 t3 8B MPI_Wait@4, 0>1 t2 8B MPI_Wait@5"},
		},
		"a receive never returns": {
			w.call("MPI_Wtime", 0), w.call("MPI_Recv", 0)[:2], outcome{problems: map[graph.ProblemKind]int{graph.Blocked: 1}},
		},
		"a peer is outside its communicator": {
			w.call("MPI_Send", 0, otf2Record{otf2Send, 2, 0, 0, 8}), w.call("MPI_Wtime", 0),
			outcome{problems: map[graph.ProblemKind]int{graph.UncertainMatch: 1}, note: "impossible peer"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			c.want.check(t, openGraph(t, w.files("traces", c.first, c.second).save(t, t.TempDir())))
		})
	}
}

func TestOTF2WindowBetweenEntriesToARegion(t *testing.T) {
	w := &otf2Writer{chunkSize: 1 << 18}
	var records []otf2Record
	for pass := range 5 {
		records = slices.Concat(records, []otf2Record{{otf2Enter, w.region("step")}}, w.call("MPI_Wtime", pass), []otf2Record{{otf2Leave, w.region("step")}})
	}
	window := ingest.Select(trace.Selection{Between: trace.Between{Marker: "step", First: 2, Last: 4}})
	if r := openGraph(t, w.files("traces", records).save(t, t.TempDir()), window).Trace().Rank(0); r.Offset() != 1 || r.Len() != 2 {
		t.Errorf("%d calls from %d, want 2 from 1", r.Len(), r.Offset())
	}
}

func TestOTF2Refusals(t *testing.T) {
	for _, c := range []struct {
		file  string
		at    int
		value byte
		want  string
	}{
		{"run.otf2", 28, 2, "run.otf2: byte 28: the events are not in plain files"},
		{"run.otf2", 29, 2, "run.otf2: byte 29: the archive is compressed"},
		{"run.otf2", 19, 1, "run.otf2: byte 12: chunks of"},
		{"run/1.evt", 0, 9, "1.evt: byte 0: no OTF2 chunk starts here"},
		{"run/1.evt", 10, 99, "its header promises 99"},
		{"run/1.evt", 28, 9, "1.evt: byte 29: the record of kind 12 that ends here is damaged"},
	} {
		archive := skewedMessage("run")
		archive[c.file][c.at] = c.value
		if _, err := ingest.Open(t.Context(), archive.save(t, t.TempDir())); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

var simgridCases = []struct {
	name, text string
	want       outcome
}{
	{"tags and types", "0 send 1 100 3 0\n1 recv 0 100 9 0\n", outcome{messages: "0>1 t100 24B MPI_Recv@0"}},
	{"three arguments are the new dialect", "0 send 1 100 0\n1 recv 0 100 0\n", outcome{messages: "0>1 t100 0B MPI_Recv@0"}},
	{"unless a spelling is old", "0 send 1 100 0\n1 Irecv 0 100 0\n1 waitAll\n", outcome{messages: "0>1 t0 800B MPI_Waitall@1"}},
	{"counts as floats, of doubles", "0 init 1\n0 send 1 1e3\n0 finalize\n1 recv 0 1e3\n", outcome{messages: "0>1 t0 8000B MPI_Recv@0"}},
	{"an old wait is for the latest request", "0 Irecv 1 1\n0 Irecv 2 2\n0 wait\n0 wait\n1 send 0 1\n2 send 0 2\n",
		outcome{messages: "2>0 t0 2B MPI_Wait@2, 1>0 t0 1B MPI_Wait@3"}},
	{"waitall leaves what a later wait names", "0 irecv 1 5 1 6\n0 isend 1 6 2 6\n0 waitall 1\n0 wait 1 0 5\n1 send 0 5 1 6\n1 recv 0 6 2 6\n",
		outcome{messages: "1>0 t5 1B MPI_Wait@3, 0>1 t6 2B MPI_Recv@1"}},
	{"a wait is for the oldest request", "0 irecv 1 5 9 6\n0 isend 1 6 3 6\n0 wait 0 1 6\n0 irecv 1 5 9 6\n0 wait 1 0 5\n0 waitall 1\n1 send 0 5 1 6\n1 send 0 5 2 6\n1 recv 0 6 3 6\n",
		outcome{messages: "1>0 t5 1B MPI_Wait@4, 1>0 t5 2B MPI_Waitall@5, 0>1 t6 3B MPI_Recv@2"}},
	{"the last test succeeds", "0 irecv 1 5 1 6\n0 test 1 0 5\n0 test 1 0 5\n1 send 0 5 1 6\n", outcome{messages: "1>0 t5 1B MPI_Test@2"}},
	{"waits that count from one", "0 irecv 1 5 1 6\n0 wait 2 1 5\n1 isend 0 5 1 6\n1 wait 2 1 5\n", outcome{messages: "1>0 t5 1B MPI_Wait@1"}},
	{"a wildcard with one sender, and the null process", "0 recv -333 -444 9 6\n1 send -333 0 1 6\n1 send 0 3 2 6\n", outcome{messages: "1>0 t3 2B MPI_Recv@0"}},
	{"a wildcard with two senders", "0 recv -333 0 9 6\n0 recv -333 0 9 6\n1 send 0 0 1 6\n2 send 0 0 2 6\n",
		outcome{problems: map[graph.ProblemKind]int{graph.UncertainMatch: 2}}},
	{"an unknown action", "0 barrier\n0 dance 3\n1 barrier\n", outcome{note: `unknown action "dance"`}},
	{"a gather without its receive count", "0 gather 21 1 1 1\n1 gather 21 21 1 1 1\n0 alltoallv 2 1 1 2 1 1\n1 alltoallv 2 1 1 2 1 1\n", outcome{}},
}

func TestSimGridDialects(t *testing.T) {
	for _, c := range simgridCases {
		t.Run(c.name, func(t *testing.T) {
			c.want.check(t, must(graph.Build(t.Context(), must(ingest.Read(t.Context(), strings.NewReader(c.text), "actions")))))
		})
	}
}

func TestSimGridRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"0 send 1 0 x 6\n":            `actions: line 1: argument 3 of send is "x", not a number`,
		"0 init\r\n0 send -7 0 1 6\n": "actions: line 2: argument 1 of send is -7, which is no rank",
		"0 init\n2000000000 init\n":   `actions: line 2: "2000000000" is not a rank`,
		"0 wait\n0 send 1 0 1 6\n":    "actions: line 1: this line lacks arguments, or is of SimGrid 3.19",
	} {
		if _, err := ingest.Read(t.Context(), strings.NewReader(text), "actions"); !strings.HasPrefix(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
