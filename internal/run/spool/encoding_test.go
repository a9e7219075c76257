package spool

import (
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"
)

func TestPagesOfNoiseComeBackWhole(t *testing.T) {
	noise := rand.New(rand.NewPCG(1, 1))
	for stride := 1; stride <= 5; stride++ {
		words, from := make([]uint64, stride*PageLength), &origin{stride: stride * wordBytes}
		for i := range words {
			words[i] = noise.Uint64() >> noise.IntN(65)
		}
		bytesOf := func(w []uint64) []byte { return unsafe.Slice((*byte)(unsafe.Pointer(&w[0])), len(w)*wordBytes) }
		for _, isTrimmed := range []bool{false, true} {
			stored, back := from.encode(new([]byte), bytesOf(words)), make([]uint64, len(words))
			if err := from.decode(bytesOf(back), stored); err != nil || !slices.Equal(back, words) || stored[0] == trimmedMark != isTrimmed {
				t.Errorf("with %d words an element, a page that begins with %d comes back changed, or with the error %v", stride, stored[0], err)
			}
		}
	}
}
