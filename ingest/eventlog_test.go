package ingest_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/ingest"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/trace"
)

// handWrittenLog follows version 1 of the layout in docs/internals/log.md. It is rank 1 of 2, with threads.
const handWrittenLog = "\x89TCL\r\n\x1a\n\x01\x01\x02\x01" +
	"\x07\x09MPI_Irecv" + "\x07\x08app+0x10" + "\x07\x08type=int" + "\x07\x08MPI_Test" + "\x07\x0bMPI_Waitall" +
	// A post of request 1 for any source and any tag, with 300 bytes, from 100 ns to 105.
	"\x04\x1f\x01\x02\x00\xac\x02\x03" + "\x01\x02\xc8\x01\x05" +
	// A wait of thread 1 at 150 ns, which was withdrawn, with its second row.
	"\x4e\x81\x04\x01\x01" + "\x05\x00\x64\x00" + "\x2e\x81\x04\x02\x01" +
	// Seven failed tests, from 140 ns to 1,000.
	"\x99\x00" + "\x04\x00\x13" + "\xe8\x03\x00\x00\x00\x00\x00\x00" + "\x07\x00\x00\x00\x00\x00\x00\x00" +
	// A wait at 1,140 ns that is blocked on the request.
	"\x0e\x01\x01" + "\x05\x02\xd0\x0f\x00" +
	"\x00"

func TestLogLayout(t *testing.T) {
	run := must(ingest.Read(t.Context(), strings.NewReader(handWrittenLog), "log"))
	want := []trace.Event{
		{Function: "MPI_Irecv", Kind: trace.Post, Peer: trace.AnyPeer, Tag: trace.AnyTag, Bytes: 300, Request: 1, Start: 100, End: 105, Site: "app+0x10", Arguments: "type=int", Repeat: 1},
		{Function: "MPI_Test", Kind: trace.Local, Status: trace.Failed, Peer: trace.NoPeer, Start: 140, End: 1000, Repeat: 7},
		{Function: "MPI_Waitall", Kind: trace.Recv, Status: trace.Blocked, Peer: trace.AnyPeer, Tag: trace.AnyTag, Bytes: 300, Request: 1, Start: 1140, End: 1140, Site: "app+0x10", Repeat: 1},
	}
	if run.WorldSize() != 2 || run.Len() != len(want) || len(run.Notes()) > 0 {
		t.Fatalf("%d events of %d ranks, with the notes %v", run.Len(), run.WorldSize(), run.Notes())
	}
	for i, e := range run.Rank(1).Events() {
		want[i].Comm = trace.World
		if e != want[i] {
			t.Errorf("event %d is\n%+v, want\n%+v", i, e, want[i])
		}
	}
}

func sampleLog(version int, name string) []byte {
	return must(os.ReadFile(filepath.Join(sharedtest.Root(), "testdata", fmt.Sprint("log-v", version), name)))
}

// padded returns a log as a rank leaves it that was killed in its last call.
func padded(log []byte) []byte { return slices.Concat(log, make([]byte, 32<<10-len(log))) }

// complaintAbout returns the error or the notes that a log gives.
func complaintAbout(t *testing.T, log []byte) string {
	t.Helper()
	run, err := ingest.Read(t.Context(), bytes.NewReader(log), "log")
	if err != nil {
		return err.Error()
	}
	var texts []string
	for _, n := range run.Notes() {
		texts = append(texts, n.Text)
	}
	return strings.Join(texts, "; ")
}

// The sample is of "jobs ring 150" on 3 ranks.
func TestLogOfVersion2(t *testing.T) {
	run := must(ingest.Open(t.Context(), filepath.Join(sharedtest.Root(), "testdata", "log-v2")))
	problems := problemCounts(t, must(graph.Build(t.Context(), run)))
	if run.Len() != 3*(4+3*150) || len(problems)+len(run.Notes()) > 0 || fmt.Sprint(run.Comms()[1].Members) != "[2 1 0]" {
		t.Errorf("%d events on %+v, with the problems %v and the notes %v", run.Len(), run.Comms(), problems, run.Notes())
	}
}

func TestEveryChangedByteOfALogIsNamed(t *testing.T) {
	sharedtest.Long(t)
	const signature, longestStretch = 8, 4200
	place := regexp.MustCompile(`byte (\d+)`)
	finished := sampleLog(2, "rank-1.events")
	for _, log := range [][]byte{finished, padded(finished)} {
		if got := complaintAbout(t, log); got != "" {
			t.Fatalf("the sample gives %s", got)
		}
		for at := signature; at < len(finished); at++ {
			changed := slices.Clone(log)
			if changed[at] ^= 1 << (at % 8); at%3 == 0 && log[at] != 0 {
				changed[at] = 0
			}
			got := complaintAbout(t, changed)
			if found := place.FindStringSubmatch(got); found == nil || at-must(strconv.Atoi(found[1])) > longestStretch {
				t.Fatalf("byte %d of %d, changed to %#x, gives %q", at, len(log), changed[at], got)
			}
		}
	}
	for length := 200; length < len(finished); length += 7 {
		if got := complaintAbout(t, finished[:length]); !strings.Contains(got, "is cut off") {
			t.Fatalf("a cut at byte %d gives %q", length, got)
		}
	}
}

