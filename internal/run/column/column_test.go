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

func TestSpooledRowsComeBackInAnyOrder(t *testing.T) {
	random, cache := rand.New(rand.NewPCG(1, 1)), spool.NewCache(0)
	var table Table
	table.SpoolTo(cache)
	rows := make([]Row, 9*GroupRows+77)
	for i := range rows {
		rows[i] = Row{0: int64(i), 3: random.Int64N(9), 7: -5, 15: int64(random.Uint64()) >> (i / blockRows % 65)}
		*table.Add() = rows[i]
	}
	table.Seal()
	for range 400 {
		var got Row
		i := random.IntN(len(rows))
		if table.Load(i, &got); got != rows[i] || table.At(i, 15) != got[15] {
			t.Fatalf("row %d is %v, want %v", i, got, rows[i])
		}
		for j, value := range table.Read(15, i, len(rows), new(Run)) {
			if value != rows[i+j][15] {
				t.Fatalf("from row %d on, value %d is %d, want %d", i, j, value, rows[i+j][15])
			}
		}
	}
	if cache.Loads() == 0 {
		t.Error("no page had left memory")
	}
}

func TestFastBoundsAreThePlainOnes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	rows := make([]Row, 9)
	for range 200 {
		for i := range rows {
			for f := range Fields {
				rows[i][f] = int64(random.Uint64()) >> random.IntN(64)
			}
		}
		lows, highs, wantLows, wantHighs := rows[0], rows[0], rows[0], rows[0]
		widen(rows[widenFast(rows, &lows, &highs):], &lows, &highs)
		if widen(rows, &wantLows, &wantHighs); lows != wantLows || highs != wantHighs {
			t.Fatalf("got %v to %v, want %v to %v", lows, highs, wantLows, wantHighs)
		}
	}
}
