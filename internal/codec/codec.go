// Package codec compresses float32 values within an absolute error bound.
//
// Values are coded in independent blocks. Within one, each value is predicted
// by cubic interpolation from ever closer neighbours, the prediction's error
// is quantised, and the bytes of the quantised errors are entropy coded. A
// value that this cannot bring within the bound, such as a NaN, is kept exactly.
package codec

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
)

// blockValues is the number of values in every block but the last.
const blockValues = 1 << 16

// The first byte of a block.
const (
	blockVerbatim = iota
	blockPredicted
)

// ErrCorrupt is returned for bytes that Encode did not write.
var ErrCorrupt = errors.New("the compressed values are damaged")

// workspace is the memory that coding one block needs.
type workspace struct {
	planeCoder
	thinned    [blockValues + 16]float32   // every second value, then every fourth, and so on
	known      [2][blockValues + 3]float32 // the values so far as the decoder sees them, and those of the next level
	codes      [blockValues]uint32
	totals     [blockValues]float64 // of a reduction
	exceptions []int
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

// Encode appends the compressed values to out. Each decodes to within bound of
// itself; with a bound that is not positive, to itself.
// It also returns the largest error of any value. Out grows by at most MaxSize.
func Encode(out []byte, values []float32, bound float64) (encoded []byte, largestError float64) {
	w := workspaces.Get().(*workspace)
	defer workspaces.Put(w)
	limit := roundDown(bound)
	out = binary.AppendUvarint(out, uint64(len(values)))
	out = binary.LittleEndian.AppendUint32(out, math.Float32bits(limit))
	for block := range slices.Chunk(values, blockValues) {
		start, q := len(out), newQuantiser(limit)
		out = w.encodeBlock(append(out, blockPredicted), block, &q)
		if len(out)-start <= 4*len(block) {
			largestError = max(largestError, float64(slices.Max(q.worst[:])))
			continue
		}
		out = append(out[:start], blockVerbatim)
		for _, v := range block {
			out = binary.LittleEndian.AppendUint32(out, math.Float32bits(v))
		}
	}
	return out, largestError
}

// MaxSize returns the most bytes that some values are encoded in.
func MaxSize(count int) int { return 4*count + count/blockValues + 16 }

// Decode fills values from data, which must hold exactly that many.
func Decode(values []float32, data []byte) error {
	s, err := openStream(data, len(values))
	if err != nil {
		return err
	}
	w := workspaces.Get().(*workspace)
	defer workspaces.Put(w)
	for at := 0; at < len(values) && !s.damaged; at += blockValues {
		w.decodeBlock(&s, values[at:min(at+blockValues, len(values))])
	}
	return s.close()
}

func roundDown(bound float64) float32 {
	limit := float32(min(bound, math.MaxFloat32/4))
	if float64(limit) > bound {
		return math.Nextafter32(limit, 0)
	}
	return limit
}

func (w *workspace) encodeBlock(out []byte, block []float32, q *quantiser) []byte {
	var sources [mostLevels][]float32
	sources[0] = block
	for depth, room := 1, w.thinned[:]; len(sources[depth-1]) > 1; depth++ {
		count := (len(sources[depth-1]) + 1) / 2
		sources[depth], room = room[:count], room[count:]
		thin(sources[depth], sources[depth-1])
	}
	w.exceptions = w.exceptions[:0]
	coded, flushed := 0, 0
	for l := range levels(len(block)) {
		w.quantise(l, q, sources[l.depth], w.codes[coded-flushed:][:l.count])
		coded += l.count
		if endsGroup(coded, flushed, len(block)) {
			out = w.appendCodes(out, w.codes[:coded-flushed])
			flushed = coded
		}
	}
	out = binary.AppendUvarint(out, uint64(len(w.exceptions)))
	for _, i := range w.exceptions {
		out = binary.LittleEndian.AppendUint16(out, uint16(i))
		out = binary.LittleEndian.AppendUint32(out, math.Float32bits(block[i]))
	}
	return out
}

// endsGroup says where codes are cut into groups. Each level has statistics of
// its own, but the coarse ones are too short to pay for a table.
func endsGroup(coded, flushed, total int) bool { return coded-flushed >= 4096 || coded == total }

func (w *workspace) decodeBlock(s *stream, block []float32) {
	switch s.byte() {
	case blockVerbatim:
		raw := s.take(4 * len(block))
		for i := range len(raw) / 4 {
			block[i] = math.Float32frombits(binary.LittleEndian.Uint32(raw[4*i:]))
		}
	case blockPredicted:
		w.decodePredicted(s, block)
	default:
		s.damaged = true
	}
}

func (w *workspace) decodePredicted(s *stream, block []float32) {
	coded, flushed := 0, 0
	for l := range levels(len(block)) {
		coded += l.count
		if endsGroup(coded, flushed, len(block)) {
			w.readCodes(s, w.codes[flushed:coded])
			flushed = coded
		}
	}
	const exceptionBytes = 6
	exceptions := s.take(exceptionBytes * s.count(len(block)))
	position := func(e []byte) int { return int(binary.LittleEndian.Uint16(e)) }
	value := func(e []byte) float32 { return math.Float32frombits(binary.LittleEndian.Uint32(e[2:])) }

	codes, rest, q := w.codes[:], exceptions, newQuantiser(s.limit)
	for l := range levels(len(block)) {
		values := w.reconstruct(l, &q, codes[:l.count])
		codes = codes[l.count:]
		for ; len(rest) > 0 && l.holds(position(rest)); rest = rest[exceptionBytes:] {
			values[position(rest)>>l.depth] = asNeighbour(value(rest))
		}
		if l.depth == 0 {
			copy(block, values)
		}
	}
	if len(rest) > 0 {
		s.damaged = true
		return
	}
	for ; len(exceptions) > 0; exceptions = exceptions[exceptionBytes:] {
		block[position(exceptions)] = value(exceptions)
	}
}

// stream is compressed bytes being read. After damage, reads give nothing.
type stream struct {
	data    []byte
	limit   float32
	damaged bool
}

func openStream(data []byte, want int) (stream, error) {
	count, n := binary.Uvarint(data)
	if n <= 0 || len(data) < n+4 {
		return stream{}, ErrCorrupt
	}
	if count != uint64(want) {
		return stream{}, fmt.Errorf("%d compressed values where %d were expected", count, want)
	}
	return stream{data: data[n+4:], limit: math.Float32frombits(binary.LittleEndian.Uint32(data[n:]))}, nil
}

func (s *stream) close() error {
	if s.damaged || len(s.data) > 0 {
		return ErrCorrupt
	}
	return nil
}

func (s *stream) take(n int) []byte {
	s.damaged = s.damaged || n > len(s.data)
	if s.damaged {
		return nil
	}
	taken := s.data[:n]
	s.data = s.data[n:]
	return taken
}

func (s *stream) byte() byte {
	if b := s.take(1); b != nil {
		return b[0]
	}
	return 0
}

func (s *stream) count(most int) int {
	count, n := binary.Uvarint(s.data)
	s.damaged = s.damaged || n <= 0 || count > uint64(most)
	if s.damaged {
		return 0
	}
	s.data = s.data[n:]
	return int(count)
}
