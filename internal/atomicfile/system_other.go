//go:build !linux && !darwin

package atomicfile

import (
	"io/fs"
	"os"
)

func duplicate(_ int, name string) (*os.File, error) {
	return os.OpenFile(name, os.O_WRONLY|os.O_APPEND, 0)
}

func ownerOf(fs.FileInfo) (owner, group int) { return -1, -1 }
