package record

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tracecomp/tracecomp/internal/atomicfile"
)

// settingsName is the file in which the ranks find the Settings.
const settingsName = ".settings"

// MaxStackDepth is the most frames that a site can have.
const MaxStackDepth = 16

// Settings say what the ranks record.
type Settings struct {
	// Binary makes them write the log that becomes an archive, and not CSV.
	Binary bool
	// StackDepth is how many frames a site has. Zero means one.
	StackDepth int
}

// Prepare makes the output folder, which must be absent or empty, and returns its absolute path.
// It tries a write, so that a job does not run for hours to record nothing.
func Prepare(folder string, s Settings) (string, error) {
	const trialBytes = 64 << 10
	if err := atomicfile.CheckEmpty(folder); err != nil {
		return "", err
	}
	trial := filepath.Join(folder, ".tracecomp-trial")
	err := os.MkdirAll(folder, 0o777)
	if err == nil {
		err = os.WriteFile(trial, make([]byte, trialBytes), 0o666)
		_ = os.Remove(trial)
	}
	if err == nil && (s.Binary || s.StackDepth > 1) {
		binary := map[bool]int{true: 1}[s.Binary]
		err = os.WriteFile(filepath.Join(folder, settingsName), fmt.Appendf(nil, "binary=%d stack_depth=%d\n", binary, s.StackDepth), 0o666)
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return "", fmt.Errorf("%s: cannot write: %w; make room there, or name another folder with -o", folder, failed.Err)
	}
	return filepath.Abs(folder)
}
