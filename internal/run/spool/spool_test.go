package spool

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
)

func TestPiecesComeBackWhetherOrNotTheDiskTakesThem(t *testing.T) {
	folder := t.TempDir()
	for _, temporary := range []string{folder, filepath.Join(folder, "absent")} {
		t.Setenv("TMPDIR", temporary)
		file := New(10)
		var pieces []Piece
		for size := range 20 {
			pieces = append(pieces, file.Put(bytes.Repeat([]byte{byte(size)}, size)))
		}
		for size, piece := range pieces {
			if got, err := file.Get(piece); err != nil || !bytes.Equal(got, bytes.Repeat([]byte{byte(size)}, size)) {
				t.Errorf("in %s, the piece of %d bytes is %v, %v", temporary, size, got, err)
			}
		}
		if works := temporary == folder; (file.Err() == nil) != works || (pieces[19].held == nil) != works {
			t.Errorf("in %s, the error is %v, and memory holds %v", temporary, file.Err(), pieces[19].held)
		}
		if left, _ := os.ReadDir(folder); len(left) > 0 {
			t.Errorf("%v would be left after a kill", left)
		}
		file.Close()
	}
}
