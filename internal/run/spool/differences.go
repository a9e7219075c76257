package spool

import (
	"slices"
	"unsafe"
)

// The elements of a column mostly count upwards, by steps that repeat with the program's loops.
// So their differences compress far better than they do.

// differences returns each element of data less the one before it, word by word. It may use a buffer.
func differences(buffer *[]byte, data []byte, stride int) []byte {
	if stride == 0 || stride%4 != 0 {
		return data
	}
	*buffer = slices.Grow((*buffer)[:0], len(data))[:len(data)]
	if stride%8 == 0 {
		subtract(wordsOf[uint64](*buffer), wordsOf[uint64](data), stride/8)
	} else {
		subtract(wordsOf[uint32](*buffer), wordsOf[uint32](data), stride/4)
	}
	return *buffer
}

// addUp is the reverse of differences, in place.
func addUp(data []byte, stride int) {
	switch {
	case stride == 0:
	case stride%8 == 0:
		add(wordsOf[uint64](data), stride/8)
	case stride%4 == 0:
		add(wordsOf[uint32](data), stride/4)
	}
}

func wordsOf[W uint32 | uint64](data []byte) []W {
	return unsafe.Slice((*W)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/int(unsafe.Sizeof(W(0))))
}

func subtract[W uint32 | uint64](out, words []W, stride int) {
	copy(out, words[:stride])
	later := words[stride:]
	out, earlier := out[stride:][:len(later)], words[:len(later)]
	for i, word := range later {
		out[i] = word - earlier[i]
	}
}

func add[W uint32 | uint64](words []W, stride int) {
	later := words[stride:]
	for i, earlier := 0, words[:len(later)]; i < len(later); i++ {
		later[i] += earlier[i]
	}
}
