package codec

import (
	"iter"
	"math"
	"math/bits"
)

// level is a step that brings the known values up to every 2^depth-th of a
// block, which are length in all. The first level knows none and adds
// position 0. Each later one adds the count values between known ones.
type level struct {
	depth, length, count int
	first                bool
}

const mostLevels = 17

func levels(n int) iter.Seq[level] {
	return func(yield func(level) bool) {
		depth := bits.Len(uint(n - 1))
		more := yield(level{depth, 1, 1, true})
		for depth--; more && depth >= 0; depth-- {
			length := (n-1)>>depth + 1
			more = yield(level{depth, length, length / 2, false})
		}
	}
}

func (l level) holds(position int) bool {
	if l.first {
		return position == 0
	}
	return bits.TrailingZeros(uint(position)) == l.depth && position>>l.depth < l.length
}

// buffers returns the known values, with the first repeated before them and
// the last twice after, and the place for them and the level's own in turns.
func (w *workspace) buffers(l level) (known, next []float32) {
	known, next = w.known[l.depth%2][:], w.known[1-l.depth%2][1:][:l.length]
	if l.first {
		clear(known[:4])
		return known, w.known[1-l.depth%2][:2]
	}
	last := l.length - l.count
	known[0], known[last+1], known[last+2] = known[1], known[last], known[last]
	next[2*(last-1)] = known[last]
	return known, next
}

// thin copies every second value.
func thin(to, from []float32) {
	for i := thinVectors(to, from); i < len(to); i++ {
		to[i] = from[2*i]
	}
}

// interpolate is the cubic through four evenly spaced values, at their middle.
// Here and below, conversions forbid fused operations, so that every
// architecture decodes the same bits.
func interpolate(around []float32) float32 {
	return float32((around[1]+around[2])*(9.0/16)) - float32((around[0]+around[3])*(1.0/16))
}

// asNeighbour keeps a NaN or an infinity from spreading through predictions.
func asNeighbour(v float32) float32 {
	if v-v != 0 {
		return 0
	}
	return v
}

// vectorWidth is the number of values in a vector.
const vectorWidth = 8

// quantiser is laid out as the vector code expects.
type quantiser struct {
	limit, step, perStep float32
	worst                [vectorWidth]float32 // the largest errors so far
}

func newQuantiser(limit float32) quantiser {
	return quantiser{limit: limit, step: 2 * limit, perStep: 1 / (2 * limit)}
}

// quantise codes the odd values of source, and notes the positions that it cannot code.
func (w *workspace) quantise(l level, q *quantiser, source []float32, codes []uint32) {
	// Adding this rounds to a whole number and leaves it in the low bits.
	const rounder = 3 << 22
	known, next := w.buffers(l)
	for i := 0; i < len(codes); {
		i += quantiseVectors(next[2*i:], known[i:], source[2*i:], codes[i:], q)
		for end := min(i+vectorWidth, len(codes)); i < end; i++ {
			at := min(2*i+1, len(source)-1) // the first level has only position 0
			v, predicted := source[at], interpolate(known[i:i+4])
			steps := int32(math.Float32bits(float32((v-predicted)*q.perStep)+rounder) - math.Float32bits(rounder))
			decoded := predicted + float32(float32(steps)*q.step)
			if miss := math.Float32frombits(math.Float32bits(decoded-v) &^ (1 << 31)); !(miss < q.limit) {
				decoded, steps = asNeighbour(v), 0
				w.exceptions = append(w.exceptions, at<<l.depth)
			} else if miss > q.worst[0] {
				q.worst[0] = miss
			}
			next[2*i], next[2*i+1], codes[i] = known[i+1], decoded, uint32(steps<<1^steps>>31)
		}
	}
}

// reconstruct is the inverse of quantise. It returns all the values known after the level.
func (w *workspace) reconstruct(l level, q *quantiser, codes []uint32) []float32 {
	known, next := w.buffers(l)
	for i := reconstructVectors(next, known, codes, q); i < len(codes); i++ {
		steps := int32(codes[i]>>1) ^ -int32(codes[i]&1)
		next[2*i], next[2*i+1] = known[i+1], interpolate(known[i:i+4])+float32(float32(steps)*q.step)
	}
	return next[len(next)-l.length:]
}
