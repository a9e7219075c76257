package atomicfile

import (
	"os"

	"golang.org/x/sys/unix"
)

// reserve leaves the file's size as it is. If it fails, the writes are only slower.
func reserve(f *os.File, offset, length int64) {
	_ = unix.Fallocate(int(f.Fd()), unix.FALLOC_FL_KEEP_SIZE, offset, length)
}
