package column

import (
	"math/rand/v2"
	"testing"

	"github.com/tracecomp/tracecomp/internal/run/spool"
)

func TestRowsComeBackAtEveryWidth(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, length := range []int{1, blockRows, blockRows + 1, groupBlocks*blockRows - 1, groupBlocks * blockRows, groupBlocks*blockRows + 1, 3*groupBlocks*blockRows - 7} {
		var table Table
		rows := make([]Row, length)
		for i := range rows {
			for f := range Fields {
				rows[i][f] = int64(random.Uint64()) >> ((5*f + i/blockRows) % 65)
			}
			*table.Add() = rows[i]
		}
		table.Seal()
		for i, want := range rows {
			var got Row
			if table.Load(i, &got); got != want || table.At(i, i%Fields) != want[i%Fields] {
				t.Fatalf("row %d of %d is %v, want %v", i, length, got, want)
			}
			var room Run
			for j, value := range table.Read(i%Fields, i, length, &room) {
				if value != rows[i+j][i%Fields] {
					t.Fatalf("Read from row %d of %d differs at row %d", i, length, i+j)
				}
			}
		}
	}
}

func TestColumnsComeBackAsRows(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var table Table
	var want []Row
	for range 200 {
		rows, columns := []int{blockRows, blockRows, blockRows / 2}[random.IntN(3)], [Fields]*Run{2: {}, 9: {}}
		for i := range rows {
			columns[2][i], columns[9][i] = random.Int64N(100), int64(random.Uint64())
			want = append(want, Row{2: columns[2][i], 9: columns[9][i]})
		}
		table.AddColumns(rows, &columns)
	}
	table.Seal()
	for i := range want {
		var got Row
		if table.Load(i, &got); got != want[i] || table.Len() != len(want) {
			t.Fatalf("row %d of %d is %v, want %v", i, table.Len(), got, want[i])
		}
	}
}

func TestSpooledRowsComeBackInAnySpans(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, room := range []int{0, 100_000, 1 << 30} {
		file := spool.New(room)
		defer file.Close()
		var source Table
		source.SpoolTo(file)
		rows := make([]Row, 5*GroupRows+77)
		for i := range rows {
			rows[i] = Row{0: int64(i), 3: random.Int64N(9), 7: -5, 15: int64(random.Uint64()) >> (i / blockRows % 65)}
			*source.Add() = rows[i]
		}
		source.Seal()
		if source.InMemory() != (room == 1<<30) {
			t.Fatalf("with room for %d bytes, InMemory is %v", room, source.InMemory())
		}
		for range 40 {
			var table Table
			var want []Row
			for range 3 {
				step := []int{1, blockRows, GroupRows}[random.IntN(3)]
				first := random.IntN(len(rows)) / step * step
				end := min(first+random.IntN(3*GroupRows)/step*step, len(rows))
				slice, err := source.Slice(first, end)
				if err != nil {
					t.Fatal(err)
				}
				inner, err := slice.Slice(slice.Len()/3, slice.Len())
				if err != nil {
					t.Fatal(err)
				}
				first += slice.Len() / 3
				for i := range inner.Len() {
					var got Row
					if inner.Load(i, &got); got != rows[first+i] || inner.At(i, 15) != got[15] {
						t.Fatalf("row %d of the slice from %d is %v, want %v", i, first, got, rows[first+i])
					}
				}
				table.Append(&inner)
				want = append(want, rows[first:end]...)
			}
			table.Seal()
			for i := range want {
				var got Row
				if table.Load(i, &got); got != want[i] || table.Len() != len(want) {
					t.Fatalf("row %d of %d is %v, want %v", i, table.Len(), got, want[i])
				}
			}
		}
	}
}
