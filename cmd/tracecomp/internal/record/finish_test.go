package record

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
)

func sampleLogs(t *testing.T) string {
	t.Helper()
	folder := filepath.Join(t.TempDir(), "run.tcz")
	must(0, os.CopyFS(folder, os.DirFS(filepath.Join(sharedtest.Root(), "testdata", "log-v1"))))
	return folder
}

func TestFinishKeepsAFolderWithTheUsersFiles(t *testing.T) {
	folder := sampleLogs(t)
	must(0, os.WriteFile(filepath.Join(folder, "notes.txt"), nil, 0o666))
	_, err := Finish(t.Context(), folder, time.Time{}, 0)
	if err == nil || !strings.Contains(err.Error(), "notes.txt is not the recorder's") || !isFile(filepath.Join(folder, "rank-2.events")) {
		t.Errorf("got %v", err)
	}
}

// NFS and Lustre cannot exchange two names in one step.
func TestExchangeInSteps(t *testing.T) {
	folder := sampleLogs(t)
	draft := filepath.Join(filepath.Dir(folder), "draft")
	must(0, os.WriteFile(draft, nil, 0o666))
	must(0, exchangeInSteps(draft, folder))
	if left := must(os.ReadDir(filepath.Dir(folder))); !isFile(folder) || !isFile(filepath.Join(draft, "rank-2.events")) || len(left) != 2 {
		t.Errorf("the folder holds %v", left)
	}
}