func TestWhatFollowsALogsZeroByte(t *testing.T) {
	data := sampleLog(1, "rank-1.events")
	zeroed := func(from, to int) []byte { return slices.Concat(data[:from], make([]byte, to-from), data[to:]) }
	const head = 12
	sealed := sampleLog(2, "rank-1.events")
	firstEnd := 25 + 13 + int(binary.LittleEndian.Uint32(sealed[26:])) // the stretch after the head
	for name, tc := range map[string]struct {
		log  []byte
		want string
	}{
		"a record that was taken back": {padded(slices.Concat(data, []byte("\x01\x01\x05"))), ""},
		"a hole":                       {zeroed(head, 100), "byte 12: the log is damaged: a zero byte ends it here, but it has data"},
		"a hole in an unfinished log":  {padded(zeroed(head, 100)), "byte 12: the log is damaged"},
		"a hole at the start":          {padded(zeroed(0, 100)), "byte 0: the log is damaged"},
		"one zero":                     {zeroed(head, head+1), "byte 12: the log is damaged"},
		"one zero before much data":    {padded(slices.Concat(data, bytes.Repeat(data[head:], 4000/len(data)))), "the log is damaged"},
		"a lost last stretch":          {padded(sealed[:firstEnd]), fmt.Sprintf("byte %d: the log is damaged", firstEnd)},
		"a zeroed end":                 {zeroed(head, len(data)), "bytes are zeros"},
	} {
		run, err := ingest.Open(t.Context(), files{"rank-0.events": sampleLog(1, "rank-0.events"), "rank-1.events": tc.log}.save(t, t.TempDir()))
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(run.Notes())
		}
		if !strings.Contains(got, tc.want) || (got == "[]") != (tc.want == "") {
			t.Errorf("%s gives %s, want %s", name, got, tc.want)
		}
	}
}

func TestLogCutAtEveryLength(t *testing.T) {
	sharedtest.Long(t)
	folder := t.TempDir()
	if err := os.CopyFS(folder, os.DirFS(filepath.Join(sharedtest.Root(), "testdata", "log-v1"))); err != nil {
		t.Fatal(err)
	}
	whole, data := must(ingest.Open(t.Context(), folder)), sampleLog(1, "rank-1.events")
	if problems := problemCounts(t, must(graph.Build(t.Context(), whole))); len(problems)+len(whole.Notes()) > 0 || len(whole.Ranks()) != 3 {
		t.Fatalf("the sample has the problems %v and the notes %v", problems, whole.Notes())
	}
	events := 0
	for length := range data {
		if err := os.WriteFile(filepath.Join(folder, "rank-1.events"), data[:length], 0o666); err != nil {
			t.Fatal(err)
		}
		cut := must(ingest.Open(t.Context(), folder))
		if notes := cut.Notes(); len(notes) != 1 || notes[0].Kind != trace.NoteTruncated || notes[0].Rank != 1 {
			t.Fatalf("at %d bytes the notes are %v", length, notes)
		}
		r := cut.Rank(1)
		if r == nil && events == 0 {
			continue
		}
		if r.Len() < events || r.Len() > events+1 || r.Event(r.Len()-1) != whole.Rank(1).Event(r.Len()-1) {
			t.Fatalf("at %d bytes there are %d events after %d, and the last is %+v", length, r.Len(), events, r.Event(r.Len()-1))
		}
		events = r.Len()
	}
	if events != whole.Rank(1).Len() {
		t.Errorf("without its last byte, the log has %d events of %d", events, whole.Rank(1).Len())
	}
}

func TestDamagedLogs(t *testing.T) {
	data := sampleLog(1, "rank-1.events")
	badRecord := slices.Concat(data[:len(data)-1], []byte{0x08})
	for _, tc := range []struct {
		data []byte
		want string
	}{
		{sampleLog(1, "rank-0.events"), "rank-1.events: byte 8: it is the log of rank 0"},
		{slices.Concat(data[:8], []byte{3}, data[9:]), "byte 0: it is a log of version 3"},
		{[]byte("function\n"), "byte 0: it lacks the signature"},
		{badRecord, fmt.Sprintf("byte %d: no record starts", len(data)-1)},
		// Padding shows that the rank was still writing, so what came before the damage counts.
		{padded(badRecord), "is unfinished, and was read up to byte"},
	} {
		run, err := ingest.Open(t.Context(), files{"rank-1.events": tc.data}.save(t, t.TempDir()))
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(run.Notes())
		}
		if !strings.Contains(got, tc.want) {
			t.Errorf("got %s, want %s", got, tc.want)
		}
	}
}

func FuzzLog(f *testing.F) {
	const signature = 8
	f.Add([]byte(handWrittenLog[signature:]))
	f.Add(sampleLog(1, "rank-0.events")[signature:])
	f.Add(sampleLog(2, "rank-0.events")[signature:])
	folder := f.TempDir()
	f.Fuzz(func(t *testing.T, data []byte) {
		log := append([]byte(handWrittenLog[:signature]), data...)
		checkAnyInput(t, files{"rank-0.events": log, "rank-1.events": []byte(handWrittenLog)}.save(t, folder))
		run, err := ingest.Read(t.Context(), bytes.NewReader(log), "log")
		if err != nil {
			if !strings.HasPrefix(err.Error(), "log: ") {
				t.Errorf("the error does not name the file: %v", err)
			}
			return
		}
		must(analyze.Check(t.Context(), must(graph.Build(t.Context(), run, graph.AllEvents()))))
	})
}
