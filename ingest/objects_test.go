package ingest_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tracecomp/tracecomp/ingest"
	"github.com/tracecomp/tracecomp/internal/testkit/mpitest"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/trace"
)

// expectObjectCalls compares rank 0's one-sided and file calls, and the run's windows and files, with a listing.
func expectObjectCalls(t *testing.T, path, want string) {
	t.Helper()
	run := must(ingest.Open(t.Context(), path))
	var lines []string
	for i, e := range run.Rank(0).Events() {
		if f := run.Rank(0).Function(i); f.On == trace.ObjectComm && (!f.Makes || f.Class != trace.ClassLocal) {
			continue
		}
		line := fmt.Sprintf("%s %s @%d %dB at %d %s", e.Function[len("MPI_"):], e.Comm, e.Peer, e.Bytes, e.Offset, e.Arguments)
		lines = append(lines, strings.TrimSpace(strings.NewReplacer(" @-3", "", " 0B", "", " at 0", "").Replace(line)))
	}
	for _, c := range run.Comms() {
		if c.Object != trace.ObjectComm {
			lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %s of %v %s", c.Object, c.Name, c.Members, c.Path)))
		}
	}
	if got := strings.Join(lines, "\n"); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestOTF2WindowsAndFiles(t *testing.T) {
	sharedtest.Program(t, "otf2-print")
	writer, folder := filepath.Join(t.TempDir(), "writer"), filepath.Join(t.TempDir(), "run")
	if output, err := exec.Command(sharedtest.Program(t, "cc"), "-o", writer, mpitest.Source("otf2_objects.c"), "-lopen-trace-format2").CombinedOutput(); err != nil {
		sharedtest.Skip(t, fmt.Sprintf("the OTF2 library is not installed: %.500s", output))
	}
	must(exec.Command(writer, folder).Output())
	expectObjectCalls(t, folder, `Win_create 1 made=1.win1
Put 1.win1 @1 300B
Win_fence 1.win1
Win_lock 1.win1 @1 mode=exclusive
Fetch_and_op 1.win1 @1 8B
Win_unlock 1.win1 @1
Win_start 1.win1 group=1
Get 1.win1 @1 16B
Win_free 1.win1
File_open world made=world.file1
File_write_all world.file1 4096B
File_read world.file1 24B
File_close world.file1
window 1.win1 of [1 0]
file world.file1 of [0 1] out.dat`)
}

func TestDUMPIWindowsAndFiles(t *testing.T) {
	const (
		put, winCreate, winFence, winFree, winLock, winPost = 143, 145, 146, 147, 149, 150
		fileOpen, fileClose, fileWriteAtAll, fileRead       = 230, 231, 245, 248
		commGroup, groupIncl                                = 72, 76
		handle, backwards, none                             = uint16(1), uint16(4), uint8(0)
	)
	callsOf := func(rank int) []dumpiCall {
		return []dumpiCall{
			{dumpiSplit, dumpiWorld, 0, -rank, backwards},
			{winCreate, 64, 1, uint16(0), backwards, handle},
			{winFence, none, handle},
			{put, 12, dumpiByte, rank, 0, 12, dumpiByte, handle},
			{winLock, none, 0, none, handle},
			{commGroup, backwards, uint16(3)},
			{groupIncl, uint16(3), 1, []int{rank}, uint16(4)},
			{winPost, uint16(4), none, handle},
			{winFree, handle},
			{fileOpen, dumpiWorld, len("out.dat"), "out.dat", none, uint16(0), handle},
			{fileWriteAtAll, handle, int64(512), 40, dumpiByte, ignored},
			{fileRead, handle, 100, dumpiByte, statusOf(0, 0, 24)},
			{fileClose, handle},
		}
	}
	expectObjectCalls(t, dumpiFiles(callsOf(0), callsOf(1)).save(t, t.TempDir()), `Win_create 1 made=1.win1
Win_fence 1.win1
Put 1.win1 @1 12B
Win_lock 1.win1 @1
Win_post 1.win1 group=1
Win_free 1.win1
File_open world made=world.file1
File_write_at_all world.file1 40B at 512
File_read world.file1 24B
File_close world.file1
window 1.win1 of [1 0]
file world.file1 of [0 1] out.dat`)
}
