package atomicfile

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
)

func TestAStreamLeavesNoRoomReserved(t *testing.T) {
	path, want := filepath.Join(t.TempDir(), "out"), bytes.Repeat([]byte("0123456"), 1<<19)
	err := Write(t.Context(), path, func(f *os.File) error {
		return Stream(f, func(w io.Writer) error {
			for piece := range slices.Chunk(want, 100_000) {
				if _, err := w.Write(piece); err != nil {
					return err
				}
			}
			return nil
		})
	})
	if got, _ := os.ReadFile(path); err != nil || !bytes.Equal(got, want) {
		t.Fatalf("the file has %d bytes, want %d: %v", len(got), len(want), err)
	}
	var stat syscall.Stat_t
	if err := syscall.Stat(path, &stat); err != nil || stat.Blocks*512 > int64(len(want))*9/8 {
		t.Errorf("%d bytes take %d blocks: %v", len(want), stat.Blocks, err)
	}
}
