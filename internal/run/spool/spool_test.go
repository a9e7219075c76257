package spool

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
)

func TestBlobsComeBackWhetherOrNotTheDiskTakesThem(t *testing.T) {
	folder := t.TempDir()
	for _, temporary := range []string{folder, filepath.Join(folder, "absent")} {
		t.Setenv("TMPDIR", temporary)
		file := New(10)
		var blobs []Blob
		for size := range 20 {
			blobs = append(blobs, file.Put(bytes.Repeat([]byte{byte(size)}, size)))
		}
		for size, blob := range blobs {
			if got, err := file.Get(blob); err != nil || !bytes.Equal(got, bytes.Repeat([]byte{byte(size)}, size)) {
				t.Errorf("in %s, the blob of %d bytes is %v, %v", temporary, size, got, err)
			}
		}
		if works := temporary == folder; (file.err == nil) != works || (blobs[19].held == nil) != works {
			t.Errorf("in %s, the error is %v, and memory holds %v", temporary, file.err, blobs[19].held)
		}
		if left, _ := os.ReadDir(folder); len(left) > 0 {
			t.Errorf("%v would be left after a kill", left)
		}
		file.Close()
	}
}

func TestAColumnHoldsWhatASliceDoes(t *testing.T) {
	type element struct {
		a int64
		b [3]byte
	}
	sharedtest.Property(t, func(t *rapid.T) {
		const length = 9*PageLength + 5
		cache := NewCache(rapid.IntRange(0, 1<<18).Draw(t, "room"))
		column, want := NewColumn[element](cache, length), make([]element, length)
		for range rapid.IntRange(0, 30).Draw(t, "writes") {
			first, value := rapid.IntRange(0, length-1).Draw(t, "first"), element{rapid.Int64().Draw(t, "value"), [3]byte{1, 2, 3}}
			filler := column.Fill(first)
			for i := first; i < min(length, first+int(value.a&(4*PageLength-1))); i++ {
				want[i] = element{value.a * int64(i), value.b}
				filler.Add(want[i])
			}
			*column.Edit(first), want[first] = value, value
			if rapid.Bool().Draw(t, "trims") {
				column.Trim()
			}
		}
		column.Trim()
		for range 2 {
			if !slices.Equal(column.Append(nil, 0, length), want) {
				t.Fatal("the column differs")
			}
		}
	})
}

func TestACacheKeepsToItsRoomUnlessTheDiskRefuses(t *testing.T) {
	const pages, room = 100, 10
	folder := t.TempDir()
	for temporary, wantHeld := range map[string]int{folder: room, filepath.Join(folder, "absent"): pages} {
		t.Setenv("TMPDIR", temporary)
		cache := NewCache(room * PageLength * 8)
		column := NewColumn[int64](cache, pages*PageLength)
		filler := column.Fill(0)
		for i := range int64(column.Len()) {
			filler.Add(i)
		}
		column.Trim()
		held := 0
		for i := range column.pages {
			if column.pages[i].data != nil {
				held++
			}
		}
		if held != wantHeld || (cache.Err() == nil) != (temporary == folder) {
			t.Errorf("in %s, memory holds %d pages, and the error is %v", temporary, held, cache.Err())
		}
		for i, value := range column.All(0, column.Len()) {
			if *value != int64(i) {
				t.Fatalf("in %s, element %d is %d", temporary, i, *value)
			}
		}
	}
}
