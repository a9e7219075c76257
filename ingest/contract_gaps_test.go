package ingest_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/ingest"
)

var oneUncertain = map[graph.ProblemKind]int{graph.UncertainMatch: 1}

func TestWhatScorePLeavesOutIsNoFaultOfTheProgram(t *testing.T) {
	w := &otf2Writer{chunkSize: 1 << 18}
	send := func(to, bytes int) []otf2Record { return w.call("MPI_Send", 0, otf2Record{otf2Send, to, 0, 0, bytes}) }
	receive := func(bytes int) []otf2Record { return w.call("MPI_Recv", 0, otf2Record{otf2Recv, 0, 0, 0, bytes}) }
	bare := func(name string) []otf2Record { return w.call(name, 0) }
	freed := slices.Concat(w.call("MPI_Irecv", 0, otf2Record{otf2Post, 1}), bare("MPI_Request_free"))
	for name, c := range map[string]struct {
		ranks [][]otf2Record
		want  outcome
	}{
		"a matched receive": {
			[][]otf2Record{slices.Concat(send(1, 4), send(1, 8)), slices.Concat(bare("MPI_Mprobe"), bare("MPI_Mrecv"), receive(8))},
			outcome{messages: "0>1 t0 4B MPI_Mrecv@1, 0>1 t0 8B MPI_Recv@2", note: "1 MPI_Mrecv"},
		},
		"MPI_Isendrecv and a persistent collective": {
			[][]otf2Record{slices.Concat(bare("MPI_Isendrecv"), bare("MPI_Barrier_init"), bare("MPI_Start"), bare("MPI_Wait"))},
			outcome{note: "1 MPI_Barrier_init, 1 MPI_Isendrecv"},
		},
		"part of a derived type": {[][]otf2Record{send(1, 12), receive(-32766 * 8)}, outcome{messages: "0>1 t0 12B MPI_Recv@0", note: "the sender's is taken"}},
		"a freed receive":        {[][]otf2Record{send(1, 4), freed}, outcome{problems: oneUncertain, note: "1 MPI_Request_free"}},
		"a lost message on another rank": {
			[][]otf2Record{slices.Concat(send(1, 4), send(2, 4)), freed, bare("MPI_Wtime")},
			outcome{problems: map[graph.ProblemKind]int{graph.UncertainMatch: 1, graph.UnmatchedSend: 1}, note: "1 MPI_Request_free"},
		},
	} {
		t.Run(name, func(t *testing.T) { c.want.check(t, openGraph(t, w.files("traces", c.ranks...).save(t, t.TempDir()))) })
	}
}

// The records are those of rank 0 of 4 for a block of 40 bytes, as Score-P's scorep_mpi_coll functions count them.
func TestACollectivesBytesAreTheRanksShare(t *testing.T) {
	for _, c := range []struct {
		writer, function     string
		sent, received, want int
	}{
		{"Score-P 8.4", "MPI_Allreduce", 160, 160, 40},
		{"Score-P 8.4", "MPI_Allreduce", 120, 120, 40}, // in place
		{"Score-P 8.4", "MPI_Allgather", 160, 160, 40},
		{"Score-P 8.4", "MPI_Alltoall", 160, 160, 160},
		{"Score-P 8.4", "MPI_Bcast", 160, 40, 40},
		{"Score-P 8.4", "MPI_Scatter", 120, 0, 40}, // in place
		{"Score-P 8.4", "MPI_Reduce", 40, 160, 40},
		{"Score-P 8.4", "MPI_Reduce", 0, 120, 40}, // in place
		{"Score-P 8.4", "MPI_Scan", 160, 40, 40},
		{"Score-P 8.4", "MPI_Exscan", 120, 0, 40},
		{"EZTrace", "MPI_Allreduce", 40, 40, 40},
		{"EZTrace", "MPI_Alltoall", 40, 40, 160},
	} {
		w := &otf2Writer{chunkSize: 1 << 18}
		w.region(c.writer + " Core")
		call := w.call(c.function, 0, otf2Record{otf2CollectiveBegin}, otf2Record{otf2CollectiveEnd, byte(1), 0, 0, c.sent, c.received})
		archive := w.files("traces", call, call, call, call)
		archive["traces.otf2"] = append(bytes.TrimSuffix(archive["traces.otf2"], []byte{0, 0, 2, 1}), c.writer+"\x00\x00\x02\x01"...)
		if got := openGraph(t, archive.save(t, t.TempDir())).Trace().Rank(0).Bytes(0); got != int64(c.want) {
			t.Errorf("%+v: the share is %d", c, got)
		}
	}
}

// The lines are those that SimGrid 3.32 writes.
func TestWhatSimGridLeavesOutIsNoFaultOfTheProgram(t *testing.T) {
	for name, c := range map[string]struct {
		lines string
		want  outcome
	}{
		"MPI_Sendrecv meets tags": {
			"0 recv 1 5 1 1|0 send 1 5 1 1|1 sendRecv 1 0 1 0 1 1", outcome{messages: "1>0 t5 4B MPI_Recv@1, 0>1 t5 4B MPI_Sendrecv@2"},
		},
		"MPI_Startall": {"0 recv 1 5 1 1|1 Startall|1 wait 1 0 5", outcome{problems: oneUncertain, note: "what MPI_Startall starts"}},
		"MPI_Cancel":   {"0 irecv 1 5 1 1|0 wait 1 0 5", outcome{problems: oneUncertain, note: "no line for MPI_Cancel"}},
		"MPI_Waitsome": {"0 isend 1 5 1 1|1 recv 0 5 1 1", outcome{messages: "0>1 t5 4B MPI_Recv@1", note: "sends or collectives that no line completes"}},
	} {
		text := "0 init\n1 init\n" + strings.ReplaceAll(c.lines, "|", "\n") + "\n0 finalize\n1 finalize\n"
		t.Run(name, func(t *testing.T) {
			c.want.check(t, must(graph.Build(t.Context(), must(ingest.Read(t.Context(), strings.NewReader(text), "actions")))))
		})
	}
}
