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
		rows, columns := random.IntN(3*blockRows), Columns{2: make([]int64, 3*blockRows), 9: make([]int64, 3*blockRows)}
		for i := range rows {
			columns[2][i], columns[9][i] = random.Int64N(100), int64(random.Uint64())>>(rows%65)
			want = append(want, Row{2: columns[2][i], 9: columns[9][i]})
		}
		table.AddColumns(&columns, 0, rows/3)
		table.AddColumns(&columns, rows/3, rows)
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

func TestTheVectorLoopsEqualTheirPlainTwins(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for round := range 200 {
		var values Run
		rows, width := make([]Row, 9), round%(wordBytes+1)
		for i := range values {
			values[i] = int64(random.Uint64()) >> (round % 64)
			rows[i%len(rows)][i%Fields] = values[i]
		}
		var bounds, plainBounds [2]Row
		widen(rows, &bounds[0], &bounds[1])
		widenPlainly(rows, &plainBounds[0], &plainBounds[1])
		low, high := boundsOf(&values)
		if plainLow, plainHigh := boundsPlainly(&values); bounds != plainBounds || low != plainLow || high != plainHigh {
			t.Fatalf("the bounds differ for %v", values)
		}
		size := len(values) * width
		data, plainData := make([]byte, size+padding), make([]byte, size+padding)
		narrow(data, &values, low, width)
		narrowPlainly(plainData, &values, low, width)
		var back, plainBack Run
		unpack(back[:round], data, low, width)
		unpackPlainly(plainBack[:round], data, low, width)
		if string(data[:size]) != string(plainData[:size]) || back != plainBack {
			t.Fatalf("the packing in %d bytes differs for %v", width, values)
		}
	}
}
