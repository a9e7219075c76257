package column

import "testing"

func TestRowsComeBackAtEveryBoundary(t *testing.T) {
	const group = groupBlocks * blockRows
	// Each field has its own width, from none to eight bytes.
	value := func(row, field int) int64 { return int64(row+1) * 0x1E3779B97F4A7C15 >> (64 - 5*field - field/12*4) }
	for _, rows := range []int{0, 1, blockRows, blockRows + 1, group - 1, group, group + 1, 2*group + blockRows} {
		var table Table
		for row := range rows {
			added := table.Add()
			for field := range added {
				added[field] = value(row, field)
			}
		}
		table.Seal()
		table.Seal()
		for row := range rows {
			for field := range Fields {
				if got, want := table.At(row, field), value(row, field); got != want {
					t.Fatalf("of %d rows, field %d of row %d is %d, want %d", rows, field, row, got, want)
				}
			}
		}
	}
}
