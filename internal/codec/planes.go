package codec

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/klauspost/compress/huff0"
)

// A plane is one byte of each code of a group. Its first byte says how it is stored.
const (
	planeVerbatim = iota
	planeConstant
	planeHuffman
	planeSparse // mostly zeros, which would cost Huffman a whole bit each
)

const longestGap = 255

// planeCoder entropy codes groups of codes.
type planeCoder struct {
	plane          [blockValues]byte
	gaps, literals []byte
	writer, reader huff0.Scratch
}

func (p *planeCoder) appendCodes(out []byte, codes []uint32) []byte {
	plane := p.plane[:len(codes)]
	planes := max(1, (bits.Len32(takePlane(plane, codes, 0))+7)/8)
	out = p.appendPlane(append(out, byte(planes)), plane)
	for n := 1; n < planes; n++ {
		takePlane(plane, codes, 8*n)
		out = p.appendPlane(out, plane)
	}
	return out
}

func (p *planeCoder) readCodes(s *stream, codes []uint32) {
	plane := p.plane[:len(codes)]
	clear(codes)
	for n := range s.count(4) {
		p.readPlane(s, plane)
		addPlane(codes, plane, 8*n)
	}
}

// takePlane copies one byte of each code, and returns the bits that any code has.
func takePlane(plane []byte, codes []uint32, shift int) uint32 {
	done, used := takePlaneVectors(plane, codes, shift)
	for i := done; i < len(codes); i++ {
		plane[i] = byte(codes[i] >> (shift & 31))
		used |= codes[i]
	}
	return used
}

func addPlane(codes []uint32, plane []byte, shift int) {
	for i := addPlaneVectors(codes, plane, shift); i < len(codes); i++ {
		codes[i] |= uint32(plane[i]) << (shift & 31)
	}
}

// appendPlane stores a sparse plane as pairs: a number of zeros, and the byte after them.
func (p *planeCoder) appendPlane(out, plane []byte) []byte {
	if zeros := bytes.Count(plane, []byte{0}); zeros < len(plane)-len(plane)/8 {
		return p.appendDense(out, plane)
	}
	gaps, literals := p.gaps[:0], p.literals[:0]
	for gap := leadingZeros(plane); gap < len(plane); gap = leadingZeros(plane) {
		literal := plane[gap]
		plane = plane[gap+1:]
		for ; gap > longestGap; gap -= longestGap + 1 {
			gaps, literals = append(gaps, longestGap), append(literals, 0)
		}
		gaps, literals = append(gaps, byte(gap)), append(literals, literal)
	}
	p.gaps, p.literals = gaps, literals
	out = binary.AppendUvarint(append(out, planeSparse), uint64(len(gaps)))
	return p.appendDense(p.appendDense(out, gaps), literals)
}

func leadingZeros(plane []byte) int {
	n := 0
	for ; n+8 <= len(plane); n += 8 {
		if word := binary.LittleEndian.Uint64(plane[n:]); word != 0 {
			return n + bits.TrailingZeros64(word)/8
		}
	}
	for n < len(plane) && plane[n] == 0 {
		n++
	}
	return n
}

func (p *planeCoder) readPlane(s *stream, plane []byte) {
	storage := s.byte()
	if storage != planeSparse {
		p.readDense(s, storage, plane)
		return
	}
	pairs := s.count(len(plane))
	p.gaps, p.literals = append(p.gaps[:0], plane[:pairs]...), append(p.literals[:0], plane[:pairs]...)
	p.readDense(s, s.byte(), p.gaps)
	p.readDense(s, s.byte(), p.literals)
	clear(plane)
	at := -1
	for i, gap := range p.gaps {
		at += int(gap) + 1
		if at >= len(plane) {
			s.damaged = true
			return
		}
		plane[at] = p.literals[i]
	}
}

func (p *planeCoder) appendDense(out, plane []byte) []byte {
	const shortest = 64 // a table costs more than it saves on fewer bytes
	if len(plane) > 0 && bytes.Count(plane, plane[:1]) == len(plane) {
		return append(out, planeConstant, plane[0])
	}
	if len(plane) >= shortest && !looksRandom(plane) {
		p.writer.Reuse = huff0.ReusePolicyNone
		if packed, _, err := huff0.Compress4X(plane, &p.writer); err == nil {
			return append(binary.AppendUvarint(append(out, planeHuffman), uint64(len(packed))), packed...)
		}
	}
	return append(append(out, planeVerbatim), plane...)
}

// looksRandom tells from a sample that Huffman would save next to nothing, as on the low bytes of noise.
func looksRandom(plane []byte) bool {
	const samples = 1024
	if len(plane) < 2*samples {
		return false
	}
	var counts [256]int
	equalPairs, stride := 0, len(plane)/samples
	for i := range samples {
		b := plane[i*stride]
		equalPairs += counts[b]
		counts[b]++
	}
	const expected = samples * (samples - 1) / 2 / 256
	return equalPairs < expected+expected/8
}

func (p *planeCoder) readDense(s *stream, storage byte, plane []byte) {
	switch storage {
	case planeVerbatim:
		copy(plane, s.take(len(plane)))
	case planeConstant:
		b := s.byte()
		for i := range plane {
			plane[i] = b
		}
	case planeHuffman:
		table, packed, err := huff0.ReadTable(s.take(s.count(len(plane))), &p.reader)
		if err == nil {
			// The capacity tells the decoder how many bytes to expect.
			_, err = table.Decoder().Decompress4X(plane[:0:len(plane)], packed)
		}
		s.damaged = s.damaged || err != nil
	default:
		s.damaged = true
	}
}
