package spool

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/klauspost/compress/s2"
)

// A page is stored with S2, which is fast only where the data repeats. Times never do.
// So once S2 fails on a column of whole words, each difference just loses its leading zero bytes.
//
// Such a page begins with a zero, as none of S2 does. Then come the length of each word in half a byte, the words, and padding.
const (
	trimmedMark = 0
	wordBytes   = 8
	// leastRatio is how far S2 must compress a page.
	leastRatio = 8
)

// encode returns a page as a file has it. It may use a buffer.
func (o *origin) encode(buffer *[]byte, data []byte) []byte {
	if o.irregular.Load() {
		*buffer = trim(*buffer, wordsOf[uint64](data), o.stride/wordBytes)
		return *buffer
	}
	scratch, _ := buffers.Get().(*[]byte)
	defer buffers.Put(scratch)
	*buffer = s2.Encode((*buffer)[:cap(*buffer)], differences(scratch, data, o.stride))
	if o.stride > 0 && o.stride%wordBytes == 0 && len(*buffer)*leastRatio > len(data) {
		o.irregular.Store(true)
	}
	return *buffer
}

// decode is the reverse of encode.
func (o *origin) decode(data, stored []byte) error {
	if len(stored) > 1 && stored[0] == trimmedMark {
		untrim(wordsOf[uint64](data), stored, o.stride/wordBytes)
		return nil
	}
	_, err := s2.Decode(data, stored)
	addUp(data, o.stride)
	return err
}

// trim takes an even number of words. The first element stays whole.
func trim(room []byte, words []uint64, stride int) []byte {
	first, later := stride+stride%2, words[stride+stride%2:]
	out := slices.Grow(room[:0], 1+len(words)/2+(len(words)+1)*wordBytes)[:1]
	out[0] = trimmedMark
	for _, word := range words[:first] {
		out = binary.LittleEndian.AppendUint64(out, word)
	}
	lengths, earlier := out[len(out):][:len(later)/2], words[first-stride:][:len(later)]
	start, end := unsafe.Pointer(unsafe.SliceData(out)), len(out)+len(lengths)
	put := func(difference uint64) int {
		zigzag := difference<<1 ^ uint64(int64(difference)>>63)
		binary.LittleEndian.PutUint64((*[wordBytes]byte)(unsafe.Add(start, end))[:], zigzag)
		length := (bits.Len64(zigzag) + 7) >> 3
		end += length
		return length
	}
	for i := 1; i < len(later); i += 2 {
		low := put(later[i-1] - earlier[i-1])
		lengths[i/2] = byte(low | put(later[i]-earlier[i])<<4)
	}
	return out[:end+wordBytes]
}

// lowBytes has the mask for each length of a word.
var lowBytes = [16]uint64{0, 1<<8 - 1, 1<<16 - 1, 1<<24 - 1, 1<<32 - 1, 1<<40 - 1, 1<<48 - 1, 1<<56 - 1, 1<<64 - 1}

func untrim(words []uint64, stored []byte, stride int) {
	first, later := stride+stride%2, words[stride+stride%2:]
	for i := range first {
		words[i] = binary.LittleEndian.Uint64(stored[1+i*wordBytes:])
	}
	lengths, earlier := stored[1+first*wordBytes:][:len(later)/2], words[first-stride:][:len(later)]
	next := unsafe.Pointer(&stored[1+first*wordBytes+len(lengths)])
	take := func(length byte) uint64 {
		zigzag := binary.LittleEndian.Uint64((*[wordBytes]byte)(next)[:]) & lowBytes[length&15]
		next = unsafe.Add(next, length)
		return zigzag>>1 ^ -(zigzag & 1)
	}
	for i := 1; i < len(later); i += 2 {
		both := lengths[i/2]
		later[i-1] = earlier[i-1] + take(both&15)
		later[i] = earlier[i] + take(both>>4)
	}
}
