package atomicfile

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
)

const draftPrefix, draftSuffix = ".tracecomp-", ".partial"

// draftIn returns a new path for a draft in a folder.
func draftIn(folder string) string {
	return filepath.Join(folder, draftPrefix+rand.Text()[:10]+draftSuffix)
}

func isDraftName(name string) bool {
	return strings.HasPrefix(name, draftPrefix) && strings.HasSuffix(name, draftSuffix)
}

// IsDraft reports whether the file that fill was given is a draft, which can be read back, and not a stream.
func IsDraft(f *os.File) bool { return isDraftName(filepath.Base(f.Name())) }

// claim marks a draft as in use until release is called. The mark is a lock, which
// the system drops when the process dies, so an unlocked draft is a killed writer's.
func claim(draft string) (release func()) {
	f, err := os.Open(draft)
	if err != nil {
		return func() {}
	}
	lockShared(f)
	return func() { _ = f.Close() }
}

func isAbandoned(draft string) bool {
	f, err := os.Open(draft)
	if err != nil {
		return false
	}
	defer f.Close()
	return !isLocked(f)
}
