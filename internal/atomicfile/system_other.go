//go:build !linux && !darwin

package atomicfile

import "os"

func duplicate(_ int, name string) (*os.File, error) {
	return os.OpenFile(name, os.O_WRONLY|os.O_APPEND, 0)
}

func lockShared(*os.File) {}

// isLocked cannot tell on this system, and so protects every draft.
func isLocked(*os.File) bool { return true }
