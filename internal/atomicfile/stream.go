package atomicfile

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strconv"

	"github.com/tracecomp/tracecomp/internal/engine/pool"
)

// isStream holds for a device, a pipe, or an open descriptor such as /dev/stdout. It also holds for a folder, which then fails to open.
func isStream(target string) bool {
	info, err := os.Stat(target)
	return isDescriptor(target) || err == nil && !info.Mode().IsRegular()
}

// isDescriptor reports whether a path, whose folder has no links in it, names a process's open file.
func isDescriptor(path string) bool {
	for _, pattern := range []string{"/dev/fd/*", "/proc/*/fd/*", "/proc/*/task/*/fd/*"} {
		if matches, _ := filepath.Match(pattern, path); matches {
			return true
		}
	}
	return false
}

// writeStream can be interrupted while a pipe has no reader, or its reader does not read.
func writeStream(ctx context.Context, target string, fill func(*os.File) error) error {
	return pool.Interruptible(ctx, func() error {
		f, err := openStream(target)
		if err != nil {
			return err
		}
		err = ctx.Err()
		if err == nil {
			err = fill(f)
		}
		return cmp.Or(err, f.Close())
	})
}

// openStream duplicates a descriptor of this process and does not open it anew,
// so that the output goes where the shell's > or >> has put the position.
func openStream(target string) (*os.File, error) {
	ownDescriptors, _ := filepath.EvalSymlinks("/dev/fd")
	number, err := strconv.Atoi(filepath.Base(target))
	if err == nil && filepath.Dir(target) == ownDescriptors {
		return duplicate(number, target)
	}
	if isDescriptor(target) {
		return os.OpenFile(target, os.O_WRONLY|os.O_APPEND, 0)
	}
	return os.OpenFile(target, os.O_WRONLY, 0)
}
