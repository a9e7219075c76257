package mpi

import (
	"slices"
	"testing"
)

func FuzzReplay(f *testing.F) {
	var seed eventLog
	seed.write(&row{function: fnSend, peer: 3, tag: 1, bytes: 4096, start: 5, end: 9})
	f.Add(seed.data)
	f.Fuzz(func(t *testing.T, data []byte) {
		read := func(data []byte) (rows []row, copied eventLog) {
			_ = replay(data, 2, func(r *row) error {
				rows = append(rows, *r)
				copied.write(r)
				return nil
			})
			return rows, copied
		}
		rows, copied := read(data)
		if again, _ := read(copied.data); !slices.Equal(rows, again) {
			t.Fatalf("%+v came back as %+v", rows, again)
		}
	})
}
