package spool

import "encoding/binary"

// PutNumbers stores numbers, most of which are small.
func (f *File) PutNumbers(numbers []int32) Piece {
	data := make([]byte, 0, len(numbers))
	for _, n := range numbers {
		data = binary.AppendVarint(data, int64(n))
	}
	return f.Put(data)
}

// AppendNumbers appends what PutNumbers stored.
func (f *File) AppendNumbers(numbers []int32, p Piece) ([]int32, error) {
	data, err := f.Get(p)
	for len(data) > 0 {
		n, size := int64(data[0]>>1)^-int64(data[0]&1), 1
		if data[0] >= 0x80 {
			n, size = binary.Varint(data)
		}
		numbers, data = append(numbers, int32(n)), data[size:]
	}
	return numbers, err
}
