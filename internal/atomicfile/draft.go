package atomicfile

import (
	"crypto/rand"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/tracecomp/tracecomp/internal/process"
)

// A draft's name has a random part, and then its writer's process.ID.
const draftPrefix, draftSuffix = ".tracecomp-", ".partial"

// longestPause is how long the draft of another host may lie unchanged before its writer counts as dead.
const longestPause = 24 * time.Hour

// draftIn returns a new path for a draft in a folder.
func draftIn(folder string) string {
	return filepath.Join(folder, fmt.Sprint(draftPrefix, rand.Text()[:10], "-", process.Of(os.Getpid()), draftSuffix))
}

// IsDraftName reports whether a file's name is that of a draft.
func IsDraftName(name string) bool {
	return strings.HasPrefix(name, draftPrefix) && strings.HasSuffix(name, draftSuffix)
}

// IsDraft reports whether the file that fill was given is a draft, which can be read back, and not a stream.
func IsDraft(f *os.File) bool { return IsDraftName(filepath.Base(f.Name())) }

// isAbandoned reports whether a path is the draft of a writer that was killed.
func isAbandoned(path string) bool {
	name := filepath.Base(path)
	if !IsDraftName(name) {
		return false
	}
	_, writer, _ := strings.Cut(name[len(draftPrefix):len(name)-len(draftSuffix)], "-")
	if state := process.ID(writer).State(); state != process.Unknown {
		return state == process.Gone
	}
	return !changedSince(path, time.Now().Add(-longestPause))
}

// changedSince is also true of what cannot be read.
func changedSince(root string, since time.Time) (changed bool) {
	err := filepath.Walk(root, func(_ string, info fs.FileInfo, err error) error {
		changed = changed || err != nil || info.ModTime().After(since)
		return err
	})
	return changed || err != nil
}

// swept holds the folders that were looked through, so that writing many files into one takes linear time.
var swept sync.Map

// sweep removes a folder's abandoned drafts. Those that were being moved into it are left to CheckEmpty.
func sweep(folder string) {
	absolute, _ := filepath.Abs(folder)
	if _, done := swept.LoadOrStore(absolute, true); done {
		return
	}
	entries, _ := os.ReadDir(folder) // a folder may be writable without being readable
	for _, e := range entries {
		if path := filepath.Join(folder, e.Name()); isAbandoned(path) {
			if _, err := os.Stat(filepath.Join(path, moveList)); err != nil {
				_ = os.RemoveAll(path) // it may be another user's
			}
		}
	}
}
